// Bench runs braid and its peers on the same data, in turn, checks that their
// answers agree, and prints the tables of docs/performance.md.
//
//	go run ./internal/harness/bench -python path/to/python
//
// That Python needs polars, bottleneck and TA-Lib.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
)

func main() {
	python := flag.String("python", "python3", "a Python `program` that has polars, bottleneck and TA-Lib")
	events := flag.Int("events", 4_000_000, "input events for each job")
	rounds := flag.Int("rounds", 7, "runs of each side, of which the best counts")
	only := flag.String("only", "", "run only the jobs and gauges whose id matches this `regexp`")
	flag.Parse()
	if err := run(*python, *events, *rounds, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(python string, events, rounds int, only string) (err error) {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if events < manyInputs*windowSize || rounds < 1 {
		return fmt.Errorf("it needs at least %d events and 1 round", manyInputs*windowSize)
	}
	// The gauges go first, while the heap is still small.
	fmt.Print("| measure | result | target |\n|---|---|---|\n")
	for _, g := range gauges {
		if wanted.MatchString(g.id) {
			figures, err := g.measure()
			if err != nil {
				return fmt.Errorf("%s: %w", g.id, err)
			}
			fmt.Printf("| %s | %v | %s |\n", g.title, figures, g.target)
		}
	}

	dir, err := os.MkdirTemp("", "braid-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	d := newData(events, dir)
	if err := d.saveCSV(); err != nil {
		return err
	}
	p, err := startPeers(python, d)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	fmt.Printf("\n%s, %s/%s, %d cores; %s; ns per input event, best of %d\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), p.versions, rounds)
	fmt.Print("| job | braid | peer | speed-up | floor, aim | largest difference |\n|---|---|---|---|---|---|\n")
	for _, j := range jobs {
		if wanted.MatchString(j.id) {
			row, err := compare(j, d, p, rounds)
			if err != nil {
				return fmt.Errorf("%s: %w", j.id, err)
			}
			fmt.Println(row)
		}
	}
	return nil
}
