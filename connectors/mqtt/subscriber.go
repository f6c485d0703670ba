package mqtt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// position is what a checkpoint holds of a subscription.
type position struct {
	Topics  []string `checkpoint:"topics"` // those that the session is known to have
	History history  `checkpoint:"history"`
}

// subscriber runs one subscription.
type subscriber struct {
	link
	pipeline            *stage.Pipeline
	stats               func() stage.Stats
	topics              []string
	deadLetter          func(context.Context, *paho.Publish, error) error
	retained, allowGaps bool
	idleTimeout         time.Duration
	lateness            event.Index
	lateFails           bool // a late event would fail the run

	events batch
	place  *stage.Place[position]
	at     position
	mark   event.Index // the watermark, once the events in hand have been emitted
	ledger ledger
	acks   acks
	pacer  pacer

	// These are of the present connection.
	subscribed bool
	echo       echo
}

func (s *subscriber) configure(c *stage.SourceConfig, b Broker, clientID string, decodes bool, opts []source.Option) {
	s.clientID, s.expiry = clientID, neverExpires
	s.endpoint, c.Err = newEndpoint(b)
	c.Err = errors.Join(c.Err, checkFilters(s.topics), checkText("ClientID", clientID))
	if clientID == "" || !decodes {
		c.Err = errors.Join(c.Err, errors.New("a Subscription needs its ClientID and Decode"))
	}
	for _, opt := range opts {
		if opt != nil {
			opt(c)
		}
	}
	s.idleTimeout, s.lateness = c.IdleTimeout, c.Lateness
	s.lateFails = !c.OnArrival && c.Late == stage.LatePolicy{}
}

func (s *subscriber) run(ctx context.Context, events batch, place *stage.Place[position]) error {
	events.CaughtUp(false)
	s.countFailure = events.CountFailure
	s.events, s.place, s.mark = events, place, s.stats().Watermark
	s.at, _ = place.Restored()
	if stale := s.staleTopics(); len(stale) > 0 && !s.allowGaps {
		return fmt.Errorf("the last run also read the topics %.80q: put them back, or set AllowGaps to drop their messages", stale)
	}
	s.ledger = ledger{history: s.at.History}
	s.acks.saved, s.acks.sent = s.ledger.Taken, s.ledger.Taken
	place.OnSaved(func(at position) error {
		s.acks.release(at.History.Taken)
		return nil
	})
	defer s.close()
	defer s.pacer.start(ctx, s.pipeline, s.idleTimeout, s.acks.wake)()

	err := s.open(ctx)
	for err == nil {
		err = s.subscribe()
		for err == nil {
			err = s.step(ctx)
		}
		events.CaughtUp(false)
		err = s.reopen(ctx, err)
	}
	if isEnd(err) {
		err = nil
	}
	if err == nil || errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), stage.ErrStopped) {
		s.settle(ctx)
	}
	return err
}

// settle has the last messages acknowledged, since the run's own last checkpoint comes after
// the connection has closed. If it fails, they only come again.
func (s *subscriber) settle(ctx context.Context) {
	if s.acks.state().owed > 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		_ = s.pipeline.Checkpoint(ctx)
	}
}

// step deals with what arrives next, or with a time in which nothing does.
func (s *subscriber) step(ctx context.Context) error {
	wait := min(s.pacer.consider(s.acks.state(), s.conn.window()), s.echo.send(s.conn, s.acks.state()))
	a, err := s.conn.take(ctx, wait)
	if err != nil {
		return err
	}
	if len(a.packets) > 0 {
		s.echo.disturb()
		if s.idleTimeout > 0 {
			s.events.CaughtUp(false)
			s.mark = max(s.mark, s.stats().Watermark)
		}
		if err := s.emitAll(ctx, a.packets); err != nil {
			return err
		}
	}
	if acked := s.echo.receive(a.pongs); s.ledger.confirm(acked) {
		s.setPlace()
	}
	s.events.CaughtUp(s.subscribed && s.echo.silent())
	return nil
}

func (s *subscriber) emitAll(ctx context.Context, arrived []packets.Packet) error {
	for some := range slices.Chunk(arrived, min(s.events.BatchSize(), mostOwed)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.emit(ctx, some); err != nil {
			return err
		}
		s.pacer.heard(s.acks.state())
	}
	return nil
}

// emit emits the events of some packets. It returns io.EOF if Decode does.
func (s *subscriber) emit(ctx context.Context, some []packets.Packet) (end error) {
	for _, p := range some {
		switch p := p.(type) {
		case *packets.Publish:
			end = s.receive(ctx, p)
		case *packets.Suback:
			end = s.granted(p)
		}
		if isEnd(end) {
			break
		} else if end != nil {
			return end
		}
	}
	if err := s.events.flush(); err != nil {
		return err
	}
	s.setPlace()
	if s.place.Checkpointed() {
		s.acks.release(0) // of repeats
	} else {
		s.acks.release(s.ledger.Taken)
	}
	return end
}

func (s *subscriber) setPlace() {
	s.at.History = s.ledger.history
	s.place.Set(s.at)
}

func (s *subscriber) receive(ctx context.Context, m *packets.Publish) error {
	switch m.QoS {
	case 0:
		return s.decode(ctx, m, 0)
	case 1:
	default:
		return fmt.Errorf("a message on %.80q has QoS 2, so session %q is another program's: choose another ClientID", m.Topic, s.clientID)
	}
	entry := s.ledger.entryOf(m)
	if number, ok := s.ledger.repeat(entry, m.Duplicate); ok {
		s.acks.owe(m.PacketID, number)
		return nil
	}
	err := s.decode(ctx, m, entry)
	if err == nil || isEnd(err) {
		s.acks.owe(m.PacketID, s.ledger.add(entry, m.Duplicate))
	}
	return err
}

// decode adds a message's events to those in hand.
func (s *subscriber) decode(ctx context.Context, p *packets.Publish, entry uint64) error {
	if !slices.ContainsFunc(s.topics, func(filter string) bool { return selects(filter, p.Topic) }) {
		return s.passOver(p.Topic)
	}
	m := paho.PublishFromPacketPublish(p)
	index, err := s.events.decode(m)
	if err != nil && !isEnd(err) {
		return s.setAside(ctx, m, fmt.Errorf("decoding a message on %.200q: %w", p.Topic, err))
	}
	if s.lateFails && len(index) > 0 {
		// A repeat that failed the run would come again, and fail every later run too.
		lowest, highest := slices.Min(index), slices.Max(index)
		if lowest < s.mark && p.QoS > 0 && s.ledger.resembles(entry) {
			s.events.dropBelow(len(index), s.mark)
		}
		if mark := highest - s.lateness; mark <= highest { // or else it has overflowed
			s.mark = max(s.mark, mark)
		}
	}
	return err
}

func (s *subscriber) setAside(ctx context.Context, m *paho.Publish, cause error) error {
	if s.deadLetter == nil {
		return fmt.Errorf("%w: it stays in the session until Decode accepts it or a DeadLetter sets it aside", cause)
	}
	if err := s.deadLetter(ctx, m, cause); err != nil {
		return fmt.Errorf("setting aside a message on %.200q: %w", m.Topic, err)
	}
	s.events.CountDropped(1)
	return nil
}
