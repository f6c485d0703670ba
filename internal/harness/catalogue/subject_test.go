package catalogue

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/flat"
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
	slice(t *testing.T, in feed) []event.Row
	steps(t *testing.T, in feed) []event.Row
	runs(t *testing.T, in feed, rng *rand.Rand) []event.Row
	stage(t *testing.T, in feed, rng *rand.Rand) []event.Row
	// reduce gives the result of one reducer for each of the bars in turn.
	reduce(t *testing.T, rng *rand.Rand, bars ...feed) []event.Row
	// jobs returns each way to run it over the feed, for the benchmarks.
	jobs(b *testing.B, in feed) jobs
}

// one, two and candle make subjects of functions of a number, a pair and a bar.
func one[Out any](f window.Func[float64, Out]) subject {
	return typed[float64, Out]{f, "c", func(b event.Bar) float64 { return b.Close }}
}

func two[Out any](f window.Func[pair, Out]) subject {
	return typed[pair, Out]{f, "cv", func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} }}
}

func candle[Out any](reads string, f window.Func[event.Bar, Out]) subject {
	return typed[event.Bar, Out]{f, reads, func(b event.Bar) event.Bar { return b }}
}

type typed[In, Out any] struct {
	window.Func[In, Out]
	reads string
	pick  func(event.Bar) In
}

func (s typed[In, Out]) fields() string { return s.reads }

func (s typed[In, Out]) takesBars() bool {
	_, ok := any(s.pick).(func(event.Bar) event.Bar)
	return ok
}

func (s typed[In, Out]) inputs(in feed) []In {
	values := make([]In, len(in))
	for i, e := range in {
		values[i] = s.pick(e.Value)
	}
	return values
}

// index is nil if the function has no use for one.
func (s typed[In, Out]) index(in feed) []event.Index {
	if s.Check(event.Positional) == nil {
		return nil
	}
	return in.index()
}

func (s typed[In, Out]) rows(t *testing.T, out []Out) []event.Row {
	layout, err := flat.Of[Out]("out", s.Columns())
	require.NoError(t, err)
	rows := make([]event.Row, len(out))
	for i := range out {
		rows[i] = layout.Append(nil, &out[i])
	}
	return rows
}

func (s typed[In, Out]) state(t testing.TB) window.State[In, Out] {
	state, err := s.New()
	require.NoError(t, err)
	return state
}

func (s typed[In, Out]) slice(t *testing.T, in feed) []event.Row {
	out, err := s.Slice(s.inputs(in))
	if index := s.index(in); index != nil {
		out = make([]Out, len(in))
		err = s.Into(out, index, s.inputs(in))
	}
	require.NoError(t, err)
	return s.rows(t, out)
}

// steps also feeds a second state in between, which must share nothing.
func (s typed[In, Out]) steps(t *testing.T, in feed) []event.Row {
	state, other := s.state(t), s.state(t)
	out := make([]Out, len(in))
	for i, e := range in {
		out[i] = state.Step(e.Index, s.pick(e.Value))
		other.Step(e.Index, s.pick(in[len(in)-1-i].Value))
	}
	return s.rows(t, out)
}

// runs mixes Step and Run on one state.
func (s typed[In, Out]) runs(t *testing.T, in feed, rng *rand.Rand) []event.Row {
	state, index, values, out := s.state(t), in.index(), s.inputs(in), make([]Out, len(in))
	for from, to := range cuts(rng, len(in)) {
		if to-from == 1 && rng.IntN(2) == 0 {
			out[from] = state.Step(index[from], values[from])
		} else {
			state.Run(index[from:to], values[from:to], out[from:to])
		}
	}
	return s.rows(t, out)
}

func (s typed[In, Out]) reduce(t *testing.T, rng *rand.Rand, bars ...feed) []event.Row {
	r, err := s.NewReducer()
	require.NoError(t, err)
	var out []Out
	for _, in := range bars {
		index, values := in.index(), s.inputs(in)
		for from, to := range cuts(rng, len(in)) {
			r.Add(index[from:to], values[from:to])
			r.Result() // as for a forming bar
		}
		out = append(out, r.Result())
		r.Reset()
	}
	return s.rows(t, out)
}

// seesNaN reports whether a field that s reads is NaN in b.
func seesNaN(s subject, b event.Bar) bool {
	return strings.ContainsFunc(s.fields(), func(initial rune) bool { return math.IsNaN(*field(&b, initial)) })
}
