package catalogue

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

type savedPair struct{ State, Reducer []byte }

func (tr trial) saveState(state any) []byte {
	data, err := tr.save(state)
	require.NoError(tr.t, err)
	return data
}

func (tr trial) loadState(data []byte) any {
	state, err := tr.load(data)
	require.NoError(tr.t, err)
	return state
}

func (tr trial) saveReducer(r reducer) []byte {
	data, err := codec.Marshal(&r)
	require.NoError(tr.t, err)
	return data
}

func (tr trial) loadReducer(data []byte) reducer {
	r := tr.reducer()
	require.NoError(tr.t, codec.CheckFresh(&r))
	require.NoError(tr.t, codec.Unmarshal(data, &r))
	return r
}

// savedRuns is runs, with the state saved and loaded between many of the cuts.
func (s subject) savedRuns(t *testing.T, in feed, rng *rand.Rand) []event.Row {
	tr := s.on(t, in)
	state := tr.state()
	for from, to := range cuts(rng, len(in)) {
		if rng.IntN(3) > 0 {
			state = tr.loadState(tr.saveState(state))
		}
		tr.run(state, tr.index[from:to], from, to)
	}
	return tr.rows()
}

// savedBars gives one reducer's result after every cut, and resets it now and
// then. If save is set, the reducer is saved and loaded after each.
func (s subject) savedBars(t *testing.T, in feed, rng *rand.Rand, save bool) (rows []event.Row) {
	tr := s.on(t, in)
	r := tr.reducer()
	for from, to := range cuts(rng, len(in)) {
		if rng.IntN(8) == 0 {
			r.Reset()
		}
		tr.add(r, tr.index[from:to], from, to)
		if save {
			r = tr.loadReducer(tr.saveReducer(r))
		}
		rows = append(rows, tr.resultRow(r))
	}
	return rows
}

// take gives a state and a reducer all the samples.
func (tr trial) take(state any, r reducer) {
	tr.run(state, tr.index, 0, len(tr.index))
	tr.add(r, tr.index, 0, len(tr.index))
}

// stateAndReducer returns both after the samples.
func (s subject) stateAndReducer(t *testing.T, in feed) (any, reducer) {
	tr := s.on(t, in)
	state, r := tr.state(), tr.reducer()
	tr.take(state, r)
	return state, r
}

// save returns the saved forms of both after the samples.
func (s subject) save(t *testing.T, in feed) savedPair {
	state, r := s.stateAndReducer(t, in)
	tr := s.on(t, nil)
	return savedPair{tr.saveState(state), tr.saveReducer(r)}
}

// resume loads both, and gives the outputs for the samples and then the reducer's result.
func (s subject) resume(t *testing.T, from savedPair, in feed) []event.Row {
	tr := s.on(t, in)
	state, r := tr.loadState(from.State), tr.loadReducer(from.Reducer)
	tr.take(state, r)
	return append(tr.rows(), tr.resultRow(r))
}

func TestSavingAndLoadingChangesNoBit(t *testing.T) {
	in := rough(seeded(15), 900)
	var seed uint64
	forAll(t, func(t *testing.T, _ entry, s subject) {
		seed++
		requireSame(t, s.slice(t, in), s.savedRuns(t, in, seeded(seed)), "a state")
		requireSame(t, s.savedBars(t, in, seeded(seed), false), s.savedBars(t, in, seeded(seed), true), "a reducer")
	})
}

func TestNoStatePassesForJSON(t *testing.T) {
	in := walk(seeded(16), 20)
	forAll(t, func(t *testing.T, _ entry, s subject) {
		state, reducer := s.stateAndReducer(t, in)
		for _, v := range []any{state, reducer} {
			_, err := json.Marshal(v)
			assert.ErrorContains(t, err, "Func.Save", "%T must embed opaque.State", v)
		}
	})
}
