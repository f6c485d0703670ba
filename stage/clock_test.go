package stage_test

import (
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

func floats(s ints) stage.Stream[float64] {
	return operators.Map(s, func(v int) float64 { return float64(v) })
}

func TestRowsFlowWhileOneInputIsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small(stage.Heartbeat(time.Hour))
		busy, a := newFeed(p, source.OnArrival())
		quiet, b := newFeed(p, source.OnArrival())
		got := record(operators.CombineLatest2(a, b))
		start(t, p)
		quiet.send(0, 7)
		for i := range 100 {
			pass(time.Duration(i%2) * time.Second)
			busy.send(-99, i)
			require.Len(t, got.values(), i+1, "no row waits for a heartbeat")
			assert.Equal(t, event.Pair[int, int]{A: i, B: 7}, got.values()[i])
			assert.InDelta(t, 0, int64(got.index()[i]-now()), 1)
		}
	})
}

func TestMinuteBarClosesOnTheMinute(t *testing.T) {
	for name, other := range map[string][]source.Option{
		"in silence":                  {source.OnArrival()},
		"beside a short idle timeout": {source.Times(), source.IdleTimeout(73 * time.Millisecond)},
	} {
		bubble(t, name, func(t *testing.T) {
			time.Sleep(12345 * time.Millisecond)
			p := small()
			f, s := newFeed(p, source.OnArrival())
			newFeed(p, other...)
			bars := record(operators.Resample(floats(s), operators.Every(time.Minute), window.OHLC()))
			start(t, p)
			f.send(0, 3)
			f.send(0, 5)
			pass(time.Until(epoch.Add(time.Minute)) - 1)
			assert.Empty(t, bars.values())
			pass(1)
			assert.Equal(t, []event.Bar{{Open: 3, High: 5, Low: 3, Close: 5}}, bars.values())
			assert.Equal(t, []event.Index{after(time.Minute)}, bars.index())
		})
	}
}

func TestArrivalStampsIncreaseAcrossSources(t *testing.T) {
	p := small(stage.Heartbeat(time.Millisecond))
	var feeds []ints
	for range 4 {
		feeds = append(feeds, source.Slice(p, upTo[int](long/4), source.OnArrival()))
	}
	got := sink.Collect(operators.Merge(feeds...))
	require.NoError(t, p.Run(t.Context()))
	assert.Len(t, got.Index(), long)
	assert.IsIncreasing(t, got.Index())
	assert.Equal(t, event.Times, got.Kind())
}

func TestQuietWeekLeavesMemoryFlat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small(stage.Heartbeat(30 * time.Second))
		_, a := newFeed(p, source.OnArrival())
		_, b := newFeed(p, source.Times(), source.IdleTimeout(time.Minute), source.ExpectFrom(now()))
		both := operators.Merge(a, b)
		stuck(both) // its watermarks must not pile up
		start(t, p)
		pass(time.Hour)
		before := liveHeap()
		pass(7 * 24 * time.Hour)
		assert.Less(t, liveHeap()-before, int64(100_000))
		assert.Equal(t, now(), both.Stats().Watermark)
	})
}
