package stage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// everyThirdLate has i at index i, except that each third event is 10 behind.
func everyThirdLate(p *stage.Pipeline, opts ...source.Option) ints {
	index := upTo[event.Index](long)
	for i := 2; i < long; i += 3 {
		index[i] -= 10
	}
	return source.Indexed(p, upTo[int](long), index, opts...)
}

func TestLateEventsAreAStream(t *testing.T) {
	bubble(t, "that can be joined with the others", func(t *testing.T) {
		p := small()
		s := everyThirdLate(p)
		late := stage.LateEvents(s)
		got := sink.Collect(late)
		all := sink.Collect(operators.Merge(s, operators.Map(stage.LateEvents(s), func(e tick) int { return e.Value })))
		require.NoError(t, runBriefly(t, p))
		assert.Len(t, got.Values(), long/3)
		assert.Equal(t, []tick{{Index: -8, Value: 2}, {Index: -5, Value: 5}}, got.Values()[:2])
		assert.Equal(t, []event.Index{1, 4}, got.Index()[:2])
		assert.Len(t, all.Values(), long)
	})
	p := small()
	sink.Discard(stage.LateEvents(chain(counting(p, 1), 1)))
	assert.ErrorContains(t, p.Run(t.Context()), "Map: stage.LateEvents needs the stream of a source")
}

func TestKeepLateStampsAtTheWatermark(t *testing.T) {
	p := small()
	s := everyThirdLate(p, source.KeepLate())
	got := sink.Collect(s)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, upTo[int](long), got.Values())
	assert.Equal(t, []event.Index{0, 1, 1, 3, 4, 4}, got.Index()[:6])
	assert.EqualValues(t, long/3, s.Stats().Late)
}
