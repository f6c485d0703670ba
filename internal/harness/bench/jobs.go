package main

import (
	"context"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/harness/catalogue"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// A runner does a job once. Its answer, which is not timed, is the rows of the
// result laid end to end.
type runner func() (answer func() []float64, err error)

// job is one row of a table.
type job struct {
	id, title string
	must, aim float64 // speed-ups over the peer
	inMean    bool    // whether it counts in the library's geometric mean
	tolerance float64 // between the answers
	apart     bool    // the answers must differ, as docs/screamer.md says they do
	braid     func(*data) runner

	// The peer is one of these two.
	rivals []catalogue.Rival  // of which the fastest counts
	inGo   func(*data) runner // a baseline
	peer   string             // its name, unless the rivals tell

	n, from int // the window, and the first row compared
}

func (j job) isFunction() bool { return strings.HasPrefix(j.id, "function/") }

func (j job) isScreamer() bool { return strings.HasPrefix(j.id, "screamer/") }

// The targets of any one function or operator.
const (
	rowMust = 0.5
	rowAim  = 1
)

func python(timed string) []catalogue.Rival { return []catalogue.Rival{{Timed: timed}} }

func allJobs() []job {
	return slices.Concat(floors, operatorJobs, timeJobs, functionJobs(), cspJobs, screamerJobs())
}

// functionJobs races every function of the catalogue.
func functionJobs() (jobs []job) {
	for _, r := range catalogue.Races() {
		jobs = append(jobs, raced(r, job{id: "function/" + r.Name, must: rowMust, aim: rowAim, inMean: true}))
	}
	return jobs
}

// raced completes the job of a race from the catalogue.
func raced(r catalogue.Race, j job) job {
	j.title, j.tolerance, j.rivals, j.n, j.from = r.Name, r.Tolerance, r.Rivals, r.N, r.From
	j.braid = func(d *data) runner {
		prepared := r.Prepare(d.one.index, d.bars())
		answer := func() []float64 { return prepared.Answer(r.From) }
		return func() (func() []float64, error) { return answer, prepared.Run() }
	}
	return j
}

type pair = event.Pair[float64, float64]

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
	if err := d.saveCSV(); err != nil {
		return failing(err)
	}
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

// failing is the runner of a job that could not be prepared.
func failing(err error) runner { return func() (func() []float64, error) { return nil, err } }

func candle(b event.Bar) []float64 { return []float64{b.Open, b.High, b.Low, b.Close} }
