package filter

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

const maxTaps = 1 << 20

// FIR is a weighted sum of the latest samples, with one weight, or tap, for each.
// The first tap is for the newest sample. It is NaN until there is a sample for
// every tap. There may be 1,048,576 taps, and a sample costs O(taps).
//
//	y = Σ taps[k]·x[t−k]
func FIR(taps []float64) window.Func[float64, float64] {
	c := define.Named("FIR", describeTaps(taps)).Count("number of taps", len(taps), 1, maxTaps)
	for _, tap := range taps {
		c = c.Finite("taps", tap)
	}
	return defineFIR(c, slices.Clone(taps))
}

// describeTaps lists a few taps. Many get a hash, since a checkpoint tells
// functions apart by name.
func describeTaps(taps []float64) string {
	const listed = 8
	if len(taps) <= listed {
		return fmt.Sprint(taps)
	}
	return fmt.Sprintf("%d taps %.8x", len(taps), sha256.Sum256(fmt.Append(nil, taps)))
}

// FracDiff is the difference of order d, which need not be whole: 1 gives the
// plain difference, and a fraction removes a trend but keeps some of the level's
// memory. It is the [FIR] of so many taps with
//
//	w[0] = 1,  w[k] = −w[k−1]·(d − k + 1)/k
func FracDiff(d float64, taps int) window.Func[float64, float64] {
	c := define.Named("FracDiff", d, taps).Finite("order", d).Count("number of taps", taps, 1, maxTaps)
	weights := []float64{1}
	for k := 1.0; c.Err == nil && len(weights) < taps; k++ {
		w := -weights[len(weights)-1] * (d - k + 1) / k
		c = c.Require(!math.IsInf(w, 0), "the order is so large that the taps overflow")
		weights = append(weights, w)
	}
	return defineFIR(c, weights)
}

// defineFIR takes over the taps.
func defineFIR(c define.Call, taps []float64) window.Func[float64, float64] {
	slices.Reverse(taps)
	return define.Func(c, len(taps)-1, nil, func() formula.Formula[float64, float64] { return &fir{taps: taps} })
}

type fir struct {
	taps   []float64 `checkpoint:"-"`      // for the oldest sample first
	recent []float64 `checkpoint:"recent"` // at least the last len(taps) − 1 samples, once there are so many
}

func (s *fir) Run(_ []event.Index, in, out []float64) {
	needed := len(s.taps) - 1
	if len(s.recent) > 2*needed {
		s.recent = s.recent[:copy(s.recent, s.recent[len(s.recent)-needed:])]
	}
	s.recent = append(s.recent, in...)
	if ready := min(len(in), len(s.recent)-needed); ready > 0 {
		convolve(s.taps, s.recent[len(s.recent)-needed-ready:], out[len(out)-ready:])
	}
}

// convolve sets out[i] to dot(taps, x[i:]). It works on four sums at once, which
// share their loads and do not wait for one another.
func convolve(taps, x, out []float64) {
	for ; len(out) >= 4; x, out = x[4:], out[4:] {
		var y0, y1, y2, y3 float64
		x0, x1, x2, ahead := x[0], x[1], x[2], x[3:][:len(taps)]
		for k, w := range taps {
			x3 := ahead[k]
			y0 += float64(w * x0)
			y1 += float64(w * x1)
			y2 += float64(w * x2)
			y3 += float64(w * x3)
			x0, x1, x2 = x1, x2, x3
		}
		out[0], out[1], out[2], out[3] = y0, y1, y2, y3
	}
	for i := range out {
		out[i] = dot(taps, x[i:])
	}
}

func dot(taps, x []float64) (y float64) {
	x = x[:len(taps)]
	for k, w := range taps {
		y += float64(w * x[k])
	}
	return y
}
