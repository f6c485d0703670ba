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

func TestReducerKeepsTheOutputAtTheLastSampleThatIsNotNaN(t *testing.T) {
	nan := math.NaN()
	r, err := window.RollingSum(event.Index(10)).NewReducer()
	require.NoError(t, err)
	assert.True(t, math.IsNaN(r.Result()), "an empty bar")

	r.Add([]event.Index{0, 5}, []float64{1, 2})
	assert.Equal(t, 3.0, r.Result())
	r.Add([]event.Index{12, 13}, []float64{4, nan})
	r.Add(nil, nil)
	r.Add([]event.Index{14}, []float64{nan})
	assert.Equal(t, 6.0, r.Result())

	r.Reset()
	r.Add([]event.Index{14}, []float64{nan})
	assert.True(t, math.IsNaN(r.Result()), "a bar of only NaN")
	r.Add([]event.Index{15}, []float64{8})
	assert.Equal(t, 8.0, r.Result(), "the previous bar is forgotten")
}

func TestReducerAsksTheFuncWhatIsMissing(t *testing.T) {
	r, err := window.Define(window.Definition[string, event.Index]{
		New:     func() window.Stepper[string, event.Index] { return indexEcho{} },
		Missing: func(s string) bool { return s == "" },
	}).NewReducer()
	require.NoError(t, err)
	r.Add([]event.Index{1, 2, 3}, []string{"a", "b", ""})
	assert.Equal(t, event.Index(2), r.Result())
}

func TestFuncNaNFitsItsOutput(t *testing.T) {
	rows := window.Define(window.Definition[float64, event.Row]{Columns: []string{"a", "b"}})
	assert.Equal(t, "NaN true", fmt.Sprint(window.RollingMean(2).NaN()))
	assert.Equal(t, "{NaN NaN} true", fmt.Sprint(window.RollingMinMax(2).NaN()))
	assert.Equal(t, "[NaN NaN] true", fmt.Sprint(rows.NaN()))
	assert.Equal(t, "0 false", fmt.Sprint(window.Func[float64, int]{}.NaN()))
}
