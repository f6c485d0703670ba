// Records races braid against a plain Go loop, DuckDB and Flink SQL, on jobs over
// orders, clicks and access logs. It makes the records up from a seed.
//
//	go run ./internal/harness/records
//	go run ./internal/harness/records -only 'join|dedup' -forms memory -cpuprofile cpu.prof
//
// The peers read CSV, and run only if they are named. Flink needs a JDK, 17 or later.
//
//	micromamba create -p peers -c conda-forge duckdb-cli apache-flink python=3.11
//	go run ./internal/harness/records -duckdb peers/bin/duckdb -flink peers/lib/python3.11/site-packages/pyflink/lib
//
// The run fails if two answers differ. A target that is missed is printed, since
// timings are noisy.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

type settings struct {
	only, forms, dir       string
	rows, rounds           int
	seed                   uint64
	cpuProfile, memProfile string
	duckdb, flink          string
}

const leastRows = 1000

func main() {
	runtime.MemProfileRate = 0 // until braid runs
	var s settings
	flag.StringVar(&s.only, "only", "", "run only the jobs that match this `regexp`, of: "+jobIDs())
	flag.StringVar(&s.forms, "forms", "csv,jsonl,memory", "a `list` of where the records come from, of: "+formNames())
	flag.IntVar(&s.rows, "rows", 2_000_000, "rows of each job's main table")
	flag.IntVar(&s.rounds, "rounds", 0, "runs of each side, of which the best counts; 0 is up to 3, and fewer for a slow side")
	flag.Uint64Var(&s.seed, "seed", 1, "what the records are made up from")
	flag.StringVar(&s.dir, "dir", "", "keep the input files in this `folder`, and use those that are there")
	flag.StringVar(&s.cpuProfile, "cpuprofile", "", "write a CPU profile of braid's side to this `file`")
	flag.StringVar(&s.memProfile, "memprofile", "", "write a profile of braid's allocations to this `file`")
	flag.StringVar(&s.duckdb, "duckdb", "", "race DuckDB too, with this command-line `program`")
	flag.StringVar(&s.flink, "flink", "", "race Flink too, with the jars in this `folder`")
	flag.Parse()
	if err := run(s, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "records:", err)
		os.Exit(1)
	}
}

func jobIDs() (ids string) {
	for _, j := range jobs {
		ids += j.id + ", "
	}
	return ids + smallID
}

func formNames() string {
	var names []string
	for _, f := range forms {
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}

func chooseForms(list string) (chosen []form, err error) {
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(forms, func(f form) bool { return f.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no form %q, only %s", name, formNames())
		}
		chosen = append(chosen, forms[i])
	}
	return chosen, nil
}

// run goes on after a job that fails, and reports them all at the end.
func run(s settings, out io.Writer) (err error) {
	wanted, err := regexp.Compile(s.only)
	if err != nil {
		return err
	}
	chosenForms, err := chooseForms(s.forms)
	if err != nil {
		return err
	}
	chosenJobs := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return !wanted.MatchString(j.id) })
	if len(chosenJobs) == 0 && !wanted.MatchString(smallID) {
		return fmt.Errorf("%q matches none of %s", s.only, jobIDs())
	}
	if s.rows < leastRows || s.rounds < 0 {
		return fmt.Errorf("it needs at least %d rows, and rounds that are not negative", leastRows)
	}
	scratch, err := os.MkdirTemp("", "braid-records")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	d := &data{rows: s.rows, seed: s.seed}
	if d.dir, err = filepath.Abs(cmp.Or(s.dir, scratch)); err != nil {
		return err
	}
	if err := os.MkdirAll(d.dir, 0o755); err != nil {
		return err
	}
	prof := &profiler{cpuPath: s.cpuProfile, memPath: s.memProfile, dir: scratch}
	versions := runtime.Version()
	peers, err := startPeers(s, scratch)
	for _, p := range peers {
		defer func() { err = errors.Join(err, p.close()) }()
		versions += ", " + p.version()
	}
	if err != nil {
		return err
	}

	r := &report{out: out, rows: s.rows}
	r.printf("%s, %s/%s, %d cores; %d rows; ns, allocations and bytes for each row of a job's main table\n",
		versions, runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), s.rows)
	fail := func(title string, failure error) {
		err = errors.Join(err, fmt.Errorf("%s: %w", title, failure))
		r.missed = append(r.missed, title+" failed")
	}
	if wanted.MatchString(smallID) {
		if best, failure := race(s.rounds, smallSides(prof, smallRuns)); failure != nil {
			fail(smallID, failure)
		} else {
			r.addSmall(best[0], best[1])
		}
	}
	for _, f := range chosenForms {
		for _, j := range chosenJobs {
			var best []outcome
			sides, failure := sidesOf(j, d, f, prof, peers)
			if failure == nil {
				best, failure = race(s.rounds, sides)
			}
			if failure != nil {
				fail(j.id+" from "+f.name, failure)
				continue
			}
			r.add(j.id, f, sides, best)
		}
	}
	r.summarize()
	return errors.Join(err, prof.write())
}

// sidesOf makes a job's input ready, and returns all who race on it.
func sidesOf(j job, d *data, f form, prof *profiler, peers []peer) ([]side, error) {
	if err := d.prepare(j.tables, f.format); err != nil {
		return nil, err
	}
	sides := goSides(prof, func() (digest, error) { return runBraid(j, d, f) }, func() (digest, error) { return runLoop(j, d, f) })
	if f.name != "csv" {
		return sides, nil
	}
	for _, p := range peers {
		s, err := p.side(j, d)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.version(), err)
		}
		sides = append(sides, s)
	}
	return sides, nil
}
