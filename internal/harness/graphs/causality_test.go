package graphs

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// eachOp calls f for many uses of every operator, with random inputs.
func eachOp(t *testing.T, f func(t *testing.T, r *rand.Rand, o op, in []series)) {
	for i, maker := range makers {
		for seed := range uint64(30) {
			r := rand.New(rand.NewPCG(seed, uint64(i)))
			o := maker(r)
			if o.positional {
				continue // rows have no time to be causal in
			}
			in := make([]series, o.inputs)
			for i := range in {
				in[i] = series{}.extended(r, event.Index(r.IntN(20)), length/2)
			}
			t.Run(o.name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { f(t, r, o, in) }) })
		}
	}
}

// output runs an operator on live inputs. If they are left open, it returns what
// has been emitted once nothing moves any more.
func output(t *testing.T, o op, in []series, open bool) []sample {
	p := stage.NewPipeline(stage.BatchSize(8))
	var streams []stream
	for _, s := range in {
		streams = append(streams, source.Push(p, func(ctx context.Context, emit func(event.Index, float64) error) error {
			for _, e := range s.events {
				if err := emit(e.Index, e.Value); err != nil {
					return err
				}
			}
			if open {
				<-ctx.Done()
			}
			return nil
		}))
	}
	got := record(o.wire(streams), false)
	if !open {
		require.NoError(t, p.Run(t.Context()))
		return *got
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	time.Sleep(time.Second) // for slow calls and short batches
	synctest.Wait()
	emitted := slices.Clone(*got)
	cancel()
	if err := <-done; err != nil {
		require.ErrorIs(t, err, context.Canceled)
	}
	require.Len(t, *got, len(emitted), "cancellation flushes nothing")
	return emitted
}

func TestTheFutureChangesNothing(t *testing.T) {
	eachOp(t, func(t *testing.T, r *rand.Rand, o op, in []series) {
		now := in[0].events[r.IntN(length/2)].Index
		before := output(t, o, in, false)
		for _, s := range in {
			for i := upTo(s.events, now); i < len(s.events); i++ {
				s.events[i].Value = randomValue(r)
			}
		}
		after := output(t, o, in, false)
		require.NoError(t, checkEqual(after[:upTo(after, now)], before[:upTo(before, now)]))
	})
}

func TestWhatWasEmittedStands(t *testing.T) {
	emittedEarly := map[string]int{}
	eachOp(t, func(t *testing.T, r *rand.Rand, o op, in []series) {
		emitted := output(t, o, in, true)
		emittedEarly[o.name] += len(emitted)
		for _, more := range []int{0, 1, 50} {
			continued := slices.Clone(in)
			for i, s := range in {
				continued[i] = s.extended(r, s.mark, more)
			}
			require.NoError(t, checkPrefix(emitted, output(t, o, continued, false)))
		}
	})
	for name, n := range emittedEarly {
		require.Positive(t, n, "%s emitted nothing before its input ended", name)
	}
}
