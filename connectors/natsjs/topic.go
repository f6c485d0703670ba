package natsjs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Topic describes a stream of events on a broker. JetStream and Subject are
// required. Writers and readers must agree on Partitions and Codec.
type Topic[T any] struct {
	JetStream jetstream.JetStream
	// Subject is the stem of the partitions' subjects: "trades" gives trades.0,
	// trades.1 and so on. A JetStream stream must store them.
	Subject string
	// Partitions is fixed for the life of the topic, and is the most workers that
	// can share it. The default is 1 and the limit 1,024.
	Partitions int
	// Key chooses an event's partition, by a hash: no key is ever part of a
	// subject. A writer of several partitions needs it.
	Key func(T) string
	// Codec replaces the built-in encoding, which keeps every bit of numbers,
	// bools, strings, and slices, pointers and structs of those. Fields must be
	// exported. A [time.Time] comes back in UTC, and an empty slice as nil.
	Codec *Codec[T]
	// Heartbeat is the least time between a message and one that carries only a
	// watermark. A reader of several partitions lags by up to that much, and the
	// broker stores each such message. The default is 100 milliseconds.
	Heartbeat time.Duration

	shared          bool
	worker, workers int
}

const (
	maxPartitions    = 1024
	defaultHeartbeat = 100 * time.Millisecond
)

// Share returns the part of t that belongs to one of several workers, numbered
// from 0: partition p belongs to worker p % workers. A key has the same worker
// in all topics that have equally many partitions.
func (t Topic[T]) Share(worker, workers int) Topic[T] {
	t.shared, t.worker, t.workers = true, worker, workers
	return t
}

// topic is a Topic that has been checked, without what depends on its type.
type topic struct {
	JetStream  jetstream.JetStream
	Subject    string
	Partitions int
	Heartbeat  time.Duration

	worker, workers int
	own             []int // the partitions of the share
	encoding        string
}

var literalSubject = regexp.MustCompile(`^[^.*>\pC\pZ]+(\.[^.*>\pC\pZ]+)*$`)

func checkLiteral(subject string) error {
	if !literalSubject.MatchString(subject) || len(subject) > 255 {
		return fmt.Errorf("subject %.80q must be words joined by dots, with no space or wildcard, in at most 255 bytes", subject)
	}
	return nil
}

func (t Topic[T]) check() (*topic, coder[T], error) {
	c, err := newCoder(t.Codec)
	checked := &topic{t.JetStream, t.Subject, t.Partitions, t.Heartbeat, t.worker, t.workers, nil, c.encoding}
	return checked, c, checked.settle(t.shared, err)
}

// settle fills in the defaults and the share, and adds what is wrong to the codec's error.
func (t *topic) settle(shared bool, codecErr error) error {
	t.Partitions, t.Heartbeat = cmp.Or(t.Partitions, 1), cmp.Or(t.Heartbeat, defaultHeartbeat)
	if !shared {
		t.workers = 1
	}
	errs := []error{codecErr}
	if t.JetStream == nil {
		errs = append(errs, errors.New("the topic's JetStream is nil"))
	}
	errs = append(errs, checkLiteral(t.Subject))
	if t.Heartbeat < 0 {
		errs = append(errs, errors.New("the Heartbeat must not be negative"))
	}
	switch {
	case t.Partitions < 0 || t.Partitions > maxPartitions:
		errs = append(errs, fmt.Errorf("a topic has 1 to %d partitions, not %d", maxPartitions, t.Partitions))
	case t.worker < 0 || t.worker >= t.workers || t.workers > t.Partitions:
		errs = append(errs, fmt.Errorf("Share(%d, %d) needs 0 <= worker < workers <= %d partitions", t.worker, t.workers, t.Partitions))
	default:
		for n := t.worker; n < t.Partitions; n += t.workers {
			t.own = append(t.own, n)
		}
	}
	return errors.Join(errs...)
}

func (t *topic) subject(partition int) string { return t.Subject + "." + strconv.Itoa(partition) }

// params is what a checkpoint must agree on, beside the subject.
func (t *topic) params() string {
	return fmt.Sprintf("%d partitions of %s, Share(%d, %d)", t.Partitions, t.encoding, t.worker, t.workers)
}

// partitionOf is part of the message format: 64-bit FNV-1a, with its halves
// joined by exclusive or, modulo the number of partitions.
func partitionOf(key string, partitions int) int {
	h := uint64(0xcbf29ce484222325)
	for i := range len(key) {
		h = (h ^ uint64(key[i])) * 0x100000001b3
	}
	return int(uint32(h^h>>32) % uint32(partitions))
}
