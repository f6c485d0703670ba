package window

import (
	"errors"

	"github.com/braid/braid/event"
)

// Of is f of a part of each sample, such as the close of a bar. Only that part
// decides whether the sample counts as NaN. part may be called more than once
// for a sample, and from several stages at once.
func Of[In, Part, Out any](f Func[Part, Out], part func(In) Part) Func[In, Out] {
	missing := f.missing()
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
		return Define(d) // as empty as f
	}
	d.New = func() Stepper[In, Out] {
		return &partState[In, Part, Out]{picker[In, Part]{part: part}, f.state()}
	}
	d.Reducer = func() Reducer[In, Out] {
		r, _ := f.NewReducer() // f is valid if d is
		return &partReducer[In, Part, Out]{picker[In, Part]{part: part}, r}
	}
	return Define(d)
}

type picker[In, Part any] struct {
	part    func(In) Part
	scratch []Part
}

// parts returns the part of each sample, valid until the next call.
func (p *picker[In, Part]) parts(in []In) []Part {
	parts := resized(&p.scratch, len(in))
	for i, v := range in {
		parts[i] = p.part(v)
	}
	return parts
}

type partState[In, Part, Out any] struct {
	picker[In, Part]
	state State[Part, Out]
}

func (s *partState[In, Part, Out]) Step(at event.Index, v In) Out {
	return s.state.Step(at, s.part(v))
}

func (s *partState[In, Part, Out]) Run(at []event.Index, in []In, out []Out) {
	inPieces(at, len(in), func(at []event.Index, from, to int) {
		s.state.Run(at, s.parts(in[from:to]), out[from:to])
	})
}

type partReducer[In, Part, Out any] struct {
	picker[In, Part]
	Reducer[Part, Out]
}

func (r *partReducer[In, Part, Out]) Add(at []event.Index, in []In) {
	inPieces(at, len(in), func(at []event.Index, from, to int) { r.Reducer.Add(at, r.parts(in[from:to])) })
}
