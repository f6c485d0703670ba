package operators

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Part is one side of a [Loop]: a state machine that sees the loop's input of In,
// receives messages of Got and sends messages of Sent. It knows nothing else of
// the other side, so either can be replaced.
//
// A handler may be nil. It may call send any number of times before it returns.
// An error from either fails the run.
type Part[S, In, Got, Sent any] struct {
	// Initial is the state to start from. Keep all that changes in the state, where
	// a checkpoint finds it.
	Initial S
	// OnInput is called for each event of the loop's input.
	OnInput func(state *S, e event.Event[In], send func(Sent) error) error
	// OnMessage is called for each message of the other part, at the index at which
	// it arrives.
	OnMessage func(state *S, e event.Event[Got], send func(Sent) error) error
}

// Loop runs two parts that feed each other, such as a strategy and an exchange, or
// a thermostat and a heater. Each sees every event of s and, a positive delay
// later, what the other sent. It returns the messages of each, at the indexes at
// which they were sent.
//
//	index     1  2  3  4  5     with a delay of 2
//	s         10 .  11 .  12
//	strategy  buy         (gets the fill)
//	plant           fill at 11
//
// A message that is due at t arrives after every input event at t, once the
// watermark has passed t. Messages arrive in the order in which they were sent.
// Those due after the last watermark never do. Loop needs an indexed stream, and
// takes the option [LoopLimit].
//
// A checkpoint can be taken between any two messages. A drain gives one exchange of
// messages a fifth of a second, and then cuts the loop's output short.
func Loop[In, A, B, SA, SB any, D event.Span](s stage.Stream[In], strategy Part[SA, In, B, A], plant Part[SB, In, A, B],
	delay D, opts ...Option,
) (fromStrategy stage.Stream[A], fromPlant stage.Stream[B]) {
	o, span := configure(forLoop, opts), offset.Of(delay)
	o.refuse(errIf(delay <= 0, errors.New("the delay must be positive, or a message could answer itself at one index for ever")))
	l := &loop[In, A, B, SA, SB]{}
	l.clock = loopClock{delay: span.N, limit: defaultLoopLimit}
	if o.loopLimit > 0 {
		l.clock.limit = o.loopLimit
	}
	st := stage.New(stage.Spec{
		Name:   o.name("Loop", span.String()),
		Tuning: pace,
		Err:    o.err,
		State:  stage.Remember(l),
		Describe: func(out *stage.Info, _ []stage.Info) error {
			out.Bars = ""
			return span.Fits(out.Kind)
		},
	})
	in, outA, outB := stage.In(st, s), stage.Out[A](st), stage.Out[B](st)
	l.strategy.start("strategy", strategy, &l.clock, outA)
	l.plant.start("plant", plant, &l.clock, outB)
	l.stage, l.in = st, in
	st.Do(func(context.Context) error {
		err := l.step()
		if err != nil && !errors.Is(err, stage.ErrStopped) {
			return atIndex(in.Info().Kind, l.clock.now, err)
		}
		return err
	}, nil)
	return outA.Stream(), outB.Stream()
}

const (
	defaultLoopLimit = 1_000_000
	pauseEvery       = 16 // input events, while no message is due
)

// LoopLimit fails a [Loop] that feeds itself: one in which more than n messages
// arrive with no input event between them, or a part has more than n on their way.
// The default is 1,000,000.
func LoopLimit(n int) Option {
	return count("LoopLimit", forLoop, n, func(o *options) { o.loopLimit = n })
}

// loop is the state of [Loop].
type loop[In, A, B, SA, SB any] struct {
	clock    loopClock          `checkpoint:"-"`
	stage    *stage.Stage       `checkpoint:"-"`
	in       *stage.Input[In]   `checkpoint:"-"`
	strategy side[SA, In, B, A] `checkpoint:"strategy,state"`
	plant    side[SB, In, A, B] `checkpoint:"plant,state"`
	arrivals int                `checkpoint:"arrivals"` // messages since the last input event
}

// step leaves each event in hand until the messages before it have arrived, so that a
// checkpoint between two of those finds it there.
func (l *loop[In, A, B, SA, SB]) step() error {
	b, handled := l.in.Peek(), 0
	for e := range b.All() {
		if at, _, ok := l.nextMessage(); ok && at < e.Index || handled == pauseEvery {
			l.in.Skip(handled)
			handled = 0
			if err := l.deliver(e.Index, false); err != nil {
				return err
			}
		}
		l.clock.now, l.arrivals = e.Index, 0
		if err := l.strategy.input(e); err != nil {
			return err
		}
		if err := l.plant.input(e); err != nil {
			return err
		}
		handled++
	}
	l.in.Skip(handled)
	return l.deliver(b.Watermark, l.in.Done())
}

// A drain cuts an exchange short once it has gone on for this long, and this many messages.
const (
	drainPatience = 200 * time.Millisecond
	drainMessages = 8
)

// deliver hands over the messages that are due before an index and, if orAt, at it.
func (l *loop[In, A, B, SA, SB]) deliver(before event.Index, orAt bool) error {
	var drainedAt time.Time
	for sinceDrain := 0; ; {
		if err := l.stage.Pause(); err != nil {
			return err
		}
		at, toPlant, ok := l.nextMessage()
		if !ok || at > before || at == before && !orAt {
			return nil
		}
		if l.stage.Draining() {
			sinceDrain++
			if sinceDrain == 1 {
				drainedAt = time.Now()
			} else if sinceDrain > drainMessages && time.Since(drainedAt) > drainPatience {
				return l.cutShort()
			}
		}
		l.clock.now = at
		if l.arrivals == l.clock.limit {
			return fmt.Errorf("it feeds itself: more than %d messages have arrived since the last input event: let a part stop answering, or raise LoopLimit", l.clock.limit)
		}
		l.arrivals++
		var err error
		if toPlant {
			err = l.plant.message(l.strategy.sent.Pop())
		} else {
			err = l.strategy.message(l.plant.sent.Pop())
		}
		if err != nil {
			return err
		}
	}
}

// cutShort ends a loop that is being drained, as a stage that sleeps is ended.
func (l *loop[In, A, B, SA, SB]) cutShort() error {
	for {
		if err := l.stage.Sleep(time.Hour); err != nil {
			return err
		}
	}
}

// nextMessage returns when the next message is due and for whom, if there is one.
func (l *loop[In, A, B, SA, SB]) nextMessage() (at event.Index, toPlant, ok bool) {
	forPlant, forStrategy := &l.strategy.sent, &l.plant.sent
	switch {
	case forPlant.Len() > 0 && (forStrategy.Len() == 0 || forPlant.At(0).Index <= forStrategy.At(0).Index):
		return forPlant.At(0).Index, true, true
	case forStrategy.Len() > 0:
		return forStrategy.At(0).Index, false, true
	}
	return 0, false, false
}
