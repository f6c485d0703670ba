package window

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
)

// Decay says how fast an exponentially weighted function forgets. The newest
// sample has weight 1, and each new sample multiplies the earlier weights by
// 1 − α. Results are divided by the weights that have arrived, so they have no
// bias towards the first sample. A NaN neither adds weight nor takes any away.
type Decay struct {
	name     string
	err      error
	retained float64    // 1 − α, for a decay by sample
	halfLife float64    // for a decay by elapsed index
	index    event.Kind // as in Definition
}

// ByAlpha gives α itself, which must be above 0 and at most 1.
func ByAlpha(alpha float64) Decay {
	return newDecay("ByAlpha", alpha, 1-alpha, alpha > 0 && alpha <= 1, "alpha must be above 0 and at most 1")
}

// BySpan sets α = 2/(samples + 1): the samples' mean age is then that of a
// rolling window of that many.
func BySpan(samples float64) Decay {
	return newDecay("BySpan", samples, (samples-1)/(samples+1), samples >= 1, "the span must be finite and at least 1")
}

// ByCenterOfMass sets α = 1/(age + 1): the samples' mean age is then age.
func ByCenterOfMass(age float64) Decay {
	return newDecay("ByCenterOfMass", age, age/(age+1), age >= 0, "the center of mass must be finite and at least 0")
}

// ByHalfLife halves a sample's weight every h. A plain number counts
// samples. A [time.Duration] or an [event.Index] is elapsed time or ticks, which
// suits an irregular feed: a sample of age Δ has the weight 2^(−Δ/h).
func ByHalfLife[H event.Span | float64](h H) Decay {
	life := float64(h)
	d := newDecay("ByHalfLife", h, math.Exp2(-1/life), life > 0 && !math.IsInf(life, 0), "the half-life must be finite and above 0")
	switch any(h).(type) {
	case time.Duration:
		d.halfLife, d.index = life, event.Times
	case event.Index:
		d.halfLife, d.index = life, event.Ticks
		d.name = fmt.Sprintf("ByHalfLife(span %v)", h)
	}
	return d
}

func newDecay(name string, parameter any, retained float64, valid bool, rule string) Decay {
	d := Decay{name: fmt.Sprintf("%s(%v)", name, parameter), retained: retained}
	if !valid || math.IsNaN(retained) {
		d.err = errors.New(rule)
	}
	return d
}

// defineDecaying makes an exponentially weighted function.
func defineDecaying[In any](name string, d Decay, warmup int, state func(weights) Stepper[In, float64]) Func[In, float64] {
	if d.name == "" {
		d.err = errors.New("the decay is empty: make one with BySpan, ByCenterOfMass, ByHalfLife or ByAlpha")
	}
	return Define(Definition[In, float64]{
		Name:   fmt.Sprintf("%s(%s)", name, d.name),
		Err:    d.err,
		Warmup: warmup,
		Index:  d.index,
		New:    func() Stepper[In, float64] { return state(weights{retained: d.retained, halfLife: d.halfLife}) },
	})
}

// weights follows the weights of the samples so far.
type weights struct {
	retained, halfLife float64     `checkpoint:"-"` // add sets retained, if there is a half-life
	latest             event.Index `checkpoint:"latest"`
	total              float64     `checkpoint:"total"` // Σw
	cross              float64     `checkpoint:"cross"` // (Σw)² − Σw², kept whole because the difference cancels
}

// add ages the weights and adds a sample of weight 1. It returns the share of
// the total that the earlier samples keep.
func (w *weights) add(at event.Index) (keep float64) {
	if w.halfLife > 0 {
		w.retained = math.Exp2(-float64(offset.Between(w.latest, at)) / w.halfLife)
		w.latest = at
	}
	earlier := fade(w.total, w.retained)
	w.cross = float64(w.cross*w.retained*w.retained) + earlier + earlier
	w.total = earlier + 1
	return earlier / w.total
}

// limit returns what add would, if the weights have stopped changing. From then
// on a function has nothing to divide, and can run a loop of its own.
func (w *weights) limit() (keep float64, reached bool) {
	if w.halfLife > 0 {
		return 0, false
	}
	next := *w
	keep = next.add(0)
	return keep, next == *w && keep > 0
}

// settling is the state of an Ew function that has a loop for weights at their limit.
type settling[In any] interface {
	Stepper[In, float64]
	// settled gives the bits of Step. It stops before the first sample that needs
	// any care, such as a NaN, and returns how many it took.
	settled(keep float64, in []In, out []float64) int
}

// runSettling is the Run of a state whose weights are w.
func runSettling[In any](s settling[In], w *weights, at []event.Index, in []In, out []float64) {
	const betweenTests = 64 // samples, while the weights still change
	for i := 0; i < len(in); {
		steps := betweenTests
		if keep, reached := w.limit(); reached {
			// A piece at a time, so that a second pass finds the outputs in the cache.
			i += s.settled(keep, in[i:min(i+formula.Longest, len(in))], out[i:])
			steps = 1
		}
		to := min(i+steps, len(in))
		stepEach(s, formula.Indexes(at, i, to), in[i:to], out[i:to])
		i = to
	}
}

// accrue ages a weighted sum of products of distances from the mean, and adds
// those of the newest sample, taken from the mean before it.
func (w *weights) accrue(sum, dx, dy, keep float64) float64 {
	if keep == 0 {
		return 0
	}
	return shrink(sum, w.retained) + float64(dx*dy*keep)
}

// unbiased turns such a sum into a sample variance or covariance.
func (w *weights) unbiased(sum float64) float64 { return sum * w.total / w.cross }
