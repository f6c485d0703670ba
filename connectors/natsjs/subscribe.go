package natsjs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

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
	// [io.EOF] to end the stream, and any other error fails the run.
	Decode func(m *jetstream.RawStreamMsg, emit func(event.Event[T])) error
	// Durable names a pull consumer through which each message is acknowledged once
	// a checkpoint holds it. It is made if it is absent, and no other reader may use
	// it. It needs [stage.Checkpoints] and nats-server 2.14. Without it nothing is
	// acknowledged, and the JetStream stream must have limits retention.
	Durable string
	// AllowGaps lets the source go on when messages may have expired or been purged
	// before it could read them. By default that fails the run.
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
// ended. On a drain it finishes the messages in hand.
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
		err := r.run(ctx)
		if err == io.EOF { //nolint:errorlint // a cut-off message may wrap one, and that is no end
			return nil
		}
		return err
	})
}

// cursor is what a checkpoint holds of a subscription.
type cursor struct {
	Seq     uint64    // every message up to this one has been emitted, or has another subject
	Created time.Time // of the JetStream stream
}

type subscriber[T any] struct {
	Subscription[T]
	pipeline *stage.Pipeline
	emitter  *stage.Emitter[T]
	place    *stage.Place[cursor]

	at      cursor
	feed    *feed
	durable *durable // nil without one
	batch   []*delivery
	events  event.Batch[T]
}

const subscriberPrefetch = 512

func (r *subscriber[T]) run(ctx context.Context) error {
	if r.Durable != "" && !r.place.Checkpointed() {
		return errors.New("a Durable acknowledges only what a checkpoint holds: add stage.Checkpoints, or leave Durable empty to read without acknowledging")
	}
	r.at, _ = r.place.Restored()
	if r.Durable != "" {
		r.durable = newDurable(r.JetStream, r.Durable, r.at.Seq)
		r.place.OnSaved(r.durable.acknowledge)
	}
	r.place.Set(r.at)
	if err := r.open(ctx); err != nil {
		return err
	}
	defer r.feed.stop(ctx)
	for {
		if err := r.gather(ctx); err != nil {
			return err
		}
		if err := r.checkGap(ctx); err != nil {
			return err
		}
		if err := r.emit(); err != nil {
			return err
		}
		if r.durable != nil && r.durable.full() {
			// The broker sends no more until some are acknowledged.
			if err := r.pipeline.Checkpoint(ctx); err != nil {
				return err
			}
		}
	}
}

func (r *subscriber[T]) open(ctx context.Context) error {
	s, subject, err := findSubscribed(ctx, r.JetStream, r.Stream, r.Subject)
	if err != nil {
		return err
	}
	if r.durable == nil && s.config.Retention != jetstream.LimitsPolicy {
		return fmt.Errorf("stream %s keeps messages until they are acknowledged: give the Subscription a Durable", s.config.Name)
	}
	if err := s.mustReach(r.at.Seq, r.at.Created); err != nil {
		return err
	}
	r.at.Created = s.created
	r.feed = &feed{store: s, subjects: []string{subject}, prefetch: subscriberPrefetch, seq: r.at.Seq}
	if r.durable != nil {
		r.feed.rewind = func(ctx context.Context) (*jetstream.ConsumerInfo, error) {
			return r.durable.rewind(ctx, s, subject, r.AllowGaps)
		}
	}
	return nil
}

// gather waits up to a second for a message, and takes those that have come with it.
func (r *subscriber[T]) gather(ctx context.Context) error {
	clear(r.batch)
	r.batch = r.batch[:0]
	if err := ctx.Err(); err != nil {
		return err
	}
	deadline := time.Now().Add(time.Second)
	for size := min(r.emitter.BatchSize(), subscriberPrefetch); len(r.batch) == 0 || len(r.batch) < size && r.feed.ready(); {
		d, err := r.feed.next(ctx, deadline)
		if d == nil {
			return err
		}
		r.batch = append(r.batch, d)
		deadline = time.Time{}
	}
	return nil
}

// emit decodes the messages in hand, other than those that have come before, and
// emits their events. It returns io.EOF if Decode does.
func (r *subscriber[T]) emit() (failure error) {
	clear(r.events.Values)
	r.events.Index, r.events.Values = r.events.Index[:0], r.events.Values[:0]
	for _, d := range r.batch {
		failure = r.decode(d)
		if failure != nil && failure != io.EOF { //nolint:errorlint // as in Subscribe
			return fmt.Errorf("decoding message %d on %.80q: %w", d.Sequence, d.Subject, failure)
		}
		if failure != nil {
			break
		}
	}
	if err := r.emitter.EmitBatch(r.events.Index, r.events.Values); err != nil {
		return err
	}
	r.place.Set(r.at)
	return failure
}

func (r *subscriber[T]) decode(d *delivery) error {
	if r.durable != nil {
		r.durable.received(d)
	}
	if d.Sequence <= r.at.Seq {
		return nil
	}
	r.at.Seq = d.Sequence
	if isMarker(&d.RawStreamMsg) {
		return nil
	}
	return r.Decode(new(d.RawStreamMsg), func(e event.Event[T]) {
		r.events.Index, r.events.Values = append(r.events.Index, e.Index), append(r.events.Values, e.Value)
	})
}
