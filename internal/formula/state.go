package formula

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/nan"
	"github.com/braid/braid/internal/opaque"
)

// Longest is the most samples in one run of a [Formula]. A few columns of that
// length stay in the processor's first cache.
const Longest = 512

// Formula is the state and the arithmetic of a function that ignores NaN.
type Formula[In, Out any] interface {
	// Run gives out[i] for each in[i]. There are 1 to [Longest] samples, none of
	// which counts as NaN, and the slices are equally long. at may be nil if the
	// function needs no index. Outputs during the warm-up are discarded. How the
	// samples are cut into runs must not change a bit.
	Run(at []event.Index, in []In, out []Out)
}

// rule is what all the states of one function share.
type rule[In, Out any] struct {
	missing func(In) bool
	width   int // nan.Width of In
	none    Out
}

// States returns the maker of a function's states. Its first warmup outputs are
// NaN. missing reports whether a sample counts as NaN, which one with no NaN in
// it never does; nil stands for [nan.Test].
func States[In, Out any](warmup int, missing func(In) bool, fresh func() Formula[In, Out]) func() *State[In, Out] {
	r := &rule[In, Out]{missing: missing, width: nan.Width[In]()}
	if missing == nil {
		r.missing = nan.Test[In]()
	}
	r.none, _ = nan.Value[Out]()
	return func() *State[In, Out] { return &State[In, Out]{rule: r, formula: fresh(), wait: warmup} }
}

// State adds the NaN policy and the warm-up to a formula. It is a window.State.
type State[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	rule         *rule[In, Out] `checkpoint:"-"`
	formula      Formula[In, Out]
	wait         int // the samples left of the warm-up

	// Step's run of one sample. On its stack, these would move to the heap.
	at  [1]event.Index `checkpoint:"-"`
	in  [1]In          `checkpoint:"-"`
	out [1]Out         `checkpoint:"-"`
}

// Step takes one sample.
func (s *State[In, Out]) Step(at event.Index, v In) Out {
	if s.rule.missing(v) {
		return s.rule.none
	}
	s.at[0], s.in[0] = at, v
	s.formula.Run(s.at[:], s.in[:], s.out[:])
	if s.wait > 0 {
		s.wait--
		return s.rule.none
	}
	return s.out[0]
}

// Run takes any number of samples.
func (s *State[In, Out]) Run(at []event.Index, in []In, out []Out) {
	for from := 0; from < len(in); from += Longest {
		to := min(from+Longest, len(in))
		if s.rule.width > 0 && !nan.Any(nan.Floats(in[from:to], s.rule.width)) {
			s.run(at, in, out, from, to)
			continue
		}
		first := from
		for i := from; i < to; i++ {
			if s.rule.missing(in[i]) {
				s.run(at, in, out, first, i)
				out[i], first = s.rule.none, i+1
			}
		}
		s.run(at, in, out, first, to)
	}
}

// run gives the formula the samples from one position up to another.
func (s *State[In, Out]) run(at []event.Index, in []In, out []Out, from, to int) {
	if from == to {
		return
	}
	s.formula.Run(Indexes(at, from, to), in[from:to], out[from:to])
	for ; s.wait > 0 && from < to; from++ {
		out[from] = s.rule.none
		s.wait--
	}
}

// Indexes returns at[from:to], or nil for samples that have no indexes.
func Indexes(at []event.Index, from, to int) []event.Index {
	if at == nil {
		return nil
	}
	return at[from:to]
}
