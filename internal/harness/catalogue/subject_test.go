package catalogue

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

// trial is a subject with a feed on its tape.
type trial struct {
	player
	subject subject
	t       testing.TB
	index   []event.Index
}

func (s subject) on(t testing.TB, in feed) trial {
	bars := make([]event.Bar, len(in))
	for i := range in {
		bars[i] = in[i].Value
	}
	return trial{s.tape(bars).(player), s, t, in.index()}
}

// rows returns the outputs on the tape.
func (tr trial) rows() []event.Row {
	rows := make([]event.Row, len(tr.index))
	var cells event.Row
	for i := range rows {
		first := len(cells)
		cells = tr.subject.appendRow(cells, tr.output(i))
		if i == 0 {
			cells = slices.Grow(cells, len(cells)*len(rows))
		}
		rows[i] = slices.Clip(cells[first:])
	}
	return rows
}

// resultRow returns the result of a reducer.
func (tr trial) resultRow(r reducer) event.Row { return tr.subject.appendRow(nil, tr.result(r)) }

func (tr trial) state() any {
	state, err := tr.newState()
	require.NoError(tr.t, err)
	return state
}

func (tr trial) reducer() reducer {
	r, err := tr.newReducer()
	require.NoError(tr.t, err)
	return r
}

func (s subject) slice(t *testing.T, in feed) []event.Row {
	tr := s.on(t, in)
	err := tr.slice()
	if index := s.needed(tr.index); index != nil {
		tr = s.on(t, in)
		err = tr.into(index)
	}
	require.NoError(t, err)
	return tr.rows()
}

// steps also feeds a second state in between, which must share nothing.
func (s subject) steps(t *testing.T, in feed) []event.Row {
	tr, backwards := s.on(t, in), s.on(t, in)
	state, other := tr.state(), tr.state()
	for i := range in {
		tr.step(state, tr.index[i:], i, i+1)
		backwards.step(other, tr.index[i:], len(in)-1-i, len(in)-i)
	}
	return tr.rows()
}

// runs mixes Step and Run on one state.
func (s subject) runs(t *testing.T, in feed, rng *rand.Rand) []event.Row {
	tr := s.on(t, in)
	state := tr.state()
	for from, to := range cuts(rng, len(in)) {
		if to-from == 1 && rng.IntN(2) == 0 {
			tr.step(state, tr.index[from:to], from, to)
		} else {
			tr.run(state, tr.index[from:to], from, to)
		}
	}
	return tr.rows()
}

// reduce gives the result of one reducer for each of the bars in turn.
func (s subject) reduce(t *testing.T, rng *rand.Rand, bars ...feed) (rows []event.Row) {
	r := s.on(t, nil).reducer()
	for _, in := range bars {
		tr := s.on(t, in)
		for from, to := range cuts(rng, len(in)) {
			tr.add(r, tr.index[from:to], from, to)
			tr.result(r) // as for a forming bar
		}
		rows = append(rows, tr.resultRow(r))
		r.Reset()
	}
	return rows
}

// seesNaN reports whether a field that s reads is NaN in b.
func seesNaN(s subject, b event.Bar) bool {
	return strings.ContainsFunc(s.reads, func(initial rune) bool { return math.IsNaN(*field(&b, initial)) })
}
