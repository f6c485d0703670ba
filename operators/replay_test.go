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
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// atSeconds is numbered for seconds since 1970.
func atSeconds(p pipeline, seconds ...int64) floats {
	var times []time.Time
	for _, s := range seconds {
		times = append(times, time.Unix(s, 0))
	}
	return timed(p, times...)
}

// arrivals runs p, and returns after how many seconds each event of s arrived.
func arrivals(t *testing.T, p pipeline, s floats) (seconds []float64) {
	began := time.Now()
	sink.Func(s, func(event.Event[float64]) error {
		seconds = append(seconds, time.Since(began).Seconds())
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	return seconds
}

func TestReplayKeepsPace(t *testing.T) {
	for speed, want := range map[float64][]float64{1: {0, 0, 2, 10}, 4: {0, 0, 0.5, 2.5}, 0.5: {0, 0, 4, 20}, math.Inf(1): {0, 0, 0, 0}} {
		synctest.Test(t, func(t *testing.T) {
			inEveryCut(func(p pipeline) {
				assert.Equal(t, want, arrivals(t, p, Replay(atSeconds(p, 100, 100, 102, 110), speed)))
			})
		})
	}
}

func TestReplayCatchesUpAfterAHoldUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.BatchSize(1), stage.Capacity(1))
		held := Map(Replay(atSeconds(p, 0, 1, 2, 3, 4, 20), 1), func(x float64) float64 {
			if x == 1 {
				time.Sleep(10 * time.Second)
			}
			return x
		})
		assert.Equal(t, []float64{10, 10, 10, 10, 10, 20}, arrivals(t, p, held))
	})
}

func TestReplayClosesBarsBetweenEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		bars := Resample(Replay(atSeconds(p, 30, 200), 10), Every(time.Minute), window.ExpandingSum(), FillNaN())
		assert.Equal(t, []float64{3, 9, 15, 17}, arrivals(t, p, bars))
	})
}

func TestReplayAcrossAllOfTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		got := arrivals(t, p, Replay(timed(p, lowest.Time(), highest.Time()), 1<<64/1e10))
		assert.InDeltaSlice(t, []float64{0, 10}, got, 1e-6)
	})
}

func TestADrainStopsAReplayWhereItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		got := news(Resample(Replay(atSeconds(p, 0, 1, 50), 1), Every(time.Minute), window.ExpandingSum()))
		began, drain := time.Now(), start(t, p)
		time.Sleep(10 * time.Second)
		drain()
		assert.Equal(t, "60000000000:3", got())
		assert.Equal(t, 10*time.Second, time.Since(began))
	})
}
