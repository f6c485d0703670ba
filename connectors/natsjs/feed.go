package natsjs

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// feed gives the messages of some subjects in the order of the stream. Whatever
// goes wrong with its consumer, it starts one again after the last message.
type feed struct {
	*store
	subjects []string // none stands for all
	prefetch pull
	seq      uint64 // of the last message given
	// attach, if set, supplies each consumer, which may start before seq.
	attach func(context.Context) (*jetstream.ConsumerInfo, error)
	// onLoss, if set, is called when a consumer has failed, before another is started.
	onLoss func()

	made    string // the name of a consumer of its own, which may exist
	counted bool   // among the feeds of the connection
	puller  *puller
	tries   attempts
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
		if err == nil {
			return d, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if f.onLoss != nil {
			f.onLoss()
		}
		f.stop(ctx)
		if err := f.tries.failed(ctx, f.js.Conn(), pullSubject, err); err != nil {
			return nil, fmt.Errorf("pulling from stream %s: %w", f.config.Name, err)
		}
	}
}

// ready reports whether next would return a message at once.
func (f *feed) ready() bool { return f.puller != nil && f.puller.ready() }

// drained reports whether it has given all that the broker is known to hold.
func (f *feed) drained() bool { return f.puller != nil && f.puller.drained() }

// behind returns, after next has returned no error, how many messages the broker is known to have yet to give.
func (f *feed) behind() int64 { return int64(f.puller.pending) + int64(len(f.puller.queue)) }

// passed returns, after next has returned no message, the sequence up to which the
// stream holds none that is still to be given.
func (f *feed) passed() uint64 { return max(f.seq, f.puller.passed) }

func (f *feed) start(ctx context.Context) error {
	if !f.counted {
		linkOf(f.js.Conn()).feeds.Add(1)
		f.counted = true
	}
	consumer, err := f.consumer(ctx)
	if err != nil {
		return err
	}
	// The consumer goes with its stream. If the stream is still the same now, then
	// all that this consumer gives comes from it.
	info, err := f.current(ctx)
	if err != nil {
		return err
	}
	if err := mustHold(info, f.seq); err != nil {
		return err
	}
	f.puller, err = newPuller(f.js, consumer, f.prefetch)
	return err
}

func (f *feed) consumer(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	if f.attach != nil {
		return f.attach(ctx)
	}
	return f.create(ctx, startingAt(f.seq+1))
}

// stop gives up the consumer. A later call of next starts another.
func (f *feed) stop(ctx context.Context) {
	if f.puller != nil {
		f.puller.close()
		f.puller = nil
	}
	f.discard(ctx)
	if f.counted {
		linkOf(f.js.Conn()).feeds.Add(-1)
		f.counted = false
	}
}
