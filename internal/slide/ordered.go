package slide

import "github.com/braid/braid/event"

// Statistic computes one number from a window's samples and the newest of them.
type Statistic func(s *Sorted, newest float64) float64

// Ordered returns a maker of windows that give an order statistic.
func Ordered(s Shape, stat Statistic) func() State[float64, float64] {
	return func() State[float64, float64] { return &ordered{Shape: &s, stat: stat} }
}

type ordered struct {
	*Shape
	stat Statistic
	recent[float64]
	sorted Sorted
}

func (w *ordered) Step(at event.Index, v float64) float64 {
	if isNaN(v) {
		return nan
	}
	v += 0 // turns -0 into 0, so that equal samples are interchangeable
	if left := w.push(w.Shape, at, v); len(left) == 0 {
		w.sorted.insert(v)
	} else {
		for _, old := range left[1:] {
			w.sorted.remove(old)
		}
		w.sorted.replace(left[0], v)
	}
	w.sorted.zeros = w.padding(w.sorted.n)
	if !w.answers(w.sorted.n, w.slid) {
		return nan
	}
	return w.stat(&w.sorted, v)
}

func (w *ordered) Run(at []event.Index, in, out []float64) { stepEach(w, at, in, out) }
