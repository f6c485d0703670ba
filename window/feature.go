package window

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/internal/functions/formula"
)

// Feature is a function with a name, for a [Table].
type Feature[In any] struct {
	about   aboutFeature
	missing func(In) bool
	state   func() featureState[In]
	reducer func() featureReducer[In]
}

// aboutFeature is what does not depend on the type of a feature's samples. It also
// describes a whole table.
type aboutFeature struct {
	name      string
	signature string
	columns   []string
	err       error
	warmup    int
	index     event.Kind
}

// Named makes f a feature. An output that is a number, or a bool as 1 or 0,
// gives one column of that name. A struct gives a column for each exported
// field, in snake case after the name, as in macd_signal; an array or another
// table does the same with its positions or columns.
func Named[In, Out any](name string, f Func[In, Out]) Feature[In] {
	layout, err := flat.Of[Out](name, f.def.Columns)
	shared := &flattener[Out]{layout: layout, plain: nan.Width[Out]() == len(layout.Names)}
	return Feature[In]{
		about: aboutFeature{
			name:      name,
			signature: name + ": " + f.Signature(),
			columns:   layout.Names,
			err:       errors.Join(f.Check(event.Unknown), err),
			warmup:    f.def.Warmup,
			index:     f.def.Index,
		},
		missing: missingOf(&f.def),
		state:   func() featureState[In] { return &flatState[In, Out]{flattener: shared, state: stateOf(&f.def)} },
		reducer: func() featureReducer[In] {
			return &flatReducer[In, Out]{layout: layout, Reducer: f.def.Reducer()} // f is valid if its table is
		},
	}
}

// featureState is a State that puts its outputs in rows.
type featureState[In any] interface {
	// step appends to row.
	step(row event.Row, at event.Index, v In) event.Row
	// run fills the rows from a column on, and returns the column after its own.
	run(rows []event.Row, column int, at []event.Index, in []In) int
}

// flattener is what all the states of one feature share.
type flattener[Out any] struct {
	layout  *flat.Layout[Out]
	plain   bool // whether an Out is its columns, side by side in memory
	scratch formula.Pool[Out]
}

type flatState[In, Out any] struct {
	*flattener[Out] `checkpoint:"-"`
	state           State[In, Out] `checkpoint:"state"`
	out             Out            `checkpoint:"-"` // keeps step's output off the heap
}

func (s *flatState[In, Out]) step(row event.Row, at event.Index, v In) event.Row {
	s.out = s.state.Step(at, v)
	return s.layout.Append(row, &s.out)
}

func (s *flatState[In, Out]) run(rows []event.Row, column int, at []event.Index, in []In) int {
	scratch := s.scratch.Get()
	defer s.scratch.Put(scratch)
	out, width := scratch[:len(in)], len(s.layout.Names)
	s.state.Run(at, in, out)
	if !s.plain {
		for i, row := range rows {
			s.layout.Append(row[:column], &out[i])
		}
		return column + width
	}
	numbers := nan.Floats(out, width)
	for k := range width {
		for i, row := range rows {
			row[column+k] = numbers[i*width+k]
		}
	}
	return column + width
}

// featureReducer is a Reducer that appends its result to a row.
type featureReducer[In any] interface {
	Add(at []event.Index, in []In)
	Reset()
	result(row event.Row) event.Row
	merge(later featureReducer[In]) bool
}

type flatReducer[In, Out any] struct {
	Reducer[In, Out] `checkpoint:"reducer"`
	layout           *flat.Layout[Out] `checkpoint:"-"`
	out              Out               `checkpoint:"-"`
}

func (r *flatReducer[In, Out]) result(row event.Row) event.Row {
	r.out = r.Result()
	return r.layout.Append(row, &r.out)
}
