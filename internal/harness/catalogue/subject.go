package catalogue

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/window"
)

type pair = event.Pair[float64, float64]

// subject is a function with its parameters, and with its types hidden: it
// takes what it needs from a feed of bars, and its outputs come back as rows.
type subject interface {
	String() string
	Warmup() int
	Check(event.Kind) error
	// fields lists the fields of a bar that it reads, by their initials.
	fields() string
	takesBars() bool
	prepare(index []event.Index, bars []event.Bar) Job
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
func picking[In, Out any](reads string, pick func(event.Bar) In, f window.Func[In, Out]) typed[In, Out] {
	return typed[In, Out]{Func: f, reads: reads, pick: pick}
}

type typed[In, Out any] struct {
	window.Func[In, Out]
	reads string
	pick  func(event.Bar) In
	row   func(Out) event.Row // for an output that has no columns of its own, such as a slice
}

func (s typed[In, Out]) fields() string { return s.reads }

func (s typed[In, Out]) takesBars() bool {
	_, ok := any(s.pick).(func(event.Bar) event.Bar)
	return ok
}

// appender returns the function that appends the numbers of an output to a row.
func (s typed[In, Out]) appender() func(event.Row, *Out) event.Row {
	if s.row != nil {
		return func(row event.Row, v *Out) event.Row { return append(row, s.row(*v)...) }
	}
	layout, err := flat.Of[Out]("out", s.Columns())
	if err != nil {
		panic(fmt.Sprintf("the subject %s needs a row function: %v", s, err))
	}
	return layout.Append
}

func (s typed[In, Out]) prepare(index []event.Index, bars []event.Bar) Job {
	in, out := make([]In, len(bars)), make([]Out, len(bars))
	for i, b := range bars {
		in[i] = s.pick(b)
	}
	if s.Check(event.Positional) == nil {
		index = nil
	}
	return Job{
		Run: func() error { return s.Into(out, index, in) },
		Answer: func(from int) []float64 {
			appendRow := s.appender()
			numbers := make(event.Row, 0, len(out)*len(appendRow(nil, &out[0])))
			for i := from; i < len(out); i++ {
				numbers = appendRow(numbers, &out[i])
			}
			return numbers
		},
	}
}
