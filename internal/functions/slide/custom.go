package slide

import (
	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
)

// Custom returns a maker of windows that combine their lifted samples in order.
func Custom[In, A any](s Shape, lift func(In) A, combine func(older, newer A) A) func() State[In, A] {
	k := &custom[In, A]{lift: lift, combine: combine, missing: nans.Unusable[In]()}
	k.none, _ = nans.Value[A]()
	inner := Aggregate(s, k)
	return func() State[In, A] { return &byAddress[In, A]{custom: k, inner: inner()} }
}

// byAddress hands samples of any type to a window that needs comparable ones.
type byAddress[In, A any] struct {
	opaque.State   `checkpoint:"-"`
	*custom[In, A] `checkpoint:"-"`
	inner          State[ref[In], A] `checkpoint:"inner"`
	sample         In                `checkpoint:"-"`
}

// ref is a sample as the window sees it. The kernel has no use for a pivot, so
// that is not saved.
type ref[In any] struct {
	sample *In `checkpoint:"-"`
}

func (w *byAddress[In, A]) Step(at event.Index, v In) A {
	if w.missing(v) {
		return w.none
	}
	w.sample = v
	return w.inner.Step(at, ref[In]{&w.sample})
}

func (w *byAddress[In, A]) Run(at []event.Index, in []In, out []A) { stepEach(w, at, in, out) }

// maybe is an aggregate that may be of no samples, so that a user's operation
// needs no identity element.
type maybe[A any] struct {
	value A    `checkpoint:"value"`
	some  bool `checkpoint:"some"`
}

// custom is the kernel of a user's associative operation.
type custom[In, A any] struct {
	lift    func(In) A
	combine func(older, newer A) A
	missing func(In) bool
	none    A
}

func (c *custom[In, A]) join(older, newer maybe[A]) maybe[A] {
	switch {
	case !older.some:
		return newer
	case !newer.some:
		return older
	}
	return maybe[A]{c.combine(older.value, newer.value), true}
}

// Zeros implements [Kernel], by repeated doubling.
func (c *custom[In, A]) Zeros(n int, _ ref[In]) (all maybe[A]) {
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
func (c *custom[In, A]) Fold(cells []maybe[A], _ ref[In]) {
	var tail, sample maybe[A]
	for i := len(cells) - 1; i >= 0; i-- {
		tail = c.join(sample, tail)
		cells[i], sample = tail, cells[i]
	}
}

// Push implements [Kernel].
func (c *custom[In, A]) Push(b *Block[ref[In], maybe[A]], cell *maybe[A], v ref[In], _ float64) A {
	one := maybe[A]{c.lift(*v.sample), true}
	b.Total = c.join(b.Total, one)
	all := c.join(*cell, b.Total)
	*cell = one
	return all.value
}
