package slide

import nans "github.com/braid/braid/internal/base/nan"

// ramp sums a run of n samples, plainly and with the weights 1 to n. As a cell
// it holds a sample in plain.
type ramp struct {
	n        float64 `checkpoint:"n"`
	plain    float64 `checkpoint:"plain"`
	weighted float64 `checkpoint:"weighted"`
}

// add puts a sample after the run.
func (r ramp) add(v float64) ramp { return ramp{r.n + 1, r.plain + v, r.weighted + float64((r.n+1)*v)} }

// mean returns the weighted mean of the run and the later one, n samples in all.
func (r ramp) mean(later ramp, n float64) float64 {
	sum := r.weighted + later.weighted
	if r.n > 0 { // 0 times an infinity is not 0
		sum += float64(r.n * later.plain)
	}
	return sum / (n * (n + 1) / 2)
}

// Weighted is the kernel of the mean whose weights rise from 1 at the oldest
// sample to n at the newest.
type Weighted struct{}

// Zeros implements [Kernel].
func (Weighted) Zeros(n int, _ float64) ramp { return ramp{n: float64(n)} }

// Fold implements [Kernel].
func (Weighted) Fold(cells []ramp, _ float64) {
	var tail ramp
	for i := len(cells) - 1; i >= 0; i-- {
		plain := tail.plain + cells[i].plain
		cells[i], tail = tail, ramp{tail.n + 1, plain, tail.weighted + plain}
	}
}

// Push implements [Kernel].
func (Weighted) Push(b *Block[float64, ramp], cell *ramp, v, n float64) float64 {
	b.Total = b.Total.add(v)
	mean := cell.mean(b.Total, n)
	*cell = ramp{plain: v}
	return mean
}

// Scan pushes many samples.
func (Weighted) Scan(b *Block[float64, ramp], cells []ramp, in, out, n []float64) (i int) {
	total := b.Total
	cells, out, n = cells[:len(in)], out[:len(in)], n[:len(in)]
	for ; i < len(in) && !isNaN(in[i]); i++ {
		total = total.add(in[i])
		cells[i], out[i] = ramp{plain: in[i]}, cells[i].mean(total, n[i])
	}
	b.Total = total
	return i
}

// Sweep takes whole blocks.
func (Weighted) Sweep(cells []ramp, in, out []float64, tails *tailSpace) bool {
	if nans.Any(in) {
		return false
	}
	sweepWeightedAVX2(&in[0], &out[0], tails, len(cells), len(out))
	for i, v := range in[len(out):] {
		cells[i] = ramp{plain: v}
	}
	return true
}
