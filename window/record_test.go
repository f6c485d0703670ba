package window_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

type reading struct {
	Station               string
	Temperature, Humidity float64
}

// requireCounted checks that the functions of any type take both values for samples.
func requireCounted[T any](t *testing.T, first, last T) {
	t.Helper()
	require.Equal(t, []float64{1, 2}, outputsOf(t, window.Count[T](), first, last), "%T", first)
	require.Equal(t, 2.0, barOf(t, window.Count[T](), first, last))
	require.Equal(t, fmt.Sprint(first), fmt.Sprint(barOf(t, window.First[T](), first, last)))
	require.Equal(t, fmt.Sprint(last), fmt.Sprint(barOf(t, window.Last[T](), first, last)))
	require.Equal(t, fmt.Sprint([]T{first, first}), fmt.Sprint(outputsOf(t, window.First[T](), first, last)))
	require.Len(t, barOf(t, window.Values[T](), first, last), 2)
	require.Equal(t, 4.0, barOf(t, window.Combine(window.Count[T](), window.Size[T](), func(a, b float64) float64 { return a + b }), first, last))
}

func TestARecordIsNotMissingBecauseAFieldIs(t *testing.T) {
	x := math.NaN()
	requireCounted(t, reading{"a", 20, x}, reading{"b", x, x})
	requireCounted(t, event.Keyed[int, float64]{Key: 1, Value: x}, event.Keyed[int, float64]{Value: x})
	requireCounted(t, trade{A: 1, B: x}, trade{A: x, B: 2})
	requireCounted(t, event.Row{x, 1}, event.Row{})
	requireCounted(t, event.Bar{Open: x, High: 2, Low: 1, Close: 1}, event.Bar{Open: 1, High: x, Low: x, Close: x})
	requireCounted(t, []reading{{"a", x, x}}, nil)
}

func TestAValueOfNothingButNaNIsMissing(t *testing.T) {
	x := math.NaN()
	assert.Zero(t, barOf(t, window.Count[trade](), trade{A: x, B: x}))
	assert.Zero(t, barOf(t, window.Count[event.Row](), event.Row{x, x}))
	assert.Zero(t, barOf(t, window.Count[float32](), float32(x)))
	assert.Zero(t, barOf(t, window.Count[window.MinMax](), window.MinMax{Min: x, Max: x}))
	assert.Zero(t, barOf(t, window.Count[event.Bar](), event.Bar{Open: x, High: x, Low: x, Close: x}), "a bar with no prices")
}

func temperature(r reading) float64 { return r.Temperature }

// warmest is a state of a user's, which reads one field.
type warmest struct{ most float64 }

func (s *warmest) Step(_ event.Index, r reading) float64 {
	if math.IsNaN(r.Temperature) {
		return math.NaN()
	}
	s.most = max(s.most, r.Temperature)
	return s.most
}

func TestAFunctionOfOneFieldDoesNotMindANaNInAnother(t *testing.T) {
	x := math.NaN()
	in := []reading{{"a", 20, 50}, {"a", 35, x}, {"a", x, 50}}
	for _, f := range []window.Func[reading, float64]{
		window.Chain(window.Map(temperature), window.ExpandingMax()),
		window.Chain(window.Last[reading](), window.Of(window.ExpandingMax(), temperature)),
		window.Define(window.Definition[reading, float64]{Name: "Warmest()", New: func() window.Stepper[reading, float64] { return new(warmest) }}),
		window.Map(temperature),
	} {
		assert.Equal(t, 35.0, barOf(t, f, in...), "%s", f)
	}
	assert.Equal(t, 35.0, outputsOf(t, window.RollingAggregate(2, temperature, math.Max), in...)[1])
	assert.Equal(t, 3, barOf(t, window.RollingFunc(5, func(held []reading) int { return len(held) }, window.Partial()), in...))
}

func TestAWindowOfTwoSeriesNeedsBoth(t *testing.T) {
	in := []trade{{A: 1, B: 2}, {A: 1, B: math.NaN()}, {A: 3, B: 4}}
	assert.Equal(t, 2, barOf(t, window.RollingFunc(5, func(held []trade) int { return len(held) }, window.Partial()), in...))
}

func TestRecordsWithNaNInTheSameFieldAreTheSame(t *testing.T) {
	type record struct {
		name  string
		score float64
		extra any
	}
	x := math.NaN()
	in := []record{{"a", x, nil}, {"a", 0, nil}, {"b", x, nil}, {"a", -x, nil}, {"a", 0, x}, {"a", x, 0.0}, {"a", 0, x}, {"a", x, nil}}
	distinct, frequent := window.CountDistinct[record](), window.MostFrequent[record](2)
	assert.Equal(t, []float64{1, 2, 3, 3, 4, 5, 5, 5}, outputsOf(t, distinct, in...))
	assert.Equal(t, "[{{a NaN <nil>} 3} {{a 0 NaN} 2}]", fmt.Sprint(barOf(t, frequent, in...)))
	assert.Equal(t, 5.0, savedAtEachStep(t, distinct, in))
	assert.Equal(t, fmt.Sprint(barOf(t, frequent, in...)), fmt.Sprint(savedAtEachStep(t, frequent, in)))

	assert.Equal(t, 1.0, barOf(t, window.CountDistinct[trade](), trade{A: x, B: x}, trade{A: 1, B: x}))
	assert.Equal(t, 1.0, barOf(t, window.CountDistinct[any](), any(x), "a"))
}

// savedAtEachStep returns the last output of a state that is saved and loaded before each sample.
func savedAtEachStep[In, Out any](t *testing.T, f window.Func[In, Out], in []In) (out Out) {
	state, err := f.New()
	require.NoError(t, err)
	for _, v := range in {
		data, err := f.Save(state)
		require.NoError(t, err)
		state, err = f.Load(data)
		require.NoError(t, err)
		out = state.Step(0, v)
	}
	return out
}
