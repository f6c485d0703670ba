package natsjs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// abandonedAfter is how long the broker keeps the consumer of a killed process.
const abandonedAfter = 10 * time.Second

func startingAt(seq uint64) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: seq}
}

// create makes a consumer of the feed's own, in place of any that it has. The config
// says where it starts. Every consumer that is not meant to last is made here, and
// [feed.stop] deletes it.
func (f *feed) create(ctx context.Context, config jetstream.ConsumerConfig) (consumer *jetstream.ConsumerInfo, err error) {
	config.Name = "braid-" + rand.Text()
	config.AckPolicy, config.MemoryStorage, config.Replicas = jetstream.AckNonePolicy, true, 1
	config.InactiveThreshold = abandonedAfter
	if limit := f.config.ConsumerLimits.InactiveThreshold; limit > 0 {
		config.InactiveThreshold = min(limit, abandonedAfter)
	}
	if len(f.subjects) == 1 {
		config.FilterSubject = f.subjects[0] // a permission can name this one, since it is part of the request's subject
	} else {
		config.FilterSubjects = f.subjects
	}
	err = f.retry(ctx, "CONSUMER.CREATE", func(ctx context.Context) error {
		if f.made != config.Name {
			f.discard(ctx)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		f.made = config.Name
		// If the answer were not awaited, stop could delete the consumer before it exists.
		return finish(ctx, f.js.Conn(), func(ctx context.Context) error {
			made, err := f.stream.CreateOrUpdateConsumer(ctx, config)
			if err == nil {
				consumer = made.CachedInfo()
			}
			return err
		})
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("stream %s has been deleted", f.config.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("making a consumer on stream %s: %w", f.config.Name, err)
	}
	return consumer, nil
}

// discard deletes the feed's own consumer. With no connection it keeps the name, for
// the next try. What is left after that, the broker deletes as abandoned.
func (f *feed) discard(ctx context.Context) {
	if f.made == "" {
		return
	}
	conn := f.js.Conn()
	err := finish(ctx, conn, func(ctx context.Context) error { return f.stream.DeleteConsumer(ctx, f.made) })
	if err == nil || conn.IsConnected() {
		f.made = ""
	}
}
