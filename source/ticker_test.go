package source_test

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
)

func TestTickerSkipsNoTickAfterAHoldUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		minute := time.Now().UTC()
		time.Sleep(1500 * time.Millisecond)
		p := stage.NewPipeline(stage.BatchSize(1))
		var delays []time.Duration
		sink.Func(operators.Take(source.Ticker(p, time.Second), 200), func(e event.Event[time.Time]) error {
			assert.Equal(t, minute.Add(time.Duration(2+len(delays))*time.Second), e.Value)
			assert.Equal(t, e.Value, e.Index.Time())
			if delays = append(delays, time.Since(e.Value)); len(delays) == 1 {
				time.Sleep(100 * time.Second)
			}
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		require.Len(t, delays, 200)
		assert.Equal(t, []time.Duration{0, 99 * time.Second, 98 * time.Second}, delays[:3])
		assert.Equal(t, make([]time.Duration, 100), delays[100:])
	})
}

func TestTickerKeepsNoJoinWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		seen := 0
		sink.Func(operators.Merge(source.Ticker(p, time.Hour), source.Ticker(p, time.Minute)), func(e event.Event[event.Tagged[time.Time]]) error {
			seen++
			assert.Zero(t, time.Since(e.Value.Value))
			return nil
		})
		time.AfterFunc(2*time.Hour+time.Second, p.Drain)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, 2+120, seen)
	})
}
