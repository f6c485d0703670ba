package operators_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestRowsKeepTheirNamesInsidePairs(t *testing.T) {
	p, at := stage.NewPipeline(), []event.Index{1}
	prices := source.Indexed(p, []float64{1}, at)
	quotes := source.Indexed(p, []event.Row{{2, 3}}, at, source.Columns("bid", "ask"))
	unnamed := source.Indexed(p, []event.Row{{4, 5}}, at)
	table := window.Table(window.Named("lo", window.ExpandingMin()), window.Named("hi", window.ExpandingMax()))
	both := operators.Zip(prices, quotes)
	price := func(v event.Pair[float64, event.Row]) float64 { return v.A }
	type chain struct{ Next *chain }
	recursive := sink.Collect(operators.Zip(source.Indexed(p, []chain{{}}, at), quotes))

	cases := []struct {
		header string
		file   *strings.Builder
	}{
		{"a,bid,ask", asCSV(both)},
		{"bid,ask,b", asCSV(operators.CombineLatest2(quotes, prices))},
		{"left,bid,ask,found,age", asCSV(operators.AsOf(prices, quotes))},
		{"a_bid,a_ask,b_bid,b_ask", asCSV(operators.Zip(quotes, quotes))},
		{"a_c0,a_c1,b_c0,b_c1", asCSV(operators.Zip(quotes, unnamed))},
		{"a,bid,ask,b", asCSV(operators.ApplyField(both, price, window.ExpandingMin()))},
		{"a,a_b_c0,a_b_c1,b_c0,b_c1", asCSV(operators.ApplyField(both, price, table))},
	}
	require.NoError(t, p.Run(t.Context()))
	for _, c := range cases {
		header, _, _ := strings.Cut(c.file.String(), "\n")
		assert.Equal(t, c.header, header)
	}
	assert.Equal(t, []string{"bid", "ask"}, recursive.Columns())
}

func asCSV[T any](s stage.Stream[T]) *strings.Builder {
	var file strings.Builder
	sink.CSVTo(s, &file, sink.NoIndex())
	return &file
}
