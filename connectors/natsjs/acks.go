package natsjs

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
)

// maxUnacknowledged bounds the messages that wait for a checkpoint.
const maxUnacknowledged = 1 << 16

var (
	ackBody       = []byte("+ACK")
	errAckIgnored = errors.New("the consumer is there, but acknowledgements do not reach it: allow, or export and import, the subjects $JS.ACK.>")
)

// acks acknowledges a durable's messages once a checkpoint holds them. The
// checkpoint alone says what has been read, so an acknowledgement that an outage
// loses only brings a message again, to be passed over.
type acks struct {
	store *store
	name  string // the durable's

	mu      sync.Mutex // guards the fields below
	saved   uint64     // the last sequence that a checkpoint on disk holds
	waiting map[uint64]string
	limit   int // the consumer sends no more while this many are waiting
	rewinds int
}

// restart forgets the messages in hand, which a rewind brings again. It returns the
// sequence up to which none need be.
func (a *acks) restart(maxAckPending int) (saved uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting, a.limit = map[uint64]string{}, maxUnacknowledged
	if maxAckPending > 0 {
		a.limit = min(maxAckPending, maxUnacknowledged)
	}
	a.rewinds++
	return a.saved
}

// received notes some messages, and acknowledges those that a checkpoint holds
// already. It reports whether the broker now waits for acknowledgements.
func (a *acks) received(batch []*delivery) (full bool, err error) {
	var held []string
	a.mu.Lock()
	for _, d := range batch {
		if d.Sequence <= a.saved {
			held = append(held, d.reply)
		} else {
			a.waiting[d.Sequence] = d.reply
		}
	}
	full, rewinds := len(a.waiting) >= a.limit, a.rewinds
	a.mu.Unlock()
	return full, a.send(held, rewinds)
}

// holds reports whether a checkpoint on disk holds a sequence.
func (a *acks) holds(seq uint64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return seq <= a.saved
}

// acknowledge acknowledges the messages that a checkpoint holds.
func (a *acks) acknowledge(at cursor) error {
	var replies []string
	a.mu.Lock()
	a.saved = max(a.saved, at.Seq)
	for seq, reply := range a.waiting {
		if seq <= at.Seq {
			replies = append(replies, reply)
			delete(a.waiting, seq)
		}
	}
	rewinds := a.rewinds
	a.mu.Unlock()
	return a.send(replies, rewinds)
}

// send fails if the broker refuses the acknowledgements, and not if an outage or a
// rewind loses them. It also runs for the last checkpoint, after the source has ended.
func (a *acks) send(replies []string, rewinds int) error {
	if len(replies) == 0 {
		return nil
	}
	// One goes ahead, so that its answer does not wait for the others.
	if err := a.try(replies[0], rewinds); err != nil {
		return fmt.Errorf("acknowledging to consumer %s: %w", a.name, err)
	}
	a.publish(replies[1:]...)
	return nil
}

// publish returns once the broker has taken some acknowledgements, or in an outage.
func (a *acks) publish(replies ...string) {
	conn := a.store.js.Conn()
	for _, reply := range replies {
		_ = conn.Publish(reply, ackBody)
	}
	_ = flush(context.Background(), conn, requestTimeout)
}

// try finds out whether an acknowledgement reaches the consumer.
func (a *acks) try(reply string, rewinds int) error {
	conn := a.store.js.Conn()
	reconnects, earlier := conn.Stats().Reconnects, conn.LastError()
	a.publish(reply)
	denied := denial(conn, reply) // the broker says so before it answers the flush
	if denied != nil && !errors.Is(denied, earlier) {
		return denied
	}

	// Another account, or the far end of a leaf node, drops it without a word. An election
	// or a queue of earlier ones can also leave it unanswered, but not twice to no effect.
	var before, after *jetstream.ConsumerInfo
	for range 2 {
		before, after = after, a.unanswered(reply)
		if after == nil {
			return nil
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	progress := after.AckFloor.Consumer != before.AckFloor.Consumer || after.NumAckPending < before.NumAckPending
	if progress || after.NumAckPending == 0 || a.rewinds != rewinds || conn.Stats().Reconnects != reconnects {
		return nil
	}
	return errAckIgnored
}

// unanswered repeats an acknowledgement as a request. If that gets no answer from a
// consumer that answers otherwise, it returns how the consumer stands.
func (a *acks) unanswered(reply string) (info *jetstream.ConsumerInfo) {
	conn := a.store.js.Conn()
	err := attempt(context.Background(), conn, func(ctx context.Context) error {
		_, err := conn.RequestWithContext(ctx, reply, ackBody)
		return err
	})
	if err == nil {
		return nil
	}
	_ = attempt(context.Background(), conn, func(ctx context.Context) error { // the feed deals with one that is gone
		consumer, err := a.store.stream.Consumer(ctx, a.name)
		if err == nil {
			info = consumer.CachedInfo()
		}
		return err
	})
	return info
}
