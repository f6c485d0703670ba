package operators

import (
	"context"
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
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
		Name:  o.name("Loop", span.String()),
		Err:   o.err,
		State: stage.Remember(l),
		Describe: func(out *stage.Info, _ []stage.Info) error {
			out.Bars = ""
			return span.Fits(out.Kind)
		},
	})
	in, outA, outB := stage.In(st, s), stage.Out[A](st), stage.Out[B](st)
	l.strategy.start("strategy", strategy, &l.clock, outA)
	l.plant.start("plant", plant, &l.clock, outB)
	st.Do(func(ctx context.Context) error {
		err := l.step(ctx, in)
		if err != nil && !errors.Is(err, stage.ErrStopped) {
			return atIndex(in.Info().Kind, l.clock.now, err)
		}
		return err
	}, nil)
	return outA.Stream(), outB.Stream()
}

const defaultLoopLimit = 1_000_000

// LoopLimit fails a [Loop] that feeds itself: one in which more than n messages
// arrive with no input event between them, or a part has more than n on their way.
// The default is 1,000,000.
func LoopLimit(n int) Option {
	return count("LoopLimit", forLoop, n, func(o *options) { o.loopLimit = n })
}

// loop is the state of [Loop].
type loop[In, A, B, SA, SB any] struct {
	clock    loopClock `checkpoint:"-"`
	strategy side[SA, In, B, A]
	plant    side[SB, In, A, B]
	arrivals int // messages since the last input event
}

func (l *loop[In, A, B, SA, SB]) step(ctx context.Context, in *stage.Input[In]) error {
	b := in.Take()
	for i := range b.Len() {
		if interrupted(ctx, i) {
			return stage.ErrStopped
		}
		e := b.At(i)
		if err := l.deliver(ctx, e.Index, false); err != nil {
			return err
		}
		l.clock.now, l.arrivals = e.Index, 0
		if err := l.strategy.input(e); err != nil {
			return err
		}
		if err := l.plant.input(e); err != nil {
			return err
		}
	}
	return l.deliver(ctx, b.Watermark, in.Done())
}

// deliver hands over the messages that are due before an index and, if orAt, at it.
func (l *loop[In, A, B, SA, SB]) deliver(ctx context.Context, before event.Index, orAt bool) error {
	for {
		at, toPlant, ok := l.nextMessage()
		if !ok || at > before || at == before && !orAt {
			return nil
		}
		if interrupted(ctx, l.arrivals) {
			return stage.ErrStopped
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
