package main

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/harness/catalogue"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type (
	numbers = stage.Stream[float64]
	match   = operators.Match[float64, float64]
)

// operatorJobs are the operators and sources that polars has too, apart from
// those among the floors.
var operatorJobs = []job{
	versusPolars("asof", "AsOf", `two[0].join_asof(two[1], on="time")`, "",
		collected(func(p *stage.Pipeline, d *data) stage.Stream[match] {
			return operators.AsOf(d.two[0].source(p), d.two[1].source(p))
		}, matched)),
	versusPolars("asofbykey", "AsOfByKey, 1,000 keys",
		`two_keyed()[0].join_asof(two_keyed()[1], on="time", by="key", check_sortedness=False)`, `r.drop("key")`,
		func(d *data) runner {
			left, right := readings(d.two[0].values, manyKeys), readings(d.two[1].values, manyKeys)
			return collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Keyed[string, match]] {
				return operators.AsOfByKey(source.Indexed(p, left, d.two[0].index), source.Indexed(p, right, d.two[1].index))
			}, func(v event.Keyed[string, match]) []float64 { return matched(v.Value) })(d)
		}),
	versusPolars("filter", "GreaterThan, then Filter", `one.filter(price > 100)`, "",
		collected(func(p *stage.Pipeline, d *data) numbers {
			s := d.one.source(p)
			return operators.Filter(s, operators.GreaterThan(s, 100.0))
		}, float)).atLeast(0.15),
	versusPolars("add", "Add of a constant", `one.with_columns(price + 1)`, "",
		collected(func(p *stage.Pipeline, d *data) numbers { return operators.Add(d.one.source(p), 1) }, float)),
	versusPolars("where", "GreaterThan, then Where", `one.with_columns(price=pl.when(price > 100).then(price).otherwise(0.0))`, "",
		collected(func(p *stage.Pipeline, d *data) numbers {
			s := d.one.source(p)
			return operators.Where(operators.GreaterThan(s, 100.0), s, 0)
		}, float)),
	versusPolars("dropna", "Dropna", `one.drop_nans()`, "",
		collected(func(p *stage.Pipeline, d *data) numbers { return operators.Dropna(d.one.source(p)) }, float)),
	versusPolars("delay", "Delay", `one.with_columns(pl.col("time") + 5)`, "",
		collected(func(p *stage.Pipeline, d *data) numbers { return operators.Delay(d.one.source(p), 5) }, float)),
	keyedMean(20),
	keyedMean(catalogue.Large),
	versusPolars("ohlcbykey", "ResampleByKey to OHLC, 1,000 keys",
		`ohlc(keyed(), BAR * KEYS, group_by="key")`, `r.select("time", key_number, *candle).sort("time", "key")`,
		keyedBars(operators.Every(barWidth*manyKeys), window.OHLC(), candle)),
	versusPolars("jsonl", "Read JSON Lines with times",
		`pl.read_ndjson("timed.jsonl", schema=dict(time=pl.String, price=pl.Float64)).with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%S%.3fZ", time_unit="ns"))`,
		`r.cast(dict(time=pl.Int64))`, readTimed("timed.jsonl", `{"time":"%s","price":%.4f}`, "", source.JSONL)),
	versusPolars("csv", "Read CSV with times",
		`pl.read_csv("timed.csv", schema=dict(time=pl.Datetime("ns", "UTC"), price=pl.Float64))`,
		`r.cast(dict(time=pl.Int64))`, readTimed("timed.csv", "%s,%.4f", "time,price\n", source.CSV)),
	{id: "operator/workers", title: "RollingMedian(200) over 1,000 keys, on two workers", peer: "one worker", must: 1.5, aim: 1.9,
		braid: keyedJob(window.RollingMedian(200), operators.Workers(2)), inGo: keyedJob(window.RollingMedian(200))},
	{id: "operator/workerskeys", title: "RollingMean(20) over 100,000 keys, on two workers", peer: "one worker", must: 1.4, aim: 1.8,
		braid: applyByKey(scattered, window.RollingMean(20), operators.Workers(2)), inGo: applyByKey(scattered, window.RollingMean(20))},
}

// versusPolars is a job that counts in the geometric mean.
func versusPolars(id, title, timed, adjust string, braid func(*data) runner) job {
	return job{
		id: "operator/" + id, title: title, must: rowMust, aim: rowAim, inMean: true, tolerance: 1e-9,
		rivals: []catalogue.Rival{{Timed: timed, Adjust: adjust}}, braid: braid,
	}
}

func (j job) atLeast(must float64) job {
	j.must = must
	return j
}

func matched(m match) []float64 {
	if !m.Found {
		return []float64{m.Left, math.NaN()}
	}
	return []float64{m.Left, m.Right}
}

func keyedMean(n int) job {
	size := strconv.Itoa(n)
	return versusPolars("meanbykey"+size, "RollingMean("+size+") over 1,000 keys",
		`keyed().select("time", price.rolling_mean(`+size+`, min_samples=1).over("key"))`, "",
		keyedJob(window.RollingMean(n, window.Partial())))
}

func keyedJob(f window.Func[float64, float64], opts ...operators.Option) func(*data) runner {
	return applyByKey(func(values []float64) []reading { return readings(values, manyKeys) }, f, opts...)
}

// scattered gives each value one of 100,000 keys at random. In a fixed round, as from readings,
// the keys' states would be read in the order in which they lie in memory.
func scattered(values []float64) []reading {
	const keys = 100_000
	r, names, all := rand.New(rand.NewPCG(1, 1)), readings(make([]float64, keys), keys), make([]reading, len(values))
	for i, x := range values {
		all[i] = reading{Key: names[r.IntN(keys)].Key, Value: x}
	}
	return all
}

func applyByKey(keyed func([]float64) []reading, f window.Func[float64, float64], opts ...operators.Option) func(*data) runner {
	return func(d *data) runner {
		in := keyed(d.one.values)
		return collected(func(p *stage.Pipeline, d *data) stage.Stream[reading] {
			return operators.ApplyByKey(source.Indexed(p, in, d.one.index), f, opts...)
		}, func(v reading) []float64 { return float(v.Value) })(d)
	}
}

// keyedBars answers with its bars sorted by index and key.
func keyedBars[Out any](buckets operators.Buckets, f window.Func[float64, Out], numbers func(Out) []float64, opts ...operators.Option) func(*data) runner {
	return func(d *data) runner {
		in := readings(d.one.values, manyKeys)
		return func() (func() []float64, error) {
			p := stage.NewPipeline()
			bars := sink.Collect(operators.ResampleByKey(source.Indexed(p, in, d.one.index), buckets, f, opts...))
			return func() []float64 {
				var rows [][]float64
				for e := range bars.All() {
					key, _ := strconv.Atoi(strings.TrimPrefix(e.Value.Key, "sensor-"))
					rows = append(rows, append([]float64{float64(e.Index), float64(key)}, numbers(e.Value.Value)...))
				}
				slices.SortFunc(rows, func(a, b []float64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
				return slices.Concat(rows...)
			}, p.Run(context.Background())
		}
	}
}

// readTimed reads a file whose lines have the given format.
func readTimed(name, line, header string, read func(*stage.Pipeline, string, string, ...source.FileOption) numbers) func(*data) runner {
	return func(d *data) runner {
		if err := d.saveTimed(name, header, line); err != nil {
			return failing(err)
		}
		return collected(func(p *stage.Pipeline, d *data) numbers { return read(p, d.path(name), "price") }, float)(d)
	}
}
