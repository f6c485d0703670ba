package window_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// funcUses returns the error of each way to use f.
func funcUses(f window.Func[float64, float64]) map[string]error {
	_, errNew := f.New()
	_, errReducer := f.NewReducer()
	_, errSlice := f.Slice([]float64{1})
	_, errEmpty := f.Slice(nil)
	return map[string]error{
		"Check": f.Check(event.Ticks), "New": errNew, "NewReducer": errReducer, "Slice": errSlice, "empty Slice": errEmpty,
		"Into": f.Into([]float64{0}, []event.Index{0}, []float64{1}),
	}
}

func TestEveryUseOfAFuncReportsItsBadParameter(t *testing.T) {
	cause := errors.New("too wide")
	for use, err := range funcUses(window.Define(window.Definition[float64, float64]{Name: "Mine(9)", Err: cause})) {
		assert.ErrorIs(t, err, cause, use)
		assert.EqualError(t, err, "Mine(9): too wide", use)
	}
	for use, err := range funcUses(window.Func[float64, float64]{}) {
		assert.ErrorContains(t, err, "the window function is empty", use)
	}
}

func TestFuncChecksTheKindOfIndex(t *testing.T) {
	count, ticks, times := window.RollingSum(3), window.RollingSum(event.Index(3)), window.RollingSum(time.Second)
	for _, kind := range []event.Kind{event.Unknown, event.Positional, event.Ticks, event.Times} {
		assert.NoError(t, count.Check(kind))
		assert.Equal(t, kind == event.Positional, ticks.Check(kind) != nil, "%v", kind)
		assert.Equal(t, kind == event.Positional || kind == event.Ticks, times.Check(kind) != nil, "%v", kind)
	}
}

func TestIntoRefusesBadSlicesAndWritesNothing(t *testing.T) {
	f := window.RollingSum(event.Index(2))
	x, out, at := []float64{1, 2, 3, 4}, make([]float64, 4), []event.Index{1, 2, 2, 3}
	for _, c := range []struct {
		err  error
		want string
	}{
		{f.Into(out[:3], at, x), "4 values but room for 3 outputs"},
		{f.Into(out, at[:3], x[:3]), "3 values but room for 4 outputs"},
		{f.Into(out, at[:2], x), "4 values but 2 indexes"},
		{f.Into(out, nil, x), "needs an index"},
		{f.Into(out, []event.Index{1, 5, 4, 6}, x), "row 2: index steps back from 5 to 4"},
		{f.Into(x, at, x), "the output overlaps the input"},
		{f.Into(x[1:], at[1:], x[:3]), "the output overlaps the input"},
		{f.Into(x[:3], at[1:], x[1:]), "the output overlaps the input"},
	} {
		assert.ErrorContains(t, c.err, "RollingSum(span 2)")
		assert.ErrorContains(t, c.err, c.want)
	}
	assert.Equal(t, []float64{1, 2, 3, 4}, x)
	assert.Equal(t, make([]float64, 4), out)

	require.NoError(t, f.Into(x[2:], at[:2], x[:2]), "neighbours do not overlap")
	assert.Equal(t, []float64{1, 2, 1, 3}, x)
	assert.NoError(t, f.Into(nil, nil, nil))
}

type indexEcho struct{}

func (indexEcho) Step(at event.Index, _ string) event.Index { return at }

func TestAStepperRunsOverSlices(t *testing.T) {
	f := window.Define(window.Definition[string, event.Index]{New: func() window.Stepper[string, event.Index] { return indexEcho{} }})
	got := make([]event.Index, 2)
	require.NoError(t, f.Into(got, []event.Index{4, 9}, []string{"a", "b"}))
	assert.Equal(t, []event.Index{4, 9}, got)
	require.NoError(t, f.Into(got, nil, []string{"a", "b"}))
	assert.Equal(t, []event.Index{0, 0}, got)
}

func TestStatesOfOneFuncShareNothing(t *testing.T) {
	for _, f := range []window.Func[float64, float64]{
		window.RollingSum(2), window.RollingSum(event.Index(2)), window.RollingMedian(2),
		window.RollingAggregate(2, func(v float64) float64 { return v }, func(a, b float64) float64 { return a + b }),
	} {
		one, _ := f.New()
		ten, _ := f.New()
		for i := range event.Index(9) {
			if a, b := one.Step(i, float64(i)), ten.Step(i, float64(10*i)); i > 0 {
				assert.Equal(t, 10*a, b, "%s", f)
			}
		}
	}
}

func TestAFuncKeepsItsColumns(t *testing.T) {
	names := []string{"low", "high"}
	f := window.Define(window.Definition[float64, event.Row]{Columns: names})
	names[0], f.Columns()[1] = "changed", "changed"
	assert.Equal(t, []string{"low", "high"}, f.Columns())
}
