package mqtt

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/eclipse/paho.golang/paho"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Subscription describes the messages to read. Broker, ClientID, Topics and Decode are
// required.
type Subscription[T any] struct {
	Broker Broker
	// ClientID names the session, which the broker is asked to keep for ever. It must
	// stay the same across restarts, and no other client may use it.
	ClientID string
	// Topics are filters, which may hold wildcards but must not overlap. A later run may
	// have more of them.
	Topics []string
	// Decode turns a message into any number of events, and may keep it. It returns
	// [io.EOF] to end the stream. Any other error fails the run, unless there is a DeadLetter.
	Decode func(m *paho.Publish, emit func(event.Event[T])) error
	// DeadLetter, if set, is given each message that Decode fails on. If it returns nil,
	// the message counts as dropped in [stage.Stats], none of its events is emitted, and it
	// is acknowledged like any other. After a kill it may be given a message again.
	DeadLetter func(ctx context.Context, m *paho.Publish, err error) error
	// Retained asks for the message that the broker retains for each topic, when the job
	// first subscribes and not after a restart. Those have Retain set. They may be of any
	// age, and come in no order.
	Retained bool
	// AllowGaps lets the source go on when the broker has lost the session, and with it
	// any number of messages. [stage.Stats] counts that as one dropped. By default it fails
	// the run with [ErrSessionLost]. It also lets a run give up topics, and drop the messages
	// that the session holds of others than its own.
	AllowGaps bool
}

// ErrSessionLost is what [errors.Is] finds when the broker no longer has a subscription's session.
var ErrSessionLost = errors.New("the broker has lost the session")

// Subscribe emits the events of messages in the order in which they arrive, and waits
// for more. Its indexes are ticks unless the option [source.Times] or [source.OnArrival]
// says otherwise.
//
// Under [stage.Checkpoints] a message is acknowledged once a checkpoint holds it, so each
// that was published with QoS 1 or 2 is emitted at least once, however the process ends.
// The source asks for a checkpoint whenever the broker may be waiting for one. Without
// checkpoints a message is acknowledged once the pipeline has admitted it.
//
// If a run's first connection cannot be made, the run fails. A later one is tried until
// the broker refuses it for good. On a drain the source finishes the messages in hand, and
// leaves the rest in the session.
//
// # Repeats
//
// A broker sends a message again if its acknowledgement was lost. The source emits it once
// if the broker numbers messages in turn, as Mosquitto does. With other brokers, and before
// a session's first acknowledgement, it may emit it again.
//
// The source remembers a checksum of the last 4,096 messages, and of all that may be
// unacknowledged. If one of those comes again, its late events are dropped and counted in
// [stage.Stats].Dropped. If there is a late policy, that gets them instead.
//
// # Early checkpoints
//
// The source reads on while it waits for a checkpoint. It asks for one:
//
//   - when 250 messages are unacknowledged, since after a kill those take up room in the
//     broker's queue;
//   - after a second with no message if any is, or after 0.1 seconds if ten or more are;
//   - at once, if as many are as when the broker last fell silent.
//
// # Silence and lost sessions
//
// A [source.IdleTimeout] counts only while every message has been acknowledged and the
// broker answers pings. Those go out four times in a timeout, and at least once a second. A
// connection that dies without a word counts as silence for up to two such pauses.
//
// A lost session goes unnoticed only if the job or its connection dies during the very
// handshake that would have shown it, since that leaves an empty session.
func Subscribe[T any](p *stage.Pipeline, s Subscription[T], opts ...source.Option) stage.Stream[T] {
	config := stage.SourceConfig{
		Name: "SubscribeMQTT(" + s.ClientID + ")", // the topics are in the position, since more may be added
		Kind: event.Ticks, Columns: []string{}, AcceptAfterDrain: true,
	}
	r := &subscriber{pipeline: p, topics: slices.Clone(s.Topics), deadLetter: s.DeadLetter, retained: s.Retained, allowGaps: s.AllowGaps}
	r.configure(&config, s.Broker, s.ClientID, s.Decode != nil, opts)
	stream := stage.Resumable(p, config, func(ctx context.Context, e *stage.Emitter[T], place *stage.Place[position]) error {
		b := &batchOf[T]{Emitter: e, decoder: s.Decode}
		b.emit = b.add
		return r.run(ctx, b, place)
	})
	r.stats = stream.Stats
	return stream
}

// batch is the events on their way to the emitter, without their type.
type batch interface {
	BatchSize() int
	CaughtUp(bool)
	CountDropped(n int)
	CountFailure()

	// decode adds the events of a message, unless it is bad, and returns their indexes.
	decode(*paho.Publish) ([]event.Index, error)
	// dropBelow removes those of the last n events that have an index below mark.
	dropBelow(n int, mark event.Index)
	flush() error
}

type batchOf[T any] struct {
	*stage.Emitter[T]
	decoder func(*paho.Publish, func(event.Event[T])) error
	emit    func(event.Event[T]) // add, made once
	index   []event.Index
	values  []T
}

func (b *batchOf[T]) add(e event.Event[T]) {
	b.index, b.values = append(b.index, e.Index), append(b.values, e.Value)
}

func (b *batchOf[T]) cut(n int) {
	clear(b.values[n:])
	b.index, b.values = b.index[:n], b.values[:n]
}

func (b *batchOf[T]) decode(m *paho.Publish) ([]event.Index, error) {
	before := len(b.index)
	err := b.decoder(m, b.emit)
	if err != nil && !isEnd(err) {
		b.cut(before)
	}
	return b.index[before:], err
}

func (b *batchOf[T]) dropBelow(n int, mark event.Index) {
	kept := len(b.index) - n
	for i := kept; i < len(b.index); i++ {
		if b.index[i] >= mark {
			b.index[kept], b.values[kept] = b.index[i], b.values[i]
			kept++
		}
	}
	b.CountDropped(len(b.index) - kept)
	b.cut(kept)
}

func (b *batchOf[T]) flush() error {
	defer b.cut(0)
	return b.EmitBatch(b.index, b.values)
}

// isEnd reports whether err is Decode's word that the stream is over.
func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // a cut-off message may wrap one, and that is no end
}
