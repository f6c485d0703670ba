package source

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Chan emits the events of a channel until it is closed. Its indexes are ticks
// unless the option [Times] or [OnArrival] says otherwise. On a drain or a
// suspend it takes what the channel has buffered, and stops receiving.
//
// Feed each channel from a goroutine of its own, and have that goroutine watch a
// context: nobody receives after Run has returned. If it closes the channel on
// cancellation, that must be Run's own context. A parent ends a moment earlier,
// and in that moment the close is a clean end.
//
// Never send on the channel from a sink or function of the same pipeline. Once the
// edges are full, each waits for the other, and the runtime cannot see that. For
// feedback, use operators.Loop or operators.Control.
func Chan[T any](p *stage.Pipeline, ch <-chan event.Event[T], opts ...Option) stage.Stream[T] {
	c := configure(stage.SourceConfig{Name: "Chan", Kind: event.Ticks}, opts)
	return receive(p, c, ch, func(e event.Event[T]) (event.Index, T) { return e.Index, e.Value })
}

// Values is [Chan] for plain values, with a function that gives each its index.
// If that is nil, the stream is positional, or stamped [OnArrival].
func Values[T any](p *stage.Pipeline, ch <-chan T, index func(T) event.Index, opts ...Option) stage.Stream[T] {
	c := stage.SourceConfig{Name: "Values", Kind: event.Ticks}
	if index == nil {
		c.Kind, index = event.Positional, func(T) event.Index { return 0 }
	}
	return receive(p, configure(c, opts), ch, func(v T) (event.Index, T) { return index(v), v })
}

// gather bounds how many buffered messages are taken for one call of the emitter.
const gather = 256

func receive[M, T any](p *stage.Pipeline, c stage.SourceConfig, ch <-chan M, unpack func(M) (event.Index, T)) stage.Stream[T] {
	c.AcceptAfterDrain, c.State = true, stage.Stateless()
	if ch == nil {
		refuse(&c, "the channel is nil")
	}
	return stage.Source(p, c, func(ctx context.Context, e *stage.Emitter[T]) error {
		var b event.Batch[T]
		add := func(m M) {
			at, v := unpack(m)
			b.Index, b.Values = append(b.Index, at), append(b.Values, v)
		}
		// emit sends b along with up to n messages that are already buffered.
		emit := func(n int) error {
			for ; n > 0; n-- {
				m, ok := poll(ch)
				if !ok {
					break
				}
				add(m)
			}
			err := e.EmitBatch(b.Index, b.Values)
			clear(b.Values) // or a burst would keep its values alive
			b.Index, b.Values = b.Index[:0], b.Values[:0]
			return err
		}
		for ctx.Err() == nil {
			select {
			case m, ok := <-ch:
				if !ok {
					return nil
				}
				add(m)
				buffered := min(len(ch), gather)
				if buffered > 0 {
					buffered = min(buffered, e.BatchSize()-1)
				}
				if err := emit(buffered); err != nil {
					return err
				}
			case <-ctx.Done():
			}
		}
		if errors.Is(context.Cause(ctx), stage.ErrStopped) {
			return emit(len(ch))
		}
		return nil
	})
}

// poll receives without blocking.
func poll[M any](ch <-chan M) (m M, ok bool) {
	select {
	case m, ok = <-ch:
	default:
	}
	return m, ok
}
