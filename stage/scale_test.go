package stage_test

import (
	"context"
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

// heldAtAJoin returns how many values queue up at a join whose other side is silent.
func heldAtAJoin(t *testing.T, value func(i int) any) (held int) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		values := source.Push(p, func(_ context.Context, emit func(event.Index, any) error) error {
			for emit(event.Index(held), value(held)) == nil {
				held++
			}
			return nil
		})
		sink.Discard(operators.AsOf(values, source.Chan(p, make(chan event.Event[int]))))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.ErrorIs(t, p.Run(ctx), context.DeadlineExceeded)
	})
	return held
}

func TestAValueWeighsWhatItReaches(t *testing.T) {
	type message struct {
		body   []byte
		fields map[string]any
		next   *message
	}
	body := make([]byte, 1<<20)
	for name, heavy := range map[string]func(int) any{
		"a pointer":             func(int) any { return &message{body: body} },
		"a slice of pointers":   func(int) any { return []*message{{body: body}} },
		"a map":                 func(int) any { return map[string]any{"id": 1, "body": body, "to": "x"} },
		"a map after a pointer": func(int) any { return &message{fields: map[string]any{"parts": []any{body}}} },
		"a cycle": func(int) any {
			m := &message{body: body[:1<<14]}
			m.next = &message{next: m, body: body}
			return m
		},
		"one that turns heavy": func(i int) any { return &message{body: body[:min(i/20, 1)<<20]} },
	} {
		assert.Less(t, heldAtAJoin(t, heavy), 200, name)
	}
	assert.Greater(t, heldAtAJoin(t, func(int) any { return &message{} }), 30_000)
}

// The race detector is the judge, and the runtime's check for a map that is read while it is written.
func TestWeighingLeavesAloneWhatALaterStageChanges(t *testing.T) {
	type account struct {
		seen map[int]any
		log  []string
	}
	type session struct {
		mu   sync.Mutex
		seen map[int]int
	}
	type order struct {
		*account
		*session
	}
	shared := order{&account{seen: map[int]any{}}, &session{seen: map[int]int{}}}
	const n = 50_000
	p := stage.NewPipeline()
	orders := operators.Map(source.Slice(p, make([]int, n)), func(int) order { return shared })
	sink.Func(orders, func(e event.Event[order]) error {
		s := e.Value.session
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen[len(s.seen)]++
		a := e.Value.account
		a.seen[len(a.log)], a.log = "x", append(a.log, "x")
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	assert.Len(t, shared.account.seen, n)
}
