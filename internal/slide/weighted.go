package slide

// ramp sums a run of n samples, plainly and with the weights 1 to n. As a cell
// it holds a sample in plain.
type ramp struct{ n, plain, weighted float64 }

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
	t := b.Total
	t = ramp{t.n + 1, t.plain + v, t.weighted + float64((t.n+1)*v)}
	sum := cell.weighted + t.weighted
	if cell.n > 0 { // 0 times an infinity is not 0
		sum += float64(cell.n * t.plain)
	}
	b.Total, *cell = t, ramp{plain: v}
	return sum / (n * (n + 1) / 2)
}
