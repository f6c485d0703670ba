package operators_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type table = stage.Stream[event.Row]

var features = window.Table(window.Named("sum", window.ExpandingSum()), window.Named("top", window.ExpandingMax()))

func TestRowsThatACallbackKeepsStayValid(t *testing.T) {
	index := walk(seeded(4), 10000)
	pair := func(s floats) table { return CombineLatest([]floats{s, Mul(s, 2)}) }
	for name, wire := range map[string]func(floats) table{
		"CombineLatest": pair,
		"Select":        func(s floats) table { return Select(pair(s), 1, 0, 1) },
		"ApplyColumns":  func(s floats) table { return ApplyColumns(pair(s), window.ExpandingSum()) },
		"Apply":         func(s floats) table { return Apply(s, features) },
		"Resample":      func(s floats) table { return Resample(s, Every(3), features, FillCarry()) },
		"ResampleForming": func(s floats) table {
			return Map(ResampleForming(s, Every(9), features, FillNaN()), func(u Update[event.Row]) event.Row { return u.Value })
		},
		"ApplyByKey": func(s floats) table {
			return Map(ApplyByKey(oneKey(s), features), func(v event.Keyed[int, event.Row]) event.Row { return v.Value })
		},
	} {
		p := stage.NewPipeline(stage.BatchSize(32))
		var kept, copies []event.Row
		sink.Func(wire(numbered(p, index...)), func(e event.Event[event.Row]) error {
			kept, copies = append(kept, e.Value), append(copies, slices.Clone(e.Value))
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		require.Greater(t, len(kept), 5000, name)
		for _, row := range kept {
			_ = append(row, -1) // must not reach the next row
		}
		assert.True(t, fmt.Sprint(copies) == fmt.Sprint(kept), name)
	}
}

func TestInputSlicesAreNotWrittenTo(t *testing.T) {
	index := walk(seeded(5), 1000)
	rows := make([]event.Row, len(index))
	for i := range rows {
		rows[i] = event.Row{float64(i), nan}
	}
	before := fmt.Sprint(index, rows)
	collect(t, func(p pipeline) table {
		s := source.Indexed(p, rows, index)
		sink.Discard(Delay(s, 5))
		sink.Discard(Dropna(s))
		return ApplyColumns(s, window.FillNa(0))
	})
	assert.Equal(t, before, fmt.Sprint(index, rows))
}

func TestColumnNamesFollowTheirRows(t *testing.T) {
	p := stage.NewPipeline()
	quotes := source.Indexed(p, []event.Row{{1, 2}}, []event.Index{1}, source.Columns("bid", "ask"))
	bid := Column(quotes, 0)
	got := map[*sink.Collected[event.Row]][]string{
		sink.Collect(Select(quotes, 1, 0, 1)):                                   {"ask", "bid", "ask"},
		sink.Collect(Take(Delay(Dropna(Filter(quotes, bid)), 1), 1)):            {"bid", "ask"},
		sink.Collect(Split(Merge(quotes, quotes), 2)[1]):                        {"bid", "ask"},
		sink.Collect(ApplyColumns(quotes, window.Ffill())):                      {"bid", "ask"},
		sink.Collect(Resample(quotes, Every(5), window.Last[event.Row]())):      {"bid", "ask"},
		sink.Collect(Resample(bid, ByClock(quotes), features)):                  {"sum", "top"},
		sink.Collect(Map(quotes, func(r event.Row) event.Row { return r[1:] })): nil,
	}
	beside := sink.Collect(ApplyField(bid, func(x float64) float64 { return x }, features))
	require.NoError(t, p.Run(t.Context()))
	for rows, want := range got {
		assert.Equal(t, want, rows.Columns())
	}
	assert.Equal(t, []string{"sum", "top"}, beside.Columns())
}

func TestOperatorsThatDropOrInterleaveRenumberRows(t *testing.T) {
	gives(t, "0:2 1:4", func(p pipeline) floats { return Dropna(source.Slice(p, []float64{nan, 2, nan, 4})) })
	gives(t, "0:2 1:4", func(p pipeline) floats {
		return Filter(source.Slice(p, counting(4)), source.Slice(p, []float64{0, -1, nan, 1}))
	})
	gives(t, "0:{0 1} 1:{1 1} 2:{1 2}", func(p pipeline) stage.Stream[event.Tagged[float64]] {
		return Merge(source.Slice(p, counting(1)), source.Slice(p, counting(2)))
	})
	gives(t, "0:1 1:2", func(p pipeline) floats {
		return Split(Merge(source.Slice(p, counting(1)), source.Slice(p, counting(2))), 2)[1]
	})
}
