package window_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func tradePrice(v trade) float64 { return v.A }
func tradeSize(v trade) float64  { return v.B }

func TestChainEqualsOneAfterTheOther(t *testing.T) {
	x := highLevel(7, 3000)
	first, second := window.Diff(2), window.RollingStd(10)
	chain := window.Chain(first, second)
	assert.Equal(t, fmt.Sprint(outputsOf(t, second, outputsOf(t, first, x...)...)), fmt.Sprint(outputsOf(t, chain, x...)))
	assert.Equal(t, 11, chain.Warmup())
	assert.Equal(t, math.MaxInt, window.Chain(window.Lag(math.MaxInt), first).Warmup())
}

func TestCombinedFunctionsReportTheirParts(t *testing.T) {
	good, bad, empty := window.Lag(1), window.Lag(0), window.Func[float64, float64]{}
	byTicks, byTime := window.RollingMean(event.Index(5)), window.RollingMean(time.Second)
	table := func(f, g window.Func[float64, float64]) window.Func[float64, event.Row] {
		return window.Table(window.Named("f", f), window.Named("g", g))
	}
	for _, c := range []struct {
		f, g window.Func[float64, float64]
		kind event.Kind
		want string
	}{
		{good, bad, event.Times, "Lag(0): the number"},
		{good, empty, event.Times, "is empty"},
		{good, byTicks, event.Positional, "needs an index"},
		{byTicks, byTime, event.Ticks, "needs times"},
	} {
		assert.ErrorContains(t, window.Chain(c.f, c.g).Check(c.kind), c.want)
		assert.ErrorContains(t, window.Chain(c.g, c.f).Check(c.kind), c.want)
		assert.ErrorContains(t, table(c.f, c.g).Check(c.kind), c.want)
		assert.ErrorContains(t, table(c.g, c.f).Check(c.kind), c.want)
		assert.ErrorContains(t, window.Of(c.g, tradePrice).Check(c.kind), c.want)
	}
	assert.ErrorContains(t, window.Of[trade](good, nil).Check(event.Times), "the part given to Of is nil")
}

func TestBadTables(t *testing.T) {
	lag := window.Lag(1)
	for want, table := range map[string]window.Func[float64, event.Row]{
		"at least one feature":          window.Table[float64](),
		"feature 0 has no name":         window.Table(window.Feature[float64]{}),
		"feature 1 has no name":         window.Table(window.Named("a", lag), window.Named("", lag)),
		`two columns are named "a_max"`: window.Table(window.Named("a", window.RollingMinMax(2)), window.Named("a_max", lag)),
		`feature "a": column a has type string`: window.Table(
			window.Named("a", window.Of(window.Last[string](), func(float64) string { return "" }))),
	} {
		_, err := table.Slice([]float64{1})
		assert.ErrorContains(t, err, want)
	}
}

func TestTableColumnsKeepTheirOwnNaNs(t *testing.T) {
	prices := window.Table(window.Named("range", window.RollingMinMax(2)), window.Named("diff", window.Diff(1)))
	table := window.Table(
		window.Named("price", window.Of(prices, tradePrice)),
		window.Named("volume", window.Of(window.ExpandingSum(), tradeSize)),
	)
	assert.Equal(t, []string{"price_range_min", "price_range_max", "price_diff", "volume"}, table.Columns())
	x := math.NaN()
	trades := []trade{{A: 5, B: 1}, {A: 7, B: x}, {A: x, B: 2}}
	assert.Equal(t, "[[5 5 NaN 1] [5 7 2 NaN] [NaN NaN NaN 3]]", fmt.Sprint(outputsOf(t, table, trades...)))
	assert.Equal(t, event.Row{5, 7, 2, 3}, barOf(t, table, trades...))
	assert.Equal(t, "[NaN NaN NaN 0]", fmt.Sprint(barOf(t, table, trade{A: x, B: x})))
}

func TestTableRowsAreTheCallersToKeep(t *testing.T) {
	state, err := window.Table(window.Named("last", window.Last[float64]())).New()
	require.NoError(t, err)
	x := highLevel(8, 3000)
	rows := make([]event.Row, len(x))
	rows[0], rows[1] = state.Step(0, x[0]), state.Step(0, x[1])
	state.Run(nil, x[2:1500], rows[2:1500])
	state.Run(nil, x[1500:], rows[1500:])
	for i, row := range rows {
		require.Equal(t, event.Row{x[i], 0}, append(row, 0), "row %d", i)
	}
}
