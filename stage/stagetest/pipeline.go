package stagetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/stage/internal/trial"
)

// CheckPipeline tests that a whole pipeline survives restarts, and returns its results.
// It runs the pipeline once unbroken, and then suspended and resumed at random places.
// The error shows the first result that differs. That is how to find a variable which a
// function has captured, and which no checkpoint holds.
//
// Wire is called for each run, as a new process would call it, and must make all its
// variables afresh. It returns the stream to compare. Its sources must be stored data
// that can be read again, such as slices and files, of a few hundred events.
func CheckPipeline[T any](ctx context.Context, wire func(*stage.Pipeline) stage.Stream[T]) ([]event.Event[T], error) {
	want, places, err := playJob(ctx, wire, nil)
	if err != nil {
		return nil, fmt.Errorf("stagetest: in one run: %w", err)
	}
	if places < 2 {
		return want.events, errors.New("stagetest: there is nowhere to suspend the pipeline: give it more events, from a slice or a file")
	}
	// Many short runs find a variable that is soon forgotten, and few long ones find one
	// that takes long to fill.
	for seed, suspensions := range []int{1, 4, 24} {
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		gaps := make([]int64, suspensions)
		for i := range gaps {
			mean := max(places/int64(suspensions+1), 1)
			gaps[i] = (mean+1)/2 + rng.Int64N(mean)
		}
		got, _, err := playJob(ctx, wire, gaps)
		if err != nil {
			return want.events, fmt.Errorf("stagetest: after a suspend and a resume: %w", err)
		}
		if err := want.compare(got.events, "in one run"); err != nil {
			return want.events, fmt.Errorf("stagetest: suspended and resumed: %w "+
				"(has a function captured a variable that changes? Keep it in a Scan, or declare it with JoinCheckpoints)", err)
		}
	}
	return want.events, nil
}

// playJob runs a job to its end. It suspends each run once the sources have set as many
// positions as the next gap says, and returns how many the last run set.
func playJob[T any](ctx context.Context, wire func(*stage.Pipeline) stage.Stream[T], gaps []int64) (all results[T], places int64, err error) {
	dir, err := os.MkdirTemp("", "stagetest")
	if err != nil {
		return all, 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, gap := range append(gaps, math.MaxInt64) {
		// Short edges keep the stages close behind their sources.
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour), stage.BatchSize(1), stage.Capacity(1))
		r := run[T]{results: all}
		stage.Sink(wire(p), stage.Spec{Name: "Results", State: stage.Stateless()}, r.collect)
		var set atomic.Int64
		err = p.Run(trial.SuspendWhen(ctx, func() bool { return set.Add(1) >= gap }))
		all, places = r.results, set.Load()
		if err != nil || p.Completed() {
			break
		}
	}
	return all, places, err
}
