package docs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	"github.com/braid/braid/window"
)

// The tasks of docs/rill.md. Every call takes one second of fake time, so the
// time that a task takes shows how many ran at once.

type account struct {
	ID     int
	Locked bool
}

var errNoAccount = errors.New("no such account")

// service is a slow API. Accounts with odd ids are locked, and 0 does not exist.
type service struct {
	mu    sync.Mutex
	calls int
	saved []int
}

func (s *service) call(ctx context.Context) error {
	s.mu.Lock()
	s.calls++
	s.mu.Unlock()
	select {
	case <-time.After(time.Second):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *service) LoadAll(ctx context.Context, ids []int) ([]account, error) {
	if err := s.call(ctx); err != nil {
		return nil, err
	}
	if slices.Contains(ids, 0) {
		return nil, errNoAccount
	}
	var accounts []account
	for _, id := range ids {
		accounts = append(accounts, account{id, id%2 == 1})
	}
	return accounts, nil
}

func (s *service) Load(ctx context.Context, id int) (account, error) {
	accounts, err := s.LoadAll(ctx, []int{id})
	if err != nil {
		return account{}, err
	}
	return accounts[0], nil
}

func (s *service) Unlock(ctx context.Context, id int) error {
	err := s.call(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved = append(s.saved, id)
	return err
}

func upTo(n int) (ids []int) {
	for id := range n {
		ids = append(ids, id+1)
	}
	return ids
}

func unlock(ctx context.Context, api *service, ids []int) error {
	p := stage.NewPipeline()
	accounts := operators.MapContext(source.Slice(p, ids), api.Load, operators.Workers(3))
	locked := operators.Keep(accounts, func(a account) bool { return a.Locked })
	sink.Each(locked, 2, func(ctx context.Context, e event.Event[account]) error {
		return api.Unlock(ctx, e.Value.ID)
	})
	err := p.Run(ctx)
	return err
}

func TestRillLoadAndSave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, began := new(service), time.Now()
		require.NoError(t, unlock(t.Context(), api, upTo(12)))
		assert.ElementsMatch(t, []int{1, 3, 5, 7, 9, 11}, api.saved)
		assert.Equal(t, 5*time.Second, time.Since(began))

		api = new(service)
		assert.ErrorIs(t, unlock(t.Context(), api, append([]int{0}, upTo(1000)...)), errNoAccount)
		assert.Less(t, api.calls, 10)
	})
}

func TestRillBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, ids, began := new(service), upTo(60), time.Now()
		p := stage.NewPipeline()
		accounts := operators.MapBatches(source.Slice(p, ids), 10, 0, api.LoadAll, operators.Workers(3))
		all := sink.Collect(accounts) // after Run, all.Values() is a []account
		require.NoError(t, p.Run(t.Context()))
		require.Len(t, all.Values(), 60)
		assert.True(t, slices.IsSortedFunc(all.Values(), func(a, b account) int { return a.ID - b.ID }))
		assert.Equal(t, 6, api.calls)
		assert.Equal(t, 2*time.Second, time.Since(began))
	})
}

// Download is slower for the first match, 23, than for the one after it.
func (s *service) Download(ctx context.Context, name string) (string, error) {
	if name == "log-23" {
		time.Sleep(time.Second / 2)
	}
	if name == "log-23" || name == "log-24" {
		return "panic: " + name, s.call(ctx)
	}
	return "all is well", s.call(ctx)
}

func TestRillFirstMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, p := new(service), stage.NewPipeline()
		names := source.Push(p, func(_ context.Context, emit func(event.Index, string) error) error {
			for day := event.Index(0); ; day++ {
				if err := emit(day, fmt.Sprintf("log-%d", day)); err != nil {
					return err
				}
			}
		})
		crashed := operators.FlatMap(names, func(ctx context.Context, name string, emit func(string) error) error {
			text, err := api.Download(ctx, name)
			if err != nil || !strings.Contains(text, "panic:") {
				return err
			}
			return emit(name)
		}, operators.Workers(5))
		first := sink.Collect(operators.Take(crashed, 1))
		began := time.Now()
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{"log-23"}, first.Values())
		assert.Equal(t, 5500*time.Millisecond, time.Since(began))
		assert.Less(t, api.calls, 35)
	})
}

type request struct {
	id    int
	reply chan error // with room for one
}

func serveLookUps(ctx context.Context, api *service, requests <-chan request) error {
	p := stage.NewPipeline()
	sink.Discard(operators.MapBatches(source.Values(p, requests, nil), 10, 20*time.Millisecond,
		func(ctx context.Context, batch []request) ([]request, error) {
			var ids []int
			for _, r := range batch {
				ids = append(ids, r.id)
			}
			_, err := api.LoadAll(ctx, ids)
			for _, r := range batch {
				r.reply <- err // the callers get the error, and the pipeline goes on
			}
			return batch, nil
		}, operators.Workers(2)))
	return p.Run(ctx)
}

func TestRillBatchesOfLiveRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, requests := new(service), make(chan request)
		done := make(chan error)
		go func() { done <- serveLookUps(t.Context(), api, requests) }()
		check := func(id int) error {
			r := request{id, make(chan error, 1)}
			requests <- r
			return <-r.reply
		}

		began := time.Now()
		assert.ErrorIs(t, check(0), errNoAccount)
		assert.Equal(t, time.Second+20*time.Millisecond, time.Since(began), "a lone caller waits 20 ms for company")

		began = time.Now()
		var callers sync.WaitGroup
		for _, id := range upTo(20) {
			callers.Go(func() { assert.NoError(t, check(id)) })
		}
		callers.Wait()
		assert.Equal(t, time.Second, time.Since(began))
		close(requests)
		require.NoError(t, <-done)
		assert.Equal(t, 3, api.calls)
	})
}

// List gives three pages of two accounts for each team.
func (s *service) List(ctx context.Context, team string, page int) (names []string, err error) {
	for i := 2 * page; i < min(2*page+2, 6); i++ {
		names = append(names, fmt.Sprint(team, i))
	}
	return names, s.call(ctx)
}

func TestRillPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, p := new(service), stage.NewPipeline()
		teams := source.Slice(p, strings.Fields("a b c d e f"))
		members := operators.FlatMap(teams, func(ctx context.Context, team string, emit func([]string) error) error {
			for page := 0; ; page++ {
				names, err := api.List(ctx, team, page)
				if err != nil || len(names) == 0 {
					return err
				}
				if err := emit(names); err != nil {
					return err
				}
			}
		}, operators.Workers(3), operators.Unordered())
		all := sink.Collect(operators.Flatten(members))
		began := time.Now()
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, 8*time.Second, time.Since(began))
		assert.ElementsMatch(t, strings.Fields("a0 a1 b0 b1 c0 c1"), all.Values()[:6])
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all.Values()))), 36)
	})
}

func TestRillReduce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const text = "the order of these sixty-four letters must come out unchanged..."
		join := func(a, b string) string {
			time.Sleep(time.Second)
			return a + b
		}
		p := stage.NewPipeline()
		parts := source.Slice(p, strings.Split(text, ""))
		runs := operators.Resample(parts, operators.ByCount(8), window.Values[string]())
		joined := operators.MapContext(runs, func(_ context.Context, run []string) (string, error) {
			result := run[0]
			for _, part := range run[1:] {
				result = join(result, part)
			}
			return result, nil
		}, operators.Workers(4))
		var whole string
		sink.Func(joined, func(e event.Event[string]) error {
			whole = join(whole, e.Value)
			return nil
		})
		began := time.Now()
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, text, whole)
		assert.Equal(t, 18*time.Second, time.Since(began), "one join at a time would take 63")
	})
}
