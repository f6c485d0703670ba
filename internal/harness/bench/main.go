// Bench runs braid and its peers on the same data, in turn, checks that their
// answers agree, and prints the tables of docs/performance.md. It races every
// function in the table of ../catalogue, and the operators.
//
//	go run ./internal/harness/bench -python path/to/python
//
// That Python needs polars, bottleneck and TA-Lib, and screamer and csp for their
// rows, which -only ^screamer/ and -only ^csp/ run alone:
//
//	micromamba create -p ../peers -c conda-forge python=3.12 pip polars bottleneck ta-lib
//	../peers/bin/pip install screamer==3.8.0 csp
//
// The run fails if two answers differ, unless that is declared. A target that is
// missed is printed, since timings are noisy.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
)

func main() {
	python := flag.String("python", "python3", "a Python `program` that has polars, bottleneck, TA-Lib, screamer and csp")
	events := flag.Int("events", 2_000_000, "input events for each job; those against screamer take a quarter")
	rounds := flag.Int("rounds", 5, "the most runs of each side, of which the best counts")
	only := flag.String("only", "", "run only the rows whose id matches this `regexp`: gauge/..., floor/..., operator/..., function/..., csp/... or screamer/...")
	profile := flag.String("cpuprofile", "", "write a profile of braid's side to this `file`")
	flag.Parse()
	err := profiled(*profile, func() error { return run(*python, *events, *rounds, *only) })
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func profiled(path string, f func() error) (err error) {
	if path == "" {
		return f()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return f()
}

func run(python string, events, rounds int, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if events < leastEvents || rounds < 1 {
		return fmt.Errorf("it needs at least %d events and 1 round", leastEvents)
	}
	chosenGauges := slices.DeleteFunc(slices.Clone(gauges), func(g gauge) bool { return !wanted.MatchString("gauge/" + g.id) })
	chosenJobs := slices.DeleteFunc(allJobs(), func(j job) bool { return !wanted.MatchString(j.id) })
	if len(chosenGauges)+len(chosenJobs) == 0 {
		return fmt.Errorf("no row matches %q", only)
	}
	r := &report{out: os.Stdout}
	// The gauges go first, while the heap is still small.
	for _, g := range chosenGauges {
		figures, err := g.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", g.id, err)
		}
		r.addGauge(g, figures)
	}
	if jobs := slices.DeleteFunc(slices.Clone(chosenJobs), job.isScreamer); len(jobs) > 0 {
		err = runJobs(r, jobs, python, events, rounds)
	}
	// These are some 270 rows, which would double the time of a run at the full size.
	if jobs := slices.DeleteFunc(chosenJobs, func(j job) bool { return !j.isScreamer() }); len(jobs) > 0 {
		err = errors.Join(err, runJobs(r, jobs, python, max(events/4, leastEvents), rounds))
	}
	r.summarize()
	return err
}

// runJobs goes on after a job that fails, and reports them all at the end.
func runJobs(r *report, jobs []job, python string, events, rounds int) (err error) {
	dir, err := os.MkdirTemp("", "braid-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	d := newData(events, dir)
	p, err := startPeers(python, d)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	r.printf("\n%s, %s/%s, %d cores; %s; %d events; ns per input event, best of up to %d\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), p.versions, events, rounds)
	for _, j := range jobs {
		result, failure := compare(j, d, p, rounds)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", j.id, failure))
			r.missed = append(r.missed, j.title+" failed")
			continue
		}
		r.add(result)
	}
	return err
}
