package operators_test

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func summed(buckets Buckets, option Option, index ...event.Index) func(pipeline) floats {
	return func(p pipeline) floats {
		return Resample(numbered(p, index...), buckets, window.ExpandingSum(), option)
	}
}

func TestSliding(t *testing.T) {
	gives(t, "10:1 20:3 30:2 110:3", summed(Sliding(20, 10), Option{}, 0, 10, 100))
	gives(t, "10:1 20:3 30:2", summed(Sliding(20, 10), DropPartial(), 0, 10, 100))
	gives(t, "0:1 10:3 20:2 100:3", summed(Sliding(20, 10), IncludeEnd(), 0, 10, 100))
	gives(t, "3:1 13:3", summed(Sliding(20, 10), Origin(3), 0, 10))
	gives(t, "10:2 20:4", summed(Sliding(3, 10), Option{}, 6, 7, 10, 19))
	gives(t, "-9223372036854775800:1 -9223372036854775790:1 10:2", summed(Sliding(20, 10), Option{}, lowest, 0))
	fails(t, summed(Sliding(20, 10), Option{}, highest-1), "the stamp of its bar would overflow")
	fails(t, summed(Sliding(20, 10), Option{}, highest-10, highest), "the stamp of its bar would overflow")
}

func TestASlidingBarHasNoTraceOfWhatLeft(t *testing.T) {
	values, index := []float64{1e300, math.Inf(1), 0.1, 0.1, 0.1, 0.1}, []event.Index{0, 1, 2, 3, 4, 5}
	gives(t, "1:1e+300 2:+Inf 3:+Inf 4:+Inf 5:0.1 6:0.1", func(p pipeline) floats {
		return Resample(source.Indexed(p, values, index), Sliding(3, 1), window.ExpandingMean())
	})
}

// Each sliding bar is held to its own events, reduced alone.
func TestSlidingWithAnyFunction(t *testing.T) {
	const width, step = 37, 5
	index := walk(seeded(3), 1500)
	for _, f := range []window.Func[float64, float64]{
		window.ExpandingStd(), window.ExpandingKurt(), window.First[float64](), window.RollingMedian(event.Index(width)), window.EwMean(window.ByAlpha(0.5)),
	} {
		bars := collect(t, func(p pipeline) floats { return Resample(numbered(p, index...), Sliding(width, step), f) })
		require.Greater(t, len(bars), 300)
		for _, bar := range bars {
			alone, err := f.NewReducer()
			require.NoError(t, err)
			for i, at := range index {
				if bar.Index-width <= at && at < bar.Index {
					alone.Add(index[i:i+1], []float64{float64(i + 1)})
				}
			}
			require.InDelta(t, alone.Result(), bar.Value, 1e-11, "%v at %d", f, bar.Index)
		}
	}
}

func TestSessions(t *testing.T) {
	gives(t, "9:3 14:3", summed(Sessions(5), Option{}, 0, 4, 9))
	gives(t, "9:3", summed(Sessions(5), DropPartial(), 0, 4, 9))
	gives(t, "1:3 2:3", summed(Sessions(1), Option{}, 0, 0, 1))
	gives(t, "-9223372036854775803:1 5:2", summed(Sessions(5), Option{}, lowest, 0))
	fails(t, summed(Sessions(5), Option{}, highest-4), "the stamp of its bar would overflow")
}

func TestSlidingBarsAndSessionsNeedNoEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, count := stage.NewPipeline(), window.Count[float64]()
		f := newFeed[event.Keyed[string, float64]](p)
		sliding, sessions := news(ResampleByKey(f.Stream, Sliding(20, 10), count)), news(ResampleByKey(f.Stream, Sessions(7), count))
		defer start(t, p)()
		f.emit(3, event.Keyed[string, float64]{Key: "a"})
		f.advance(9)
		assert.Empty(t, sliding()+sessions())
		f.advance(10)
		assert.Equal(t, "10:{a 1}", sliding())
		assert.Equal(t, "10:{a 1}", sessions())
		f.advance(1 << 60)
		assert.Equal(t, "20:{a 1}", sliding()+sessions())
	})
}

func TestBadSlidingBarsAndSessions(t *testing.T) {
	fails(t, summed(Sliding(0, 10), Option{}, 1), "Resample(Sliding(0, 10)", "the width of a bar must be positive")
	fails(t, summed(Sliding(10, -1), Option{}, 1), "the step between bars must be positive")
	fails(t, summed(Sessions(0), Option{}, 1), "Resample(Sessions(0)", "the gap between sessions must be positive")
	fails(t, summed(Sliding(5*time.Minute, 10), Option{}, 1), "each event would lie in 30000000000 bars", "operators.FillLimit")
	fails(t, summed(Sessions(time.Second), Option{}, 1), "needs a stream of times")
	fails(t, summed(Sliding(20, 10), FillNaN(), 1), "the option FillNaN does not apply")

	// A sum holds a pane for each step, and a median every event.
	gives(t, "10:6 20:15", summed(Sliding(30, 10), MaxHeld(2), 1, 2, 3, 11, 12))
	fails(t, summed(Sliding(30, 10), MaxHeld(2), 1, 11, 21), "at index 21", "limit of 2 events: raise operators.MaxHeld")
	fails(t, func(p pipeline) floats {
		return Resample(numbered(p, 1, 2, 3, 4), Sliding(30, 10), window.RollingMedian(9), MaxHeld(2))
	}, "at index 3", "operators.MaxHeld")
}
