package source

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Slice emits values as a positional stream. Like the other slice sources it
// neither copies nor changes the slice, so leave it alone until Run returns. After
// a checkpoint it may have more values, and fails the run if the earlier ones differ.
func Slice[T any](p *stage.Pipeline, values []T, opts ...Option) stage.Stream[T] {
	c := stored("Slice", event.Positional, len(values), len(values), opts)
	return sliced(p, c, values, []event.Index(nil), func(e *stage.Emitter[T], from, to int) error { return e.Lend(nil, values[from:to]) })
}

// Indexed emits values at the given indexes, which are ticks unless the option
// [Times] says otherwise.
func Indexed[T any](p *stage.Pipeline, values []T, index []event.Index, opts ...Option) stage.Stream[T] {
	c := stored("Indexed", event.Ticks, len(values), len(index), opts)
	return sliced(p, c, values, index, func(e *stage.Emitter[T], from, to int) error { return e.Lend(index[from:to], values[from:to]) })
}

// Timed emits values at the given times.
func Timed[T any](p *stage.Pipeline, values []T, times []time.Time, opts ...Option) stage.Stream[T] {
	return converted(p, "Timed", values, times, event.FromTime, opts)
}

// Seconds emits values at times given as seconds since 1970; see
// [event.FromSeconds].
func Seconds[T any](p *stage.Pipeline, values []T, seconds []float64, opts ...Option) stage.Stream[T] {
	return converted(p, "Seconds", values, seconds, event.FromSeconds, opts)
}

func stored(name string, kind event.Kind, values, indexes int, opts []Option) stage.SourceConfig {
	c := configure(stage.SourceConfig{Name: name, Kind: kind, Len: values, Stored: true}, opts)
	if values != indexes {
		refuse(&c, "%d values but %d indexes", values, indexes)
	}
	return c
}

func converted[T, I any](p *stage.Pipeline, name string, values []T, times []I, convert func(I) (event.Index, error), opts []Option) stage.Stream[T] {
	const piece = 4096
	var index []event.Index
	c := stored(name, event.Times, len(values), len(times), opts)
	return sliced(p, c, values, times, func(e *stage.Emitter[T], from, to int) error {
		for ; from < to; from += len(index) {
			index = index[:0]
			for row := from; row < min(from+piece, to); row++ {
				at, err := convert(times[row])
				if err != nil {
					return fmt.Errorf("row %d: %w", row, err)
				}
				index = append(index, at)
			}
			if err := e.EmitBatch(index, values[from:from+len(index)]); err != nil {
				return err
			}
		}
		return nil
	})
}
