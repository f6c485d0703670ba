package catalogue

import (
	"fmt"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

type pair = event.Pair[float64, float64]

// subject is a function with its parameters, and with its types hidden: it
// takes what it needs from a feed of bars, and its outputs come back as rows.
//
// The table has some forty pairs of types, and generic code is compiled for each. So
// only the few short methods of [typedTape] know them.
type subject struct {
	function
	reads     string // the fields of a bar that it reads, by their initials
	takesBars bool
	// tape makes the samples of the bars, and room for their outputs.
	tape func(bars []event.Bar) tape
	// row lays out an output that has no columns of its own, such as a slice.
	row func(pointer any) event.Row
}

// function is what every window.Func has, whatever its types.
type function interface {
	String() string
	Warmup() int
	Columns() []string
	Check(event.Kind) error
}

// one, two and candle make subjects of functions of a number, a pair and a bar.
func one[Out any](f window.Func[float64, Out]) subject {
	return picking("c", func(b event.Bar) float64 { return b.Close }, f)
}

func two[Out any](f window.Func[pair, Out]) subject {
	return picking("cv", func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} }, f)
}

func candle[Out any](reads string, f window.Func[event.Bar, Out]) subject {
	return picking(reads, func(b event.Bar) event.Bar { return b }, f)
}

// picking makes a subject of a function of any type. pick makes its sample from
// the fields of a bar that reads lists.
//
//go:noinline
func picking[In, Out any](reads string, pick func(event.Bar) In, f window.Func[In, Out]) subject {
	_, takesBars := any(pick).(func(event.Bar) event.Bar)
	return subject{function: &f, reads: reads, takesBars: takesBars, tape: func(bars []event.Bar) tape {
		t := &typedTape[In, Out]{f: &f, in: make([]In, len(bars)), out: make([]Out, len(bars))}
		for i := range bars {
			t.in[i] = pick(bars[i])
		}
		return t
	}}
}

// tape holds the samples of a function, and their outputs.
type tape interface {
	into(index []event.Index) error
	// output returns a pointer to output i.
	output(i int) any
}

type typedTape[In, Out any] struct {
	f   *window.Func[In, Out]
	in  []In
	out []Out
}

func (t *typedTape[In, Out]) into(index []event.Index) error { return t.f.Into(t.out, index, t.in) }
func (t *typedTape[In, Out]) output(i int) any               { return &t.out[i] }

// appendRow appends the numbers of the output at a pointer.
func (s subject) appendRow(row event.Row, pointer any) event.Row {
	if s.row != nil {
		return append(row, s.row(pointer)...)
	}
	switch out := pointer.(type) {
	case *float64:
		return append(row, *out)
	case *event.Row:
		return append(row, *out...)
	}
	return s.appendValue(row, reflect.ValueOf(pointer).Elem())
}

func (s subject) appendValue(row event.Row, v reflect.Value) event.Row {
	switch {
	case v.CanFloat():
		return append(row, v.Float())
	case v.CanInt():
		return append(row, float64(v.Int()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			row = s.appendValue(row, v.Field(i))
		}
		return row
	}
	panic(fmt.Sprintf("the subject %s needs a row function for its %v", s, v.Type()))
}

// needed returns the index, or nil if the function has no use for one.
func (s subject) needed(index []event.Index) []event.Index {
	if s.Check(event.Positional) == nil {
		return nil
	}
	return index
}

func (s subject) prepare(index []event.Index, bars []event.Bar) Job {
	t, index := s.tape(bars), s.needed(index)
	return Job{
		Run: func() error { return t.into(index) },
		Answer: func(from int) []float64 {
			numbers := make(event.Row, 0, len(bars)*len(s.appendRow(nil, t.output(0))))
			for i := from; i < len(bars); i++ {
				numbers = s.appendRow(numbers, t.output(i))
			}
			return numbers
		},
	}
}
