package window

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
)

const (
	hurstShortest = 4 // the first length of block
	hurstLimit    = 1 << 16
)

// RollingHurst estimates the Hurst exponent of the last n samples, which should be
// steps or returns, not levels. It is about 0.5 for noise, higher for steps that
// persist, and lower for steps that reverse. n is from 16 to 65,536.
//
// For m = 4, 8, ... up to n/2, it cuts the window into blocks of m from its oldest
// sample. R/S is the mean over the blocks of the range of their cumulated
// deviations, over their standard deviation (dividing by m). The result is the
// slope of ln(R/S − E + √(πm/2)) on ln m, where E is Anis and Lloyd's R/S of noise.
// A constant block has no R/S and is passed over. The result is NaN if all the
// blocks of one length are constant.
//
// It ignores NaN and costs O(n) a sample.
func RollingHurst(n int) Func[float64, float64] {
	d := Definition[float64, float64]{Name: fmt.Sprintf("RollingHurst(%d)", n)}
	if n < 4*hurstShortest || n > hurstLimit {
		d.Err = fmt.Errorf("the window must be from %d to %d", 4*hurstShortest, hurstLimit)
		return Define(d)
	}
	d.Warmup = n - 1
	scales := hurstScales(n)
	return fromFormula(d, func() formula.Formula[float64, float64] {
		return &hurst{n: n, scales: scales, ranges: make([][]float64, len(scales))}
	})
}

// hurstScale is one length of block.
type hurstScale struct {
	length     int
	correction float64 // √(πm/2) − E
	weight     float64 // in the slope
}

func hurstScales(n int) (scales []hurstScale) {
	for length := hurstShortest; length <= n/2; length *= 2 {
		m, sum := float64(length), 0.0
		for i := 1.0; i < m; i++ {
			sum += math.Sqrt((m - i) / i)
		}
		above, _ := math.Lgamma((m - 1) / 2)
		below, _ := math.Lgamma(m / 2)
		expected := float64(math.Exp(above-below) / math.SqrtPi * sum)
		scales = append(scales, hurstScale{length: length, correction: math.Sqrt(math.Pi*m/2) - expected})
	}
	k := float64(len(scales))
	for i := range scales { // the values of ln m are ln 2 apart
		scales[i].weight = 6 * (float64(2*i+1) - k) / ((k - 1) * k * (k + 1) * math.Ln2)
	}
	return scales
}

// hurst works out each block's R/S once, when the block ends.
type hurst struct {
	n       int          `checkpoint:"-"`
	scales  []hurstScale `checkpoint:"-"`
	samples []float64    `checkpoint:"samples"` // at least the last n, once there are so many
	ranges  [][]float64  `checkpoint:"ranges"`  // for each scale, the R/S of the block that ends at each sample
}

func (s *hurst) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		s.samples = s.extend(s.samples, x)
		for k, blocks := range s.scales {
			s.ranges[k] = s.extend(s.ranges[k], rescaledRange(s.samples[max(len(s.samples)-blocks.length, 0):]))
		}
		if len(s.samples) >= s.n {
			out[i] = s.slope()
		}
	}
}

// extend appends x, and now and then drops what has left the window.
func (s *hurst) extend(values []float64, x float64) []float64 {
	if len(values) == 2*s.n {
		values = values[:copy(values, values[s.n:])]
	}
	return append(values, x)
}

func (s *hurst) slope() (slope float64) {
	for k, blocks := range s.scales {
		ranges := s.ranges[k][len(s.samples)-s.n:]
		var sum, moving float64
		for end := blocks.length - 1; end < s.n; end += blocks.length {
			if !math.IsNaN(ranges[end]) {
				sum += ranges[end]
				moving++
			}
		}
		slope += float64(blocks.weight * math.Log(sum/moving+blocks.correction))
	}
	return scale.Finite(slope)
}

// rescaledRange returns the R/S of one block. It is NaN for a constant one, and
// infinite if the squares leave the range of a float64, which spoils the window.
func rescaledRange(block []float64) float64 {
	pivot, m := block[0], float64(len(block))
	var mean, walk, low, high, squares float64
	for _, x := range block {
		mean += x - pivot
	}
	mean /= m
	for _, x := range block {
		deviation := x - pivot - mean
		walk += deviation
		squares += float64(deviation * deviation)
		low, high = min(low, walk), max(high, walk)
	}
	switch {
	case low == 0 && high == 0:
		return math.NaN()
	case !scale.Sound(squares):
		return math.Inf(1)
	}
	return (high - low) / math.Sqrt(squares/m)
}
