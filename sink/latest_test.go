package sink_test

import (
	"context"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type count = event.Keyed[int, int]

// counts sends the numbers from one up to another, each at its own index, and then waits for the
// run to end.
func counts(p *stage.Pipeline, from, to int, key func(int) int) stage.Stream[count] {
	return source.Push(p, func(ctx context.Context, emit func(event.Index, count) error) error {
		for i := from; i < to; i++ {
			if err := emit(event.Index(i), count{Key: key(i), Value: i}); err != nil {
				return err
			}
		}
		<-ctx.Done()
		return nil
	})
}

func suspendWhenQuiet(t *testing.T, p *stage.Pipeline) {
	time.AfterFunc(time.Second, p.Suspend)
	require.NoError(t, p.Run(t.Context()))
}

func TestATableIsRestored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, key := t.TempDir(), func(i int) int { return i % 50_000 }
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		sink.Latest(counts(p, 0, 100_000, key))
		suspendWhenQuiet(t, p)

		p = stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		table := sink.Latest(counts(p, 0, 0, key), sink.ExpireAfter(1_000_000))
		_, found := table.Get(7)
		assert.False(t, found || table.Ready() || table.Len() > 0 || table.Rows() != nil)
		var reader sync.WaitGroup
		reader.Go(func() {
			assert.NoError(t, table.Await(t.Context()))
			latest, _ := table.Get(7)
			assert.Equal(t, event.Event[int]{Index: 50_007, Value: 50_007}, latest)
		})
		suspendWhenQuiet(t, p)
		reader.Wait()
		_, found = table.Get(-1)
		assert.True(t, table.Ready() && !found)
		assert.Equal(t, 50_000, table.Len())
	})
}

func TestATablesExpiryMayBeShortened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, key := t.TempDir(), func(i int) int { return min(i, 1000-i) }
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		sink.Latest(counts(p, 0, 990, key))
		suspendWhenQuiet(t, p)
		p = stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		table := sink.Latest(counts(p, 990, 991, key), sink.ExpireAfter(10))
		suspendWhenQuiet(t, p)
		assert.Equal(t, 11, table.Len())
	})
}

func TestTheTableOfAFinishedJobIsRestored(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		table := sink.Latest(source.Slice(p, []count{{Key: 1, Value: 2}, {Key: 3, Value: 4}, {Key: 1, Value: 5}}))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []event.Event[count]{{Index: 2, Value: count{Key: 1, Value: 5}}, {Index: 1, Value: count{Key: 3, Value: 4}}}, table.Rows())
	}
}

func TestATableThatCannotStartSaysWhy(t *testing.T) {
	for want, option := range map[string]sink.TableOption{
		"MaxKeys(0): must be at least 1": sink.MaxKeys(0), "cannot be negative": sink.ExpireAfter(-1), "times": sink.ExpireAfter(time.Second),
	} {
		p := stage.NewPipeline()
		table := sink.Latest(source.Indexed(p, []count{{}}, []event.Index{0}), option)
		require.ErrorContains(t, p.Run(t.Context()), want)
		_, _, err := table.Watch(t.Context())
		assert.ErrorContains(t, err, want)
		assert.False(t, table.Ready())
	}
}

func TestATableKeepsItsLimit(t *testing.T) {
	p := stage.NewPipeline()
	sink.Latest(counts(p, 0, 10, func(i int) int { return i }), sink.MaxKeys(3))
	assert.ErrorContains(t, p.Run(t.Context()), "one more than the limit of 3 keys: raise sink.MaxKeys, or forget idle keys with sink.ExpireAfter")
}

func TestAWatcherEndsUpWithTheTable(t *testing.T) {
	const events = 300_000
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		table := sink.Latest(counts(p, 0, events, func(i int) int { return i%100 + i/1000 }), sink.ExpireAfter(500))
		var watchers sync.WaitGroup
		var copies [4]map[int]int
		for i := range copies {
			watchers.Go(func() {
				rows, changes, err := table.Watch(t.Context())
				assert.NoError(t, err)
				copies[i] = map[int]int{}
				for _, row := range rows {
					copies[i][row.Value.Key] = row.Value.Value
				}
				time.Sleep(time.Duration(i%2) * time.Minute) // by which time it is far behind
				for c, err := range changes {
					assert.NoError(t, err)
					if copies[i][c.Key] = c.Event.Value; c.Expired {
						delete(copies[i], c.Key)
					}
				}
			})
		}
		time.AfterFunc(time.Second, p.Drain)
		require.NoError(t, p.Run(t.Context()))
		watchers.Wait()
		want := map[int]int{}
		for _, row := range table.Rows() {
			want[row.Value.Key] = row.Value.Value
		}
		require.Len(t, want, 100)
		for _, got := range copies {
			assert.True(t, maps.Equal(want, got))
		}
	})
}

func TestAWatcherMissesNoChangeAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, feed := stage.NewPipeline(), make(chan count)
		table := sink.Latest(source.Values(p, feed, nil))
		var run sync.WaitGroup
		run.Go(func() { assert.NoError(t, p.Run(t.Context())) })
		run.Go(func() {
			defer close(feed)
			for i := range 1000 {
				feed <- count{Value: i}
				time.Sleep(time.Millisecond)
			}
		})
		time.Sleep(100 * time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		rows, changes, err := table.Watch(ctx)
		require.NoError(t, err)
		last := rows[0].Value.Value
		for c, cause := range changes {
			if err = cause; err == nil {
				last++
				require.Equal(t, last, c.Event.Value)
			}
		}
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.InDelta(t, 600, last, 2)
		run.Wait()
	})
}
