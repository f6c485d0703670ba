package sink_test

import (
	"context"
	"errors"
	"iter"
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

func runBehind(ctx context.Context, p *stage.Pipeline) <-chan error {
	result := make(chan error, 1)
	go func() { result <- p.Run(ctx) }()
	return result
}

func TestChannelsDeliverEverything(t *testing.T) {
	p := stage.NewPipeline()
	s := source.Slice(p, countUp(manyEvents))
	events, values := sink.Chan(s), sink.Values(s)
	result := runBehind(t.Context(), p)
	var got [2][]int
	var readers sync.WaitGroup
	readers.Go(func() {
		for e := range events {
			got[0] = append(got[0], int(e.Index))
		}
	})
	for v := range values {
		got[1] = append(got[1], v)
	}
	readers.Wait()
	require.NoError(t, <-result)
	assert.Equal(t, [2][]int{countUp(manyEvents), countUp(manyEvents)}, got)
}

func TestChanThatIsNotReadEndsWithACancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		p := stage.NewPipeline()
		values := sink.Values(source.Slice(p, countUp(manyEvents)))
		assert.ErrorIs(t, p.Run(ctx), context.DeadlineExceeded)
		var got []int
		for v := range values {
			got = append(got, v)
		}
		assert.Equal(t, countUp(cap(values)), got)
	})
}

// ranged returns the values and errors of a sequence.
func ranged(events iter.Seq2[event.Event[int], error]) (values []int, errs []error) {
	for e, err := range events {
		if err != nil {
			errs = append(errs, err)
		} else {
			values = append(values, e.Value)
		}
	}
	return values, errs
}

func TestSeqIsForOneLoop(t *testing.T) {
	p := stage.NewPipeline()
	events := sink.Seq(source.Slice(p, countUp(manyEvents)))
	result := runBehind(t.Context(), p)
	values, errs := ranged(events)
	require.NoError(t, <-result)
	assert.Equal(t, countUp(manyEvents), values)
	assert.Empty(t, errs)
	_, errs = ranged(events)
	assert.ErrorContains(t, errors.Join(errs...), "ranged over already")
}

func TestSeqEndsWithTheError(t *testing.T) {
	for want, wire := range map[string]func(*stage.Pipeline) stage.Stream[int]{
		"Push: refused":                func(p *stage.Pipeline) stage.Stream[int] { return paced(p, thenFail, 0, 0) },
		"context deadline exceeded":    func(p *stage.Pipeline) stage.Stream[int] { return paced(p, thenSilence, 0, 0) },
		"the count cannot be negative": func(p *stage.Pipeline) stage.Stream[int] { return operators.Take(paced(p, thenFail), -1) },
		"belongs to no pipeline":       func(*stage.Pipeline) stage.Stream[int] { return stage.Stream[int]{} },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			p := stage.NewPipeline()
			events := sink.Seq(wire(p))
			result := runBehind(ctx, p)
			_, errs := ranged(events)
			require.Len(t, errs, 1)
			if err := <-result; err != nil {
				assert.Equal(t, err.Error(), errs[0].Error())
			}
			assert.ErrorContains(t, errs[0], want)
		})
	}
}

func TestSeqBreakStopsTheSource(t *testing.T) {
	for _, events := range []int{1, manyEvents} { // the source is silent, or held back
		synctest.Test(t, func(t *testing.T) {
			p := stage.NewPipeline()
			seq := sink.Seq(paced(p, thenSilence, make([]time.Duration, events)...))
			result := runBehind(t.Context(), p)
			for _, err := range seq {
				assert.NoError(t, err)
				synctest.Wait()
				break
			}
			assert.NoError(t, <-result)
		})
	}
}
