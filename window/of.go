package window

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// Of is f of a part of each sample, such as the close of a bar. Only that part
// decides whether the sample counts as NaN. part may be called more than once
// for a sample, and from several stages at once.
func Of[In, Part, Out any](f Func[Part, Out], part func(In) Part) Func[In, Out] {
	missing := missingOf(&f.def)
	d := Definition[In, Out]{
		Name:    f.def.Name,
		Err:     f.def.Err,
		Warmup:  f.def.Warmup,
		Index:   f.def.Index,
		Columns: f.def.Columns,
		Missing: func(v In) bool { return missing(part(v)) },
	}
	if part == nil {
		d.Err = errors.Join(d.Err, errors.New("the part given to Of is nil"))
	}
	if f.def.New == nil {
		return Func[In, Out]{def: d} // as empty as f
	}
	p := &picker[In, Part]{part: part}
	d.New = func() Stepper[In, Out] { return &partState[In, Part, Out]{picker: p, state: stateOf(&f.def)} }
	d.Reducer = func() Reducer[In, Out] {
		return &partReducer[In, Part, Out]{picker: p, Reducer: f.def.Reducer()} // f is valid if d is
	}
	return Func[In, Out]{def: d, signature: f.signature}
}

// picker is what all the states of one Of share.
type picker[In, Part any] struct {
	part    func(In) Part
	scratch formula.Pool[Part]
}

// each gives use the parts of the samples, a piece at a time.
func (p *picker[In, Part]) each(at []event.Index, in []In, use func(at []event.Index, parts []Part, from int)) {
	scratch := p.scratch.Get()
	defer p.scratch.Put(scratch)
	inPieces(at, len(in), func(at []event.Index, from, to int) {
		part, piece := p.part, in[from:to]
		for i := range piece {
			scratch[i] = part(piece[i])
		}
		use(at, scratch[:len(piece)], from)
	})
}

type partState[In, Part, Out any] struct {
	opaque.State `checkpoint:"-"`
	picker       *picker[In, Part] `checkpoint:"-"`
	state        State[Part, Out]  `checkpoint:"state"`
}

func (s *partState[In, Part, Out]) Step(at event.Index, v In) Out {
	return s.state.Step(at, s.picker.part(v))
}

func (s *partState[In, Part, Out]) Run(at []event.Index, in []In, out []Out) {
	s.picker.each(at, in, func(at []event.Index, parts []Part, from int) {
		s.state.Run(at, parts, out[from:][:len(parts)])
	})
}

type partReducer[In, Part, Out any] struct {
	opaque.State       `checkpoint:"-"`
	picker             *picker[In, Part] `checkpoint:"-"`
	Reducer[Part, Out] `checkpoint:"reducer"`
	one                [1]Part `checkpoint:"-,scratch"` // keyed streams add one sample at a time
}

func (r *partReducer[In, Part, Out]) Add(at []event.Index, in []In) {
	if len(in) == 1 {
		r.one[0] = r.picker.part(in[0])
		r.Reducer.Add(at, r.one[:])
		r.one = [1]Part{}
		return
	}
	r.picker.each(at, in, func(at []event.Index, parts []Part, _ int) { r.Reducer.Add(at, parts) })
}
