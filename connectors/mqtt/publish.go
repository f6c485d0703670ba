package mqtt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/eclipse/paho.golang/paho"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Publication describes the messages to write. Broker and Topic are required.
type Publication[T any] struct {
	Broker Broker
	// ClientID names a persistent session, which no other client may use. Without one the
	// sink has a random name, and its session ends with its connection. That loses nothing,
	// since the sink itself keeps each message until it is acknowledged.
	ClientID string
	// Topic is where the messages go, unless Encode gives them another.
	Topic string
	// Encode sets the message's Payload, and may change its Topic, Retain and Properties.
	// Put text from the data into a topic with [Level]. By default the payload is the value
	// as [json.Marshal] writes it, without the index.
	Encode func(e event.Event[T], m *paho.Publish) error
}

// Publish sends one message with QoS 1 for each event of s, in order. When Run returns
// nil, the broker has acknowledged them all, and a checkpoint waits for those before it.
//
// Each is sent at least once. After an outage, those that had not been acknowledged are
// sent again, and after a kill, those since the last checkpoint.
//
// If a run's first connection cannot be made, or the broker refuses a message, the run
// fails. A later connection is tried until the broker refuses it for good.
func Publish[T any](s stage.Stream[T], to Publication[T]) {
	if to.Encode == nil {
		to.Encode = encodeJSON
	}
	out, spec := newSender(to.Broker, to.ClientID, to.Topic)
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		defer out.stop()
		err := out.start(ctx, in.CountFailure)
		for err == nil {
			var b event.Batch[T]
			if b, err = in.Next(); errors.Is(err, io.EOF) {
				return out.settle(ctx)
			} else if err != nil {
				return err
			}
			err = out.sendAll(ctx, in.Info().Kind, b.Index, func(i int, m *paho.Publish) error {
				return to.Encode(event.Event[T]{Index: b.Index[i], Value: b.Values[i]}, m)
			})
			if err == nil && in.Idle() { // a failure must not wait for the next event
				err = out.settle(ctx)
			}
		}
		return err
	})
}

func encodeJSON[T any](e event.Event[T], m *paho.Publish) (err error) {
	m.Payload, err = json.Marshal(e.Value)
	return err
}

// checkMessage refuses what Encode must not do, and what paho would cut short.
func checkMessage(m *paho.Publish) error {
	if m.QoS != 1 {
		return errors.New("its QoS must stay 1")
	}
	err := checkTopic(m.Topic)
	p := m.Properties
	if err != nil || p == nil {
		return err
	}
	switch {
	case p.TopicAlias != nil || p.SubscriptionIdentifier != nil:
		return errors.New("it cannot have a TopicAlias or a SubscriptionIdentifier")
	case len(p.CorrelationData) > maxText:
		return fmt.Errorf("its CorrelationData has %d bytes, and MQTT allows %d", len(p.CorrelationData), maxText)
	case p.ResponseTopic != "":
		err = checkTopic(p.ResponseTopic)
	}
	for _, u := range p.User {
		err = errors.Join(err, checkText("the name of a property", u.Key), checkText("the value of a property", u.Value))
	}
	return errors.Join(err, checkText("ContentType", p.ContentType))
}
