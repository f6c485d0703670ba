package slide

import (
	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/nan"
)

// hasNaN returns the test for a T with a NaN anywhere in it.
func hasNaN[T any]() func(T) bool {
	count := nans.Counter[T]()
	if count == nil {
		return func(T) bool { return false }
	}
	return func(v T) bool {
		n, _ := count(v)
		return n > 0
	}
}

// Whole returns a maker of windows that give f of a copy of their samples.
func Whole[In, Out any](s Shape, f func([]In) Out) func() State[In, Out] {
	p := &wholePlan[In, Out]{Shape: s, f: f, missing: hasNaN[In]()}
	p.none, _ = nans.Value[Out]()
	return func() State[In, Out] { return &whole[In, Out]{wholePlan: p} }
}

type wholePlan[In, Out any] struct {
	Shape
	f       func([]In) Out
	missing func(In) bool
	none    Out
}

type whole[In, Out any] struct {
	*wholePlan[In, Out]
	recent[In]
}

func (w *whole[In, Out]) Step(at event.Index, v In) Out {
	if w.missing(v) {
		return w.none
	}
	w.push(&w.Shape, at, v)
	samples := w.samples()
	if !w.answers(len(samples), w.slid) {
		return w.none
	}
	zeros := w.padding(len(samples))
	own := make([]In, zeros+len(samples))
	copy(own[zeros:], samples)
	return w.f(own)
}

func (w *whole[In, Out]) Run(at []event.Index, in []In, out []Out) {
	for i, v := range in {
		out[i] = w.Step(indexAt(at, i), v)
	}
}

// maybe is an aggregate that may be of no samples, so that a user's operation
// needs no identity element.
type maybe[A any] struct {
	value A
	some  bool
}

// Custom is the kernel of a user's associative operation.
type Custom[In, A any] struct {
	lift    func(In) A
	combine func(older, newer A) A
	missing func(In) bool
}

// NewCustom returns the kernel that combines the lifted samples in order.
func NewCustom[In, A any](lift func(In) A, combine func(older, newer A) A) *Custom[In, A] {
	return &Custom[In, A]{lift, combine, hasNaN[In]()}
}

func (c *Custom[In, A]) join(older, newer maybe[A]) maybe[A] {
	switch {
	case !older.some:
		return newer
	case !newer.some:
		return older
	}
	return maybe[A]{c.combine(older.value, newer.value), true}
}

// Missing implements [Kernel].
func (c *Custom[In, A]) Missing(v In) bool { return c.missing(v) }

// Zeros implements [Kernel], by repeated doubling.
func (c *Custom[In, A]) Zeros(n int, _ In) (all maybe[A]) {
	if n == 0 {
		return all
	}
	var zero In
	for run := (maybe[A]{c.lift(zero), true}); ; run = c.join(run, run) {
		if n&1 == 1 {
			all = c.join(all, run)
		}
		if n >>= 1; n == 0 {
			return all
		}
	}
}

// Fold implements [Kernel].
func (c *Custom[In, A]) Fold(cells []maybe[A], _ In) {
	var tail, sample maybe[A]
	for i := len(cells) - 1; i >= 0; i-- {
		tail = c.join(sample, tail)
		cells[i], sample = tail, cells[i]
	}
}

// Push implements [Kernel].
func (c *Custom[In, A]) Push(b *Block[In, maybe[A]], cell *maybe[A], v In, _ float64) A {
	one := maybe[A]{c.lift(v), true}
	b.Total = c.join(b.Total, one)
	all := c.join(*cell, b.Total)
	*cell = one
	return all.value
}
