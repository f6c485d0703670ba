package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Batches calls write with the events of s, size at a time, as a database writer
// needs them. A batch goes out short when its first event has waited maxWait,
// and at a clean end; a maxWait of 0 sets no deadline. Write may keep the slice.
func Batches[T any](s stage.Stream[T], size int, maxWait time.Duration, write func(context.Context, []event.Event[T]) error) {
	spec := stage.Spec{Name: fmt.Sprintf("Batches(%d, %v)", size, maxWait)}
	switch {
	case size < 1:
		spec.Err = errors.New("the size must be at least 1")
	case maxWait < 0:
		spec.Err = errors.New("the maximum wait cannot be negative")
	case write == nil:
		spec.Err = errNilFunc
	}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		var pending []event.Event[T]
		var due time.Time
		flush := func() error {
			if len(pending) == 0 || ctx.Err() != nil {
				return ctx.Err()
			}
			full := pending
			pending = make([]event.Event[T], 0, len(full))
			if err := write(ctx, full); err != nil {
				return fmt.Errorf("in the batch from index %s: %w", in.Info().Kind.Format(full[0].Index), err)
			}
			return nil
		}
		for {
			var b event.Batch[T]
			var err error
			switch wait := time.Until(due); {
			case maxWait == 0 || len(pending) == 0:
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
				if pending = append(pending, b.At(i)); len(pending) == size {
					err = flush()
				} else if len(pending) == 1 {
					due = time.Now().Add(maxWait)
				}
			}
			if err != nil {
				return err
			}
		}
	})
}
