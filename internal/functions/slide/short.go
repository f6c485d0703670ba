package slide

import (
	"math"

	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// shortLimit is the longest window for which a plain pass over the samples is
// used instead of a tree. Changing it changes saved states and the rounding of Mad.
const shortLimit = 128

// Ranks returns a maker of windows that give the newest sample's rank.
func Ranks(s Shape) func() State[float64, float64] {
	if s.isShort() {
		return shorts(s, rankOf, rankEightsAVX2)
	}
	return Ordered(s, Rank)
}

// Deviations returns a maker of windows that give the mean distance from the mean.
func Deviations(s Shape) func() State[float64, float64] {
	if s.isShort() {
		return shorts(s, deviationOf, deviationEightsAVX2)
	}
	p := &orderedPlan{Shape: s, stat: mad, shaped: true}
	return func() State[float64, float64] { return &ordered{orderedPlan: p} }
}

func (s *Shape) isShort() bool { return s.Count > 0 && s.Count <= shortLimit }

// rankOf is [Rank] by counting.
func rankOf(samples []float64) float64 {
	newest, twice := samples[len(samples)-1], 1
	for _, v := range samples {
		twice += bit(v < newest) + bit(v <= newest)
	}
	return float64(twice) / 2
}

// deviationOf takes distances from the newest sample, so that small moves at a
// high level keep their digits.
func deviationOf(samples []float64) float64 {
	pivot, n := samples[len(samples)-1], float64(len(samples))
	var sum, distances float64
	for _, v := range samples {
		sum += v - pivot
	}
	mean := sum / n
	for _, v := range samples {
		distances += math.Abs(v - pivot - mean)
	}
	return scale.Finite(distances / n)
}

type shortPlan struct {
	Shape
	// of gives the statistic of one window's samples, oldest first.
	of func(samples []float64) float64
	// eights gives the same bits for count windows of n samples, of which window i
	// begins at samples[i]. count is a multiple of eight, and not 0.
	eights func(samples, out *float64, count, n int)
}

func shorts(s Shape, of func([]float64) float64, eights func(samples, out *float64, count, n int)) func() State[float64, float64] {
	p := &shortPlan{s, of, eights}
	return func() State[float64, float64] { return &short{shortPlan: p} }
}

// short is a count window that goes over all its samples for each result.
type short struct {
	opaque.State `checkpoint:"-"`
	*shortPlan
	recent recent[float64]
}

func (w *short) Step(_ event.Index, v float64) float64 {
	if isNaN(v) {
		return nan
	}
	w.recent.push(&w.Shape, 0, v)
	samples := w.recent.samples()
	if len(samples) < w.Min {
		return nan
	}
	if zeros := w.padding(len(samples)); zeros > 0 {
		samples = append(make([]float64, zeros, w.Count), samples...)
	}
	return w.of(samples)
}

func (w *short) Run(_ []event.Index, in, out []float64) {
	const eight = 2 * lanes
	for i := 0; i < len(in); {
		n := min(len(in)-i, formula.Longest-w.Count) / eight * eight
		if vector && n > 0 && len(w.recent.samples()) == w.Count && !nans.Any(in[i:i+n]) {
			w.runEights(in[i:i+n], out[i:i+n])
			i += n
			continue
		}
		for end := min(i+max(min(n, w.Count), 1), len(in)); i < end; i++ {
			out[i] = w.Step(0, in[i])
		}
	}
}

// runEights is Run for a full window, and a multiple of eight samples with no NaN.
func (w *short) runEights(in, out []float64) {
	scratch := formula.Borrow(w.Count + len(in))
	defer scratch.Return()
	all, r := scratch.Column(), &w.recent
	copy(all[copy(all, r.samples()):], in)
	w.eights(&all[1], &out[0], len(in), w.Count)
	r.values, r.oldest, r.slid = append(r.values[:0], all[len(in):]...), 0, true
}

// SaveState implements [codec.Custom].
func (w *short) SaveState(e *codec.Encoder) { w.recent.SaveState(e) }

// LoadState implements [codec.Custom].
func (w *short) LoadState(d *codec.Decoder) {
	w.recent.LoadState(d)
	if !w.fits(len(w.recent.values), len(w.recent.index)) {
		d.Fail(errMisfit)
	}
}
