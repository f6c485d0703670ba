package operators_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// accounts is a service that notes the calls for each key, and checks that they do not overlap.
type accounts struct {
	t     *testing.T
	mu    sync.Mutex
	busy  map[int]bool
	calls map[int][]int
	most  int
}

func newAccounts(t *testing.T) *accounts {
	return &accounts{t: t, busy: map[int]bool{}, calls: map[int][]int{}}
}

func (a *accounts) call(key, n int, takes time.Duration) {
	a.mu.Lock()
	assert.False(a.t, a.busy[key])
	a.busy[key], a.calls[key] = true, append(a.calls[key], n)
	a.most = max(a.most, len(a.busy))
	a.mu.Unlock()
	time.Sleep(takes)
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.busy, key)
}

func keyedBy(n int, key func(int) int) (all []event.Keyed[int, int]) {
	for i := range n {
		all = append(all, event.Keyed[int, int]{Key: key(i), Value: i})
	}
	return all
}

func TestCallsKeepTheirKeysOrderAcrossRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, service, restart := seeded(1), newAccounts(t), restarts(t)
		all := keyedBy(3000, func(int) int { return r.IntN(1 + r.IntN(30)) })
		for {
			p := restart()
			got := sink.Collect(operators.MapContextByKey(source.Slice(p, all), func(_ context.Context, key, n int) (int, error) {
				service.call(key, n, time.Duration(1+n*n%17)*time.Millisecond)
				return n, nil
			}))
			if completes(t, p, 300*time.Millisecond) {
				assert.Equal(t, all, got.Values())
				break
			}
		}
		want := map[int][]int{}
		for _, e := range all {
			want[e.Key] = append(want[e.Key], e.Value)
		}
		assert.Equal(t, want, service.calls)
		assert.Equal(t, 8, service.most)
	})
}

func TestABusyKeyIdlesNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// One key has the first 200 events, and three others share the rest.
		all := keyedBy(800, func(i int) int { return min(i/200, 1) * (1 + i%3) })
		p, service, began := stage.NewPipeline(), newAccounts(t), time.Now()
		sink.Discard(operators.MapContextByKey(source.Slice(p, all), func(_ context.Context, key, n int) (int, error) {
			service.call(key, n, 5*time.Millisecond)
			return n, nil
		}, operators.Workers(4)))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, 200*5*time.Millisecond, time.Since(began))
	})
}

func TestAFailedCallComesAfterThoseThatWaitBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := keyedBy(300, func(i int) int { return i / 100 })
		p, service, results := stage.NewPipeline(), newAccounts(t), 0
		sink.Func(operators.MapContextByKey(source.Slice(p, all), func(_ context.Context, key, n int) (int, error) {
			if service.call(key, n, time.Millisecond); n == 102 {
				return 0, errors.New("declined")
			}
			return n, nil
		}), func(event.Event[event.Keyed[int, int]]) error { results++; return nil })
		assert.EqualError(t, p.Run(t.Context()), `MapContextByKey: at index 102: key "1": declined`)
		assert.Equal(t, 102, results)
		assert.Equal(t, []int{100, 101, 102}, service.calls[1])
	})
}
