package source

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// Slice emits values as a positional stream. Like the other slice sources it
// neither copies nor changes the slice, so leave it alone until Run returns. After
// a checkpoint it may have more values, and fails the run if the earlier ones differ.
func Slice[T any](p *stage.Pipeline, values []T, opts ...Option) stage.Stream[T] {
	c := stored("Slice", event.Positional, len(values), len(values), opts)
	return sliced(p, c, values, atPositions())
}

// Indexed emits values at the given indexes, which are ticks unless the option
// [Times] says otherwise.
func Indexed[T any](p *stage.Pipeline, values []T, index []event.Index, opts ...Option) stage.Stream[T] {
	c := stored("Indexed", event.Ticks, len(values), len(index), opts)
	return sliced(p, c, values, atIndexes(index))
}

// Timed emits values at the given times.
func Timed[T any](p *stage.Pipeline, values []T, times []time.Time, opts ...Option) stage.Stream[T] {
	return sliced(p, stored("Timed", event.Times, len(values), len(times), opts), values, atTimes(times))
}

// Seconds emits values at times given as seconds since 1970; see
// [event.FromSeconds].
func Seconds[T any](p *stage.Pipeline, values []T, seconds []float64, opts ...Option) stage.Stream[T] {
	return sliced(p, stored("Seconds", event.Times, len(values), len(seconds), opts), values, atSeconds(seconds))
}

func stored(name string, kind event.Kind, values, indexes int, opts []Option) stage.SourceConfig {
	c := configure(stage.SourceConfig{Name: name, Kind: kind, Len: values, Stored: true}, opts)
	if values != indexes {
		refuse(&c, "%d values but %d indexes", values, indexes)
	}
	return c
}

// indexing is how a slice's values get their indexes.
type indexing struct {
	from list
	// emit emits the values of the rows from first on.
	emit func(e emitter, first int, values untyped.Slice) error
}

// These are not inlined, or they would be compiled again wherever a source is wired.

//go:noinline
func atPositions() indexing {
	return indexing{listOf[event.Index](nil), func(e emitter, _ int, values untyped.Slice) error { return e.lend(nil, values) }}
}

//go:noinline
func atIndexes(index []event.Index) indexing {
	return indexing{listOf(index), func(e emitter, first int, values untyped.Slice) error {
		return e.lend(index[first:first+values.Len()], values)
	}}
}

//go:noinline
func atTimes(times []time.Time) indexing { return converted(times, event.FromTime) }

//go:noinline
func atSeconds(seconds []float64) indexing { return converted(seconds, event.FromSeconds) }

func converted[I any](times []I, convert func(I) (event.Index, error)) indexing {
	const piece = 4096
	return indexing{listOf(times), func(e emitter, first int, values untyped.Slice) error {
		for done := 0; done < values.Len(); done += piece {
			end := min(done+piece, values.Len())
			index := make([]event.Index, 0, end-done) // new ones, so that the values can be lent and need no copy
			for row := first + done; row < first+end; row++ {
				at, err := convert(times[row])
				if err != nil {
					return fmt.Errorf("row %d: %w", row, err)
				}
				index = append(index, at)
			}
			if err := e.lend(index, values.Range(done, end)); err != nil {
				return err
			}
		}
		return nil
	}}
}
