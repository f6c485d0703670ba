package natsjs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Subscription describes ordinary messages, which any program may have published.
// JetStream, Subject and Decode are required.
type Subscription[T any] struct {
	JetStream jetstream.JetStream
	// Subject chooses the messages, and may hold wildcards.
	Subject string
	// Stream names the JetStream stream. It is needed only if the subject does not
	// lead to exactly one, as with a mirror.
	Stream string
	// Decode turns a message into any number of events, and may keep it. It returns
	// [io.EOF] to end the stream. Any other error fails the run, unless there is a DeadLetter.
	Decode func(m *jetstream.RawStreamMsg, emit func(event.Event[T])) error
	// DeadLetter, if set, gets each message that Decode has refused, with an error that names
	// its subject and sequence. If it returns nil the message gives no events, and counts in
	// [stage.Stats].Dropped. After a restart it may get a message again.
	DeadLetter func(ctx context.Context, m *jetstream.RawStreamMsg, err error) error
	// Durable names a pull consumer through which each message is acknowledged once
	// a checkpoint holds it. It is made if it is absent, and no other reader may use
	// it. It needs [stage.Checkpoints] and nats-server 2.14. Without it nothing is
	// acknowledged, and the JetStream stream must have limits retention.
	Durable string
	// AllowGaps lets the source go on when messages may have expired, or been deleted
	// or replaced, before it could read them. By default that fails the run.
	AllowGaps bool
}

var filterSubject = regexp.MustCompile(`^((\*|[^.*>\pC\pZ]+)\.)*(\*|>|[^.*>\pC\pZ]+)$`)

func (s *Subscription[T]) check() error {
	var errs []error
	if s.JetStream == nil || s.Decode == nil {
		errs = append(errs, errors.New("a Subscription needs its JetStream and Decode"))
	}
	if !filterSubject.MatchString(s.Subject) {
		errs = append(errs, fmt.Errorf("subject %.80q must be words or wildcards joined by dots, with no space", s.Subject))
	}
	if strings.ContainsAny(s.Durable+s.Stream, ".*> /\\\t\r\n") {
		errs = append(errs, errors.New("the names of a Stream and a Durable cannot hold a dot, wildcard, space or slash"))
	}
	return errors.Join(errs...)
}

// Subscribe emits the events of ordinary messages, in the order in which the broker
// stored them, and waits for more. Its indexes are ticks unless the option
// [source.Times] or [source.OnArrival] says otherwise.
//
// It starts at the first message that the broker holds, or the first that the
// Durable has not acknowledged. Under [stage.Checkpoints] it goes on after the last
// message that the checkpoint holds, so each is counted once however the process
// ended. On a drain it finishes the messages in hand. A [source.IdleTimeout] counts
// only time in which it is connected and no message is pending.
//
// # Durables
//
// A deliver policy decides only where the first run begins. The source takes a checkpoint
// there, and from then on the checkpoint alone says what has been read. So MaxDeliver and
// AckWait lose nothing. DeliverLastPerSubject gives every message that was stored after the
// consumer was made. Of the earlier ones it gives each subject's last, unless a later one
// has replaced that before it is read.
//
// The broker cannot rewind a consumer with DeliverNew, DeliverLast or DeliverLastPerSubject
// to a given message. The source then catches up through a temporary consumer.
//
// When MaxAckPending messages are waiting, or 65,536, the source asks for a checkpoint
// early. An acknowledgement that is denied, or that does not reach the consumer from
// another account, fails the run.
//
// # Lost messages
//
// Without AllowGaps, the run fails in these cases:
//
//   - The subscription takes all the stream's subjects, and any message that was stored
//     after the first start has expired, or been purged, deleted or replaced before it was
//     read.
//   - It takes some subjects, with limits retention, and the start of the stream has been
//     removed beyond the source's place.
//   - It takes some subjects, with work-queue or interest retention, and the same has
//     happened while that place is older than MaxAge or the stream is nine tenths full.
//   - With interest retention, the Durable has expired or been deleted, and the stream has
//     dropped a message since the checkpoint.
//
// If it takes only some subjects, the removed messages may all have been of other ones. A
// message that is deleted or replaced in the middle of such a stream leaves no trace, and
// nor does a purge of a shared work queue or interest stream.
func Subscribe[T any](p *stage.Pipeline, s Subscription[T], opts ...source.Option) stage.Stream[T] {
	config := stage.SourceConfig{
		Name: "SubscribeJetStream(" + s.Subject + ")", Params: s.Stream, Err: s.check(),
		Kind: event.Ticks, Columns: []string{}, AcceptAfterDrain: true,
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&config)
		}
	}
	return stage.Resumable(p, config, func(ctx context.Context, e *stage.Emitter[T], place *stage.Place[cursor]) error {
		r := &subscriber[T]{Subscription: s, pipeline: p, emitter: e, place: place}
		err := r.run(countingFailures(ctx, e.CountFailure))
		if err == io.EOF { //nolint:errorlint // a cut-off message may wrap one, and that is no end
			return nil
		}
		return err
	})
}
