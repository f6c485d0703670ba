package conformance

import (
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type (
	floats = stage.Stream[float64]
	rows   = stage.Stream[event.Row]
)

func init() {
	for name, f := range map[string]func(a, b floats) floats{
		"Add": operators.Add[floats], "Sub": operators.Sub[floats], "Mul": operators.Mul[floats], "Div": operators.Div[floats],
		"GreaterThan": operators.GreaterThan[floats], "GreaterEqual": operators.GreaterEqual[floats],
		"LessThan": operators.LessThan[floats], "LessEqual": operators.LessEqual[floats],
		"Equal": operators.Equal[floats], "NotEqual": operators.NotEqual[floats],
		"And": operators.And, "Or": operators.Or,
	} {
		ops[name] = func(c *wiring) rows { return asRows(f(c.floats(0), c.floats(1))) }
	}
	for name, f := range map[string]func(floats) floats{"Not": operators.Not, "IsNan": operators.IsNan, "IsFinite": operators.IsFinite} {
		ops[name] = func(c *wiring) rows { return asRows(f(c.floats(0))) }
	}
	ops["Where"] = func(c *wiring) rows { return asRows(operators.Where(c.floats(0), c.floats(1), c.floats(2))) }
	ops["Zip"] = func(c *wiring) rows { return pairsAsRows(operators.Zip(c.floats(0), c.floats(1))) }
	ops["Filter"] = func(c *wiring) rows { return operators.Filter(c.rows(0), c.floats(1)) }
	ops["Dropna"] = func(c *wiring) rows {
		return operators.Dropna(c.rows(0), choice(c, "how", map[string]operators.Option{"any": {}, "all": operators.AllNaN()}))
	}
	ops["Select"] = func(c *wiring) rows {
		columns, _ := param[[]int](c, "columns")
		return operators.Select(c.rows(0), columns...)
	}
	ops["Delay"] = func(c *wiring) rows {
		by, _ := param[int64](c, "by")
		return operators.Delay(c.rows(0), by)
	}
	ops["Merge"] = func(c *wiring) rows {
		return operators.Map(operators.Merge(c.allFloats()...), func(v event.Tagged[float64]) event.Row {
			return event.Row{float64(v.Source), v.Value}
		})
	}
	ops["CombineLatest"], ops["AsOf"], ops["Resample"] = combineLatest, asOf, resample
}

// choice returns what a parameter names, or the zero T without the parameter.
func choice[T any](c *wiring, name string, choices map[string]T) T {
	key, ok := param[string](c, name)
	if ok {
		require.Contains(c.t, choices, key, name)
	}
	return choices[key]
}

func pairsAsRows(s stage.Stream[event.Pair[float64, float64]]) rows {
	return operators.Map(s, func(v event.Pair[float64, float64]) event.Row { return event.Row{v.A, v.B} })
}

// combineLatest gives two inputs to the typed form, and in half of the live runs
// to the form for any number.
func combineLatest(c *wiring) rows {
	emit := choice(c, "emit", map[string]operators.Option{"when_all": {}, "on_any": operators.OnAny()})
	if len(c.Inputs) == 2 && (c.random == nil || c.random.IntN(2) == 0) {
		return pairsAsRows(operators.CombineLatest2(c.floats(0), c.floats(1), emit))
	}
	return operators.CombineLatest(c.allFloats(), emit)
}

func asOf(c *wiring) rows {
	var opts []operators.Option
	if strict, _ := param[bool](c, "strict"); strict {
		opts = append(opts, operators.StrictlyBefore())
	}
	if age, ok := param[int64](c, "max_age"); ok {
		opts = append(opts, operators.MaxAge(age))
	}
	return operators.Map(operators.AsOf(c.floats(0), c.floats(1), opts...), func(m operators.Match[float64, float64]) event.Row {
		return event.Row{m.Left, m.Right}
	})
}

func resample(c *wiring) rows {
	var buckets operators.Buckets
	if width, ok := param[int64](c, "every"); ok {
		buckets = operators.Every(width)
	} else if n, ok := param[int](c, "count"); ok {
		buckets = operators.ByCount(n)
	} else if threshold, ok := param[float64](c, "threshold"); ok {
		buckets = operators.ByThreshold(c.floats(1), threshold)
	} else if clock, _ := param[bool](c, "clock"); clock {
		buckets = operators.ByClock(c.rows(1))
	}
	opts := []operators.Option{choice(c, "fill", map[string]operators.Option{"skip": {}, "nan": operators.FillNaN(), "carry": operators.FillCarry()})}
	if origin, ok := param[event.Index](c, "origin"); ok {
		opts = append(opts, operators.Origin(origin))
	}
	if agg, _ := param[string](c, "agg"); agg == "ohlc" {
		return operators.Map(operators.Resample(c.floats(0), buckets, window.OHLC(), opts...), func(b event.Bar) event.Row {
			return event.Row{b.Open, b.High, b.Low, b.Close}
		})
	}
	return asRows(operators.Resample(c.floats(0), buckets, choice(c, "agg", aggregates), opts...))
}

var aggregates = map[string]window.Func[float64, float64]{
	"first": window.First[float64](), "last": window.Last[float64](), "count": window.Count[float64](),
	"min": window.ExpandingMin(), "max": window.ExpandingMax(), "sum": window.ExpandingSum(), "mean": window.ExpandingMean(),
}
