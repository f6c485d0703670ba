package main

import (
	"github.com/braid/braid/internal/harness/catalogue"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// cspJobs race the graphs in peers_csp.py. Each side's time includes its wiring.
var cspJobs = []job{
	{id: "csp/main", title: "CombineLatest of 2, then RollingCorr (the main job)", peer: "csp", must: 10, aim: 30, tolerance: 1e-3,
		rivals: []catalogue.Rival{{Timed: "csp.run(main_graph, **main_span)", Adjust: "main_rows(r)"}},
		// csp emits nothing while its window fills.
		braid: skipping(2*(windowSize-1), collected(mainJob, float))},
	{id: "csp/bars", title: "ResampleByKey to OHLC, 1,000 keys", peer: "csp", must: 10, aim: 30,
		rivals: []catalogue.Rival{{Timed: "csp.run(bar_graph, **bar_span)", Adjust: "bar_rows(r)"}},
		braid:  keyedBars(operators.Every(barWidth*manyKeys), window.OHLC(), candle)},
}

// skipping leaves the first numbers out of a job's answer.
func skipping(n int, prepare func(*data) runner) func(*data) runner {
	return func(d *data) runner {
		run := prepare(d)
		return func() (func() []float64, error) {
			answer, err := run()
			return func() []float64 { return answer()[n:] }, err
		}
	}
}
