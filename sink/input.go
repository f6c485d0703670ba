package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// input is a [stage.Reader] without its type, so that a sink's loop is compiled once.
type input struct {
	reader
	// next is [stage.Reader.NextWithin].
	next func(within time.Duration) (untyped.Batch, error)
}

// reader is the methods of a [stage.Reader] that do not depend on its type.
type reader interface {
	Info() stage.Info
	AwaitRun() error
}

const forever time.Duration = math.MaxInt64

// wire is [stage.Sink] for a function that takes an input.
func wire[T any](s stage.Stream[T], spec stage.Spec, run func(context.Context, input) error) {
	typ := untyped.TypeOf[T]()
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		return run(ctx, input{in, func(within time.Duration) (untyped.Batch, error) {
			b, err := in.NextWithin(within)
			return untyped.BatchOf(typ, b), err
		}})
	})
}

// each calls f for every batch, and returns nil only at a clean end.
func (in input) each(f func(untyped.Batch) error) error {
	for {
		b, err := in.next(forever)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = f(b)
		}
		if err != nil {
			return err
		}
	}
}

// failedAt names the event that err is about.
func (in input) failedAt(at event.Index, err error) error {
	return fmt.Errorf("at index %s: %w", in.Info().Kind.Format(at), err)
}

// reflected returns values as a slice of their type.
func reflected(values untyped.Slice) reflect.Value {
	return reflect.SliceAt(values.Type().Reflect, values.First(), values.Len())
}

// eachBatch is [input.each] for a sink that needs its reader's type.
func eachBatch[T any](in *stage.Reader[T], f func(event.Batch[T]) error) error {
	for {
		b, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = f(b)
		}
		if err != nil {
			return err
		}
	}
}
