package natsjs_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// dieAfter runs a writer that is cancelled at its nth publish.
func dieAfter[T any](t *testing.T, n int, topic natsjs.Topic[T], resume natsjs.Resume, wire func(*stage.Pipeline) stage.Stream[T]) error {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	topic.JetStream = &meddler{JetStream: topic.JetStream, meddle: func(i int, publish func()) bool {
		if i <= n {
			publish()
		}
		if i >= n {
			cancel()
		}
		return i < n
	}}
	p := stage.NewPipeline(stage.BatchSize(1024)) // so that the first few publishes are not tiny
	natsjs.Write(wire(p), topic, resume)
	return p.Run(ctx)
}

// untilDone repeats a run for as long as it is cancelled.
func untilDone(t *testing.T, attempt func(n int) error) {
	for n := 0; ; n++ {
		err := attempt(n)
		if err == nil {
			require.Greater(t, n, 5, "too few restarts")
			return
		}
		require.ErrorIs(t, err, context.Canceled)
		require.Less(t, n, 500)
	}
}

func TestReplayResumesAnywhere(t *testing.T) {
	t.Parallel()
	oneIndex := someTicks(5000)
	for i := range oneIndex {
		oneIndex[i].Index = 7
	}
	for _, events := range []ticks{someTicks(5000), oneIndex} {
		b := newBroker(t, smallMessages)
		topic := b.topic(3)
		untilDone(t, func(n int) error {
			return dieAfter(t, 4+n%9, topic, natsjs.Replay, func(p *stage.Pipeline) stage.Stream[tick] { return stored(p, events) })
		})
		requireHolds(t, topic, events)

		before := b.last("t.ticks.*").Sequence
		require.NoError(t, write(t, topic, events, natsjs.Replay))
		assert.Equal(t, before, b.last("t.ticks.*").Sequence, "a finished topic is left alone")
	}
}

func TestReplayRefusesAnotherStream(t *testing.T) {
	t.Parallel()
	const differs = "this run differs from the one that wrote the topic"
	topic, events := newBroker(t).topic(1), someTicks(1000)
	require.NoError(t, writeOpen(t, topic, events[:500]))
	changed := slices.Clone(events)
	changed[3].Value.Value++
	for _, other := range []ticks{changed, events[1:], events[500:], events[:499], nil} {
		assert.ErrorContains(t, write(t, topic, other, natsjs.Replay), differs)
	}
	require.NoError(t, write(t, topic, events[:900], natsjs.Replay))
	assert.ErrorContains(t, write(t, topic, events, natsjs.Replay), "the topic has ended")
	requireHolds(t, topic, events[:900])
}

func TestLiveGoesOnAfterADrain(t *testing.T) {
	t.Parallel()
	topic, events := newBroker(t).topic(3), someTicks(3000)
	require.Equal(t, events[999].Index, events[1000].Index)
	require.NoError(t, writeOpen(t, topic, events[:1000]))
	assert.ErrorContains(t, writeOpen(t, topic, events[:1]), "at index -50: the topic's watermark is already")
	require.NoError(t, write(t, topic, events[1000:], natsjs.Live))
	assert.ErrorContains(t, write(t, topic, nil, natsjs.Live), "the topic has ended")
	requireHolds(t, topic, events)
}

func TestOnlyACleanEndEndsTheTopic(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	p := stage.NewPipeline()
	require.NoError(t, writeOpen(t, b.topic(1), someTicks(1)))
	natsjs.Write(source.Push(p, func(context.Context, func(event.Index, tick) error) error { return assert.AnError }), b.topic(1), natsjs.Live)
	require.ErrorIs(t, run(t, p), assert.AnError)
	assert.Empty(t, b.last("t.ticks.0").Header.Get("Braid-End"))
	require.NoError(t, write(t, b.topic(1), nil, natsjs.Live))
	assert.Equal(t, "true", b.last("t.ticks.0").Header.Get("Braid-End"))
}

func candles(s stage.Stream[tick]) stage.Stream[event.Keyed[string, event.Bar]] {
	return operators.ResampleByKey(s, operators.Every(10), window.OHLC())
}

func wantCandles(t *testing.T, events ticks) []event.Event[event.Keyed[string, event.Bar]] {
	want, err := collect(t, func(p *stage.Pipeline) stage.Stream[event.Keyed[string, event.Bar]] {
		return candles(stored(p, events))
	})
	require.NoError(t, err)
	return want
}

func TestADrainedWorkerStoresNoPartialBar(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t), someTicks(3000)
	in, out := b.topic(1), topicOf[event.Bar](b, "bars", 1)
	work := func(p *stage.Pipeline) stage.Stream[tick] {
		s := natsjs.Read(p, in)
		natsjs.Write(candles(s), out, natsjs.Replay)
		return s
	}
	p := stage.NewPipeline()
	work(p)
	p.Drain() // before the kind of index is known
	require.NoError(t, run(t, p))

	require.NoError(t, writeOpen(t, in, events[:1000]))
	p = stage.NewPipeline()
	sink.Func(work(p), func(e event.Event[tick]) error {
		if e == events[999] {
			p.Drain()
		}
		return nil
	})
	require.NoError(t, run(t, p))

	require.NoError(t, write(t, in, events, natsjs.Replay))
	p = stage.NewPipeline()
	work(p)
	require.NoError(t, run(t, p))
	requireHolds(t, out, wantCandles(t, events))
}

func TestWarmUpResumesInsideAnIndexWhateverTheOrderOfItsKeys(t *testing.T) {
	t.Parallel()
	topic := newBroker(t).topic(1)
	e := func(at event.Index, key string, v float64) event.Event[tick] {
		return event.Event[tick]{Index: at, Value: tick{Key: key, Value: v}}
	}
	held := ticks{e(1, "a", 1), e(2, "a", 2), e(2, "b", 3)}
	require.NoError(t, writeOpen(t, topic, held))
	require.NoError(t, write(t, topic, ticks{
		e(1, "cold", 0), e(2, "c", 4), e(2, "b", 3), e(2, "b", 5), e(2, "a", 2), e(3, "a", 6),
	}, natsjs.WarmUp))
	requireHolds(t, topic, append(held, e(2, "c", 4), e(2, "b", 5), e(3, "a", 6)))
}

func TestWarmUpResumesFromTheHorizon(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t, smallMessages), someTicks(10_000)
	in, out := b.topic(2), topicOf[event.Bar](b, "bars", 2)
	require.NoError(t, write(t, in, events, natsjs.Replay))
	var horizon event.Index
	untilDone(t, func(n int) (err error) {
		horizon, err = natsjs.Horizon(t.Context(), out, 15)
		require.NoError(t, err)
		if n == 0 {
			require.EqualValues(t, int64(math.MinInt64), horizon)
		}
		return dieAfter(t, 4+n%3, out, natsjs.WarmUp, func(p *stage.Pipeline) stage.Stream[event.Keyed[string, event.Bar]] {
			return candles(natsjs.ReadFrom(p, in, horizon))
		})
	})
	assert.Greater(t, horizon, events[8000].Index)
	requireHolds(t, out, wantCandles(t, events))

	p := stage.NewPipeline()
	natsjs.Write(candles(natsjs.Read(p, in)), out, natsjs.Replay)
	require.NoError(t, run(t, p), "with no checksum, Replay goes by index")
}

func TestTheNumberOfWorkersCanChange(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t, smallMessages), someTicks(10_000)
	in, out := b.topic(6), topicOf[event.Bar](b, "bars", 6)
	require.NoError(t, write(t, in, events, natsjs.Replay))
	work := func(worker, workers, publishes int) error {
		return dieAfter(t, publishes, out.Share(worker, workers), natsjs.Replay, func(p *stage.Pipeline) stage.Stream[event.Keyed[string, event.Bar]] {
			return candles(natsjs.Read(p, in.Share(worker, workers)))
		})
	}
	for worker := range 2 {
		require.ErrorIs(t, work(worker, 2, 12), context.Canceled)
	}
	for worker := range 3 {
		require.NoError(t, work(worker, 3, math.MaxInt))
	}
	requireHolds(t, out, wantCandles(t, events))
}
