package conformance

import (
	"cmp"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type keyedFloats = stage.Stream[event.Keyed[string, float64]]

func init() {
	ops["Sliding"] = func(c *wiring) rows { return keyedBars(c, operators.Sliding(span(c, "width"), span(c, "step"))) }
	ops["Sessions"] = func(c *wiring) rows { return keyedBars(c, operators.Sessions(span(c, "gap"))) }
	ops["JoinWithin"], ops["WindowJoin"], ops["Across"] = joinWithin, windowJoin, across
	ops["Throttle"] = func(c *wiring) rows { return keyedRows(c, operators.Throttle(c.keyed(0), span(c, "span")), single) }
	ops["Sustained"] = func(c *wiring) rows {
		alarms := operators.Sustained(c.keyed(0), func(x float64) bool { return x > 0 }, span(c, "span"))
		return keyedRows(c, alarms, func(on bool) event.Row { return event.Row{map[bool]float64{true: 1}[on]} })
	}
}

func span(c *wiring, name string) int64 {
	n, _ := param[int64](c, name)
	return n
}

func single(x float64) event.Row { return event.Row{x} }

// aggregate returns the function that the parameter agg names, giving rows.
func aggregate(c *wiring) window.Func[float64, event.Row] {
	if agg, _ := param[string](c, "agg"); agg == "ohlc" {
		return window.Table(window.Named("bar", window.OHLC()))
	}
	return window.Table(window.Named("value", choice(c, "agg", aggregates)))
}

// withoutVolume cuts a row of a candle down to its prices.
func withoutVolume(row event.Row) event.Row { return row[:min(len(row), 4)] }

func keyedBars(c *wiring, buckets operators.Buckets) rows {
	return keyedRows(c, operators.ResampleByKey(c.keyed(0), buckets, aggregate(c)), withoutVolume)
}

func joinWithin(c *wiring) rows {
	var option operators.Option
	if unmatched, _ := param[bool](c, "unmatched"); unmatched {
		option = operators.Unmatched()
	}
	pairs := operators.JoinWithin(c.keyed(0), c.keyed(1), span(c, "before"), span(c, "after"), option)
	return keyedRows(c, pairs, func(j operators.Joined[float64, float64]) event.Row { return event.Row{j.Left, j.Right} })
}

func windowJoin(c *wiring) rows {
	joined := operators.WindowJoinByKey(c.keyed(0), c.keyed(1), span(c, "before"), span(c, "after"), aggregate(c))
	return keyedRows(c, joined, func(w operators.Windowed[float64, event.Row]) event.Row {
		return append(event.Row{w.Left}, withoutVolume(w.Value)...)
	})
}

func across(c *wiring) rows {
	stat := choice(c, "stat", map[string]func(keyedFloats, ...operators.Option) keyedFloats{
		"rank": operators.RankAcross[string], "zscore": operators.ZscoreAcross[string],
	})
	require.NotNil(c.t, stat, "stat")
	return keyedRows(c, stat(c.keyed(0), operators.MaxAge(span(c, "max_age"))), single)
}

// keyed returns input i with its keys.
func (c *wiring) keyed(i int) keyedFloats {
	values := c.floats(i)
	keys := c.Inputs[i].Keys
	require.Len(c.t, keys, len(c.Inputs[i].Values), "keys")
	return operators.Scan(values, 0, func(row *int, e event.Event[float64]) (event.Keyed[string, float64], bool) {
		*row++
		return event.Keyed[string, float64]{Key: keys[*row-1], Value: e.Value}, true
	})
}

// keyedRows turns a keyed stream into the result of an op: rows that begin with
// the number of their key.
func keyedRows[T any](c *wiring, s stage.Stream[event.Keyed[string, T]], row func(T) event.Row) rows {
	keys := c.keys()
	return operators.Map(s, func(v event.Keyed[string, T]) event.Row {
		return append(event.Row{float64(slices.Index(keys, v.Key))}, row(v.Value)...)
	})
}

// keys returns the distinct keys of all inputs, sorted.
func (v vector) keys() (keys []string) {
	for _, in := range v.Inputs {
		keys = append(keys, in.Keys...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// sortedByKey returns the rows of a keyed result as a case lists them: by index,
// key and value, with NaN first.
func sortedByKey(events []event.Event[event.Row]) (sorted []event.Row) {
	slices.SortFunc(events, func(a, b event.Event[event.Row]) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), slices.Compare(a.Value, b.Value))
	})
	for _, e := range events {
		sorted = append(sorted, e.Value)
	}
	return sorted
}
