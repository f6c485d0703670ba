package catalogue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/filter"
)

// goldenPath holds states as a release saved them. -update only adds to it: a line
// that no longer loads needs a migration in the code, never a new line.
const goldenPath = "testdata/states.jsonl"

type goldenState struct {
	Subject string
	savedPair
}

func readGolden(t *testing.T) map[string]savedPair {
	data, err := os.ReadFile(goldenPath)
	require.NoError(t, err)
	all := map[string]savedPair{}
	for line := range bytes.Lines(data) {
		var g goldenState
		require.NoError(t, json.Unmarshal(line, &g))
		all[g.Subject] = g.savedPair
	}
	return all
}

func appendGolden(t *testing.T, g goldenState) {
	f, err := os.OpenFile(goldenPath, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	require.NoError(t, json.NewEncoder(f).Encode(g))
	require.NoError(t, f.Close())
}

// savedFromRest has the filters whose lines were saved when they started from rest.
// Such a state goes on as the same filter with ZeroPad does.
var savedFromRest = map[string]subject{
	"Butterworth(3, LowPass(0.1))": one(filter.Butterworth(3, filter.LowPass(0.1), window.ZeroPad())),
	"SuperSmoother(10)":            one(filter.SuperSmoother(10, window.ZeroPad())),
	"Decycler(30)":                 one(filter.Decycler(30, window.ZeroPad())),
	"Roofing(40, 10)":              one(filter.Roofing(40, 10, window.ZeroPad())),
}

// A later release, or another processor's logarithm, may differ in the last bits.
func nearlySame(a, b float64) bool { return sameBits(a, b) || math.Abs(a-b) <= 1e-9*(1+math.Abs(a)) }

func TestStatesSavedEarlierGoOn(t *testing.T) {
	in := walk(seeded(18), 120)
	before, after := in[:90], in[90:]
	golden, used := readGolden(t), map[string]bool{}
	kinds := map[string]bool{} // each function needs a line for each kind of state that it has
	forAll(t, func(t *testing.T, e entry, s subject) {
		name := fmt.Sprintf("%s: %s of %s", e.name, s, s.reads)
		state, reducer := s.stateAndReducer(t, nil)
		kind := fmt.Sprintf("%s %T %T", e.name, state, reducer)
		needed := !kinds[kind] && !used[name]
		kinds[kind] = true
		saved, found := golden[name]
		if !found && needed && *update {
			saved, found = s.save(t, before), true
			appendGolden(t, goldenState{name, saved})
		}
		require.True(t, found || !needed, "run: go test ./internal/harness/catalogue -update")
		if !found || used[name] {
			return
		}
		used[name] = true
		fresh := s
		if twin, ok := savedFromRest[s.String()]; ok {
			fresh = twin
		}
		want, got := fresh.resume(t, fresh.save(t, before), after), s.resume(t, saved, after)
		for i := range want {
			require.True(t, slices.EqualFunc(want[i], got[i], nearlySame), "output %d is %v, want %v", i, got[i], want[i])
		}
	})
	assert.Empty(t, codec.Unnamed(), "each saved field needs its name in a tag")
	for name := range golden {
		assert.True(t, used[name], "no subject loads the state of %s", name)
	}
}
