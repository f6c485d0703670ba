package source_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestSlicesOfTimesAgree(t *testing.T) {
	values, index := countUp(manyEvents)
	var times []time.Time
	var seconds []float64
	for i := range index {
		millis := 1710408600_000 + int64(i/2)
		index[i] = event.Index(millis * 1e6)
		times, seconds = append(times, time.UnixMilli(millis)), append(seconds, float64(millis)/1000)
	}
	p := stage.NewPipeline()
	all := []*sink.Collected[int]{
		sink.Collect(source.Indexed(p, values, index, source.Times())),
		sink.Collect(source.Timed(p, values, times)),
		sink.Collect(source.Seconds(p, values, seconds)),
	}
	require.NoError(t, p.Run(t.Context()))
	for _, got := range all {
		assert.Equal(t, values, got.Values())
		assert.Equal(t, index, got.Index())
		assert.Equal(t, event.Times, got.Kind())
	}
}

func TestSliceFaultsNameTheRow(t *testing.T) {
	values, index := countUp(manyEvents)
	index[40_000] = 5
	times, seconds := slices.Repeat([]time.Time{time.Unix(0, 0)}, manyEvents), make([]float64, manyEvents)
	times[9000], seconds[9000] = time.Time{}, math.NaN()
	for want, wire := range map[string]func(*stage.Pipeline) stage.Stream[int]{
		"Indexed: row 40000: the index steps back from 79998 to 5":   func(p *stage.Pipeline) stage.Stream[int] { return source.Indexed(p, values, index) },
		"Timed: row 9000: time 0001-01-01T00:00:00Z is out of range": func(p *stage.Pipeline) stage.Stream[int] { return source.Timed(p, values, times) },
		"Seconds: row 9000: NaN seconds is out of range":             func(p *stage.Pipeline) stage.Stream[int] { return source.Seconds(p, values, seconds) },
		"Seconds: row 1: the index steps back from 1970-01-01T00:00:02Z to 1970-01-01T00:00:01.5Z": func(p *stage.Pipeline) stage.Stream[int] {
			return source.Seconds(p, values[:2], []float64{2, 1.5})
		},
	} {
		p := stage.NewPipeline()
		sink.Discard(wire(p))
		assert.ErrorContains(t, p.Run(t.Context()), want)
	}
}

func TestEmptySlice(t *testing.T) {
	p := stage.NewPipeline()
	got := sink.Collect(source.Slice[event.Row](p, nil, source.Columns("bid")))
	require.NoError(t, p.Run(t.Context()))
	assert.Empty(t, got.Values())
	assert.Equal(t, event.Positional, got.Kind())
	assert.Equal(t, []string{"bid"}, got.Columns())
}
