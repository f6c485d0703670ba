package natsjs_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func onlyNumbers(c *jetstream.StreamConfig) { c.Subjects = []string{"t.n.*"} }

func (b *broker) update(change func(*jetstream.StreamConfig)) {
	config := b.stream.CachedInfo().Config
	change(&config)
	require.NoError(b.t, errorOf(b.js.UpdateStream(b.t.Context(), config)))
}

func TestMessagesThatWentUnreadAreReported(t *testing.T) {
	t.Parallel()
	purge := func(b *broker) { require.NoError(b.t, b.stream.Purge(b.t.Context())) }
	remove := func(b *broker) { require.NoError(b.t, b.stream.DeleteMsg(b.t.Context(), 5)) }
	expire := func(b *broker) {
		b.update(func(c *jetstream.StreamConfig) { c.MaxAge = 100 * time.Millisecond })
		b.await(func() bool { return b.state().Msgs == 0 })
	}
	overflow := func(b *broker) { b.update(func(c *jetstream.StreamConfig) { c.MaxMsgs = 1 }) }
	for name, tc := range map[string]struct {
		retention jetstream.RetentionPolicy
		shared    bool // with other subjects
		lose      func(*broker)
		lost      string
	}{
		"purged":                         {jetstream.LimitsPolicy, true, purge, "4 to 6"},
		"deleted from the middle":        {jetstream.LimitsPolicy, false, remove, "5 to 5"},
		"deleted from a work queue":      {jetstream.WorkQueuePolicy, false, remove, "5 to 5"},
		"purged from an interest stream": {jetstream.InterestPolicy, false, purge, "4 to 6"},
		"expired from a shared queue":    {jetstream.WorkQueuePolicy, true, expire, "4 to 6"},
		"pushed out of a shared queue":   {jetstream.WorkQueuePolicy, true, overflow, "4 to 5"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBroker(t, retaining(tc.retention), func(c *jetstream.StreamConfig) {
				if !tc.shared {
					onlyNumbers(c)
				}
			})
			b.makeDurable(jetstream.ConsumerConfig{})
			j := newJob(t, b, "mine")
			b.sendNumbers(1, 3)
			j.requireUpTo(3, counting(1, 3))
			b.sendNumbers(4, 6)
			tc.lose(b)
			for range 2 {
				assert.ErrorContains(t, errorOf(j.suspendAfter(6)), "messages "+tc.lost+" of stream T were removed before this source had reached them")
			}

			b.update(func(*jetstream.StreamConfig) {})
			b.sendNumbers(7, 7)
			j.AllowGaps = true
			got, err := j.suspendAfter(7)
			require.NoError(t, err)
			assert.Subset(t, got, []int{1, 2, 3, 7})
			assert.NotContains(t, got, 5)
		})
	}
}

func TestALossBeforeTheFirstMessageIsReported(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	j := newJob(t, b, "")
	j.startEmpty()
	b.sendNumbers(1, 2)
	require.NoError(t, b.stream.Purge(t.Context()))
	b.sendNumbers(3, 3)
	assert.ErrorContains(t, errorOf(j.suspendAfter(3)), "messages 1 to 2 of stream T were removed")
}

func TestWhatWasGoneAtTheFirstStartIsNoGap(t *testing.T) {
	t.Parallel()
	for durable, retention := range map[string]jetstream.RetentionPolicy{"": jetstream.LimitsPolicy, "mine": jetstream.WorkQueuePolicy} {
		b := newBroker(t, onlyNumbers, retaining(retention))
		b.sendNumbers(1, 6)
		for _, seq := range []uint64{1, 2, 4, 6} {
			require.NoError(t, b.stream.DeleteMsg(t.Context(), seq))
		}
		j := newJob(t, b, durable)
		j.requireUpTo(5, []int{3, 5})
		b.sendNumbers(7, 7)
		j.requireUpTo(7, []int{3, 5, 7})
	}
}

func TestWhatAnInterestStreamDropsBeforeTheDurableIsMadeIsNoGap(t *testing.T) {
	t.Parallel()
	b := newBroker(t, onlyNumbers, retaining(jetstream.InterestPolicy))
	j := newJob(t, b, "mine")
	var err error
	j.JetStream, err = jetstream.New(b.js.Conn(), jetstream.WithClientTrace(&jetstream.ClientTrace{
		RequestSent: func(subject string, _ []byte) {
			if strings.Contains(subject, "CONSUMER.CREATE") {
				b.sendNumbers(1, 2)
			}
			if strings.Contains(subject, "CONSUMER.RESET") {
				b.sendNumbers(3, 4)
			}
		},
	}))
	require.NoError(t, err)
	j.requireUpTo(4, []int{3, 4})
}

func TestWhatOtherWorkersHaveDoneIsNoGap(t *testing.T) {
	t.Parallel()
	b := newBroker(t, retaining(jetstream.InterestPolicy), func(c *jetstream.StreamConfig) { c.MaxAge, c.MaxMsgs = time.Hour, 1000 })
	b.makeDurable(jetstream.ConsumerConfig{})
	j := newJob(t, b, "mine")
	for n := 1; n <= 3; n++ {
		b.send("t.other.0", "nobody", "keeps", "these")
		b.sendNumbers(n, n)
		j.requireUpTo(n, counting(1, n))
	}
}

func TestTheRemovalOfOtherSubjectsIsNoGap(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.sendNumbers(1, 1)
	b.send("t.other.0", "a", "b")
	s, looks := b.numbers(""), new(atomic.Int32)
	var err error
	s.JetStream, err = jetstream.New(b.js.Conn(), jetstream.WithClientTrace(&jetstream.ClientTrace{
		ResponseReceived: func(subject string, _ []byte, _ nats.Header) {
			if subject == "$JS.API.STREAM.INFO.T" {
				looks.Add(1)
			}
		},
	}))
	require.NoError(t, err)
	p, got, reached := b.subscribed(t.TempDir(), s)
	done := start(t, p)
	reached(1)
	idle := looks.Load() + 3 // the source looks once a second, and has had a heartbeat by then
	b.await(func() bool { return looks.Load() >= idle })
	require.NoError(t, b.stream.Purge(t.Context()))
	b.send("t.n.0", "2", "end")
	require.NoError(t, done())
	assert.Equal(t, []int{1, 2}, got.Values())
}
