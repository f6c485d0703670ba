package natsjs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A partition whose messages have all expired looks like a new one. So on a stream
// that expires messages, a writer leaves a note that its share has been begun. The
// note is the metadata of a durable consumer that nobody pulls from, since that
// outlasts the messages, goes with the stream, and leaves its config alone.
const (
	noteTopic   = "braid.topic"
	noteWorker  = "braid.worker"
	noteWorkers = "braid.workers"
	noteEnded   = "braid.ended"
	noteOlder   = "braid.older" // the whole topic had been begun before it had a note
)

// notes is what a stream knows of a topic, beside its messages.
type notes struct {
	shares []map[string]string
	older  bool
}

// of says what the notes know of a partition.
func (all notes) of(p *partition) (begun, ended bool) {
	for _, note := range all.shares {
		workers, _ := strconv.Atoi(note[noteWorkers]) // 0 if someone has changed it
		if workers > 0 && note[noteWorker] == strconv.Itoa(p.number%workers) {
			begun = true
			ended = ended || note[noteEnded] == "true"
		}
	}
	return begun || all.older, ended
}

// notes finds those of the partition's topic. A topic may have none although it has
// been written: release dd1bdef left none, and limits or permissions can rule them
// out. That shows only if the stream stores nothing else, and has lost messages.
func (p *partition) notes(ctx context.Context) (all notes, err error) {
	info, err := p.current(ctx)
	if err != nil {
		return all, err
	}
	err = p.retry(ctx, "CONSUMER.LIST", func(ctx context.Context) error {
		all = notes{}
		consumers := p.stream.ListConsumers(ctx)
		for consumer := range consumers.Info() {
			if note := consumer.Config.Metadata; note[noteTopic] == p.stem {
				all.shares = append(all.shares, note)
				all.older = all.older || note[noteOlder] == "true"
			}
		}
		return consumers.Err()
	})
	if err != nil && !errors.Is(err, nats.ErrPermissionViolation) {
		return all, err
	}
	if len(all.shares) == 0 {
		lost := info.State.FirstSeq > max(info.Config.FirstSeq, 1)
		all.older = lost && takesAll(p.stem+".*", &info.Config)
	}
	return all, nil
}

// leaveNote records that the share has been begun, or has ended. A writer goes on
// without a note where the broker's limits or permissions rule one out.
func (w *writer) leaveNote(ctx context.Context, ended bool) error {
	first := w.outboxes[0]
	if !expires(first.config) || first.config.MaxConsumers > 0 || first.config.ConsumerLimits.InactiveThreshold > 0 {
		return nil
	}
	hash := sha256.Sum256([]byte(w.Subject)) // a consumer's name cannot hold a dot
	config := jetstream.ConsumerConfig{
		Durable:       fmt.Sprintf("braid-note-%x-%d-of-%d", hash[:8], w.worker, w.workers),
		Description:   "Records that the braid topic " + w.Subject + " has been begun. Delete it to begin the topic afresh.",
		FilterSubject: first.stored, AckPolicy: jetstream.AckNonePolicy,
		Metadata: map[string]string{
			noteTopic: w.Subject, noteWorker: strconv.Itoa(w.worker), noteWorkers: strconv.Itoa(w.workers),
			noteEnded: strconv.FormatBool(ended), noteOlder: strconv.FormatBool(w.older),
		},
	}
	err := first.retry(ctx, "CONSUMER.CREATE", func(ctx context.Context) error {
		_, err := first.stream.CreateOrUpdateConsumer(ctx, config)
		return err
	})
	_, refused := errors.AsType[*jetstream.APIError](err)
	if refused || errors.Is(err, nats.ErrPermissionViolation) {
		return nil
	}
	return err
}
