package sink_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// manyEvents is far more than any buffer on their way holds.
const manyEvents = 50_000

var errRefused = errors.New("refused")

func countUp(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	return values
}

// paced emits 0, 1, 2 and so on at the given times since the start, and then
// returns what end does.
func paced(p *stage.Pipeline, end func(context.Context) error, times ...time.Duration) stage.Stream[int] {
	return source.Push(p, func(ctx context.Context, emit func(event.Index, int) error) error {
		start := time.Now()
		for i, at := range times {
			time.Sleep(at - time.Since(start))
			if err := emit(event.Index(i), i); err != nil {
				return err
			}
		}
		time.Sleep(time.Second)
		return end(ctx)
	})
}

func thenFail(context.Context) error { return errRefused }

func thenSilence(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func TestFuncIsNotCalledAfterItsError(t *testing.T) {
	for _, result := range []error{errRefused, stage.ErrStopped} {
		p := stage.NewPipeline()
		var got []int
		sink.Func(source.Slice(p, countUp(manyEvents)), func(e event.Event[int]) error {
			if got = append(got, e.Value); e.Value == 30_000 {
				return result
			}
			return nil
		})
		if err := p.Run(t.Context()); errors.Is(result, stage.ErrStopped) {
			assert.NoError(t, err)
		} else {
			assert.EqualError(t, err, "Func: at index 30000: refused")
		}
		assert.Equal(t, countUp(30_001), got)
	}
}

func TestDiscardKeepsItsSourceRunning(t *testing.T) {
	p := stage.NewPipeline()
	s := source.Slice(p, countUp(manyEvents))
	sink.Discard(s)
	sink.Discard(operators.Take(s, 1))
	require.NoError(t, p.Run(t.Context()))
	assert.EqualValues(t, manyEvents, s.Stats().Out)
}
