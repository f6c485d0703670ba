// Soak runs random graphs against their model, with live and stored sources, slow
// and failing sinks, panics, drains, cancellations and restarts from checkpoints, at
// several GOMAXPROCS. It stops at the first hang, leak or wrong row, and prints its
// seed.
//
//	go run -race ./internal/harness/soak
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/internal/harness/graphs"
)

func main() {
	length := flag.Duration("for", 10*time.Minute, "how long to run")
	seed := flag.Uint64("seed", rand.Uint64()>>16, "the seed of the first graph")
	flag.Parse()
	if err := soak(os.Stdout, *length, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(w io.Writer, length time.Duration, first uint64) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	procs := []int{1, 2, 4, 8, 32}
	goroutines := runtime.NumGoroutine()
	var next atomic.Uint64
	next.Store(first)
	for _, n := range procs {
		runtime.GOMAXPROCS(n)
		from := next.Load()
		rows, err := round(length/time.Duration(len(procs)), &next)
		if err == nil {
			err = settle(goroutines)
		}
		if err != nil {
			return fmt.Errorf("at GOMAXPROCS=%d: %w", n, err)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		if _, err := fmt.Fprintf(w, "GOMAXPROCS=%d: %d graphs from seed %d, %d rows compared, %.1f MiB live\n",
			n, next.Load()-from, from, rows, float64(memory.HeapAlloc)/(1<<20)); err != nil {
			return err
		}
	}
	return nil
}

// round runs two graphs at a time, so that they disturb each other's timing.
func round(length time.Duration, next *atomic.Uint64) (int64, error) {
	var rows atomic.Int64
	end := time.Now().Add(length)
	runners, failed := errgroup.WithContext(context.Background())
	for range 2 {
		runners.Go(func() error {
			for more := true; more; more = failed.Err() == nil && time.Now().Before(end) {
				n, err := trial(next.Add(1) - 1)
				rows.Add(int64(n))
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := runners.Wait()
	return rows.Load(), err
}

// trial runs the graph of a seed. Every second has a fault, and one in eight is
// interrupted and resumed.
func trial(seed uint64) (rows int, err error) {
	switch {
	case seed%2 == 1:
		return graphs.Trial(seed, graphs.Cancel+graphs.Fault(seed/2%uint64(graphs.Faults-graphs.Cancel)))
	case seed%16 == 0:
		return resumed(seed, graphs.Suspend)
	case seed%16 == 8:
		return resumed(seed, graphs.CutOff)
	}
	return graphs.Trial(seed, graphs.None)
}

func resumed(seed uint64, how graphs.Interruption) (rows int, err error) {
	dir, err := os.MkdirTemp("", "soak")
	if err != nil {
		return 0, err
	}
	tally, err := graphs.Resume(seed, how, dir)
	return tally.Rows, errors.Join(err, os.RemoveAll(dir))
}

// settle waits for the goroutines that are on their way out, and reports those
// beyond the given number that stay.
func settle(goroutines int) error {
	for patience := 500; runtime.NumGoroutine() > goroutines; patience-- {
		if patience == 0 {
			stacks := make([]byte, 1<<20)
			return fmt.Errorf("goroutines have leaked:\n%s", stacks[:runtime.Stack(stacks, true)])
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}
