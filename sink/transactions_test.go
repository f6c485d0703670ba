package sink_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

var errOutage = errors.New("the destination is away")

// memoryTable is a destination that can be away, and can lose or delay a commit or its answer.
type memoryTable[T any] struct {
	mu     sync.Mutex
	rows   []T
	record string
	away   bool
	faults *rand.Rand
	late   func() // a commit that is still on its way
	closed int
}

func (m *memoryTable[T]) with(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

func (m *memoryTable[T]) count() (n int) {
	m.with(func() { n = len(m.rows) })
	return n
}

func (m *memoryTable[T]) destination() sink.Destination[T] {
	return sink.Destination[T]{Open: m.open, Write: m.write, Close: func() { m.with(func() { m.closed++ }) }, Forget: "clear the memory"}
}

func (m *memoryTable[T]) open(context.Context) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.away || m.faults != nil && m.faults.IntN(8) == 0 {
		return "", sink.Retry(errOutage)
	}
	return m.record, nil
}

func (m *memoryTable[T]) write(_ context.Context, rows []event.Event[T], from, to string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	commit := func() {
		if m.record == from {
			m.record = to
			for _, e := range rows {
				m.rows = append(m.rows, e.Value)
			}
		}
	}
	if m.late != nil {
		m.late()
		m.late = nil
	}
	if m.away || m.record != from {
		return sink.Retry(errOutage)
	}
	fault := -1
	if m.faults != nil {
		fault = m.faults.IntN(12)
	}
	switch fault {
	case 0:
	case 1:
		commit()
	case 2:
		m.late = commit
	default:
		commit()
		return nil
	}
	return sink.Retry(errOutage)
}

func storingJob(t *testing.T, m *memoryTable[int]) job {
	return newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
		destination := m.destination()
		destination.MaxRows = 37
		sink.Transactions(s, destination)
	})
}

func (j job) copied() job {
	dir := j.t.TempDir()
	require.NoError(j.t, os.CopyFS(dir, os.DirFS(j.dir)))
	return job{j.t, dir, j.wire}
}

func (j job) suspendAfter(d time.Duration) {
	_, err := j.run(d, false)
	require.NoError(j.t, err)
}

func (j job) failure() error {
	_, err := j.run(time.Hour, false)
	return err
}

func TestTransactionsWriteEachRowOnceAcrossKillsAndFaults(t *testing.T) {
	for seed := range uint64(12) {
		synctest.Test(t, func(t *testing.T) {
			m := &memoryTable[int]{faults: rand.New(rand.NewPCG(seed, 1))}
			storingJob(t, m).finish(seed, true)
			assert.Equal(t, jobValues(), m.rows)
		})
	}
}

func TestTransactionsWithoutCheckpointsWriteAsRowsCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &memoryTable[int]{faults: rand.New(rand.NewPCG(1, 1))}
		for round := range 2 { // the record of one run does not stand in the way of the next
			p := stage.NewPipeline()
			sink.Transactions(stage.Source(p, stage.SourceConfig{Kind: event.Ticks}, func(_ context.Context, e *stage.Emitter[int]) error {
				for i := range jobEvents {
					if err := e.Emit(event.Index(i), i); err != nil {
						return err
					}
					if i%100 == 0 {
						time.Sleep(time.Minute)
						assert.Equal(t, round*jobEvents+i+1, m.count())
					}
				}
				return nil
			}), m.destination())
			require.NoError(t, p.Run(t.Context()))
		}
		assert.Equal(t, slices.Concat(jobValues(), jobValues()), m.rows)
		assert.Equal(t, 2, m.closed)
	})
}

func TestTransactionsWriteOnlyWhatACheckpointHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := new(memoryTable[int])
		j := storingJob(t, m)
		_, err := j.run(90*time.Millisecond, true)
		require.NoError(t, err)
		assert.Empty(t, m.rows)
		j.suspendAfter(50500 * time.Microsecond)
		assert.Equal(t, jobValues()[:50], m.rows, "a suspend leaves the destination up to date")
	})
}

// flood runs n events into a destination, with no periodic checkpoint, and counts those that were sent.
func flood[T any](ctx context.Context, dir string, n int, value func(int) T, destination sink.Destination[T], sent *atomic.Int64) error {
	p := stage.NewPipeline(stage.Checkpoints(dir, 1000*time.Hour), stage.SuspendOnCancel(time.Minute))
	config := stage.SourceConfig{Kind: event.Ticks, Stored: true}
	sink.Transactions(stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[T], place *stage.Place[int]) error {
		for next, _ := place.Restored(); next < n; {
			var b event.Batch[T]
			for ; next < n && b.Len() < 100; next++ {
				b.Index, b.Values = append(b.Index, event.Index(next)), append(b.Values, value(next))
			}
			if err := e.EmitBatch(b.Index, b.Values); err != nil {
				return err
			}
			place.Set(next)
			sent.Store(int64(next))
		}
		return nil
	}).Buffered(100), destination)
	return p.Run(ctx)
}

// failingAfterTheStart is away for every transaction that has rows.
func failingAfterTheStart[T any](m *memoryTable[T]) sink.Destination[T] {
	destination := m.destination()
	destination.Write = func(ctx context.Context, rows []event.Event[T], from, to string) error {
		if len(rows) > 0 {
			return sink.Retry(errOutage)
		}
		return m.write(ctx, rows, from, to)
	}
	return destination
}

func TestTransactionsHoldABacklogBackInAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 1_000_000
		m, dir, sent, same := new(memoryTable[int]), t.TempDir(), new(atomic.Int64), func(i int) int { return i }
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		began := time.Now()
		require.NoError(t, flood(ctx, dir, n, same, failingAfterTheStart(m), sent))
		assert.Less(t, time.Since(began), time.Hour+time.Second, "the suspend is prompt")
		assert.InDelta(t, 1<<18, sent.Load(), 40_000)

		m.away = true
		time.AfterFunc(time.Hour, func() { m.with(func() { m.away = false }) })
		began = time.Now()
		require.NoError(t, flood(t.Context(), dir, n, same, m.destination(), sent))
		assert.Less(t, time.Since(began), time.Hour+10*time.Second, "it waits for no periodic checkpoint")
		require.Len(t, m.rows, n)
		assert.True(t, slices.IsSorted(m.rows))
		assert.Len(t, slices.Compact(m.rows), n)
	})
}

func TestTransactionsLetFewerLargeRowsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		large, sent := strings.Repeat("x", 64<<10), new(atomic.Int64)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.NoError(t, flood(ctx, t.TempDir(), 5000, func(int) string { return large }, failingAfterTheStart(new(memoryTable[string])), sent))
		assert.InDelta(t, 1200, sent.Load(), 300)
	})
}

func TestTransactionsCanBeStoppedWhileTheLastRowsWait(t *testing.T) {
	for _, kill := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			m := new(memoryTable[int])
			j := storingJob(t, m)
			time.AfterFunc(950*time.Millisecond, func() { m.with(func() { m.away = true }) })
			began := time.Now()
			completed, err := j.run(5*time.Second, kill)
			require.NoError(t, err)
			assert.False(t, completed)
			assert.Less(t, time.Since(began), 6*time.Second)
			assert.Less(t, len(m.rows), jobEvents)
			m.away = false
			require.NoError(t, j.failure())
			assert.Equal(t, jobValues(), m.rows)
		})
	}
}

func TestTransactionsRefuseAStoreThatDoesNotFit(t *testing.T) {
	for want, change := range map[string]func(job, *memoryTable[int]) job{
		"rows from another job of this name": func(j job, _ *memoryTable[int]) job {
			require.NoError(t, os.RemoveAll(j.dir))
			return j
		},
		"has a record of 0 rows": func(j job, m *memoryTable[int]) job {
			m.record = ""
			return j
		},
		"it has lost the others": func(j job, m *memoryTable[int]) job {
			record := m.record
			j.suspendAfter(250 * time.Millisecond)
			m.record = record
			return j
		},
		"it is not the job's newest": func(j job, _ *memoryTable[int]) job {
			older := j.copied()
			j.suspendAfter(250 * time.Millisecond)
			return older
		},
		"another copy of the folder": func(j job, m *memoryTable[int]) job {
			twin := j.copied()
			job{j.t, twin.dir, func(_ *stage.Pipeline, s stage.Stream[int]) {
				time.AfterFunc(10*time.Millisecond, func() { m.with(func() { m.away = true }) })
				sink.Transactions(s, m.destination())
			}}.suspendAfter(250 * time.Millisecond)
			m.away = false
			j.suspendAfter(50 * time.Millisecond)
			return twin
		},
		"is not one of braid's": func(j job, m *memoryTable[int]) job {
			m.record = "12"
			return j
		},
	} {
		t.Run(want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := new(memoryTable[int])
				j := storingJob(t, m)
				j.suspendAfter(250 * time.Millisecond)
				j = change(j, m)
				rows, record := len(m.rows), m.record
				err := j.failure()
				require.ErrorContains(t, err, want)
				assert.ErrorContains(t, err, "clear the memory")
				assert.Len(t, m.rows, rows)
				assert.Equal(t, record, m.record)

				require.NoError(t, os.RemoveAll(j.dir))
				m.rows, m.record = nil, ""
				require.NoError(t, j.failure(), "the remedy works")
				assert.Equal(t, jobValues(), m.rows)
			})
		})
	}
}

func TestTransactionsGiveWayToASecondWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := new(memoryTable[int])
		j := storingJob(t, m)
		j.suspendAfter(250 * time.Millisecond)
		twin, first := j.copied(), make(chan error)
		go func() { first <- j.failure() }()
		time.Sleep(50 * time.Millisecond)
		require.NoError(t, twin.failure())
		require.ErrorIs(t, <-first, stage.ErrReplaced)
		assert.Equal(t, jobValues(), m.rows)
	})
}

func TestTransactionsNoticeAStoreThatGoesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := new(memoryTable[int])
		var record string
		time.AfterFunc(250*time.Millisecond, func() { m.with(func() { record = m.record }) })
		time.AfterFunc(450*time.Millisecond, func() { m.with(func() { m.record = record }) })
		assert.ErrorContains(t, storingJob(t, m).failure(), "the destination has gone back")
	})
}

func TestTransactionsReportFailuresWhileNoEventComes(t *testing.T) {
	for want, fail := range map[string]func() error{
		"Transactions: writing the rows from index 7: no such table": func() error { return errors.New("no such table") },
		"panic: boom":         func() error { panic("boom") },
		"cannot finish early": func() error { return stage.ErrStopped },
	} {
		synctest.Test(t, func(t *testing.T) {
			destination := new(memoryTable[int]).destination()
			destination.Write = func(_ context.Context, rows []event.Event[int], _, _ string) error {
				if len(rows) == 0 {
					return nil
				}
				return fail()
			}
			p := stage.NewPipeline()
			sink.Transactions(stage.Source(p, stage.SourceConfig{Kind: event.Ticks}, func(ctx context.Context, e *stage.Emitter[int]) error {
				err := e.Emit(7, 1)
				<-ctx.Done()
				return err
			}), destination)
			assert.ErrorContains(t, p.Run(t.Context()), want)
		})
	}
}

func TestTransactionsGiveUpOnAStoreThatWasNeverThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := storingJob(t, &memoryTable[int]{away: true}).failure()
		require.ErrorIs(t, err, errOutage)
		assert.ErrorContains(t, err, "could not be reached in 30s")
	})
}

func TestTransactionsCheckTheirStore(t *testing.T) {
	p := stage.NewPipeline()
	sink.Transactions(source.Slice(p, []int{1}), sink.Destination[int]{MaxRows: -1})
	err := p.Run(t.Context())
	assert.ErrorContains(t, err, "needs both Open and Write")
	assert.ErrorContains(t, err, "MaxRows cannot be negative")
}
