package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Batches calls write with the events of s, size at a time, as a database writer
// needs them. A batch goes out short when its first event has waited maxWait,
// and at a clean end; a maxWait of 0 sets no deadline. Write may keep the slice.
//
// A checkpoint holds the events that wait for their batch to fill.
func Batches[T any](s stage.Stream[T], size int, maxWait time.Duration, write func(context.Context, []event.Event[T]) error) {
	var state unwritten[T]
	spec := stage.Spec{Name: fmt.Sprintf("Batches(%d, %v)", size, maxWait), Tuning: parameters, State: stage.Remember(&state)}
	switch {
	case size < 1:
		spec.Err = errors.New("the size must be at least 1")
	case maxWait < 0:
		spec.Err = errors.New("the maximum wait cannot be negative")
	case write == nil:
		spec.Err = errNilFunc
	}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		due := time.Now().Add(maxWait) // for events restored from a checkpoint
		flush := func() error {
			if len(state.Pending) == 0 || ctx.Err() != nil {
				return ctx.Err()
			}
			full := state.Pending
			state.Pending = make([]event.Event[T], 0, len(full))
			for batch := range slices.Chunk(full, size) { // an earlier run may have had a larger size
				if err := write(ctx, batch); err != nil {
					return fmt.Errorf("in the batch from index %s: %w", in.Info().Kind.Format(batch[0].Index), err)
				}
			}
			return nil
		}
		for {
			var b event.Batch[T]
			var err error
			switch wait := time.Until(due); {
			case maxWait == 0 || len(state.Pending) == 0:
				b, err = in.Next()
			case wait > 0:
				b, err = in.NextWithin(wait)
			default:
				if err := flush(); err != nil {
					return err
				}
			}
			if errors.Is(err, io.EOF) {
				return flush()
			}
			for i := 0; i < b.Len() && err == nil; i++ {
				state.Pending = append(state.Pending, b.At(i))
				if len(state.Pending) >= size {
					err = flush()
				} else if len(state.Pending) == 1 {
					due = time.Now().Add(maxWait)
				}
			}
			if err != nil {
				return err
			}
		}
	})
}

// parameters matches all those in the name of a sink, for one that has only tuning.
var parameters = regexp.MustCompile(`\(.*\)`)

// unwritten is the state of [Batches]: the events that wait for their batch to fill.
type unwritten[T any] struct {
	Pending []event.Event[T] `checkpoint:"Pending"`
}
