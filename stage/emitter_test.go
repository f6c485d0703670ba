package stage_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// emitted runs a source of the user's own, and returns what came of it.
func emitted(t *testing.T, c stage.SourceConfig, run func(*stage.Emitter[int]) error) (*sink.Collected[int], error) {
	p := small()
	got := sink.Collect(stage.Source(p, c, func(_ context.Context, e *stage.Emitter[int]) error { return run(e) }))
	return got, p.Run(t.Context())
}

func TestEmitBatchCopies(t *testing.T) {
	got, err := emitted(t, stage.SourceConfig{}, func(e *stage.Emitter[int]) (err error) {
		index, values := make([]event.Index, 20), make([]int, 20)
		for from := 0; from < long && err == nil; from += len(values) {
			for i := range values {
				index[i], values[i] = event.Index(from+i), from+i
			}
			err = e.EmitBatch(index, values)
		}
		return err
	})
	require.NoError(t, err)
	assert.Equal(t, upTo[int](long), got.Values())
	assert.Equal(t, upTo[event.Index](long), got.Index())
	assert.Equal(t, event.Ticks, got.Kind())
}

func TestEmitterMisuse(t *testing.T) {
	for want, run := range map[string]func(*stage.Emitter[int]) error{
		"Source: 2 values but 0 indexes": func(e *stage.Emitter[int]) error { return e.Lend(nil, []int{1, 2}) },
		"Source: 0 values but 1 indexes": func(e *stage.Emitter[int]) error { return e.EmitBatch([]event.Index{1}, nil) },
		"Source: the source described its stream after its first event": func(e *stage.Emitter[int]) error {
			return errors.Join(e.Emit(1, 1), e.Describe(event.Times, nil))
		},
		"Source: the index was declared to be ticks, but it is positional": func(e *stage.Emitter[int]) error {
			return e.Describe(event.Positional, nil)
		},
		"Source: row 1: index 8 is late: the highest so far is 1 and the watermark 9": func(e *stage.Emitter[int]) error {
			_ = e.Emit(1, 1)
			e.Advance(9)
			return e.Emit(8, 1)
		},
	} {
		_, err := emitted(t, stage.SourceConfig{Kind: event.Ticks}, run)
		assert.ErrorContains(t, err, want)
	}
}

func TestEmitterRefusesOnceItsSourceHasEnded(t *testing.T) {
	var kept *stage.Emitter[int]
	got, err := emitted(t, stage.SourceConfig{}, func(e *stage.Emitter[int]) error {
		kept = e
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, stage.ErrStopped, kept.Emit(1, 1))
	assert.Equal(t, stage.ErrStopped, kept.EmitBatch([]event.Index{1}, []int{1}))
	assert.Empty(t, got.Values())
}

func TestDrainInTheMiddleOfABatch(t *testing.T) {
	for _, stored := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			p := small()
			got := recordSlowly(stage.Source(p, stage.SourceConfig{Kind: event.Positional, Stored: stored},
				func(_ context.Context, e *stage.Emitter[int]) error { return e.Lend(nil, upTo[int](long)) }), time.Second)
			wait := start(t, p)
			p.Drain()
			require.NoError(t, wait())
			assert.Equal(t, stored, len(got.values()) < long, "only stored data is cut short")
		})
	}
}
