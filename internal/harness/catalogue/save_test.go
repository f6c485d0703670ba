package catalogue

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/window"
)

// saver is the part of a subject that the laws of saved states use.
type saver interface {
	// savedRuns is runs, with the state saved and loaded between many of the cuts.
	savedRuns(t *testing.T, in feed, rng *rand.Rand) []event.Row
	// savedBars gives one reducer's result after every cut, and resets it now and
	// then. If save is set, the reducer is saved and loaded after each.
	savedBars(t *testing.T, in feed, rng *rand.Rand, save bool) []event.Row
	// stateAndReducer returns both after the samples.
	stateAndReducer(t *testing.T, in feed) (state, reducer any)
	// save returns the saved forms of both after the samples.
	save(t *testing.T, in feed) savedPair
	// resume loads both, and gives the outputs for the samples and then the reducer's result.
	resume(t *testing.T, from savedPair, in feed) []event.Row
}

type savedPair struct{ State, Reducer []byte }

func (s typed[In, Out]) reducer(t *testing.T) window.Reducer[In, Out] {
	r, err := s.NewReducer()
	require.NoError(t, err)
	return r
}

func (s typed[In, Out]) saveReducer(t *testing.T, r window.Reducer[In, Out]) []byte {
	data, err := codec.Marshal(&r)
	require.NoError(t, err)
	return data
}

func (s typed[In, Out]) loadReducer(t *testing.T, data []byte) window.Reducer[In, Out] {
	r := s.reducer(t)
	require.NoError(t, codec.CheckFresh(&r))
	require.NoError(t, codec.Unmarshal(data, &r))
	return r
}

func (s typed[In, Out]) savedRuns(t *testing.T, in feed, rng *rand.Rand) []event.Row {
	state, index, values, out := s.state(t), in.index(), s.inputs(in), make([]Out, len(in))
	for from, to := range cuts(rng, len(in)) {
		if rng.IntN(3) > 0 {
			data, err := s.Save(state)
			require.NoError(t, err)
			state, err = s.Load(data)
			require.NoError(t, err)
		}
		state.Run(index[from:to], values[from:to], out[from:to])
	}
	return s.rows(out)
}

func (s typed[In, Out]) savedBars(t *testing.T, in feed, rng *rand.Rand, save bool) (rows []event.Row) {
	r, index, values := s.reducer(t), in.index(), s.inputs(in)
	for from, to := range cuts(rng, len(in)) {
		if rng.IntN(8) == 0 {
			r.Reset()
		}
		r.Add(index[from:to], values[from:to])
		if save {
			r = s.loadReducer(t, s.saveReducer(t, r))
		}
		rows = append(rows, s.rows([]Out{r.Result()})...)
	}
	return rows
}

func (s typed[In, Out]) stateAndReducer(t *testing.T, in feed) (any, any) {
	state, r := s.state(t), s.reducer(t)
	state.Run(in.index(), s.inputs(in), make([]Out, len(in)))
	r.Add(in.index(), s.inputs(in))
	return state, r
}

func (s typed[In, Out]) save(t *testing.T, in feed) savedPair {
	state, r := s.stateAndReducer(t, in)
	data, err := s.Save(state.(window.State[In, Out]))
	require.NoError(t, err)
	return savedPair{data, s.saveReducer(t, r.(window.Reducer[In, Out]))}
}

func (s typed[In, Out]) resume(t *testing.T, from savedPair, in feed) []event.Row {
	state, err := s.Load(from.State)
	require.NoError(t, err)
	r, out := s.loadReducer(t, from.Reducer), make([]Out, len(in))
	state.Run(in.index(), s.inputs(in), out)
	r.Add(in.index(), s.inputs(in))
	return s.rows(append(out, r.Result()))
}

func TestSavingAndLoadingChangesNoBit(t *testing.T) {
	in := rough(seeded(15), 900)
	var seed uint64
	forAll(t, func(t *testing.T, _ entry, s tested) {
		seed++
		requireSame(t, s.slice(t, in), s.savedRuns(t, in, seeded(seed)), "a state")
		requireSame(t, s.savedBars(t, in, seeded(seed), false), s.savedBars(t, in, seeded(seed), true), "a reducer")
	})
}

func TestNoStatePassesForJSON(t *testing.T) {
	in := walk(seeded(16), 20)
	forAll(t, func(t *testing.T, _ entry, s tested) {
		state, reducer := s.stateAndReducer(t, in)
		for _, v := range []any{state, reducer} {
			_, err := json.Marshal(v)
			assert.ErrorContains(t, err, "Func.Save", "%T must embed opaque.State", v)
		}
	})
}
