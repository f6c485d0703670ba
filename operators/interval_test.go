package operators_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type (
	joinedFloats   = lettered[Joined[float64, float64]]
	windowedFloats = stage.Stream[Windowed[float64, float64]]
)

func TestJoinWithin(t *testing.T) {
	gives(t, "10:{a {1 2 true 10 8}} 13:{a {1 3 true 10 13}} 13:{b {2 NaN false 10 0}}", func(p pipeline) joinedFloats {
		return JoinWithin(letters(p, "abb", 10, 10, 12), letters(p, "aaaa", 7, 8, 13, 14), 2, 3, Unmatched())
	})
	gives(t, "-1:{a {1 1 true -9223372036854775808 -1}} 9223372036854775807:{a {2 2 true 9223372036854775807 0}}", func(p pipeline) joinedFloats {
		return JoinWithin(letters(p, "aa", lowest, highest), letters(p, "aa", -1, 0), highest, highest, Unmatched())
	})
}

func TestWindowJoin(t *testing.T) {
	sum := window.ExpandingSum()
	gives(t, "13:{1 10 5} 14:{2 11 7} 33:{3 30 0}", func(p pipeline) windowedFloats {
		return WindowJoin(numbered(p, 10, 11, 30, 33), numbered(p, 7, 8, 13, 14, 27), 2, 3, sum)
	})
	gives(t, "-1:{1 -9223372036854775808 3}", func(p pipeline) windowedFloats {
		return WindowJoin(numbered(p, lowest, 1), numbered(p, lowest, -1, highest), highest, highest, sum)
	})
}

func TestIntervalJoinsNeedNoEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		left, right := newFeed[event.Keyed[string, float64]](p), newFeed[event.Keyed[string, float64]](p)
		timeouts := news(JoinWithin(left.Stream, right.Stream, 0, 5, Unmatched()))
		sums := news(WindowJoinByKey(left.Stream, right.Stream, 0, 5, window.ExpandingSum()))
		defer start(t, p)()
		left.emit(1, event.Keyed[string, float64]{Key: "a", Value: 9})
		left.advance(100)
		right.advance(6)
		assert.Empty(t, timeouts()+sums(), "a partner can still come at 6")
		right.advance(7)
		assert.Equal(t, "6:{a {9 NaN false 1 0}}", timeouts())
		assert.Equal(t, "6:{a {9 1 0}}", sums())
	})
}

func TestBadIntervalJoins(t *testing.T) {
	within := func(before, after int, option Option) func(pipeline) joinedFloats {
		return func(p pipeline) joinedFloats {
			return JoinWithin(letters(p, "abc", 1, 2, 3), letters(p, "d", 9), before, after, option)
		}
	}
	fails(t, within(-1, -2, Option{}), "JoinWithin(-1, -2)", "the span before cannot be negative", "the span after cannot be negative")
	gives(t, "", within(0, 1, MaxHeld(2)))
	fails(t, within(0, 2, MaxHeld(2)), "JoinWithin(0, 2)", "at index 3", "operators.MaxHeld")
	fails(t, within(0, 2, MaxKeys(2)), "at index 3", "operators.MaxKeys")

	sum := window.ExpandingSum()
	fails(t, func(p pipeline) windowedFloats {
		return WindowJoin(numbered(p, 1), numbered(p, 2, 3), 0, 5, sum, MaxHeld(2))
	},
		"WindowJoin(0, 5, ExpandingSum())", "at index 3", "operators.MaxHeld")
	fails(t, func(p pipeline) windowedFloats {
		s := source.Slice(p, counting(3))
		return WindowJoin(s, s, 0, 5, sum)
	}, "the stream is positional")
}
