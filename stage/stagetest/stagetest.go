// Package stagetest tests a stage of your own against the promises that every
// built-in operator keeps.
//
// [Check] runs the stage many times on one input. The results must be the same,
// bit for bit, however the input is cut into batches, whichever watermarks come
// between them, and wherever the run is suspended and resumed. A drain must give
// what the end of the input would, and no result may depend on a later event.
//
// [CheckPipeline] does the suspending and resuming for a whole pipeline.
//
// Neither can know whether the results are right, so they return them for your test
// to compare.
package stagetest

import (
	"context"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Input is a stream to test with. A few hundred events are enough. It should have
// repeated indexes, gaps and whatever values the stage treats specially.
type Input[T any] struct {
	Values []T
	// Index has one index for each value, in order. If it is nil, the stream is
	// positional.
	Index []event.Index
	// Times says that the indexes are nanoseconds since 1970, not ticks.
	Times bool
	// Columns names the columns of a stream of rows.
	Columns []string
}

// Option configures a check.
type Option struct{ noCheckpoints bool }

// NoCheckpoints leaves out the runs that suspend and resume, for a stage that will
// never run under [stage.Checkpoints].
func NoCheckpoints() Option { return Option{noCheckpoints: true} }

// Check tests the stages that wire makes, and returns their results. The error says
// how the first run that failed or differed was fed, and what the difference was.
// The same input gives the same runs every time.
//
// Wire is called once for each run, and must make all state afresh. The context
// ends a run that hangs.
func Check[A, B any](ctx context.Context, in Input[A], wire func(stage.Stream[A]) stage.Stream[B], opts ...Option) ([]event.Event[B], error) {
	a, err := newTrack(in)
	if err != nil {
		return nil, fmt.Errorf("stagetest: %w", err)
	}
	return check(ctx, opts, &subject[B]{inputs: [][]event.Index{a.index}, wire: func(p *stage.Pipeline) (stage.Stream[B], []inlet) {
		stream, feed := a.wire(p, "Input")
		return wire(stream), []inlet{feed}
	}})
}

// Check2 is [Check] for a stage with two inputs. It also varies how far one input
// runs ahead of the other.
func Check2[A, B, C any](ctx context.Context, first Input[A], second Input[B],
	wire func(stage.Stream[A], stage.Stream[B]) stage.Stream[C], opts ...Option,
) ([]event.Event[C], error) {
	a, err := newTrack(first)
	if err != nil {
		return nil, fmt.Errorf("stagetest: the first input: %w", err)
	}
	b, err := newTrack(second)
	if err != nil {
		return nil, fmt.Errorf("stagetest: the second input: %w", err)
	}
	return check(ctx, opts, &subject[C]{inputs: [][]event.Index{a.index, b.index}, wire: func(p *stage.Pipeline) (stage.Stream[C], []inlet) {
		streamA, feedA := a.wire(p, "First")
		streamB, feedB := b.wire(p, "Second")
		return wire(streamA, streamB), []inlet{feedA, feedB}
	}})
}

func check[T any](ctx context.Context, opts []Option, s *subject[T]) ([]event.Event[T], error) {
	whole := wholly(s.lengths())
	want, err := s.play(ctx, whole, false)
	if err != nil {
		return nil, fmt.Errorf("stagetest: %s: %w", whole.name, err)
	}
	checks := []func(context.Context, results[T]) error{s.checkCuts, s.checkStops}
	if !slices.Contains(opts, NoCheckpoints()) {
		checks = append(checks, s.checkResumes)
	}
	for _, check := range checks {
		if err := check(ctx, want); err != nil {
			return want.events, fmt.Errorf("stagetest: %w", err)
		}
	}
	return want.events, nil
}
