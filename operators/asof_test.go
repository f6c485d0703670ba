package operators_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type match = Match[float64, float64]

// bothAsOfs holds AsOf, and AsOfByKey with one key, to the same result.
func bothAsOfs(t *testing.T, want string, left, right func(pipeline) floats, opts ...Option) {
	t.Helper()
	gives(t, want, func(p pipeline) stage.Stream[match] { return AsOf(left(p), right(p), opts...) })
	gives(t, want, func(p pipeline) stage.Stream[match] {
		return Map(AsOfByKey(oneKey(left(p)), oneKey(right(p)), opts...), func(v event.Keyed[int, match]) match { return v.Value })
	})
}

func numberedAt(index ...event.Index) func(pipeline) floats {
	return func(p pipeline) floats { return numbered(p, index...) }
}

func TestTheInitialValueHoldsOnlyBeforeTheFirstRightEvent(t *testing.T) {
	bothAsOfs(t, "1:{1 80 false 0} 3:{2 1 true 0} 9:{3 NaN false 0}", numberedAt(1, 3, 9), numberedAt(3), Initial(80.0), MaxAge(2))
	bothAsOfs(t, "1:{1 80 false 0}", numberedAt(1), numberedAt(), Initial(80.0))
}

func TestNothingMatchesPastTheEnd(t *testing.T) {
	bothAsOfs(t, "3:{1 1 true 1} 4:{2 2 true 0} 5:{3 NaN false 0}", numberedAt(3, 4, 5), numberedAt(2, 4), NotPastEnd())
	bothAsOfs(t, "4:{1 1 true 2} 5:{2 NaN false 0}", numberedAt(4, 5), numberedAt(2, 4), NotPastEnd(), StrictlyBefore())
	bothAsOfs(t, "1:{1 NaN false 0}", numberedAt(1), numberedAt(), NotPastEnd(), Initial(80.0))
	rows := func(n int) func(pipeline) floats {
		return func(p pipeline) floats { return source.Slice(p, counting(n)) }
	}
	bothAsOfs(t, "0:{1 1 true 0} 1:{2 NaN false 0}", rows(2), rows(1), NotPastEnd())
}

func TestTheEndIsTheLastWatermark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		right := newFeed[float64](p)
		got := news(AsOf(numbered(p, 8, 9, 10), right.Stream, NotPastEnd()))
		defer start(t, p)()
		right.emit(2, 50)
		right.advance(9)
		assert.Equal(t, "8:{1 50 true 6}", got())
		right.end()
		assert.Equal(t, "9:{2 50 true 7} 10:{3 NaN false 0}", got())
	})
}

func TestAsOfAcrossAllIndexes(t *testing.T) {
	bothAsOfs(t, "-9223372036854775808:{1 NaN false 0} 9223372036854775807:{2 1 true 9223372036854775807}",
		numberedAt(lowest, highest), numberedAt(lowest, highest), StrictlyBefore())
}

func TestAnInitialValueOfTheWrongTypeIsRefused(t *testing.T) {
	refused(t, map[string]func(kinds){
		"AsOf(Initial): the value of Initial has type int, but the right values have type float64": func(s kinds) { AsOf(s.ticks, s.ticks, Initial(0)) },
	})
}
