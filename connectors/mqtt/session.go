package mqtt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/eclipse/paho.golang/packets"
)

// subscribe takes up the session on a new connection, and asks for the topics.
func (s *subscriber) subscribe() error {
	if err := s.checkSession(); err != nil {
		return err
	}
	s.subscribed, s.echo = false, newEcho(s.idleTimeout)
	s.ledger.expectRepeats(s.acks.restart(s.conn))

	if stale := s.staleTopics(); len(stale) > 0 {
		if err := s.conn.sendPacket(&packets.Unsubscribe{PacketID: 2, Topics: stale}); err != nil {
			return err
		}
	}
	request := &packets.Subscribe{PacketID: 1}
	for _, filter := range s.topics {
		o := packets.SubOptions{Topic: filter, QoS: 1, RetainHandling: packets.RetainDoNotSend}
		if s.retained && !slices.Contains(s.at.Topics, filter) {
			o.RetainHandling = packets.RetainSendOnSubscribe
		}
		request.Subscriptions = append(request.Subscriptions, o)
	}
	return s.conn.sendPacket(request)
}

// staleTopics returns those that the session has, and this run does not read.
func (s *subscriber) staleTopics() []string {
	return slices.DeleteFunc(slices.Clone(s.at.Topics), func(filter string) bool { return slices.Contains(s.topics, filter) })
}

// passOver deals with a message that the session has for another subscription.
func (s *subscriber) passOver(topic string) error {
	if !s.allowGaps {
		return fmt.Errorf("session %q has a message on %.200q, which is none of the Topics: "+
			"add that, choose another ClientID, or set AllowGaps to drop such messages", s.clientID, topic)
	}
	s.events.CountDropped(1)
	return nil
}

func (s *subscriber) checkSession() error {
	welcome := s.conn.welcome
	expiry := welcome.Properties.SessionExpiryInterval
	switch {
	case s.allowGaps:
		if len(s.at.Topics) > 0 && !welcome.SessionPresent {
			s.events.CountDropped(1)
		}
	case expiry != nil && *expiry == 0:
		return errors.New("the broker keeps no session, so it would drop what comes during an outage: set AllowGaps to accept that")
	case len(s.at.Topics) > 0 && !welcome.SessionPresent:
		s.conn.abandon() // or the next run would take this connection's session for the old one
		return fmt.Errorf("%w %q, and the messages in it: set AllowGaps to go on without them", ErrSessionLost, s.clientID)
	}
	return nil
}

// granted checks the broker's answer to subscribe.
func (s *subscriber) granted(answer *packets.Suback) error {
	if len(answer.Reasons) != len(s.topics) {
		return fmt.Errorf("the broker answered for %d topics of %d", len(answer.Reasons), len(s.topics))
	}
	for i, code := range answer.Reasons {
		if code != packets.SubackGrantedQoS1 {
			return fmt.Errorf("the broker refused topic %.80q with QoS 1: %s", s.topics[i], reason(code, answer.Reason(i), answer.Properties))
		}
	}
	s.subscribed = true
	if !slices.Equal(s.at.Topics, s.topics) {
		s.at.Topics = s.topics
		s.pacer.urgent = s.place.Checkpointed() // so that a run after an early kill expects the session
	}
	return nil
}
