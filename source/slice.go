package source

import (
	"context"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Slice emits values as a positional stream. Like the other slice sources it
// neither copies nor changes the slice, so leave it alone until Run returns.
func Slice[T any](p *stage.Pipeline, values []T, opts ...Option) stage.Stream[T] {
	c := stored("Slice", event.Positional, len(values), len(values), opts)
	return stage.Source(p, c, func(_ context.Context, e *stage.Emitter[T]) error { return e.Lend(nil, values) })
}

// Indexed emits values at the given indexes, which are ticks unless the option
// [Times] says otherwise.
func Indexed[T any](p *stage.Pipeline, values []T, index []event.Index, opts ...Option) stage.Stream[T] {
	c := stored("Indexed", event.Ticks, len(values), len(index), opts)
	return stage.Source(p, c, func(_ context.Context, e *stage.Emitter[T]) error { return e.Lend(index, values) })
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
	return stage.Source(p, stored(name, event.Times, len(values), len(times), opts), func(_ context.Context, e *stage.Emitter[T]) (err error) {
		const chunk = 4096
		index := make([]event.Index, min(chunk, len(times)))
		for start := 0; start < len(times) && err == nil; start += chunk {
			index = index[:min(chunk, len(times)-start)]
			for i := range index {
				if index[i], err = convert(times[start+i]); err != nil {
					return fmt.Errorf("row %d: %w", start+i, err)
				}
			}
			err = e.EmitBatch(index, values[start:start+len(index)])
		}
		return err
	})
}
