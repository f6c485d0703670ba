package natsjs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// replacement is in the metadata of a durable that was made for a subscription that
// had had one before.
const replacement = "braid.replacement"

// durable is the consumer through which a subscription acknowledges.
type durable struct {
	*store
	name    string
	subject string
}

// find returns the consumer, and makes it if it is absent.
func (d *durable) find(ctx context.Context, replaces bool) (info *jetstream.ConsumerInfo, err error) {
	if err := checkVersion(d.js.Conn()); err != nil {
		return nil, err
	}
	config := jetstream.ConsumerConfig{
		Durable: d.name, FilterSubject: d.subject, AckPolicy: jetstream.AckExplicitPolicy,
		AckWait: time.Hour, MaxAckPending: cmp.Or(d.config.ConsumerLimits.MaxAckPending, -1),
	}
	if replaces {
		config.Metadata = map[string]string{replacement: "true"}
	}
	pushes := false
	err = d.retry(ctx, "CONSUMER.", func(ctx context.Context) error {
		consumer, err := d.stream.Consumer(ctx, d.name)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			consumer, err = d.stream.CreateConsumer(ctx, config)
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
		return nil, err
	case pushes || info.Config.AckPolicy == jetstream.AckNonePolicy || info.Config.HeadersOnly:
		return nil, errors.New("it must be a pull consumer that gives whole messages and expects acknowledgements")
	case filterOf(&info.Config, d.store) != d.subject:
		return nil, fmt.Errorf("it is for the subject %s, not %s", filterOf(&info.Config, d.store), d.subject)
	}
	return info, nil
}

// reset makes the consumer deliver, in order, from a sequence. Left alone, it would
// hold back what it gave to a killed process until its AckWait is over, and give
// later messages first. Sequence 0 stands for the first that is not acknowledged.
// It returns nil if the deliver policy does not allow the sequence.
func (d *durable) reset(ctx context.Context, seq uint64) (reset *jetstream.ConsumerResetResponse, err error) {
	err = d.retry(ctx, "CONSUMER.RESET", func(ctx context.Context) (err error) {
		if seq == 0 {
			reset, err = d.stream.ResetConsumer(ctx, d.name)
			return err
		}
		reset, err = d.stream.ResetConsumerToSequence(ctx, d.name, seq)
		if errors.Is(err, jetstream.ErrConsumerInvalidReset) {
			return nil
		}
		return err
	})
	if reset != nil {
		// Server 2.14.0 counts what it has given to an old request since. That must show as lost.
		reset.Delivered.Consumer = 0
	}
	return reset, err
}

// isReplacement reports whether a consumer has taken the place of the one that was
// created at a time, which is zero if release 23f4fe7 saved it. An update can move
// that time, as it can a stream's, but then the consumer has a past.
func isReplacement(info *jetstream.ConsumerInfo, created time.Time) bool {
	if created.IsZero() && info.Config.Metadata[replacement] == "" {
		return false
	}
	return !info.Created.Equal(created) && info.Delivered.Consumer == 0
}

// filterOf returns the subjects that a consumer delivers.
func filterOf(c *jetstream.ConsumerConfig, s *store) string {
	return cmp.Or(c.FilterSubject, strings.Join(c.FilterSubjects, " and "), strings.Join(s.config.Subjects, " and "), ">")
}

// checkVersion refuses a server that cannot reset a consumer, and would not answer.
func checkVersion(conn *nats.Conn) error {
	version := conn.ConnectedServerVersion() // empty while the client reconnects
	if atLeast(version, 2) && !atLeast(version, 2, 14) {
		return fmt.Errorf("a Durable needs nats-server 2.14, and this is %s", version)
	}
	return nil
}
