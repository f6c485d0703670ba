package stage_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestDivideKeepsItsPlace(t *testing.T) {
	// A negative number is given to Divide, and any other is emitted at its own index.
	for name, c := range map[string]struct {
		config       stage.SourceConfig
		script, want []int
		index        []event.Index
	}{
		"in order":   {stage.SourceConfig{}, []int{1, 2, -1, 2, 3}, []int{1, 2, -1, 2, 3}, []event.Index{1, 2, 2, 2, 3}},
		"positional": {stage.SourceConfig{Kind: event.Positional}, []int{-1, 7, -2, 5}, []int{-1, 7, -2, 5}, []event.Index{0, 1, 2, 3}},
		"with a lateness": {stage.SourceConfig{Lateness: 5}, []int{10, 8, -1, 9, 7, 12, 11},
			[]int{8, 10, -1, 7, 9, 11, 12}, []event.Index{8, 10, 10, 10, 10, 11, 12}},
		"before any index": {stage.SourceConfig{Lateness: 5}, []int{-1, -2, 10, 8}, []int{-2, 8, 10}, []event.Index{8, 8, 10}},
	} {
		got, err := emitted(t, c.config, func(e *stage.Emitter[int]) (err error) {
			for _, v := range c.script {
				if v < 0 {
					err = errors.Join(err, e.Divide(v))
				} else {
					err = errors.Join(err, e.EmitBatch([]event.Index{event.Index(v)}, []int{v}))
				}
			}
			return err
		})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got.Values(), name)
		assert.Equal(t, c.index, got.Index(), name)
	}
}

func TestDivideIsNeverLate(t *testing.T) {
	for _, c := range []stage.SourceConfig{{Kind: event.Times, IdleTimeout: time.Second}, {OnArrival: true}} {
		synctest.Test(t, func(t *testing.T) {
			got, err := emitted(t, c, func(e *stage.Emitter[int]) error {
				first := e.Emit(now(), 1)
				time.Sleep(time.Minute)
				second := e.Divide(-1, -2)
				time.Sleep(time.Millisecond)
				return errors.Join(first, second, e.Emit(now(), 2))
			})
			require.NoError(t, err)
			assert.Equal(t, []int{1, -1, -2, 2}, got.Values())
			assert.True(t, slices.IsSorted(got.Index()))
			assert.Greater(t, got.Index()[1], after(58*time.Second))
		})
	}
}

func TestDropOldestSparesADivide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s := stage.Source(p, stage.SourceConfig{DropOldest: 10, Lateness: 3}, func(_ context.Context, e *stage.Emitter[int]) (err error) {
			for i := 1; i <= 3000 && err == nil; i++ {
				err = e.Emit(event.Index(i), i)
				if i%1000 == 0 && err == nil {
					err = e.Divide(-i, -i)
				}
			}
			return err
		})
		got := recordSlowly(s, time.Second)
		require.NoError(t, p.Run(t.Context()))
		values := got.values()
		assert.Greater(t, s.Stats().Dropped, int64(2000))
		assert.EqualValues(t, 3006, int64(len(values))+s.Stats().Dropped)
		assert.True(t, slices.IsSortedFunc(values, func(a, b int) int { return max(a, -a) - max(b, -b) }))
		assert.Equal(t, []int{-1000, -1000, -2000, -2000, -3000, -3000}, slices.DeleteFunc(values, func(v int) bool { return v > 0 }))
	})
}

func TestASourceKnowsThatItResumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		var suspended time.Time
		for range 2 {
			p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
			sink.Discard(stage.Source(p, stage.SourceConfig{State: stage.Stateless()}, func(ctx context.Context, e *stage.Emitter[int]) error {
				at, resumed := e.Resumed()
				assert.Equal(t, !suspended.IsZero(), resumed)
				assert.WithinDuration(t, suspended, at, time.Millisecond)
				<-ctx.Done()
				return nil
			}))
			time.AfterFunc(time.Minute, p.Suspend)
			require.NoError(t, p.Run(t.Context()))
			suspended = time.Now()
			time.Sleep(time.Minute)
		}
	})
}
