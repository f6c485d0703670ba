package main

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// floors are the jobs that have targets of their own.
var floors = []job{
	{id: "floor/main", title: "CombineLatest of 2, then RollingCorr (the main job)",
		rivals: python(`collect(correlate(*two))`), must: 4, aim: 10, tolerance: 1e-3,
		braid: collected(mainJob, float)},
	{id: "floor/combine", title: "CombineLatest of 2", inMean: true,
		rivals: python(`collect(align(*two))`), must: 2.5, aim: 5,
		braid: collected(combined, func(v pair) []float64 { return []float64{v.A, v.B} })},
	{id: "floor/merge2", title: "Merge of 2", inMean: true,
		rivals: python(`collect(two_tagged[0].lazy().merge_sorted(two_tagged[1].lazy(), "time"))`), must: 2, aim: 4,
		braid: collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Tagged[float64]] { return merged(p, d.two) }, tagged)},
	{id: "floor/merge64", title: "Merge of 64", inMean: true,
		rivals: python(`pl.concat(many_tagged).sort("time", maintain_order=True)`), must: 0.7, aim: 1.5,
		braid: collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Tagged[float64]] { return merged(p, d.many) }, tagged)},
	{id: "floor/ohlc", title: "Resample to OHLC, 100 events a bar", inMean: true,
		rivals: python(`ohlc(one, BAR)`), must: 1, aim: 2,
		braid: collected(func(p *stage.Pipeline, d *data) stage.Stream[event.Bar] {
			return operators.Resample(d.one.source(p), operators.Every(barWidth), window.OHLC())
		}, candle)},
	{id: "floor/discard", title: "RollingMean into a discarding sink", peer: "one event per send", must: 20, aim: 60,
		braid: batchedMean, inGo: unbatchedMean},
	{id: "floor/keyed", title: "RollingMean(20) over 1,000 keys", peer: "one event per send", must: 4,
		braid: batchedKeyedMean, inGo: unbatchedKeyedMean},
	{id: "floor/csv", title: "Two CSV files, align, correlate, CSV out",
		rivals: python(`csv()`), must: 1, aim: 2, tolerance: 1e-3, braid: csvJob},

	{id: "floor/minmax", title: "RollingMinMax",
		rivals: python(`talib.MINMAX(x, WINDOW)`), must: 1.5, aim: 3,
		braid: into(window.RollingMinMax(windowSize, window.Strict()), walk, func(v window.MinMax) []float64 { return []float64{v.Min, v.Max} })},
	{id: "floor/corr", title: "RollingCorr",
		rivals: python(`talib.CORREL(x, y, WINDOW)`), must: 0.9, aim: 1.5, tolerance: 1e-3,
		braid: into(window.RollingCorr(windowSize), func(d *data) []pair { return d.pairs }, float)},
	{id: "floor/mean", title: "RollingMean",
		rivals: python(`bn.move_mean(x, WINDOW)`), must: 0.6, aim: 1, tolerance: 1e-8, braid: into(window.RollingMean(windowSize), walk, float)},
	{id: "floor/std", title: "RollingStd",
		rivals: python(`bn.move_std(x, WINDOW, ddof=1)`), must: 0.5, aim: 1, tolerance: 1e-6, braid: into(window.RollingStd(windowSize), walk, float)},
	{id: "floor/median", title: "RollingMedian",
		rivals: python(`bn.move_median(x, WINDOW)`), must: 1, aim: 2, tolerance: 1e-12, braid: into(window.RollingMedian(windowSize), walk, float)},
}
