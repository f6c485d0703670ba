package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// withDefaults puts the user's options between this package's defaults and some that override them.
func withDefaults(user []kgo.Opt, fixed ...kgo.Opt) []kgo.Opt {
	defaults := []kgo.Opt{
		// The client's own take up to five seconds to notice that a broker is back.
		kgo.RetryBackoffFn(backoff), kgo.MetadataMinAge(250 * time.Millisecond), kgo.UnknownTopicRetries(12),
		kgo.ProducerLinger(time.Millisecond),          // so that a write's first records travel while the rest are encoded
		kgo.HeartbeatInterval(500 * time.Millisecond), // which is how a group's member learns of a rebalance
	}
	return slices.Concat(defaults, user, fixed)
}

// newClient makes a client that is in no group.
func newClient(user []kgo.Opt, fixed ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(withDefaults(user, fixed...)...)
	if err != nil && !userInfo.MatchString(err.Error()) {
		return nil, fmt.Errorf("the Client options: %w", err)
	}
	if err != nil {
		return nil, errSeed
	}
	if seeds, _ := client.OptValue(kgo.SeedBrokers).([]string); slices.ContainsFunc(seeds, userInfo.MatchString) {
		client.Close()
		return nil, errSeed
	}
	topics, _ := client.OptValue(kgo.ConsumeTopics).([]string)
	partitions, _ := client.OptValue(kgo.ConsumePartitions).(map[string]map[int32]kgo.Offset)
	if group, _ := client.OptValue(kgo.ConsumerGroup).(string); group != "" || len(topics)+len(partitions) > 0 {
		client.Close()
		return nil, errors.New("the Client options cannot choose what to consume: use the fields of a Subscription or a Group")
	}
	return client, nil
}

// The client's errors would quote a URL, and any password in it.
var (
	userInfo = regexp.MustCompile(`@|://`)
	errSeed  = errors.New("a seed broker must have the form host:port; give credentials with kgo.SASL")
)

// backoff is the pause after a number of failures in a row.
func backoff(failures int) time.Duration {
	pause := min(25*time.Millisecond<<min(failures, 6), time.Second)
	return pause/2 + rand.N(pause/2)
}

// passes reports whether the error of a request may go away by itself. One that no broker
// has sent is the network's, and does unless the broker is not who it should be.
func passes(err error) bool {
	if _, permanent := errors.AsType[*lasting](err); permanent {
		return false
	}
	if refusal, ok := errors.AsType[*kerr.Error](err); ok {
		return refusal.Retriable || refusal == kerr.BrokerNotAvailable || refusal == kerr.InconsistentTopicID
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted
}

// lasting is an error of this package's that no retry cures.
type lasting struct{ error }

func (l *lasting) Unwrap() error { return l.error }

func lastingf(format string, args ...any) error { return &lasting{fmt.Errorf(format, args...)} }

// sleep returns the context's error if that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func warn(client *kgo.Client, message string, err error) {
	if log, _ := client.OptValue(kgo.WithLogger).(kgo.Logger); log != nil && log.Level() >= kgo.LogLevelWarn {
		log.Log(kgo.LogLevelWarn, message, "err", err)
	}
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

func checkTopic(name string) error {
	if !topicName.MatchString(name) || name == "." || name == ".." {
		return fmt.Errorf("topic %.80q must be 1 to 249 letters, digits, dots, hyphens or underscores", name)
	}
	return nil
}
