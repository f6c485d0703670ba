package window

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// Only is f of the samples that meet a condition, as FILTER is in SQL. At any other sample it repeats
// its last output, which before the first is the result of an empty bar. If f reads the index, that output
// may be out of date, so there any other sample counts as NaN.
//
// The condition may be called more than once for a sample, and from several stages at once.
func Only[In, Out any](f Func[In, Out], condition func(In) bool) Func[In, Out] {
	missing, timed := missingOf(&f.def), f.def.Index != event.Unknown
	d := Definition[In, Out]{
		Name: callOf("Only", f.def.Name), Err: f.Check(event.Unknown), Warmup: f.def.Warmup, Index: f.def.Index, Columns: f.def.Columns,
		Missing: func(v In) bool {
			if condition(v) {
				return missing(v)
			}
			return timed
		},
	}
	if condition == nil {
		d.Err = errors.Join(d.Err, errors.New("the condition is nil"))
	}
	rule := &onlyRule[In]{condition: condition, missing: missing, timed: timed}
	d.New = func() Stepper[In, Out] {
		s := &onlyState[In, Out]{rule: rule, state: stateOf(&f.def), last: f.def.Reducer().Result()}
		if timed {
			s.last, _ = noResult[Out](len(f.def.Columns))
		}
		return s
	}
	d.Reducer = func() Reducer[In, Out] { return &onlyReducer[In, Out]{rule: rule, Reducer: f.def.Reducer()} }
	return Func[In, Out]{def: d, signature: callOf("Only", f.Signature())}
}

// onlyRule is what all the states of one Only share.
type onlyRule[In any] struct {
	condition, missing func(In) bool
	timed              bool
}

type onlyState[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	rule         *onlyRule[In]  `checkpoint:"-"`
	state        State[In, Out] `checkpoint:"state"`
	last         Out            `checkpoint:"last"`
}

func (s *onlyState[In, Out]) Step(at event.Index, v In) Out {
	if !s.rule.condition(v) {
		return s.last
	}
	out := s.state.Step(at, v)
	if !s.rule.timed && !s.rule.missing(v) {
		s.last = out
	}
	return out
}

func (s *onlyState[In, Out]) Run(at []event.Index, in []In, out []Out) { stepEach(s, at, in, out) }

type onlyReducer[In, Out any] struct {
	opaque.State     `checkpoint:"-"`
	rule             *onlyRule[In] `checkpoint:"-"`
	Reducer[In, Out] `checkpoint:"reducer"`
}

// Add passes on each run of samples that meet the condition.
func (r *onlyReducer[In, Out]) Add(at []event.Index, in []In) {
	for from := 0; from < len(in); {
		to := from
		for to < len(in) && r.rule.condition(in[to]) {
			to++
		}
		if to > from {
			r.Reducer.Add(formula.Indexes(at, from, to), in[from:to])
		}
		from = to + 1
	}
}

func (r *onlyReducer[In, Out]) Merge(later Merger[In, Out]) bool {
	other, ok := later.(*onlyReducer[In, Out])
	return ok && merge(r.Reducer, other.Reducer)
}
