package natsjs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// maxUnacknowledged bounds the messages that wait for a checkpoint.
const maxUnacknowledged = 1 << 16

// durable acknowledges a consumer's messages once a checkpoint holds them. The
// checkpoint alone says what has been read, so an acknowledgement that is lost only
// brings a message again, to be passed over.
type durable struct {
	js   jetstream.JetStream
	name string

	mu      sync.Mutex // guards the fields below
	saved   uint64     // the last sequence that a checkpoint on disk holds
	waiting map[uint64]string
	limit   int // the consumer sends no more while this many are waiting
}

func newDurable(js jetstream.JetStream, name string, saved uint64) *durable {
	return &durable{js: js, name: name, saved: saved, waiting: map[uint64]string{}, limit: maxUnacknowledged}
}

// received notes a message, which may have come before.
func (d *durable) received(m *delivery) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if m.Sequence <= d.saved {
		d.send(m.reply)
	} else {
		d.waiting[m.Sequence] = m.reply
	}
}

func (d *durable) full() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.waiting) >= d.limit
}

// acknowledge acknowledges the messages that a checkpoint holds.
func (d *durable) acknowledge(at cursor) error {
	d.mu.Lock()
	d.saved = at.Seq
	sent := false
	for seq, reply := range d.waiting {
		if seq <= at.Seq {
			d.send(reply)
			delete(d.waiting, seq)
			sent = true
		}
	}
	d.mu.Unlock()
	if sent && d.js.Conn().IsConnected() {
		_ = d.js.Conn().FlushTimeout(requestTimeout) // so that they have left when Run returns
	}
	return nil
}

func (d *durable) send(reply string) { _ = d.js.Conn().Publish(reply, []byte("+ACK")) } // see the type's comment

// rewind makes the consumer deliver, in order, all that it has not had acknowledged
// and all that the checkpoint lacks. Left alone, it would hold back what it gave to
// a killed process until its AckWait is over, and give later messages first.
func (d *durable) rewind(ctx context.Context, s *store, subject string, allowGaps bool) (*jetstream.ConsumerInfo, error) {
	info, made, err := d.find(ctx, s, subject)
	if err != nil {
		return nil, fmt.Errorf("consumer %s: %w", d.name, err)
	}
	d.mu.Lock()
	saved := d.saved
	if limit := info.Config.MaxAckPending; limit > 0 {
		d.limit = min(limit, maxUnacknowledged)
	}
	d.mu.Unlock()

	var start uint64 // 0 stands for the first message not acknowledged
	floor := info.AckFloor.Stream
	if saved > 0 && (floor > saved || made && s.config.Retention == jetstream.LimitsPolicy) {
		start = saved + 1
	}
	// A consumer's floor also passes over other subjects, so it shows a loss only where there are none.
	everySubject := subject == ">" || slices.Equal(s.config.Subjects, []string{subject})
	if start > 0 && s.config.Retention != jetstream.LimitsPolicy && everySubject && !allowGaps {
		return nil, gapError(s.config.Name, start, floor)
	}
	var reset *jetstream.ConsumerResetResponse
	err = s.retry(ctx, "CONSUMER.RESET", func(ctx context.Context) (err error) {
		if start == 0 {
			reset, err = s.stream.ResetConsumer(ctx, d.name)
		} else {
			reset, err = s.stream.ResetConsumerToSequence(ctx, d.name, start)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("rewinding consumer %s: %w", d.name, err)
	}
	return reset.ConsumerInfo, nil
}

// find returns the consumer, and makes it if it is absent.
func (d *durable) find(ctx context.Context, s *store, subject string) (info *jetstream.ConsumerInfo, made bool, err error) {
	if err := checkVersion(d.js.Conn()); err != nil {
		return nil, false, err
	}
	config := jetstream.ConsumerConfig{
		Durable: d.name, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy,
		AckWait: time.Hour, MaxAckPending: cmp.Or(s.config.ConsumerLimits.MaxAckPending, -1),
	}
	pushes := false
	err = s.retry(ctx, "CONSUMER.", func(ctx context.Context) error {
		consumer, err := s.stream.Consumer(ctx, d.name)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			made = true
			consumer, err = s.stream.CreateConsumer(ctx, config)
		}
		pushes = errors.Is(err, jetstream.ErrNotPullConsumer)
		if pushes {
			return nil
		}
		if err == nil {
			info = consumer.CachedInfo()
		}
		return err
	})
	switch {
	case err != nil:
		return nil, false, err
	case pushes || info.Config.AckPolicy == jetstream.AckNonePolicy || info.Config.HeadersOnly:
		return nil, false, errors.New("it must be a pull consumer that gives whole messages and expects acknowledgements")
	case filterOf(&info.Config, s) != subject:
		return nil, false, fmt.Errorf("it is for the subject %s, not %s", filterOf(&info.Config, s), subject)
	}
	return info, made, nil
}

// filterOf returns the subjects that a consumer delivers.
func filterOf(c *jetstream.ConsumerConfig, s *store) string {
	return cmp.Or(c.FilterSubject, strings.Join(c.FilterSubjects, " and "), strings.Join(s.config.Subjects, " and "), ">")
}

// checkVersion refuses a server that cannot reset a consumer, and would not answer.
func checkVersion(conn *nats.Conn) error {
	var major, minor int
	version := conn.ConnectedServerVersion() // empty while the client reconnects
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	if err == nil && major == 2 && minor < 14 {
		return fmt.Errorf("a Durable needs nats-server 2.14, and this is %s", version)
	}
	return nil
}
