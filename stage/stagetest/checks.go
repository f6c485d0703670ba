package stagetest

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"sort"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

const inOneBatch = "in one batch"

// checkCuts feeds the whole input in many ways.
func (s *subject[T]) checkCuts(ctx context.Context, want results[T]) error {
	for _, sc := range cuts(s.inputs) {
		got, err := s.play(ctx, sc, false)
		if err == nil {
			err = want.compare(got.events, inOneBatch)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", sc.name, err)
		}
	}
	return nil
}

// checkStops feeds the input up to an index, and then ends it or drains the run.
func (s *subject[T]) checkStops(ctx context.Context, want results[T]) error {
	for _, last := range s.someIndexes() {
		if err := s.checkStop(ctx, want, last); err != nil {
			return fmt.Errorf("with the input up to index %s%w", want.kind.Format(last), err)
		}
	}
	return nil
}

func (s *subject[T]) checkStop(ctx context.Context, want results[T], last event.Index) error {
	part := wholly(s.lengthsThrough(last))
	ended, err := s.play(ctx, part, false)
	if err != nil {
		return fmt.Errorf(": %w", err)
	}
	// The end may flush partial results, but not before the last index. A bar that is
	// stamped at its start does depend on later events, and says so.
	if !want.startStamped {
		if err := want.before(last).compare(ended.before(last).events, "with all of it"); err != nil {
			return fmt.Errorf(", a result is stamped before it can be known: %w", err)
		}
	}
	drained, err := s.play(ctx, part, true)
	if err == nil {
		err = ended.compare(drained.events, "at a clean end")
	}
	if err != nil {
		return fmt.Errorf(" and then a drain: %w", err)
	}
	return nil
}

// checkResumes feeds the whole input to a series of runs that share a checkpoint.
func (s *subject[T]) checkResumes(ctx context.Context, want results[T]) error {
	dir, err := os.MkdirTemp("", "stagetest")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	const suspensions = 12
	steps := oneByOne(s.inputs, true).steps
	parts := slices.Collect(slices.Chunk(steps, len(steps)/suspensions+1))

	var got []event.Event[T]
	for i, part := range append(parts, nil) {
		r := s.start(ctx, stage.Checkpoints(dir, time.Hour))
		r.feed(part)
		if part == nil {
			r.end()
		} else {
			r.pipeline.Suspend()
		}
		results, err := r.wait()
		if err != nil && i == 0 {
			return fmt.Errorf("under checkpoints, which the option NoCheckpoints leaves out: %w", err)
		}
		if err != nil {
			return fmt.Errorf("after a suspend and a resume: %w", err)
		}
		got = append(got, results.events...)
		if r.pipeline.Completed() { // the stage has finished early
			break
		}
	}
	if err := want.compare(got, "in one run"); err != nil {
		return fmt.Errorf("suspended and resumed: %w (is all of the state in the struct given to stage.Remember?)", err)
	}
	return nil
}

func (s *subject[T]) lengths() []int { return s.lengthsThrough(math.MaxInt64) }

// lengthsThrough counts each input's events at or before an index.
func (s *subject[T]) lengthsThrough(last event.Index) []int {
	lengths := make([]int, len(s.inputs))
	for i, index := range s.inputs {
		lengths[i] = sort.Search(len(index), func(j int) bool { return index[j] > last })
	}
	return lengths
}

// someIndexes returns up to 16 of the inputs' indexes, evenly spread.
func (s *subject[T]) someIndexes() (some []event.Index) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.inputs...))))
	for chunk := range slices.Chunk(all, len(all)/16+1) {
		some = append(some, chunk[len(some)%len(chunk)]) // no fixed stride, which could match a bar's width
	}
	return some
}
