package keyed

import (
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// The handlers of this file only change a state and reply. Such a one needs no cursor, so it
// is given many events at a time, which takes a third off the cost of a cheap function.

// replier handles events whose slots are resolved, and for whose results there is room.
type replier func(s *shard, events []lookup)

// Replies returns the handler that replies to an event with what step returns, if that is true.
func Replies[K comparable, S, In, Out any](step func(state *S, e event.Event[In]) (Out, bool)) Handler[S, Out] {
	return Handler[S, Out]{handler{in: reflect.TypeOf((*In)(nil)).Elem(), replier: func(s *shard, events []lookup) {
		index, results, n := s.out.index, unsafe.Slice((*event.Keyed[K, Out])(s.out.values), len(s.out.index)), s.out.n
		for j := range events {
			l := &events[j]
			e := (*event.Keyed[K, In])(l.event)
			result, ok := step((*S)(s.stateOf(l.slot)), event.Event[In]{Index: l.at, Value: e.Value})
			// Writing every result and counting those that stay needs no branch.
			index[n], results[n].Key = l.at, e.Key
			results[n].Value = result
			n += bit(ok)
			l.results = int32(n)
		}
		s.out.n = n
	}, key: reflect.TypeOf((*K)(nil)).Elem()}}
}

// Stepper is a state that gives one result for each event, and has no other effect.
type Stepper[In, Out any] interface {
	Step(at event.Index, v In) Out
	Run(at []event.Index, in []In, out []Out)
}

// Mapped is Replies for such a state. Where keys are few, it sorts a batch by key and runs each
// key's events at once.
func Mapped[K comparable, S Stepper[In, Out], In, Out any](step func(state *S, e event.Event[In]) (Out, bool)) Handler[S, Out] {
	h := Replies[K](step)
	h.mapper = &mapper{
		in: untyped.TypeOf[In](), out: untyped.TypeOf[Out](), gatherIn: untyped.Gather[In], gatherOut: untyped.Gather[Out],
		run: func(state unsafe.Pointer, at []event.Index, in, out untyped.Slice) {
			(*(*S)(state)).Run(at, untyped.Values[In](in), untyped.Values[Out](out))
		},
	}
	return h
}

// Latest returns the rule whose state is the key's last event of the second input, and which
// replies to each of the first, a visitor. The state is nil if there is none.
func Latest[K comparable, L, R, Out any](reply func(at event.Index, left *L, right *event.Event[R], into *Out)) Rule[event.Event[R], Out] {
	both := handler{key: reflect.TypeOf((*K)(nil)).Elem(), replier: func(s *shard, events []lookup) {
		index, results, n := s.out.index, unsafe.Slice((*event.Keyed[K, Out])(s.out.values), len(s.out.index)), s.out.n
		for j := range events {
			l := &events[j]
			var latest *event.Event[R]
			if l.slot != nil {
				latest = (*event.Event[R])(s.stateOf(l.slot))
			}
			if l.input == 1 {
				latest.Index = l.at
				latest.Value = (*event.Keyed[K, R])(l.event).Value
			} else {
				e := (*event.Keyed[K, L])(l.event)
				index[n], results[n].Key = l.at, e.Key
				reply(l.at, &e.Value, latest, &results[n].Value)
				n++
			}
			l.results = int32(n)
		}
		s.out.n = n
	}}
	var r Rule[event.Event[R], Out]
	r.OnEvent.handler, r.OnRight.handler = both, both
	r.OnEvent.in, r.OnRight.in = reflect.TypeOf((*L)(nil)).Elem(), reflect.TypeOf((*R)(nil)).Elem()
	return r
}

// feedReplier is feedEach for a replier. It leaves to that each event which brings a new key,
// or before which something falls due.
func (s *shard) feedReplier(t *task, events []lookup) bool {
	for len(events) > 0 {
		n := s.touchAll(t, events)
		if n > 0 && !s.reply(t, events[:n]) || n < len(events) && !s.feedEach(t, events[n:n+1]) {
			return false
		}
		events = events[min(n+1, len(events)):]
	}
	return true
}

// touchAll notes the events at their keys, up to one that is not so simple, and returns how
// many that was.
func (s *shard) touchAll(t *task, events []lookup) int {
	var visitors slot // stands in for their keys, since which input is next is a coin flip
	quick, stranger := s.e.Idle == Never && s.removals == s.lookedUpAt, int32(bit(s.e.Visitor))
	for j := range events {
		l := &events[j]
		visits := l.input < stranger
		switch {
		case l.at > s.safe:
			return j
		case quick && l.slot != nil:
			key := [2]*slot{l.slot, &visitors}[bit(visits)]
			key.last = l.at
			s.noteUse(key.id)
		case s.resolve(l) == nil && !visits:
			return j
		case !visits:
			s.touch(t, l)
		}
	}
	return len(events)
}

// touch notes an event at its key, which has been resolved.
func (s *shard) touch(t *task, l *lookup) {
	l.slot.last = l.at
	s.noteUse(l.slot.id)
	if s.e.Idle != Never {
		s.order = t.before + uint64(t.first) + uint64(l.place)
		s.refresh(l.slot)
	}
}

// reply calls the replier, and reports whether the shard may go on.
func (s *shard) reply(t *task, events []lookup) bool {
	s.out.makeRoom(len(events))
	s.rule.inputs[0].replier(s, events)
	s.done += len(events)
	for j := 0; s.log != nil && j < len(events); j++ {
		if l := &events[j]; int(l.results) != s.log.results {
			s.log.addEvent(t.first+int(l.place), int(l.results))
		}
	}
	if !poll.Going(s.e.ctx) {
		s.fail(stage.ErrStopped)
		return s.conclude(onEvent, t.first+int(events[len(events)-1].place))
	}
	return s.log == nil || !s.logIsFull()
}
