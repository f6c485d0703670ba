package natsjs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

var subscriberPrefetch = pull{messages: 512, bytes: 4 << 20}

// caughtUpFor is how long a step's finding that nothing is pending holds. A step hears from the
// broker and takes about a second, so one that takes longer may be in an outage that nothing has shown.
const caughtUpFor = 2 * time.Second

// subscriber runs one subscription.
type subscriber[T any] struct {
	Subscription[T]
	pipeline *stage.Pipeline
	emitter  *stage.Emitter[T]
	place    *stage.Place[cursor]

	at     cursor
	feed   *feed
	batch  []*delivery
	events event.Batch[T]
	ahead  sighting    // where the stream ended a while ago, which the cursor has yet to reach
	doubt  *time.Timer // ends the time for which the source counts as caught up

	// These are for a Durable.
	durable  *durable
	acks     *acks
	rewound  *rewound
	detour   detour
	detoured uint64 // the last sequence that a detour has reached
}

func (r *subscriber[T]) run(ctx context.Context) error {
	if r.Durable != "" && !r.place.Checkpointed() {
		return errors.New("a Durable acknowledges only what a checkpoint holds: add stage.Checkpoints, or leave Durable empty to read without acknowledging")
	}
	r.fallBehind()
	r.doubt = time.AfterFunc(caughtUpFor, r.fallBehind)
	defer r.doubt.Stop()
	r.at, _ = r.place.Restored()
	r.place.Set(r.at)
	if err := r.open(ctx); err != nil {
		return err
	}
	defer r.feed.stop(ctx)
	for {
		if err := r.step(ctx); err != nil {
			return err
		}
	}
}

func (r *subscriber[T]) open(ctx context.Context) error {
	s, subject, err := findSubscribed(ctx, r.JetStream, r.Stream, r.Subject)
	if err != nil {
		return err
	}
	if r.Durable == "" && s.config.Retention != jetstream.LimitsPolicy {
		return fmt.Errorf("stream %s keeps messages until they are acknowledged: give the Subscription a Durable", s.config.Name)
	}
	if err := s.mustReach(r.at.reached(), r.at.Created, r.at.Seen); err != nil {
		return err
	}
	r.at.begin(s.stream.CachedInfo())
	r.feed = &feed{store: s, subjects: []string{subject}, prefetch: subscriberPrefetch, seq: r.at.Seq, onLoss: r.fallBehind}
	if r.Durable != "" {
		r.durable = &durable{store: s, name: r.Durable, subject: subject}
		r.acks = &acks{store: s, name: r.Durable, saved: r.at.Seq}
		r.feed.attach = r.attach
		r.place.OnSaved(r.acks.acknowledge)
	}
	r.setPlace()
	return nil
}

func (r *subscriber[T]) setPlace() {
	r.feed.saw(r.at.reached(), r.at.Time)
	r.at.Created, r.at.Seen = r.feed.identity()
	r.place.Set(r.at)
}

func (r *subscriber[T]) fallBehind() { r.emitter.CaughtUp(false) }

// checkpoint takes one now, unless a suspend is about to.
func (r *subscriber[T]) checkpoint(ctx context.Context) error {
	err := r.pipeline.Checkpoint(ctx)
	if errors.Is(err, stage.ErrStopped) {
		return ctx.Err()
	}
	return err
}

// step emits the messages that come within a second.
func (r *subscriber[T]) step(ctx context.Context) error {
	if err := r.gather(ctx); err != nil {
		return err
	}
	r.emitter.Behind(r.feed.behind())
	caughtUp := r.feed.drained() && r.detour.until == 0
	if !caughtUp {
		r.fallBehind()
	}
	if len(r.batch) == 0 && !r.detour.overshot {
		if err := r.idle(ctx); err != nil {
			return err
		}
	}
	if err := r.checkBatch(ctx); err != nil {
		return err
	}
	full, err := r.noteBatch()
	if err != nil {
		return err
	}
	if err := r.emit(ctx); err != nil {
		return err
	}
	r.endDetour(ctx)
	if full { // the broker sends no more until some are acknowledged
		r.fallBehind()
		return r.checkpoint(ctx)
	}
	r.doubt.Reset(caughtUpFor)
	r.emitter.CaughtUp(caughtUp)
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
	for size := min(r.emitter.BatchSize(), subscriberPrefetch.messages); len(r.batch) == 0 || len(r.batch) < size && r.feed.ready(); {
		d, err := r.feed.next(ctx, deadline)
		if d == nil {
			return err
		}
		if r.detour.snapshot && d.Sequence > r.detour.until {
			r.detour.overshot = true
			return nil
		}
		r.batch = append(r.batch, d)
	}
	return nil
}

// idle moves the cursor past other subjects' messages, so that their expiry does not
// look like a gap.
func (r *subscriber[T]) idle(ctx context.Context) error {
	passed := r.feed.passed()
	if r.detour.snapshot {
		passed = min(passed, r.detour.until)
	}
	info, err := r.feed.current(ctx)
	if err != nil {
		return err
	}
	if err := r.checkSkips(r.skips(passed), info); err != nil {
		return err
	}
	r.at.Seq = max(r.at.Seq, passed)
	r.feed.seq = r.at.Seq

	// What follows the end of the stream at some time was stored after that time.
	for _, end := range []sighting{r.ahead, sightingOf(info)} {
		r.ahead = end
		if r.at.Seq < end.Seq {
			break
		}
		if end.At.After(r.at.Time) {
			r.at.Time = end.At
		}
	}
	return nil
}

func (r *subscriber[T]) checkBatch(ctx context.Context) error {
	skips := r.skips(0)
	if len(skips) == 0 || r.AllowGaps {
		return nil
	}
	info, err := r.feed.current(ctx)
	if err != nil {
		return err
	}
	return r.checkSkips(skips, info)
}

// noteBatch has the messages in hand acknowledged in time, if they are the durable's.
func (r *subscriber[T]) noteBatch() (full bool, err error) {
	if r.acks == nil || r.detour.until > 0 {
		return false, nil
	}
	return r.acks.received(r.batch)
}

// emit decodes the messages in hand, other than those that have come before, and
// emits their events. It returns io.EOF if Decode does.
func (r *subscriber[T]) emit(ctx context.Context) (end error) {
	clear(r.events.Values)
	r.events.Index, r.events.Values = r.events.Index[:0], r.events.Values[:0]
	for _, d := range r.batch {
		before := r.events.Len()
		err := r.decode(d)
		if err == io.EOF { //nolint:errorlint // as in Subscribe
			end = err
			break
		}
		if err != nil {
			clear(r.events.Values[before:])
			r.events.Index, r.events.Values = r.events.Index[:before], r.events.Values[:before]
			if err := r.refuse(ctx, d, err); err != nil {
				return err
			}
		}
	}
	if err := r.emitter.EmitBatch(r.events.Index, r.events.Values); err != nil {
		return err
	}
	r.setPlace()
	return end
}

// refuse deals with a message that could not be decoded.
func (r *subscriber[T]) refuse(ctx context.Context, d *delivery, cause error) error {
	cause = fmt.Errorf("decoding message %d on %.80q: %w", d.Sequence, d.Subject, cause)
	if r.DeadLetter == nil || errors.Is(cause, stage.ErrStopped) {
		return cause
	}
	if err := r.DeadLetter(ctx, new(d.RawStreamMsg), cause); err != nil {
		if errors.Is(err, cause) {
			return err
		}
		return fmt.Errorf("%s; DeadLetter: %w", cause.Error(), err)
	}
	r.emitter.CountDropped(1)
	return nil
}

func (r *subscriber[T]) decode(d *delivery) error {
	if d.Sequence <= r.at.Seq {
		return nil
	}
	r.at.reach(d)
	if isMarker(&d.RawStreamMsg) {
		return nil
	}
	return r.Decode(new(d.RawStreamMsg), func(e event.Event[T]) {
		r.events.Index, r.events.Values = append(r.events.Index, e.Index), append(r.events.Values, e.Value)
	})
}
