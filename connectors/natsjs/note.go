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
)

// notes is the metadata of a stream's consumers.
type notes []map[string]string

// of says what the notes know of a partition.
func (all notes) of(p *partition) (begun, ended bool) {
	for _, note := range all {
		workers, _ := strconv.Atoi(note[noteWorkers]) // 0 for a consumer that is no note
		if note[noteTopic] == p.stem && workers > 0 && note[noteWorker] == strconv.Itoa(p.number%workers) {
			begun = true
			ended = ended || note[noteEnded] == "true"
		}
	}
	return begun, ended
}

// notes returns none to a user who may not list consumers.
func (s *store) notes(ctx context.Context) (all notes, err error) {
	err = s.retry(ctx, "CONSUMER.LIST", func(ctx context.Context) error {
		all = nil
		consumers := s.stream.ListConsumers(ctx)
		for info := range consumers.Info() {
			all = append(all, info.Config.Metadata)
		}
		return consumers.Err()
	})
	if errors.Is(err, nats.ErrPermissionViolation) {
		return nil, nil
	}
	return all, err
}

// leaveNote records that the share has been begun, or has ended. A writer goes on
// without a note where the broker's limits or permissions rule one out.
func (w *writer[T]) leaveNote(ctx context.Context, ended bool) error {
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
			noteEnded: strconv.FormatBool(ended),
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
