package natsjs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// delivery is a message from a consumer.
type delivery struct {
	jetstream.RawStreamMsg
	reply string // where an acknowledgement goes
}

// feed gives the messages of some subjects in the order of the stream. Whatever
// goes wrong with its consumer, it starts one again after the last message.
type feed struct {
	*store
	subjects []string
	prefetch int
	seq      uint64 // of the last message given
	// rewind, if set, makes a durable consumer start again, perhaps before seq.
	// Otherwise the feed makes consumers of its own, and deletes them.
	rewind func(context.Context) (*jetstream.ConsumerInfo, error)

	made   string // the name of its own consumer
	puller *puller
	tries  attempts
}

// next returns the next message, or nil if none has come by the deadline.
func (f *feed) next(ctx context.Context, deadline time.Time) (*delivery, error) {
	for {
		if f.puller == nil {
			if err := f.start(ctx); err != nil {
				return nil, err
			}
		}
		d, err := f.puller.next(ctx, deadline)
		if f.puller.answered {
			f.tries = attempts{}
		}
		if d != nil {
			f.seq = max(f.seq, d.Sequence)
		}
		if err == nil || ctx.Err() != nil {
			return d, err
		}
		f.stop(ctx)
		if err := f.tries.failed(ctx, f.js.Conn(), pullSubject, err); err != nil {
			return nil, fmt.Errorf("pulling from stream %s: %w", f.config.Name, err)
		}
	}
}

// ready reports whether the broker has sent something that next has yet to take.
func (f *feed) ready() bool { return f.puller != nil && len(f.puller.replies) > 0 }

func (f *feed) start(ctx context.Context) error {
	attach := f.rewind
	if attach == nil {
		attach = f.create
	}
	consumer, err := attach(ctx)
	if err != nil {
		return err
	}
	// The consumer goes with its stream. If the stream is still the same now, then
	// all that this consumer gives comes from it.
	if _, err := f.current(ctx); err != nil {
		return err
	}
	f.puller, err = newPuller(f.js, consumer, f.prefetch)
	return err
}

// abandonedAfter is how long the broker keeps the consumer of a killed process.
const abandonedAfter = 10 * time.Second

func (f *feed) create(ctx context.Context) (consumer *jetstream.ConsumerInfo, err error) {
	f.made = "braid-" + rand.Text()
	config := jetstream.ConsumerConfig{
		Name: f.made, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: f.seq + 1,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: abandonedAfter,
	}
	if limit := f.config.ConsumerLimits.InactiveThreshold; limit > 0 {
		config.InactiveThreshold = min(limit, abandonedAfter)
	}
	if len(f.subjects) == 1 {
		config.FilterSubject = f.subjects[0] // a permission can name this one, since it is part of the request's subject
	} else {
		config.FilterSubjects = f.subjects
	}
	err = f.retry(ctx, "CONSUMER.CREATE", func(ctx context.Context) error {
		// If the answer were not awaited, stop could delete the consumer before it exists.
		ctx, cancel := f.linger(ctx)
		defer cancel()
		made, err := f.stream.CreateOrUpdateConsumer(ctx, config)
		if err == nil {
			consumer = made.CachedInfo()
		}
		return err
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("stream %s has been deleted", f.config.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("making a consumer on stream %s: %w", f.config.Name, err)
	}
	return consumer, nil
}

// linger returns a context that outlasts ctx by a second, while there is a broker
// to wait for.
func (f *feed) linger(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if f.js.Conn().IsConnected() {
			time.AfterFunc(time.Second, cancel)
		} else {
			cancel()
		}
	})
	return longer, func() {
		stop()
		cancel()
	}
}

// stop gives up the consumer. A later call of next starts another.
func (f *feed) stop(ctx context.Context) {
	if f.puller != nil {
		f.puller.close()
	}
	if f.made != "" && f.js.Conn().IsConnected() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = f.stream.DeleteConsumer(ctx, f.made) // failing that, the broker deletes it when it is abandoned
	}
	f.puller, f.made = nil, ""
}
