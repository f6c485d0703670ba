package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// op wires a case, and returns its result with each value as a row.
type op func(c *wiring) stage.Stream[event.Row]

// ops is filled by the init functions of the other files.
var ops = map[string]op{}

func TestConformance(t *testing.T) {
	dir := cmp.Or(os.Getenv("BRAID_VECTORS"), "testdata")
	files, err := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "no .jsonl file in %s", dir)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			for _, v := range load(t, file) {
				t.Run(v.Op+"/"+v.Name, v.test)
			}
		})
	}
}

func (v vector) test(t *testing.T) {
	require.Contains(t, ops, v.Op, "unknown op")
	stored, err := v.run(t, nil)
	if v.Error == nil {
		require.NoError(t, err)
		v.compare(t, stored)
	} else {
		require.Error(t, err, *v.Error)
		require.NotContains(t, err.Error(), "panic")
	}
	for seed := range uint64(8) {
		live, liveErr := v.run(t, rand.New(rand.NewPCG(seed, 1)))
		if require.Equal(t, err == nil, liveErr == nil, "live, seed %d: %v", seed, liveErr); err == nil {
			require.Equal(t, exactly(stored), exactly(live), "live, seed %d", seed)
		}
	}
}

// run feeds the inputs as stored data, or live in the cuts that random makes.
func (v vector) run(t *testing.T, random *rand.Rand) (*sink.Collected[event.Row], error) {
	c := &wiring{vector: v, t: t, p: stage.NewPipeline(), random: random, read: map[string]bool{}}
	if random != nil {
		c.p = stage.NewPipeline(stage.BatchSize(1+random.IntN(16)), stage.Capacity(1+random.IntN(16)))
	}
	got := sink.Collect(ops[v.Op](c))
	for name := range v.Params {
		require.True(t, c.read[name], "unknown parameter %q", name)
	}
	return got, c.p.Run(t.Context())
}

func (v vector) compare(t *testing.T, got *sink.Collected[event.Row]) {
	require.Len(t, got.Values(), len(v.Want.Values))
	if require.Equal(t, v.Want.Index == nil, got.Kind() == event.Positional, "positional"); v.Want.Index != nil {
		require.Equal(t, v.Want.Index, append([]event.Index{}, got.Index()...))
	}
	rows, keys := got.Values(), v.keys()
	if v.Want.Keys != nil {
		rows = sortedByKey(slices.Collect(got.All()))
	}
	for i, want := range v.Want.Values {
		row := rows[i]
		if v.Want.Keys != nil {
			require.Equal(t, v.Want.Keys[i], keys[int(row[0])], "the key of row %d", i)
			row = row[1:]
		}
		if v.Want.Index == nil {
			require.EqualValues(t, i, got.Index()[i])
		}
		if v.Want.Sources != nil {
			require.EqualValues(t, v.Want.Sources[i], row[0], "the source of row %d", i)
			row = row[1:]
		}
		assert.True(t, slices.EqualFunc(row, want, v.near), "row %d: got %v, want %v", i, row, want)
	}
}

func (v vector) near(got, want float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= v.Atol+v.Rtol*math.Abs(want)
}

func exactly(c *sink.Collected[event.Row]) (bits []uint64) {
	for e := range c.All() {
		bits = append(bits, uint64(e.Index))
		for _, x := range e.Value {
			bits = append(bits, math.Float64bits(x))
		}
	}
	return bits
}

// wiring gives an op the inputs and parameters of its case.
type wiring struct {
	vector
	t      *testing.T
	p      *stage.Pipeline
	random *rand.Rand
	read   map[string]bool
}

// param returns a parameter and whether the case has it. One that the op never
// asks for fails the case.
func param[T any](c *wiring, name string) (v T, ok bool) {
	text, ok := c.Params[name]
	if c.read[name] = true; ok {
		require.NoError(c.t, json.Unmarshal(text, &v), name)
	}
	return v, ok
}

// rows returns input i.
func (c *wiring) rows(i int) stage.Stream[event.Row] {
	require.Less(c.t, i, len(c.Inputs), "too few inputs")
	index, rows := c.Inputs[i].Index, []event.Row{}
	for _, v := range c.Inputs[i].Values {
		rows = append(rows, event.Row(v))
	}
	config := stage.SourceConfig{Name: "Live", Kind: event.Ticks, Columns: []string{}}
	switch {
	case c.random == nil && index == nil:
		return source.Slice(c.p, rows)
	case c.random == nil:
		return source.Indexed(c.p, rows, index)
	case index == nil:
		config.Kind, index = event.Positional, make([]event.Index, len(rows))
	}
	cuts := rand.New(rand.NewPCG(c.random.Uint64(), 2))
	return stage.Source(c.p, config, func(_ context.Context, e *stage.Emitter[event.Row]) (err error) {
		for len(rows) > 0 && err == nil {
			n := min(len(rows), 1+cuts.IntN(1<<cuts.IntN(6)))
			err = e.EmitBatch(index[:n], rows[:n])
			index, rows = index[n:], rows[n:]
			runtime.Gosched()
		}
		return err
	})
}

// floats returns input i, whose values are single numbers.
func (c *wiring) floats(i int) stage.Stream[float64] { return operators.Column(c.rows(i), 0) }

// allFloats returns every input.
func (c *wiring) allFloats() (streams []stage.Stream[float64]) {
	for i := range c.Inputs {
		streams = append(streams, c.floats(i))
	}
	return streams
}

// asRows turns a stream of floats into the result of an op.
func asRows(s stage.Stream[float64]) stage.Stream[event.Row] {
	return operators.Map(s, func(x float64) event.Row { return event.Row{x} })
}
