package operators

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/stage"
)

// loopClock is what the two sides of a [Loop] share.
type loopClock struct {
	now   event.Index // of the event or message that is being handled
	delay int64
	limit int
}

// side is a [Part] that is running.
type side[S, In, Got, Sent any] struct {
	state S                             `checkpoint:"state,state"`
	sent  queue.FIFO[event.Event[Sent]] `checkpoint:"sent"` // on their way, each at the index at which it is due

	name    string                 `checkpoint:"-"`
	part    Part[S, In, Got, Sent] `checkpoint:"-"`
	send    func(Sent) error       `checkpoint:"-"`
	refused error                  `checkpoint:"-"` // by send, in case the handler ignores that
}

func (s *side[S, In, Got, Sent]) start(name string, part Part[S, In, Got, Sent], clock *loopClock, out *stage.Output[Sent]) {
	s.name, s.part, s.state = name, part, part.Initial
	s.send = func(v Sent) error {
		due, ok := offset.Add(clock.now, clock.delay)
		switch {
		case !ok:
			s.refused = errors.New("the index of its message overflows when it is delayed")
		case s.sent.Len() == clock.limit:
			s.refused = fmt.Errorf("more than %d of its messages are on their way: send fewer, or raise LoopLimit", clock.limit)
		default:
			s.sent.Push(event.Event[Sent]{Index: due, Value: v})
			out.Emit(clock.now, v)
		}
		return s.refused
	}
}

func (s *side[S, In, Got, Sent]) input(e event.Event[In]) error {
	if s.part.OnInput == nil {
		return nil
	}
	return s.outcome(s.part.OnInput(&s.state, e, s.send))
}

func (s *side[S, In, Got, Sent]) message(e event.Event[Got]) error {
	if s.part.OnMessage == nil {
		return nil
	}
	return s.outcome(s.part.OnMessage(&s.state, e, s.send))
}

// outcome returns the error of a handler, or else that of a send which it made.
func (s *side[S, In, Got, Sent]) outcome(err error) error {
	if err == nil {
		err = s.refused
	}
	if err != nil {
		return fmt.Errorf("the %s: %w", s.name, err)
	}
	return nil
}
