package mqtt

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// These bound the messages that wait for an acknowledgement.
const (
	mostPending      = 1024
	mostPendingBytes = 8 << 20
)

const duplicateFlag = 1 << 3 // in the first byte of a PUBLISH

// sender keeps messages until the broker has acknowledged them.
type sender struct {
	mu sync.Mutex // held by the sink, or by a checkpoint that waits for it
	link
	topic   string
	pending []outgoing
	written int // of those, on the present connection
	bytes   int
	lastID  uint16
	stopped bool
}

type outgoing struct {
	id         uint16
	topic      string
	data       []byte
	sent, done bool
}

func newSender(b Broker, clientID, topic string) (*sender, stage.Spec) {
	e, err := newEndpoint(b)
	s := &sender{link: link{endpoint: e, clientID: clientID, expiry: neverExpires}, topic: topic}
	spec := stage.Spec{
		Name: "PublishMQTT(" + topic + ")", Err: errors.Join(err, checkTopic(topic), checkText("ClientID", clientID)),
		State: stage.Stateless(), Commit: stage.Commit{Prepare: s.settle},
	}
	if clientID == "" {
		s.clientID, s.expiry = "braid"+rand.Text()[:18], 0 // every broker accepts 23 letters and digits
	} else {
		spec.Claims = fmt.Sprintf("the ClientID %q at %s", clientID, e.address)
	}
	return s, spec
}

func (s *sender) start(ctx context.Context, countFailure func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.countFailure = countFailure
	if err := s.open(ctx); err != nil {
		return err
	}
	if most := s.conn.welcome.Properties.MaximumQOS; most != nil && *most == 0 {
		return errors.New("the broker does not accept QoS 1")
	}
	return nil
}

func (s *sender) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	s.close()
}

// sendAll sends a message for each index, which fill completes.
func (s *sender) sendAll(ctx context.Context, kind event.Kind, index []event.Index, fill func(int, *paho.Publish) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, at := range index {
		m := &paho.Publish{QoS: 1, Topic: s.topic}
		err := fill(i, m)
		if err == nil {
			err = s.add(m)
		}
		if err != nil {
			return fmt.Errorf("encoding the event at index %s: %w", kind.Format(at), err)
		}
		s.write()
		for len(s.pending) > s.written || len(s.pending) >= mostPending || s.bytes >= mostPendingBytes {
			if err := s.await(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle returns once the broker has acknowledged every message.
func (s *sender) settle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) > 0 {
		if s.stopped {
			return fmt.Errorf("the sink has stopped with %d messages unacknowledged", len(s.pending))
		}
		if err := s.await(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) add(m *paho.Publish) error {
	if err := checkMessage(m); err != nil {
		return err
	}
	m.PacketID = s.lastID%packetIDs + 1
	data, err := encode(m.Packet())
	if err != nil {
		return err
	}
	limits := s.conn.welcome.Properties
	if most := limits.MaximumPacketSize; most != nil && int64(len(data)) > int64(*most) {
		return fmt.Errorf("its message on %.200q takes %d bytes, and the broker accepts %d", m.Topic, len(data), *most)
	}
	if m.Retain && limits.RetainAvailable != nil && *limits.RetainAvailable == 0 {
		return errors.New("the broker does not retain messages")
	}
	s.pending = append(s.pending, outgoing{id: m.PacketID, topic: m.Topic, data: data})
	s.lastID, s.bytes = m.PacketID, s.bytes+len(data)
	return nil
}

// write sends as many messages as the broker's window has room for.
func (s *sender) write() {
	for ; s.written < min(len(s.pending), s.conn.window()); s.written++ {
		m := &s.pending[s.written]
		if m.data[0] &^= duplicateFlag; m.sent && s.conn.welcome.SessionPresent {
			m.data[0] |= duplicateFlag
		}
		if !m.done {
			s.conn.send(m.data)
			m.sent = true
		}
	}
}

// await waits for some acknowledgements, or for a connection in place of one that is lost.
func (s *sender) await(ctx context.Context) error {
	a, err := s.conn.take(ctx, never)
	if err != nil {
		if err := s.reopen(ctx, err); err != nil {
			return err
		}
		s.written = 0
	}
	for _, p := range a.packets {
		switch p := p.(type) {
		case *packets.Puback:
			if err := s.acknowledged(p); err != nil {
				return err
			}
		case *packets.Publish:
			return fmt.Errorf("session %q has subscriptions: give the Publication a ClientID of its own, or none", s.clientID)
		}
	}
	s.write()
	return nil
}

func (s *sender) acknowledged(p *packets.Puback) error {
	if s.written == 0 {
		return nil
	}
	i := (int(p.PacketID) - int(s.pending[0].id) + packetIDs) % packetIDs
	if i >= s.written {
		return nil
	}
	if p.ReasonCode >= packets.PubackUnspecifiedError {
		return fmt.Errorf("the broker refused a message on %.200q: %s", s.pending[i].topic, reason(p.ReasonCode, p.Reason(), p.Properties))
	}
	s.pending[i].done, s.shortLives = true, 0
	for s.written > 0 && s.pending[0].done {
		s.bytes -= len(s.pending[0].data)
		s.pending[0] = outgoing{}
		s.pending, s.written = s.pending[1:], s.written-1
	}
	return nil
}
