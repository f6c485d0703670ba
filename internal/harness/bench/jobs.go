package main

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// A runner does a job once. Its answer, which is not timed, is the rows of the
// result laid end to end.
type runner func() (answer func() []float64, err error)

// job is one row of the table.
type job struct {
	id, title, peer string
	must, aim       float64 // speed-ups over the peer
	tolerance       float64 // between the two answers
	braid           func(*data) runner
	inGo            func(*data) runner // the peer, if peers.py does not hold it
}

type pair = event.Pair[float64, float64]

var jobs = []job{
	{id: "main", title: "CombineLatest of 2, then RollingCorr (the main job)", peer: "polars", must: 4, aim: 10, tolerance: 1e-3,
		braid: collected(mainJob, float)},
	{id: "combine", title: "CombineLatest of 2", peer: "polars", must: 2.5, aim: 5,
		braid: collected(combined, func(v pair) []float64 { return []float64{v.A, v.B} })},
	{id: "merge2", title: "Merge of 2", peer: "polars", must: 2, aim: 4,
		braid: collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Tagged[float64]] { return merged(p, d.two) }, tagged)},
	{id: "merge64", title: "Merge of 64", peer: "polars", must: 0.7, aim: 1.5,
		braid: collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Tagged[float64]] { return merged(p, d.many) }, tagged)},
	{id: "ohlc", title: "Resample to OHLC, 100 events a bar", peer: "polars", must: 1, aim: 2,
		braid: collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Bar] {
			return operators.Resample(d.one.source(p), operators.Every(barWidth), window.OHLC())
		}, func(b event.Bar) []float64 { return []float64{b.Open, b.High, b.Low, b.Close} })},
	{id: "discard", title: "RollingMean into a discarding sink", peer: "one event per send", must: 20, aim: 60,
		braid: batchedMean, inGo: unbatchedMean},
	{id: "keyed", title: "RollingMean(20) over 1,000 keys", peer: "one event per send", must: 4,
		braid: batchedKeyedMean, inGo: unbatchedKeyedMean},
	{id: "csv", title: "Two CSV files, align, correlate, CSV out", peer: "polars", must: 1, aim: 2, tolerance: 1e-3, braid: csvJob},

	{id: "minmax", title: "RollingMinMax", peer: "TA-Lib", must: 1.5, aim: 3,
		braid: into(window.RollingMinMax(windowSize, window.Strict()), walk, func(v window.MinMax) []float64 { return []float64{v.Min, v.Max} })},
	{id: "corr", title: "RollingCorr", peer: "TA-Lib", must: 0.9, aim: 1.5, tolerance: 1e-3,
		braid: into(window.RollingCorr(windowSize), func(d *data) []pair { return d.pairs }, float)},
	{id: "mean", title: "RollingMean", peer: "bottleneck", must: 0.6, aim: 1, tolerance: 1e-8, braid: into(window.RollingMean(windowSize), walk, float)},
	{id: "std", title: "RollingStd", peer: "bottleneck", must: 0.5, aim: 1, tolerance: 1e-6, braid: into(window.RollingStd(windowSize), walk, float)},
	{id: "median", title: "RollingMedian", peer: "bottleneck", must: 1, aim: 2, tolerance: 1e-12, braid: into(window.RollingMedian(windowSize), walk, float)},
}

func walk(d *data) []float64 { return d.one.values }

func float(x float64) []float64 { return []float64{x} }

func tagged(v event.Tagged[float64]) []float64 { return []float64{float64(v.Source), v.Value} }

func combined(p *stage.Pipeline, d *data) stage.Stream[pair] {
	return operators.CombineLatest2(d.two[0].source(p), d.two[1].source(p))
}

func mainJob(p *stage.Pipeline, d *data) stage.Stream[float64] {
	return operators.Apply(combined(p, d), window.RollingCorr(windowSize))
}

func merged(p *stage.Pipeline, feeds []feed) stage.Stream[event.Tagged[float64]] {
	var streams []stage.Stream[float64]
	for _, f := range feeds {
		streams = append(streams, f.source(p))
	}
	return operators.Merge(streams...)
}

// collected is a job that wires a pipeline, runs it and keeps its result.
func collected[T any](wire func(*stage.Pipeline, *data) stage.Stream[T], row func(T) []float64) func(*data) runner {
	return func(d *data) runner {
		return func() (func() []float64, error) {
			p := stage.NewPipeline()
			result := sink.Collect(wire(p, d))
			return func() (answer []float64) {
				for e := range result.All() {
					answer = append(append(answer, float64(e.Index)), row(e.Value)...)
				}
				return answer
			}, p.Run(context.Background())
		}
	}
}

// into is a job that runs a window function into a slice that it already has.
func into[In, Out any](f window.Func[In, Out], input func(*data) []In, row func(Out) []float64) func(*data) runner {
	return func(d *data) runner {
		out := make([]Out, d.events)
		return func() (func() []float64, error) {
			return func() (answer []float64) {
				for _, v := range out {
					answer = append(answer, row(v)...)
				}
				return answer
			}, f.Into(out, nil, input(d))
		}
	}
}

func csvJob(d *data) runner {
	return func() (func() []float64, error) {
		p := stage.NewPipeline()
		both := operators.CombineLatest2(source.CSV(p, d.path("two0.csv"), "price", source.Ticks()), source.CSV(p, d.path("two1.csv"), "price", source.Ticks()))
		sink.CSV(operators.Apply(both, window.RollingCorr(windowSize)), d.path("braid.csv"))
		return func() (answer []float64) {
			p := stage.NewPipeline()
			sink.Func(source.CSV(p, d.path("braid.csv"), "value", source.Ticks()), func(e event.Event[float64]) error {
				answer = append(answer, float64(e.Index), e.Value)
				return nil
			})
			if p.Run(context.Background()) != nil {
				return nil // which agrees with no peer
			}
			return answer
		}, p.Run(context.Background())
	}
}
