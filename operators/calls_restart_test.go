package operators_test

import (
	"context"
	"errors"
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

func TestAListingThatChangedIsRepeatedAndNotLost(t *testing.T) {
	for after, want := range map[string]string{"abcd": "abcd", "abxy": "abxy", "bcd": "abbcd", "xabcd": "abxabcd", "c": "abc", "": "ab"} {
		synctest.Test(t, func(t *testing.T) {
			dir, got := t.TempDir(), ""
			for run, listing := range []string{"abcd", after} {
				p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
				ids := operators.FlatMap(source.Slice(p, []int{1}), func(_ context.Context, _ int, emit func(rune) error) error {
					for _, id := range listing {
						time.Sleep(time.Second)
						if err := emit(id); err != nil {
							return err
						}
					}
					return nil
				})
				sink.Func(ids, func(e event.Event[rune]) error {
					got += string(e.Value)
					return nil
				})
				if run == 0 {
					time.AfterFunc(2500*time.Millisecond, p.Suspend)
				}
				require.NoError(t, p.Run(t.Context()))
			}
			assert.Equal(t, want, got, after)
		})
	}
}

func TestAFailureThatNoSinkReadsFailsTheRun(t *testing.T) {
	denied := errors.New("401")
	run := func(read func(stage.Stream[operators.Failure[int]])) error {
		p := stage.NewPipeline()
		ok, failed := operators.TryMap(source.Slice(p, []int{1, 2, 3}), func(_ context.Context, v int) (int, error) {
			if v == 2 {
				return 0, denied
			}
			return v, nil
		})
		sink.Discard(ok)
		read(failed)
		return p.Run(t.Context())
	}
	err := run(func(stage.Stream[operators.Failure[int]]) {})
	assert.ErrorIs(t, err, denied)
	assert.ErrorContains(t, err, "at index 1: a call of TryMap failed, and no sink reads the failures")
	assert.ErrorIs(t, run(func(s stage.Stream[operators.Failure[int]]) { operators.Take(s, 5) }), denied)
	assert.NoError(t, run(sink.Discard))
}

func TestAnErrorBehindABlockedCallIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		boom := errors.New("boom")
		for _, option := range []stage.Option{{}, stage.DrainOnCancel(time.Second)} {
			p := stage.NewPipeline(option)
			sink.Discard(operators.MapContext(source.Slice(p, []int{0, 1}), func(ctx context.Context, v int) (int, error) {
				if v == 1 {
					return 0, boom
				}
				<-ctx.Done()
				return 0, ctx.Err()
			}, operators.Workers(2)))
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			err := p.Run(ctx)
			cancel()
			assert.ErrorIs(t, err, boom)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.ErrorContains(t, err, "at index 1: boom")
		}
	})
}
