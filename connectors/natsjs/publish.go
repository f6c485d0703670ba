package natsjs

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Publication describes ordinary messages, which any program can read. JetStream
// and Subject are required.
type Publication[T any] struct {
	JetStream jetstream.JetStream
	// Subject is where the messages go. A JetStream stream must store it, unless
	// Encode gives every message another.
	Subject string
	// Encode sets the message's Data, and may change its Subject and add to its
	// Header, also an id of its own. By default the data is the value as
	// [json.Marshal] writes it, without the index.
	Encode func(e event.Event[T], m *nats.Msg) error
	// AllowRepeats lets the sink publish a message when nothing can tell whether it
	// has been stored before. By default that fails the run.
	AllowRepeats bool
}

// Publish stores one ordinary message for each event of s. When Run returns nil,
// the broker has acknowledged them all.
//
// Each is stored once, also if an acknowledgement is lost or, under
// [stage.Checkpoints], the process is killed. The broker drops a repeat by its header
// Nats-Msg-Id. Where it may have forgotten the id, the sink looks for the message in
// the JetStream stream. If that may have removed it too, the run fails.
//
// The id is a random name that the checkpoints keep, the index, a count within the index,
// and a hash of the subject and data. If Encode gives an id, the message has the random
// name in the header Braid-Writer. For a message that may have been sent before, the sink
// does the first of these that applies:
//
//   - If the stream's Duplicates window still covers it and the server is the same, the
//     sink sends it.
//   - If the stream still holds all that it has taken since, the sink looks through those
//     messages, and sends only what is missing.
//   - If the stream has one replica and still knows the id, the sink leaves it out.
//   - The run fails, unless the publication has AllowRepeats. That mostly happens on a work
//     queue whose workers went on during a long outage, or whose server restarted.
//
// Up to 512 messages are on their way at once.
func Publish[T any](s stage.Stream[T], to Publication[T]) {
	err := checkLiteral(to.Subject)
	if to.JetStream == nil {
		err = errors.Join(err, errors.New("the Publication's JetStream is nil"))
	}
	if to.Encode == nil {
		to.Encode = encodeJSON
	}
	p := &publisher[T]{Publication: to, ids: ids{Run: rand.Text()}}
	p.sender = newSender(to.JetStream, to.AllowRepeats, &p.ids.Run)
	p.replay = replay{sender: p.sender, past: &p.ids.Past}
	stage.Sink(s, stage.Spec{
		Name: "PublishJetStream(" + to.Subject + ")", Err: err,
		State: stage.Remember(&p.ids), Commit: stage.Commit{Prepare: p.prepare},
	}, p.run)
}

func encodeJSON[T any](e event.Event[T], m *nats.Msg) (err error) {
	m.Data, err = json.Marshal(e.Value)
	return err
}

// ids names messages so that a resumed run gives a repeat the same id.
type ids struct {
	Run   string      `checkpoint:"Run"`   // random, and kept for as long as there are checkpoints
	Index event.Index `checkpoint:"Index"` // of the last event
	Ties  int64       `checkpoint:"Ties"`  // the events so far at that index
	Past  past        `checkpoint:"Past"`
}

// next includes a hash of the message, since after a kill a live feed may bring
// another event at the same place, and the broker must not drop that.
func (s *ids) next(at event.Index, m *nats.Msg) string {
	if at != s.Index {
		s.Index, s.Ties = at, 0
	}
	s.Ties++
	h := fnv.New64a()
	_, _ = h.Write([]byte(m.Subject + " ")) // a hash never fails
	_, _ = h.Write(m.Data)
	return fmt.Sprintf("%s.%d.%d.%x", s.Run, at, s.Ties, h.Sum64())
}

type publisher[T any] struct {
	Publication[T]
	ids    ids
	sender *sender
	replay replay
}

func (p *publisher[T]) prepare(ctx context.Context) error {
	if err := p.sender.settleAll(ctx); err != nil {
		return err
	}
	p.replay.prepare(ctx, p.Subject)
	return nil
}

func (p *publisher[T]) run(ctx context.Context, in *stage.Reader[T]) error {
	ctx = countingFailures(ctx, in.CountFailure)
	p.replay.begin(in.Overran())
	for {
		b, err := in.Next()
		if errors.Is(err, io.EOF) {
			return p.sender.settleAll(ctx)
		}
		if err != nil {
			return err
		}
		for i, at := range b.Index {
			m, err := p.message(event.Event[T]{Index: at, Value: b.Values[i]})
			if err != nil {
				return fmt.Errorf("encoding the event at index %s: %w", in.Info().Kind.Format(at), err)
			}
			if err := p.replay.send(ctx, m); err != nil {
				return err
			}
		}
		if in.Idle() { // a failure must not wait for the next event
			if err := p.sender.settleAll(ctx); err != nil {
				return err
			}
		}
	}
}

func (p *publisher[T]) message(e event.Event[T]) (*nats.Msg, error) {
	m := nats.NewMsg(p.Subject)
	if err := p.Encode(e, m); err != nil {
		return nil, err
	}
	if m.Subject != p.Subject {
		if err := checkLiteral(m.Subject); err != nil {
			return nil, err
		}
	}
	// The message outlasts the call, in which Encode may have lent its own buffer or header.
	m = &nats.Msg{Subject: m.Subject, Header: maps.Clone(m.Header), Data: slices.Clone(m.Data)}
	if m.Header == nil {
		m.Header = nats.Header{}
	}
	if m.Header.Get(jetstream.MsgIDHeader) == "" {
		m.Header.Set(jetstream.MsgIDHeader, p.ids.next(e.Index, m))
	} else {
		m.Header.Set(writerHeader, p.ids.Run) // an audit knows the message by this instead
	}
	return m, nil
}
