package formula

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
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

// Scanner is a [Formula] that finds the NaNs itself. That spares a pass over the
// samples, which counts where fetching them from memory is most of the work.
type Scanner[In, Out any] interface {
	// Scan is Run up to the first sample that counts as NaN, which may be the very
	// first. It returns how many it took.
	Scan(in []In, out []Out) int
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
	rule         *rule[In, Out]   `checkpoint:"-"`
	formula      Formula[In, Out] `checkpoint:"formula"`
	wait         int              `checkpoint:"wait"` // the samples left of the warm-up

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
	if f, ok := s.formula.(Scanner[In, Out]); ok {
		s.scan(f, in, out)
		return
	}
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
	s.warm(out[from:to])
}

func (s *State[In, Out]) scan(f Scanner[In, Out], in []In, out []Out) {
	for from := 0; from < len(in); {
		to := min(from+Longest, len(in))
		end := from + f.Scan(in[from:to], out[from:to])
		s.warm(out[from:end])
		from = end
		if end < to {
			out[end] = s.rule.none
			from++
		}
	}
}

// warm replaces those of the outputs that belong to the warm-up.
func (s *State[In, Out]) warm(out []Out) {
	for i := 0; s.wait > 0 && i < len(out); i++ {
		out[i] = s.rule.none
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
