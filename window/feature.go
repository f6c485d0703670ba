package window

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/flat"
)

// Feature is a function with a name, for a [Table].
type Feature[In any] struct {
	name    string
	columns []string
	err     error
	warmup  int
	index   event.Kind
	missing func(In) bool
	state   func() featureState[In]
	reducer func() featureReducer[In]
}

// Named makes f a feature. An output that is a number, or a bool as 1 or 0,
// gives one column of that name. A struct gives a column for each exported
// field, in snake case after the name, as in macd_signal; an array or another
// table does the same with its positions or columns.
func Named[In, Out any](name string, f Func[In, Out]) Feature[In] {
	layout, err := flat.Of[Out](name, f.def.Columns)
	return Feature[In]{
		name:    name,
		columns: layout.Names,
		err:     errors.Join(f.Check(event.Unknown), err),
		warmup:  f.def.Warmup,
		index:   f.def.Index,
		missing: f.missing(),
		state:   func() featureState[In] { return &flatState[In, Out]{layout: layout, state: f.state()} },
		reducer: func() featureReducer[In] {
			r, _ := f.NewReducer() // f is valid if its table is
			return &flatReducer[In, Out]{layout: layout, Reducer: r}
		},
	}
}

// featureState is a State that appends its outputs to rows.
type featureState[In any] interface {
	step(row event.Row, at event.Index, v In) event.Row
	run(rows []event.Row, at []event.Index, in []In)
}

type flatState[In, Out any] struct {
	layout  *flat.Layout[Out]
	state   State[In, Out]
	scratch []Out
}

func (s *flatState[In, Out]) step(row event.Row, at event.Index, v In) event.Row {
	out := &resized(&s.scratch, 1)[0]
	*out = s.state.Step(at, v)
	return s.layout.Append(row, out)
}

func (s *flatState[In, Out]) run(rows []event.Row, at []event.Index, in []In) {
	out := resized(&s.scratch, len(in))
	s.state.Run(at, in, out)
	for i := range out {
		rows[i] = s.layout.Append(rows[i], &out[i])
	}
}

// featureReducer is a Reducer that appends its result to a row.
type featureReducer[In any] interface {
	Add(at []event.Index, in []In)
	Reset()
	result(row event.Row) event.Row
	merge(later featureReducer[In]) bool
}

type flatReducer[In, Out any] struct {
	Reducer[In, Out]
	layout *flat.Layout[Out]
	out    Out
}

func (r *flatReducer[In, Out]) result(row event.Row) event.Row {
	r.out = r.Result()
	return r.layout.Append(row, &r.out)
}
