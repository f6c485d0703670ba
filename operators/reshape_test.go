package operators_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestFlattenTakesRowsAndPassesOverEmptySlices(t *testing.T) {
	rows := []event.Row{{1, 2}, nil, {3}}
	gives(t, "4:1 4:2 9:3", func(p pipeline) floats { return Flatten(source.Indexed(p, rows, []event.Index{4, 5, 9})) })
	gives(t, "0:1 1:2 2:3", func(p pipeline) floats { return Flatten(source.Slice(p, rows)) })
}

func TestTheUnreadSideOfAPartitionHoldsNothingBack(t *testing.T) {
	gives(t, "0:5000", func(p pipeline) floats {
		return second(Partition(source.Slice(p, counting(5000)), func(x float64) bool { return x < 5000 }))
	})
}

func TestConcatKeepsIndexesAndRenumbersRows(t *testing.T) {
	gives(t, "1:1 4:2 4:1 6:2", func(p pipeline) floats { return Concat(numbered(p, 1, 4), numbered(p), numbered(p, 4, 6)) })
	gives(t, "0:1 1:2 2:1 3:2", func(p pipeline) floats {
		s := source.Slice(p, counting(2))
		return Concat(s, s)
	})
}

func TestConcatRefusesAStreamThatStepsBack(t *testing.T) {
	fails(t, func(p pipeline) stage.Stream[float64] { return Concat(numbered(p, 1, 4), numbered(p), numbered(p, 3)) },
		"Concat: input 2 begins at index 3, but those before it reached 4", "Merge")
}

func TestNilFunctionsOfTheHelpers(t *testing.T) {
	refused(t, map[string]func(kinds){
		"Partition: its function is nil": func(s kinds) { Partition(s.ticks, nil) },
		"MapValues: its function is nil": func(s kinds) { MapValues[int, float64, int](s.keyed, nil) },
	})
}

func TestConcatStartsEachSourceInItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		first := newFeed[float64](p)
		var started atomic.Bool
		later := source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) error {
			started.Store(true)
			return emit(2, 20)
		})
		got := news(Concat(first.Stream, Add(later, 1)))
		defer start(t, p)()
		first.emit(1, 10)
		assert.Equal(t, "1:10", got())
		assert.False(t, started.Load())
		first.end()
		assert.Equal(t, "2:21", got())
	})
}
