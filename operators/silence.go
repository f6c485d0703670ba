package operators

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// Quiet reports that a key has fallen silent, or has returned.
type Quiet struct {
	Silent bool
	// Since is the index of the key's last event before the silence or, if it
	// had none, the index from which it was expected.
	Since event.Index
}

// Silence watches every key of a stream. When one has had no event for more than
// a span, it emits once, at the index where that span ended, and once more at the
// key's next event. The watermark drives it, so it needs no event to notice.
//
// The keys in expect are watched even if they never appear, counting from the
// stream's first event or from the option [Origin]. Give that option to hear of a
// feed that never starts. With [ExpireAfter], the return of a key that has been
// forgotten is not reported.
func Silence[K comparable, T any, S event.Span](s stage.Stream[event.Keyed[K, T]], after S, expect []K, opts ...Option) stage.Stream[event.Keyed[K, Quiet]] {
	o, span := configure(forKeys|forOrigin, opts), offset.Of(after)
	o.refuse(errIf(after <= 0, errSpanNotPositive))
	w := &watch[K]{expect: slices.Clone(expect), options: o}
	w.heard, w.silent = keyed.NewTable[K, struct{}](o.maxKeys, span.N), newKeyTable[K, struct{}](o)
	spec := stage.Spec{Name: o.name("Silence", span.String()), Err: o.err, Pure: true, State: stage.Remember(&w.watchState)}
	spec.Params = fmt.Sprintf("%#v", w.expect)
	spec.Describe = func(out *stage.Info, _ []stage.Info) error {
		notBars(out)
		return errors.Join(span.Fits(out.Kind), o.fits(out.Kind))
	}
	return stage.Process(s, spec, func(_ context.Context, in event.Batch[event.Keyed[K, T]], out *stage.Output[event.Keyed[K, Quiet]]) error {
		w.out = out
		if err := w.start(in.Index); err != nil {
			return err
		}
		for e := range in.All() {
			w.reach(e.Index)
			if err := w.hear(e.Value.Key, e.Index); err != nil {
				return err
			}
		}
		w.reach(in.Watermark)
		return nil
	}, nil)
}

// watchState holds each key in one of two tables. Those that were heard expire
// when they fall silent.
type watchState[K comparable] struct {
	heard, silent *keyed.Table[K, struct{}]
	started       bool
	from          event.Index // no silence begins before it
}

type watch[K comparable] struct {
	watchState[K]
	*options
	expect []K
	out    *stage.Output[event.Keyed[K, Quiet]]
}

// start begins the watch at the origin or else, if there is one yet, at the first
// index. Later calls do nothing.
func (w *watch[K]) start(index []event.Index) error {
	switch {
	case w.started:
		return nil
	case w.origin != nil:
		w.from = *w.origin
	case len(index) > 0:
		w.from = index[0]
	default:
		return nil
	}
	w.started = true
	for _, key := range w.expect {
		if err := w.hear(key, w.from); err != nil {
			return err
		}
	}
	return nil
}

// reach reports the keys whose span ended before an index.
func (w *watch[K]) reach(now event.Index) {
	for s := w.heard.Expired(now); s != nil; s = w.heard.Expired(now) {
		w.out.Emit(w.heard.Deadline(s), event.Keyed[K, Quiet]{Key: s.Key, Value: Quiet{true, s.Last}})
		_, _, _ = w.silent.Touch(s.Key, s.Last) // it cannot fail for a key that the other table took
		w.heard.Remove(s)
	}
	w.silent.Expire(now)
}

func (w *watch[K]) hear(key K, at event.Index) error {
	_, fresh, err := w.heard.Touch(key, max(at, w.from))
	if err != nil {
		return atIndex(w.out.Info().Kind, at, err)
	}
	if !fresh {
		return nil
	}
	if s := w.silent.Find(key); s != nil {
		w.out.Emit(at, event.Keyed[K, Quiet]{Key: key, Value: Quiet{false, s.Last}})
		w.silent.Remove(s)
	}
	if w.heard.Len()+w.silent.Len() > w.maxKeys {
		return atIndex(w.out.Info().Kind, at, w.heard.TooMany(key))
	}
	return nil
}
