package nan_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
)

type (
	celsius float32
	pair    = event.Pair[float64, float64]
	nested  struct {
		Temperature celsius
		Corners     [2]pair
	}
	private struct {
		Open   float64
		hidden float64
	}
	tree struct {
		Children []tree
	}
)

func wantAllNaN[T any](t *testing.T, floats int) {
	t.Helper()
	v, ok := nan.Value[T]()
	require.True(t, ok, "%T", v)
	wantCount(t, v, floats, floats)
}

func wantNoNaN[T any](t *testing.T) {
	t.Helper()
	v, ok := nan.Value[T]()
	assert.False(t, ok, "%T", v)
	assert.Zero(t, v)
}

func wantCount[T any](t *testing.T, v T, nans, floats int) {
	t.Helper()
	count := nan.Counter[T]()
	require.NotNil(t, count, "%T", v)
	gotNaNs, gotFloats := count(v)
	assert.Equal(t, [2]int{nans, floats}, [2]int{gotNaNs, gotFloats}, "%#v", v)
}

func TestValueFillsEveryFloat(t *testing.T) {
	wantAllNaN[float64](t, 1)
	wantAllNaN[celsius](t, 1)
	wantAllNaN[pair](t, 2)
	wantAllNaN[[3]float64](t, 3)
	wantAllNaN[nested](t, 5)
	bar, _ := nan.Value[event.Bar]()
	assert.True(t, math.IsNaN(bar.Volume))
}

func TestValueRefusesOtherTypes(t *testing.T) {
	wantNoNaN[int](t)
	wantNoNaN[string](t)
	wantNoNaN[event.Row](t)
	wantNoNaN[*float64](t)
	wantNoNaN[any](t)
	wantNoNaN[struct{}](t)
	wantNoNaN[[0]float64](t)
	wantNoNaN[private](t)
	wantNoNaN[event.Pair[float64, string]](t)
}

func TestCounter(t *testing.T) {
	x := math.NaN()
	wantCount(t, math.Inf(1), 0, 1)
	wantCount(t, pair{A: 1, B: x}, 1, 2)
	wantCount(t, event.Row{x, 1, x}, 2, 3)
	wantCount(t, event.Row(nil), 0, 0)
	wantCount(t, []pair{{A: x}, {}}, 1, 4)
	wantCount(t, private{hidden: x}, 1, 2)
	wantCount(t, event.Keyed[string, float64]{Key: "a", Value: x}, 1, 1)
	wantCount(t, event.Bar{Low: x}, 1, 4)
	wantCount(t, event.Bar{Volume: x}, 0, 4) // a bar is its prices
}

func TestCounterIsNilWithoutFloats(t *testing.T) {
	assert.Nil(t, nan.Counter[int]())
	assert.Nil(t, nan.Counter[[]string]())
	assert.Nil(t, nan.Counter[time.Time]())
	assert.Nil(t, nan.Counter[*float64]())
	assert.Nil(t, nan.Counter[any]())
	assert.Nil(t, nan.Counter[tree]())
}
