package monitor_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func watched(t *testing.T, p *stage.Pipeline, opts ...monitor.Option) *monitor.Monitor {
	m := monitor.New(opts...)
	m.Watch("orders", p)
	start(t, p)
	synctest.Wait()
	return m
}

func healthy(t *testing.T, m *monitor.Monitor) {
	t.Helper()
	w := get(m, "/health")
	require.Equal(t, http.StatusOK, w.Code, w.Body.String())
}

func unhealthy(t *testing.T, m *monitor.Monitor, why string) {
	t.Helper()
	w := get(m, "/health")
	require.Equal(t, http.StatusServiceUnavailable, w.Code)
	require.Equal(t, why+"\n", w.Body.String())
}

// staysHealthy probes as an orchestrator does, for ten times the limit.
func staysHealthy(t *testing.T, m *monitor.Monitor) {
	t.Helper()
	for range 60 {
		pass(10 * time.Second)
		healthy(t, m)
	}
	require.Equal(t, "running", look(t, m, "").Shown.Status)
}

func TestHealthFails(t *testing.T) {
	bubble(t, "a stuck sink with a backlog, until it recovers", func(t *testing.T) {
		p := stage.NewPipeline()
		g := gated(t, operators.Map(numbers(p, 1_000_000), func(n int) int { return n }).ReadBy("db"))
		g.lock()
		m := watched(t, p)
		pass(59 * time.Second)
		healthy(t, m)
		assert.Equal(t, 2, look(t, m, "").Shown.Bottleneck)
		pass(time.Second)
		unhealthy(t, m, `"orders": Func "db" has made no progress for 1m0s`)
		g.unlock()
		synctest.Wait()
		healthy(t, m)
	})
	bubble(t, "a stuck sink with no backlog", func(t *testing.T) {
		p := stage.NewPipeline(stage.OnePartition(3, 4))
		in, s := newFeed(p)
		gated(t, s).lock()
		m := watched(t, p, monitor.StallAfter(5*time.Second))
		pass(time.Hour)
		in.send(0, 1)
		healthy(t, m)
		pass(5 * time.Second)
		unhealthy(t, m, `"orders" partition 3: Func has made no progress for 5s`)
	})
	bubble(t, "a call on a worker that never returns", func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Each(numbers(p, 1), 4, func(ctx context.Context, _ event.Event[int]) error { <-ctx.Done(); return nil })
		m := watched(t, p)
		pass(time.Minute)
		unhealthy(t, m, `"orders": Each(4) has made no progress for 1m0s`)
	})
	bubble(t, "a sink that waits in a loop of its own", func(t *testing.T) {
		p := stage.NewPipeline()
		stage.Sink(numbers(p, 1), stage.Spec{}, func(ctx context.Context, _ *stage.Reader[int]) error {
			for ctx.Err() == nil {
				time.Sleep(time.Second)
			}
			return nil
		})
		m := watched(t, p)
		for range 6 {
			healthy(t, m)
			pass(10 * time.Second)
		}
		unhealthy(t, m, `"orders": Sink has made no progress for 1m0s`)
	})
	bubble(t, "a checkpoint that never ends its pause", func(t *testing.T) {
		p := quiet(stage.Checkpoints(t.TempDir(), time.Hour))
		var hangs atomic.Bool
		p.JoinCheckpoints("ledger", stage.Stateless(), stage.Commit{Prepare: func(ctx context.Context) error {
			if hangs.Load() {
				<-ctx.Done()
			}
			return ctx.Err()
		}})
		m := watched(t, p)
		hangs.Store(true)
		go func() { _ = p.Checkpoint(t.Context()) }()
		pass(2 * time.Minute)
		unhealthy(t, m, `"orders": a checkpoint has paused the pipeline for 2m0s`)
	})
	bubble(t, "a failed run, until it is replaced", func(t *testing.T) {
		m := watched(t, failing())
		pass(24 * time.Hour)
		unhealthy(t, m, `"orders": Func "db" has failed`)
		m.Watch("orders", quiet())
		healthy(t, m)
	})
	bubble(t, "a failed run that another stage keeps from returning", func(t *testing.T) {
		p := stage.NewPipeline()
		in, s := newFeed(p)
		gated(t, s).lock()
		sink.Func(s.ReadBy("db"), func(event.Event[int]) error { time.Sleep(time.Second); return errors.New("no") })
		m := watched(t, p)
		in.send(0, 1)
		pass(time.Second)
		unhealthy(t, m, `"orders": Func "db" has failed`)
	})
	bubble(t, "a fault of wiring", func(t *testing.T) {
		p, other := stage.NewPipeline(), stage.NewPipeline()
		for range 5 {
			numbers(other, 1)
		}
		sink.Discard(operators.Zip(numbers(p, 1), numbers(other, 1)))
		m := watched(t, p)
		unhealthy(t, m, `"orders": the run failed outside its stages, as in its wiring or a checkpoint`)
		assert.Equal(t, "failed", look(t, m, "").Shown.Status)
	})
}

// slowStore takes long over its first read.
type slowStore struct{ stage.Store }

func (slowStore) Get(ctx context.Context, _ string) ([]byte, string, error) {
	<-ctx.Done()
	return nil, "", ctx.Err()
}

func (slowStore) String() string { return "slow" }

func TestHealthPasses(t *testing.T) {
	bubble(t, "nothing watched, or not yet run", func(t *testing.T) {
		m := monitor.New()
		healthy(t, m)
		p := quiet()
		m.Watch("orders", p)
		pass(time.Hour)
		healthy(t, m)
		assert.Equal(t, "starting", look(t, m, "").Shown.Status)
		start(t, p)
	})
	bubble(t, "a long restore", func(t *testing.T) {
		m := watched(t, quiet(stage.CheckpointsIn(slowStore{}, time.Second)))
		pass(time.Hour)
		healthy(t, m)
		assert.Equal(t, "starting", look(t, m, "").Shown.Status)
	})
	bubble(t, "a quiet feed", func(t *testing.T) {
		p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Minute))
		in, s := newFeed(p)
		sink.Batches(s, 10, time.Hour, func(context.Context, []event.Event[int]) error { return nil })
		sink.Each(s, 4, func(context.Context, event.Event[int]) error { return nil })
		m := watched(t, p)
		staysHealthy(t, m)
		in.send(0, 1)
		staysHealthy(t, m)
	})
	bubble(t, "a quiet feed for which a join holds another back", func(t *testing.T) {
		p := stage.NewPipeline()
		_, silent := newFeed(p)
		times := make([]time.Time, 1_000_000)
		for i := range times {
			times[i] = time.Unix(int64(i), 0)
		}
		sink.Discard(operators.CombineLatest2(silent, source.Timed(p, make([]int, len(times)), times)))
		m := watched(t, p)
		staysHealthy(t, m)
		assert.Equal(t, 0, look(t, m, "").Shown.Bottleneck)
	})
	bubble(t, "a slow sink with a backlog", func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Func(numbers(p, 10_000), func(event.Event[int]) error { time.Sleep(40 * time.Second); return nil })
		staysHealthy(t, watched(t, p))
	})
	bubble(t, "a replay across a long gap", func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Discard(operators.Replay(source.Timed(p, []int{1, 2}, []time.Time{time.Unix(0, 0), time.Unix(7200, 0)}), 1))
		staysHealthy(t, watched(t, p))
	})

	// These have been fast, so they are in the middle of a large batch when they slow down.
	for name, wire := range map[string]func(s ints, call func()){
		"Func": func(s ints, call func()) { sink.Func(s, func(event.Event[int]) error { call(); return nil }) },
		"Map":  func(s ints, call func()) { sink.Discard(operators.Map(s, func(n int) int { call(); return n })) },
		"Keep": func(s ints, call func()) { sink.Discard(operators.Keep(s, func(int) bool { call(); return true })) },
		"KeyBy": func(s ints, call func()) {
			sink.Discard(operators.KeyBy(s, func(n int) (int, int) { call(); return n, n }))
		},
		"Scan": func(s ints, call func()) {
			sink.Discard(operators.Scan(s, 0, func(*int, event.Event[int]) (int, bool) { call(); return 0, true }))
		},
		"ScanByKey": func(s ints, call func()) {
			keyed := operators.KeyBy(s, func(n int) (int, int) { return n, n })
			sink.Discard(operators.ScanByKey(keyed, func(int) int { return 0 }, func(*int, event.Event[int]) (int, bool) { call(); return 0, true }))
		},
	} {
		bubble(t, name+" that slows down", func(t *testing.T) {
			p, calls := stage.NewPipeline(), 0
			wire(numbers(p, 200_000).Buffered(100_000), func() {
				if calls++; calls > 100_000 {
					time.Sleep(500 * time.Millisecond)
				}
			})
			staysHealthy(t, watched(t, p))
		})
	}
}
