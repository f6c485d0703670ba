package operators

import (
	"cmp"
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// bookState is what a checkpoint holds of a book.
type bookState[K comparable, In, Out any] struct {
	keys *keyed.Table[K, bar[In, Out]]
	open int // how many bars have events
}

// barBook holds the bar of each key, and emits them when a cutter tells it to. A
// stream without keys has one.
type barBook[T any, K comparable, In, Out, E any] struct {
	bookState[K, In, Out]
	barShape[T, K, In, Out, E]
	*options
	f       window.Func[In, Out]
	empty   func(last Out) Out // nil if empty buckets are skipped
	out     *stage.Output[E]
	crew    *barCrew[K, In, Out] // nil for one worker
	spare   []window.Reducer[In, Out]
	scratch [1]In
}

type bar[In, Out any] struct {
	reducer window.Reducer[In, Out] // nil while it has no events
	last    Out                     // the key's previous bar, for a fill
	total   total
}

type barSlot[K comparable, In, Out any] = keyed.Slot[K, bar[In, Out]]

func newBarBook[T any, K comparable, In, Out, E any](shape barShape[T, K, In, Out, E], f window.Func[In, Out], o *options,
	empty func(Out) Out, idle int64,
) *barBook[T, K, In, Out, E] {
	b := &barBook[T, K, In, Out, E]{barShape: shape, options: o, f: f, empty: empty}
	b.keys = keyed.NewTable[K, bar[In, Out]](o.maxKeys, idle).LoadInto(func(K) bar[In, Out] {
		return bar[In, Out]{reducer: b.newReducer()}
	})
	if o.workers > 1 {
		b.crew = new(barCrew[K, In, Out])
	}
	return b
}

// newStage begins the stage that emits the book's bars.
func (b *barBook[T, K, In, Out, E]) newStage(spec stage.Spec, state stage.Memory) *stage.Stage {
	spec.State = state
	s := stage.New(spec)
	b.out = stage.Out[E](s)
	return s
}

// settled returns a cutter's step, made to finish the work that it leaves to the crew.
func (b *barBook[T, K, In, Out, E]) settled(step func(context.Context) error) func(context.Context) error {
	if b.crew == nil {
		return step
	}
	return func(ctx context.Context) error {
		err := step(ctx)
		b.settle()
		return cmp.Or(b.crew.err, err)
	}
}

// next opens the bar of the first event's key, and returns it with the samples
// of one or more leading events that belong to it.
func (b *barBook[T, K, In, Out, E]) next(events event.Batch[T]) (*barSlot[K, In, Out], []In, error) {
	key, samples := b.firstKey(events.Values, &b.scratch)
	if b.forming {
		samples = samples[:1]
	}
	s := b.keys.Front() // without keys there is nothing to look up
	if b.keyed || s == nil {
		var err error
		s, _, err = b.keys.Touch(key, events.Index[0])
		if err != nil {
			return nil, nil, atIndex(b.out.Info().Kind, events.Index[0], err)
		}
	}
	if s.State.reducer == nil {
		s.State.reducer = b.newReducer()
		b.open++
	}
	return s, samples, nil
}

func (b *barBook[T, K, In, Out, E]) newReducer() window.Reducer[In, Out] {
	n := len(b.spare)
	if n == 0 {
		r, _ := b.f.NewReducer() // the wiring has reported the error
		return r
	}
	r := b.spare[n-1]
	b.spare = b.spare[:n-1]
	return r
}

// add puts events of one bucket into their bars.
func (b *barBook[T, K, In, Out, E]) add(events event.Batch[T]) error {
	for events.Len() > 0 {
		s, samples, err := b.next(events)
		if err != nil {
			return err
		}
		n := len(samples)
		b.put(s, events.Index[:n], samples)
		b.showForming(s, events.Index[0])
		events.Index, events.Values = events.Index[n:], events.Values[n:]
	}
	return nil
}

// put adds samples to a key's open bar.
func (b *barBook[T, K, In, Out, E]) put(s *barSlot[K, In, Out], at []event.Index, samples []In) {
	if b.crew == nil {
		s.State.reducer.Add(at, samples)
		return
	}
	for i, sample := range samples {
		b.postpone(barTask[K, In, Out]{kind: addSample, slot: s, at: at[i], sample: sample, reducer: s.State.reducer})
	}
}

func (b *barBook[T, K, In, Out, E]) showForming(s *barSlot[K, In, Out], at event.Index) {
	if b.forming {
		b.give(showBar, s, at)
	}
}

// finish ends a key's open bar, and emits it unless it is to be dropped.
func (b *barBook[T, K, In, Out, E]) finish(s *barSlot[K, In, Out], stamp event.Index, drop bool) {
	if drop {
		b.give(dropBar, s, stamp)
	} else {
		b.give(finishBar, s, stamp)
	}
	s.State.reducer, s.State.total = nil, total{}
	b.open--
}

// give does a task that concerns a bar's result, or leaves it to the crew.
func (b *barBook[T, K, In, Out, E]) give(kind taskKind, s *barSlot[K, In, Out], stamp event.Index) {
	task := barTask[K, In, Out]{kind: kind, slot: s, at: stamp, key: s.Key, reducer: s.State.reducer}
	if b.crew == nil {
		b.conclude(&task, task.result())
	} else {
		b.postpone(task)
	}
}

// retire forgets a key whose bar has ended, unless a fill needs it. The one key of
// a stream without keys stays, to save the work.
func (b *barBook[T, K, In, Out, E]) retire(s *barSlot[K, In, Out]) {
	if b.keyed && b.empty == nil {
		b.keys.Remove(s)
	}
}

// closeAll ends a bucket that all keys share, whose highest index is last. It
// visits no key for which it emits nothing, except to forget it.
func (b *barBook[T, K, In, Out, E]) closeAll(stamp, last event.Index) {
	for s := range b.keys.All() {
		switch {
		case s.State.reducer != nil:
			b.finish(s, stamp, false)
			b.retire(s)
		case b.keys.Expires() && b.keys.Deadline(s) < last:
			b.settle() // a fill that is still listed needs the key's last bar
			b.keys.Remove(s)
		case b.empty != nil:
			b.give(fillBar, s, stamp)
		}
	}
}

// idle reports whether closeAll would emit nothing.
func (b *barBook[T, K, In, Out, E]) idle() bool {
	return b.open == 0 && (b.empty == nil || b.keys.Len() == 0)
}

// flush ends the bucket that is open at the end of the input, if it has an event.
func (b *barBook[T, K, In, Out, E]) flush(stamp, last event.Index) {
	if b.open > 0 && !b.dropPartial {
		b.closeAll(stamp, last)
	}
}
