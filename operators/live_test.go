package operators_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestOneBucketGivesOneBarHoweverSlowlyItIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gives(t, "1000:500", func(p pipeline) floats {
			slow := source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) (err error) {
				for i := event.Index(0); i < 500 && err == nil; i++ {
					time.Sleep(time.Second)
					err = emit(i, 1)
				}
				return err
			})
			return Resample(slow, Every(1000), window.Count[float64]())
		})
	})
}

func TestRowsFlowAndBarsCloseWhileAnInputIsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := stage.NewPipeline(), time.Now()
		busy, silent := make(chan float64), make(chan float64)
		rows := CombineLatest2(source.Values(p, busy, nil, source.OnArrival()), source.Values(p, silent, nil, source.OnArrival()), OnAny())
		var closed []time.Duration
		sink.Func(Resample(rows, Every(time.Minute), window.Last[event.Pair[float64, float64]]()), func(e event.Event[event.Pair[float64, float64]]) error {
			closed = append(closed, time.Since(began), e.Index.Time().Sub(began))
			return nil
		})
		got, drain := news(rows), start(t, p)
		for range 3 {
			time.Sleep(7 * time.Second)
			busy <- 1
			assert.Contains(t, got(), ":{1 NaN}")
		}
		time.Sleep(time.Hour)
		drain()
		assert.Equal(t, []time.Duration{time.Minute, time.Minute}, closed)
	})
}

func TestBarsCloseWhenTheWatermarkArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, sum := stage.NewPipeline(), window.ExpandingSum()
		f := newFeed[float64](p)
		narrow := Resample(f.Stream, Every(5), sum, FillNaN())
		got, wide, drain := news(narrow), news(Resample(narrow, Every(10), sum)), start(t, p)
		f.emit(3, 1)
		f.advance(4)
		assert.Empty(t, got())
		f.advance(5)
		assert.Equal(t, "5:1", got())
		f.advance(9)
		assert.Empty(t, got()+wide())
		f.advance(10)
		assert.Equal(t, []string{"10:NaN", "10:1"}, []string{got(), wide()})
		f.emit(11, 2)
		drain()
		assert.Equal(t, []string{"15:2", "20:2"}, []string{got(), wide()})
	})
}

func TestCancellationFlushesNoBar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		f := newFeed[float64](p)
		byWidth, byCount := news(Resample(f.Stream, Every(5), window.OHLC())), news(Resample(f.Stream, ByCount(5), window.OHLC()))
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			f.emit(1, 1)
			cancel()
		}()
		assert.ErrorIs(t, p.Run(ctx), context.Canceled)
		assert.Empty(t, byWidth()+byCount())
	})
}

// After one event at 12, the input's watermark moves to 17.
func TestWatermarks(t *testing.T) {
	sum := window.ExpandingSum()
	for name, c := range map[string]struct {
		want event.Index
		wire func(p pipeline, s floats) floats
	}{
		"Keep":        {17, func(_ pipeline, s floats) floats { return Keep(s, func(float64) bool { return false }) }},
		"Filter":      {17, func(_ pipeline, s floats) floats { return Filter(s, Not(s)) }},
		"Split":       {17, func(_ pipeline, s floats) floats { return Split(Merge(s), 2)[1] }},
		"Delay":       {20, func(_ pipeline, s floats) floats { return Delay(s, 3) }},
		"Every":       {20, func(_ pipeline, s floats) floats { return Resample(s, Every(10), sum) }},
		"StampStart":  {10, func(_ pipeline, s floats) floats { return Resample(s, Every(10), sum, StampStart()) }},
		"ByCount":     {12, func(_ pipeline, s floats) floats { return Resample(s, ByCount(2), sum) }},
		"DropPartial": {17, func(_ pipeline, s floats) floats { return Resample(s, ByCount(2), sum, DropPartial()) }},
		"ByClock":     {30, func(p pipeline, s floats) floats { return Resample(s, ByClock(numbered(p, 5, 30, 40)), sum) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := stage.NewPipeline()
			f := newFeed[float64](p)
			out := c.wire(p, f.Stream)
			sink.Discard(out)
			defer start(t, p)()
			f.emit(12, 1)
			f.advance(17)
			assert.Equal(t, c.want, out.Stats().Watermark, name)
		})
	}
}

func TestALookupOfBarsDoesNotWaitForTheNextEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		f, clock := newFeed[float64](p), newFeed[float64](p)
		byWidth := news(AsOf(f.Stream, Resample(f.Stream, Every(10), window.ExpandingSum())))
		byClock := news(AsOf(f.Stream, Resample(f.Stream, ByClock(clock.Stream), window.ExpandingSum())))
		defer start(t, p)()
		f.emit(3, 1)
		clock.emit(10, 0)
		clock.advance(20)
		f.emit(12, 2)
		const want = "3:{1 NaN false 0} 12:{2 1 true 2}"
		assert.Equal(t, want, byWidth())
		assert.Equal(t, want, byClock())
	})
}

func TestAsOfWaitsJustAsLongAsItMust(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		left, right := newFeed[string](p), newFeed[string](p)
		atOrBefore, before := news(AsOf(left.Stream, right.Stream)), news(AsOf(left.Stream, right.Stream, StrictlyBefore()))
		defer start(t, p)()
		right.emit(1, "a")
		left.emit(5, "x")
		assert.Empty(t, atOrBefore()+before())
		right.emit(5, "b")
		assert.Equal(t, []string{"", "5:{x a true 4}"}, []string{atOrBefore(), before()})
		right.emit(5, "c")
		right.advance(6)
		assert.Equal(t, "5:{x c true 0}", atOrBefore())
	})
}

func TestOperatorsThatEndBeforeAnEndlessInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		soon := func(p pipeline) floats { return timed(p, time.Now().Add(2500*time.Millisecond)) }
		endless := func(p pipeline) floats {
			return Map(source.Ticker(p, time.Second), func(time.Time) float64 { return 1 })
		}
		for _, wire := range []func(pipeline) floats{
			func(p pipeline) floats { return Take(endless(p), 1) },
			func(p pipeline) floats { return Filter(soon(p), endless(p)) },
			func(p pipeline) floats { return Resample(soon(p), ByClock(endless(p)), window.ExpandingSum()) },
			func(p pipeline) floats {
				return Map(AsOf(soon(p), endless(p)), func(m Match[float64, float64]) float64 { return m.Right })
			},
		} {
			p := stage.NewPipeline()
			got := sink.Collect(wire(p))
			assert.NoError(t, p.Run(t.Context()))
			assert.Equal(t, []float64{1}, got.Values())
		}
	})
}

func TestADrainMayCatchLockstepInputsApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		a, b := newFeed[float64](p), newFeed[float64](p)
		sums, bars := news(Add(a.Stream, b.Stream)), news(Resample(a.Stream, ByThreshold(b.Stream, 100), window.ExpandingSum()))
		drain := start(t, p)
		a.emit(1, 1)
		b.emit(1, 10)
		a.emit(2, 2)
		drain()
		assert.Equal(t, []string{"1:11", "1:1"}, []string{sums(), bars()})
	})
}
