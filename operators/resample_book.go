package operators

import (
	"fmt"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// barBook holds the bar of each key, and emits them when it is told to. A stream
// without keys has one.
type barBook[T any, K comparable, In, Out, E any] struct {
	barShape[T, K, In, Out, E]
	*options
	f       window.Func[In, Out]
	empty   func(last Out) Out // nil if empty buckets are skipped
	out     *stage.Output[E]
	keys    *keyTable[K, bar[In, Out]]
	open    int // bars that have events
	spare   []window.Reducer[In, Out]
	scratch [1]In
}

type bar[In, Out any] struct {
	reducer window.Reducer[In, Out] // nil while it has no events
	last    Out
	total   total
}

func newBarBook[T any, K comparable, In, Out, E any](shape barShape[T, K, In, Out, E], f window.Func[In, Out], o *options) *barBook[T, K, In, Out, E] {
	b := &barBook[T, K, In, Out, E]{barShape: shape, options: o, f: f, keys: newKeyTable[K, bar[In, Out]](o)}
	switch o.fill {
	case fillNaN:
		none, ok := f.NaN()
		b.empty = func(Out) Out { return none }
		o.refuse(errIf(!ok, fmt.Errorf("FillNaN needs a NaN, but a %v has none", reflect.TypeFor[Out]())))
	case fillCarry:
		b.empty = func(last Out) Out { return last }
	case fillFlat:
		b.empty, _ = any(flatBar).(func(Out) Out)
		o.refuse(errIf(b.empty == nil, fmt.Errorf("FillFlat needs candles, but the bars are of type %v", reflect.TypeFor[Out]())))
	}
	return b
}

func flatBar(last event.Bar) event.Bar {
	return event.Bar{Open: last.Close, High: last.Close, Low: last.Close, Close: last.Close}
}

// next opens the bar of the first event's key, and returns it with the samples
// of one or more leading events that belong to it.
func (b *barBook[T, K, In, Out, E]) next(events event.Batch[T]) (*slot[K, bar[In, Out]], []In, error) {
	key, samples := b.firstKey(events.Values, &b.scratch)
	if b.forming {
		samples = samples[:1]
	}
	s := b.keys.head
	if b.keyed || s == nil {
		var err error
		if s, _, err = b.keys.touch(key, events.Index[0]); err != nil {
			return nil, nil, atIndex(b.out.Info().Kind, events.Index[0], err)
		}
	}
	if s.state.reducer != nil {
		return s, samples, nil
	}
	b.open++
	if n := len(b.spare); n > 0 {
		s.state.reducer, b.spare = b.spare[n-1], b.spare[:n-1]
		return s, samples, nil
	}
	var err error
	s.state.reducer, err = b.f.NewReducer()
	return s, samples, err
}

// add puts events of one bucket into their bars.
func (b *barBook[T, K, In, Out, E]) add(events event.Batch[T]) error {
	for events.Len() > 0 {
		s, samples, err := b.next(events)
		if err != nil {
			return err
		}
		n := len(samples)
		s.state.reducer.Add(events.Index[:n], samples)
		b.showForming(s, events.Index[0])
		events.Index, events.Values = events.Index[n:], events.Values[n:]
	}
	return nil
}

func (b *barBook[T, K, In, Out, E]) showForming(s *slot[K, bar[In, Out]], at event.Index) {
	if b.forming {
		b.out.Emit(at, b.pack(s.key, s.state.reducer.Result(), true))
	}
}

// finish ends a key's open bar, and emits it unless it is to be dropped.
func (b *barBook[T, K, In, Out, E]) finish(s *slot[K, bar[In, Out]], stamp event.Index, drop bool) {
	r := s.state.reducer
	s.state = bar[In, Out]{last: r.Result()}
	r.Reset()
	b.spare = append(b.spare, r)
	if b.open--; !drop {
		b.out.Emit(stamp, b.pack(s.key, s.state.last, false))
	}
}

// closeAll ends a bucket that all keys share, whose highest index is last. It
// visits no key for which it emits nothing, except to forget it.
func (b *barBook[T, K, In, Out, E]) closeAll(stamp, last event.Index) {
	for s := b.keys.head; s != nil; s = s.next {
		switch {
		case s.state.reducer != nil:
			if b.finish(s, stamp, false); b.keyed && b.empty == nil {
				b.keys.remove(s)
			}
		case b.expiry != nil && b.keys.deadline(s) < last:
			b.keys.remove(s)
		case b.empty != nil:
			b.out.Emit(stamp, b.pack(s.key, b.empty(s.state.last), false))
		}
	}
}

// idle reports whether closeAll would emit nothing.
func (b *barBook[T, K, In, Out, E]) idle() bool {
	return b.open == 0 && (b.empty == nil || b.keys.head == nil)
}

// flush ends the bars that are open at the end of the input.
func (b *barBook[T, K, In, Out, E]) flush(stamp event.Index) {
	for s := b.keys.head; s != nil; s = s.next {
		if s.state.reducer != nil {
			b.finish(s, stamp, b.dropPartial)
		}
	}
}
