package operators_test

import (
	"math"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type sections = stage.Stream[[]event.Keyed[string, float64]]

func TestAcross(t *testing.T) {
	across := func(opts ...Option) func(pipeline) sections {
		return func(p pipeline) sections { return Across(letters(p, "abbbbba", 1, 1, 1, 2, 3, 4, 4), opts...) }
	}
	gives(t, "1:[{a 1} {b 3}] 2:[{b 4}] 3:[{b 5}] 4:[{a 7} {b 6}]", across())
	gives(t, "1:[{a 1} {b 3}] 2:[{a 1} {b 4}] 3:[{b 5}] 4:[{a 7} {b 6}]", across(MaxAge(1)))
	gives(t, "1:[{a 1} {b 3}] 2:[{a 1} {b 4}] 3:[{b 5}] 4:[{b 6} {a 7}]", across(MaxAge(9), ExpireAfter(1)))
}

// section has one key for each value, all at index 0.
func section(p pipeline, values ...float64) lettered[float64] {
	keyed := make([]event.Keyed[string, float64], len(values))
	for i, x := range values {
		keyed[i] = event.Keyed[string, float64]{Key: string(rune('a' + i)), Value: x}
	}
	return source.Indexed(p, keyed, make([]event.Index, len(values)))
}

func TestStatisticsAcross(t *testing.T) {
	inf := math.Inf(1)
	gives(t, "0:{a 2.5} 0:{b NaN} 0:{c 4} 0:{d 2.5} 0:{e 1}", func(p pipeline) lettered[float64] { return RankAcross(section(p, 5, nan, inf, 5, -inf)) })
	gives(t, "0:[{c 9} {a 5} {d 5}]", func(p pipeline) sections { return TopAcross(section(p, 5, nan, 9, 5), 7) })
	gives(t, "0:0.1", func(p pipeline) floats { return MeanAcross(section(p, 0.1, nan, 0.1, 0.1)) })
	gives(t, "0:{a NaN} 0:{b NaN} 0:{c NaN}", func(p pipeline) lettered[float64] { return ZscoreAcross(section(p, 0.1, 0.1, 0.1)) })

	// The mean of these lies between two floats.
	gives(t, "0:{a -0.5} 0:{b -0.5} 0:{c -0.5} 0:{d 1.5}", func(p pipeline) lettered[float64] {
		return ZscoreAcross(section(p, 1<<52, 1<<52, 1<<52, 1<<52+1))
	})
}

func TestASectionWaitsUntilItIsComplete(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		f := newFeed[event.Keyed[string, int]](p)
		got := news(Across(f.Stream))
		defer start(t, p)()
		f.emit(3, event.Keyed[string, int]{Key: "a", Value: 1})
		f.emit(3, event.Keyed[string, int]{Key: "b", Value: 2})
		assert.Empty(t, got())
		f.advance(4)
		assert.Equal(t, "3:[{a 1} {b 2}]", got())
	})
}

func TestBadAcross(t *testing.T) {
	fails(t, func(p pipeline) sections { return TopAcross(section(p, 1), 0) }, "TopAcross(0)", "at least 1")
	fails(t, func(p pipeline) sections { return Across(section(p, 1), MaxAge(-1)) }, "MaxAge(-1): cannot be negative")
	fails(t, func(p pipeline) sections { return Across(source.Slice(p, []event.Keyed[string, float64]{})) }, "it needs an index")
}
