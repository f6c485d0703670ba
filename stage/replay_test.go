package stage_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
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

// wildFeed is a sensor whose readings are delayed and out of order, with
// silences and now and then a clock that is a year ahead.
func wildFeed(p *stage.Pipeline, r *rand.Rand, readings int, opts ...source.Option) stage.Stream[float64] {
	return source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) (err error) {
		for i := 0; i < readings && err == nil; i++ {
			pause, lag := r.Int64N(300)*int64(time.Millisecond), r.Int64N(12)*int64(100*time.Millisecond)
			switch r.IntN(60) {
			case 0:
				pause *= 100
			case 1:
				lag = -int64(365 * 24 * time.Hour)
			}
			time.Sleep(time.Duration(pause))
			err = emit(now()/1e8*1e8-event.Index(lag), 100+r.NormFloat64())
		}
		return err
	}, opts...)
}

// analyse wires a job with joins, windows and bars, and returns a function that
// gives its outputs up to an index, with every bit of every number.
func analyse(feeds []stage.Stream[float64]) func(until event.Index) []string {
	a, b, c := feeds[0], feeds[1], feeds[2]
	corr := operators.Apply(operators.CombineLatest2(a, b), window.RollingCorr(20))
	bars := operators.Resample(a, operators.Every(time.Second), window.RollingMean(3), operators.FillCarry())
	gap := operators.Map(operators.AsOf(c, bars), func(m operators.Match[float64, float64]) float64 { return m.Left - m.Right })
	got := sink.Collect(operators.Merge(corr, bars, operators.Apply(gap, window.RollingStd(5*time.Second))))
	return func(until event.Index) (rows []string) {
		for e := range got.All() {
			if e.Index <= until {
				rows = append(rows, fmt.Sprint(e.Index, e.Value.Source, math.Float64bits(e.Value.Value)))
			}
		}
		return rows
	}
}

func TestLiveRunEqualsItsReplay(t *testing.T) {
	const readings = 400
	for seed := range uint64(10) {
		bubble(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := func(feed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, feed)) }
			var late [3]int
			p := stage.NewPipeline(stage.BatchSize(1+random(9).IntN(20)), stage.Heartbeat(250*time.Millisecond))
			bySender := func(i uint64) stage.Stream[float64] {
				return wildFeed(p, random(i), readings, source.Times(), source.Lateness(700*time.Millisecond), source.IdleTimeout(time.Second),
					source.MaxJump(time.Minute), source.ExpectFrom(now()), source.OnLate(func(event.Event[float64]) { late[i]++ }))
			}
			feeds := []stage.Stream[float64]{bySender(0), bySender(1), wildFeed(p, random(2), readings, source.OnArrival())}
			var recordings []*sink.Collected[float64]
			for _, s := range feeds {
				recordings = append(recordings, sink.Collect(s))
			}
			live := analyse(feeds)
			require.NoError(t, p.Run(t.Context()))

			p = stage.NewPipeline()
			for i, admitted := range recordings {
				assert.Equal(t, readings, len(admitted.Values())+late[i])
				assert.EqualValues(t, late[i], feeds[i].Stats().Late)
				feeds[i] = source.Indexed(p, admitted.Values(), admitted.Index(), source.Times())
			}
			replayed := analyse(feeds)
			require.NoError(t, p.Run(t.Context()))

			lastEvent := slices.Max(recordings[0].Index()) // of the feed that the bars are made from
			assert.Positive(t, min(late[0], late[1]))
			assert.Greater(t, len(live(lastEvent)), readings)
			assert.Equal(t, replayed(lastEvent), live(lastEvent))
		})
	}
}
