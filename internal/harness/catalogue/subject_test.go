package catalogue

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// tested is a subject with the ways in which the laws run it.
type tested interface {
	saver
	subject
	slice(t *testing.T, in feed) []event.Row
	steps(t *testing.T, in feed) []event.Row
	runs(t *testing.T, in feed, rng *rand.Rand) []event.Row
	stage(t *testing.T, in feed, rng *rand.Rand) []event.Row
	// reduce gives the result of one reducer for each of the bars in turn.
	reduce(t *testing.T, rng *rand.Rand, bars ...feed) []event.Row
	// jobs returns each way to run it over the feed, for the benchmarks.
	jobs(b *testing.B, in feed) jobs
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

func (s typed[In, Out]) rows(out []Out) []event.Row {
	appendRow, rows := s.appender(), make([]event.Row, len(out))
	for i := range out {
		rows[i] = appendRow(nil, &out[i])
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
	return s.rows(out)
}

// steps also feeds a second state in between, which must share nothing.
func (s typed[In, Out]) steps(t *testing.T, in feed) []event.Row {
	state, other := s.state(t), s.state(t)
	out := make([]Out, len(in))
	for i, e := range in {
		out[i] = state.Step(e.Index, s.pick(e.Value))
		other.Step(e.Index, s.pick(in[len(in)-1-i].Value))
	}
	return s.rows(out)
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
	return s.rows(out)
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
	return s.rows(out)
}

// seesNaN reports whether a field that s reads is NaN in b.
func seesNaN(s subject, b event.Bar) bool {
	return strings.ContainsFunc(s.fields(), func(initial rune) bool { return math.IsNaN(*field(&b, initial)) })
}
