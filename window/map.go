package window

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// Map makes a window function of a plain one, so that it can go in a [Chain], a
// [Combine] or a [Table]. f sees every sample, NaN or not. It must give the same
// output for the same sample, and may be called more than once for it, and from
// several stages at once. A sample counts as NaN if it holds nothing else, or if it
// has a NaN in it and f gives NaN.
func Map[In, Out any](f func(In) Out) Func[In, Out] {
	d := Definition[In, Out]{Name: "Map()", New: func() Stepper[In, Out] { return &mapped[In, Out]{f: f} }}
	hasNaN, blank, unusable := nan.Test[In](), nan.Blank[In](), nan.Unusable[Out]()
	d.Missing = func(v In) bool { return hasNaN(v) && (blank(v) || unusable(f(v))) }
	if f == nil {
		d.Err = errors.New("the function is nil")
	}
	return Define(d)
}

type mapped[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	f            func(In) Out `checkpoint:"-"`
}

func (s *mapped[In, Out]) Step(_ event.Index, v In) Out { return s.f(v) }

func (s *mapped[In, Out]) Run(_ []event.Index, in []In, out []Out) {
	// Each call makes the loop reload its variables, so it makes four at a time.
	f, i := s.f, 0
	for ; i+4 <= len(in); i += 4 {
		from, to := (*[4]In)(in[i:]), (*[4]Out)(out[i:])
		to[0] = f(from[0])
		to[1] = f(from[1])
		to[2] = f(from[2])
		to[3] = f(from[3])
	}
	for ; i < len(in); i++ {
		out[i] = f(in[i])
	}
}

// Combine runs two functions over the same samples, and gives join of their
// outputs. Each keeps its own NaN policy, and join sees their NaNs. The warm-up is
// the longer of theirs.
func Combine[In, A, B, Out any](first Func[In, A], second Func[In, B], join func(A, B) Out) Func[In, Out] {
	shared := &joiner[A, B, Out]{join: join}
	firstMissing, secondMissing := missingOf(&first.def), missingOf(&second.def)
	d := Definition[In, Out]{
		Name:    callOf("Combine", first.def.Name, second.def.Name),
		Err:     errors.Join(first.Check(event.Unknown), second.Check(event.Unknown)),
		Warmup:  max(first.Warmup(), second.Warmup()),
		Index:   stricterIndex(first.def.Index, second.def.Index),
		Missing: func(v In) bool { return firstMissing(v) || secondMissing(v) },
		New: func() Stepper[In, Out] {
			return &combined[In, A, B, Out]{joiner: shared, first: stateOf(&first.def), second: stateOf(&second.def)}
		},
	}
	if join == nil {
		d.Err = errors.Join(d.Err, errors.New("join is nil"))
	}
	f := Define(d)
	f.signature = callOf("Combine", first.Signature(), second.Signature())
	return f
}

// joiner is what all the states of one Combine share.
type joiner[A, B, Out any] struct {
	join func(A, B) Out
	as   formula.Pool[A]
	bs   formula.Pool[B]
}

type combined[In, A, B, Out any] struct {
	opaque.State       `checkpoint:"-"`
	*joiner[A, B, Out] `checkpoint:"-"`
	first              State[In, A] `checkpoint:"first"`
	second             State[In, B] `checkpoint:"second"`
}

func (s *combined[In, A, B, Out]) Step(at event.Index, v In) Out {
	return s.join(s.first.Step(at, v), s.second.Step(at, v))
}

func (s *combined[In, A, B, Out]) Run(at []event.Index, in []In, out []Out) {
	as, bs := s.as.Get(), s.bs.Get()
	defer s.as.Put(as)
	defer s.bs.Put(bs)
	for from := 0; from < len(in); from += formula.Longest {
		to := min(from+formula.Longest, len(in))
		index, n := formula.Indexes(at, from, to), to-from
		s.first.Run(index, in[from:to], as[:n])
		s.second.Run(index, in[from:to], bs[:n])
		for i := range n {
			out[from+i] = s.join(as[i], bs[i])
		}
	}
}
