package operators_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type (
	pipeline = *stage.Pipeline
	floats   = stage.Stream[float64]
)

const (
	lowest  event.Index = math.MinInt64
	highest event.Index = math.MaxInt64
)

var nan = math.NaN()

// numbered is a stream of 1, 2, 3 and so on at the given ticks.
func numbered(p pipeline, index ...event.Index) floats {
	return source.Indexed(p, counting(len(index)), index)
}

// timed is numbered for times.
func timed(p pipeline, times ...time.Time) floats {
	return source.Timed(p, counting(len(times)), times)
}

func counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i + 1)
	}
	return values
}

// walk returns n indexes from 0 that repeat, creep and now and then leap.
func walk(r *rand.Rand, n int) []event.Index {
	index := make([]event.Index, n)
	for i := 1; i < n; i++ {
		if index[i] = index[i-1] + event.Index(r.IntN(3)); r.IntN(50) == 0 {
			index[i] += event.Index(r.IntN(100))
		}
	}
	return index
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// inEveryCut calls f with pipelines of large, odd and single batches.
func inEveryCut(f func(pipeline)) {
	f(stage.NewPipeline())
	f(stage.NewPipeline(stage.BatchSize(7), stage.Capacity(10)))
	f(stage.NewPipeline(stage.BatchSize(1), stage.Capacity(1)))
}

// collect returns the events of a stream, which must be the same in every cut.
func collect[T any](t *testing.T, wire func(pipeline) stage.Stream[T]) []event.Event[T] {
	t.Helper()
	var runs [][]event.Event[T]
	inEveryCut(func(p pipeline) {
		got := sink.Collect(wire(p))
		require.NoError(t, p.Run(t.Context()))
		runs = append(runs, slices.Collect(got.All()))
		require.Equal(t, show(runs[0]), show(runs[len(runs)-1]), "the result depends on the batches")
	})
	return runs[0]
}

// show writes events as "index:value index:value", so that NaN equals NaN.
func show[T any](events []event.Event[T]) string {
	var text strings.Builder
	for _, e := range events {
		fmt.Fprintf(&text, " %d:%v", e.Index, e.Value)
	}
	return strings.TrimPrefix(text.String(), " ")
}

func gives[T any](t *testing.T, want string, wire func(pipeline) stage.Stream[T]) {
	t.Helper()
	require.Equal(t, want, show(collect(t, wire)))
}

// fails holds that a run fails in every cut, with a message that has all parts.
func fails[T any](t *testing.T, wire func(pipeline) stage.Stream[T], parts ...string) {
	t.Helper()
	inEveryCut(func(p pipeline) {
		sink.Discard(wire(p))
		err := p.Run(t.Context())
		for _, part := range parts {
			require.ErrorContains(t, err, part)
		}
		require.NotContains(t, err.Error(), "panic")
	})
}

// mustRun runs the pipeline of an example, and prints its error if it has one.
func mustRun(p pipeline) {
	if err := p.Run(context.Background()); err != nil {
		fmt.Println(err)
	}
}

// printAll runs the pipeline of an example, and prints the events of s.
func printAll[T any](p pipeline, s stage.Stream[T]) {
	got := sink.Collect(s)
	mustRun(p)
	for e := range got.All() {
		fmt.Printf("%s: %+v\n", got.Kind().Format(e.Index), e.Value)
	}
}
