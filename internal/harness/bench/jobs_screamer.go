package main

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/harness/catalogue"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// screamerJobs races everything that both screamer and braid have. Only their
// geometric mean has a target.
func screamerJobs() (jobs []job) {
	for _, d := range catalogue.Duels() {
		kind := "function/"
		if d.IsRecipe {
			kind = "recipe/"
		}
		jobs = append(jobs, raced(d.Race, job{id: "screamer/" + kind + d.Name, peer: "screamer", apart: d.Apart}))
	}
	return slices.Concat(jobs, screamerArithmetic(), screamerStreams)
}

// versusScreamer is an operator's job. adjust puts the index before the result r.
func versusScreamer(name, call, adjust string, braid func(*data) runner) job {
	return job{
		id: "screamer/operator/" + name, title: name, peer: "screamer", tolerance: 1e-9, n: catalogue.DuelSize,
		rivals: []catalogue.Rival{{Timed: "screamer." + name + call, Adjust: adjust}}, braid: braid,
	}
}

// screamerArithmetic has the operators that screamer runs on plain arrays.
func screamerArithmetic() []job {
	// The inputs are two walks, or masks of where those are above 100.
	walks := func(d *data) (a, b []float64) { return d.one.values, d.other.values }
	masks := func(d *data) (a, b []float64) { return above100(d.one.values), above100(d.other.values) }
	binary := func(name, call string, inputs func(*data) (a, b []float64), op func(a, b numbers) numbers) job {
		return versusScreamer(name, call, "ticks, r", func(d *data) runner {
			a, b := inputs(d)
			return collected(func(p *stage.Pipeline, d *data) numbers {
				return op(source.Indexed(p, a, d.one.index), source.Indexed(p, b, d.one.index))
			}, float)(d)
		})
	}
	unary := func(name, call string, inputs func(*data) (a, b []float64), op func(numbers) numbers) job {
		return versusScreamer(name, call, "ticks, r", func(d *data) runner {
			a, _ := inputs(d)
			return collected(func(p *stage.Pipeline, d *data) numbers { return op(source.Indexed(p, a, d.one.index)) }, float)(d)
		})
	}
	maskAndWalk := func(d *data) (a, b []float64) { return above100(d.one.values), d.other.values }
	filter := binary("Filter", "()(y, x_high)", maskAndWalk, func(mask, s numbers) numbers { return operators.Filter(s, mask) })
	filter.rivals[0].Adjust = "ticks[r[1]], r[0]"
	return []job{
		binary("Add", "()(x, y)", walks, operators.Add[numbers]),
		binary("Sub", "()(x, y)", walks, operators.Sub[numbers]),
		binary("Mul", "()(x, y)", walks, operators.Mul[numbers]),
		binary("Div", "()(x, y)", walks, operators.Div[numbers]),
		binary("Equal", "()(x, y)", walks, operators.Equal[numbers]),
		binary("NotEqual", "()(x, y)", walks, operators.NotEqual[numbers]),
		binary("GreaterThan", "()(x, y)", walks, operators.GreaterThan[numbers]),
		binary("GreaterEqual", "()(x, y)", walks, operators.GreaterEqual[numbers]),
		binary("LessThan", "()(x, y)", walks, operators.LessThan[numbers]),
		binary("LessEqual", "()(x, y)", walks, operators.LessEqual[numbers]),
		binary("And", "()(x_high, y_high)", masks, func(a, b numbers) numbers { return operators.And(a, b) }),
		binary("Or", "()(x_high, y_high)", masks, func(a, b numbers) numbers { return operators.Or(a, b) }),
		binary("Where", "()(x_high, y, x_high)", maskAndWalk, func(mask, s numbers) numbers { return operators.Where(mask, s, mask) }),
		unary("Not", "()(x_high)", masks, operators.Not),
		unary("IsNan", "()(x)", walks, operators.IsNan),
		unary("IsFinite", "()(x)", walks, operators.IsFinite),
		filter,
	}
}

func above100(values []float64) []float64 {
	mask := make([]float64, len(values))
	for i, x := range values {
		if x > 100 {
			mask[i] = 1
		}
	}
	return mask
}

// screamerStreams has the operators that screamer runs on values with an index.
var screamerStreams = []job{
	versusScreamer("CombineLatest", "()(*streams)", "r[::-1]", collected(combined, func(v pair) []float64 { return []float64{v.A, v.B} })),
	versusScreamer("Merge", "()(*streams)", "r[::-1]",
		collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Tagged[float64]] { return merged(p, d.two) }, tagged)),
	versusScreamer("Resample", "(freq=BAR, agg='ohlc', label='right')((x, ticks))", "r[::-1]",
		collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Bar] {
			return operators.Resample(d.one.source(p), operators.Every(barWidth), window.OHLC())
		}, candle)),
	versusScreamer("Dropna", "()((x, ticks))", "r[::-1]",
		collected(func(p *stage.Pipeline, d *data) numbers { return operators.Dropna(d.one.source(p)) }, float)),
	versusScreamer("Delay", "(5)((x, ticks))", "r[::-1]",
		collected(func(p *stage.Pipeline, d *data) numbers { return operators.Delay(d.one.source(p), 5) }, float)),
	versusScreamer("Segment", "(screamer.CumSum())(run, x)", "ticks, r", labelled(func(i int) int { return i / 1000 }, window.ExpandingSum())),
	versusScreamer("RollingSeasonalMean", "(24, n)(x)", "ticks, r", labelled(hour, window.RollingMean(catalogue.DuelSize))),
	versusScreamer("RollingSeasonalStd", "(24, n)(x)", "ticks, r", labelled(hour, window.RollingStd(catalogue.DuelSize))),
	versusScreamer("RollingSeasonalZscore", "(24, n)(x)", "ticks, r", labelled(hour, window.RollingZscore(catalogue.DuelSize))),
	versusScreamer("Select", "([1])((xy, ticks))", "r[::-1]", func(d *data) runner {
		rows := make([]event.Row, d.events)
		for i, v := range d.pairs {
			rows[i] = event.Row{v.A, v.B}
		}
		return collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Row] {
			return operators.Select(source.Indexed(p, rows, d.one.index), 1)
		}, func(row event.Row) []float64 { return row })(d)
	}),
}

func hour(i int) int { return i % 24 }

// labelled runs a function for each label by itself.
func labelled(label func(i int) int, f window.Func[float64, float64]) func(*data) runner {
	type keyed = event.Keyed[int, float64]
	return func(d *data) runner {
		in := make([]keyed, d.events)
		for i, x := range d.one.values {
			in[i] = keyed{Key: label(i), Value: x}
		}
		return collected(func(p *stage.Pipeline, d *data) stage.Stream[keyed] {
			return operators.ApplyByKey(source.Indexed(p, in, d.one.index), f)
		}, func(v keyed) []float64 { return float(v.Value) })(d)
	}
}
