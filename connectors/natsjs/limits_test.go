package natsjs_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestPullsKeepToTheServersBatchLimit(t *testing.T) {
	t.Parallel()
	b := newBrokerWith(t, func(o *server.Options) { o.JetStreamLimits.MaxRequestBatch = 10 }, smallMessages)
	events := someTicks(5000)
	require.NoError(t, write(t, b.topic(1), events, natsjs.Replay))
	requireHolds(t, b.topic(1), events)
}

// hiddenLimit makes consumers with a batch limit that their info does not show.
type (
	hiddenLimit       struct{ jetstream.JetStream }
	hiddenLimitStream struct{ jetstream.Stream }
)

func (h hiddenLimit) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	s, err := h.JetStream.Stream(ctx, name)
	return hiddenLimitStream{s}, err
}

func (h hiddenLimitStream) CreateOrUpdateConsumer(ctx context.Context, c jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	c.MaxRequestBatch = 1
	made, err := h.Stream.CreateOrUpdateConsumer(ctx, c)
	if err == nil {
		made.CachedInfo().Config.MaxRequestBatch = 0
	}
	return made, err
}

func TestARefusedPullFailsWithTheServersReason(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	topic := b.topic(1)
	topic.JetStream = hiddenLimit{b.js}
	assert.ErrorContains(t, errorOf(read(t, topic)), "the broker refuses to deliver: Exceeded MaxRequestBatch of 1")
	assert.Zero(t, b.state().Consumers)
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	t.Parallel()
	denied := []string{"$JS.API.CONSUMER.MSG.NEXT.", "$JS.API.CONSUMER.CREATE.", "$JS.API.STREAM.MSG.GET."}
	b := newBrokerWith(t, func(o *server.Options) {
		o.Users, o.NoAuthUser = []*server.User{{Username: "all"}}, "all"
		for i, subject := range denied {
			deny := &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{subject + ">"}}}
			o.Users = append(o.Users, &server.User{Username: fmt.Sprint("user", i), Password: "test", Permissions: deny})
		}
	})
	require.NoError(t, write(t, b.topic(2), someTicks(100), natsjs.Replay))
	var waits []func() error
	for i := range denied {
		topic, p := b.topic(2), stage.NewPipeline()
		topic.JetStream = b.connect(nats.UserInfo(fmt.Sprint("user", i), "test"), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
		sink.Discard(natsjs.Read(p, topic))
		waits = append(waits, start(t, p))
	}
	for i, wait := range waits {
		err := wait()
		assert.ErrorIs(t, err, nats.ErrPermissionViolation)
		assert.ErrorContains(t, err, denied[i])
	}
}

// manyKeys gives each event a key of its own, of some length.
func manyKeys(n, length int) ticks {
	events := someTicks(n)
	for i := range events {
		events[i].Value.Key = fmt.Sprint(strings.Repeat("k", length), i)
	}
	return events
}

func TestAReaderLeavesNoConsumer(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t), manyKeys(500, 0)
	topic := b.topic(128)
	require.NoError(t, write(t, topic, events, natsjs.Replay))
	requireHolds(t, topic, events)
	assert.Zero(t, b.state().Consumers)

	ctx, cancel := context.WithCancel(t.Context())
	p := stage.NewPipeline()
	sink.Discard(natsjs.Read(p, topicOf[float64](b, "unwritten", 128)))
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	b.await(func() bool { return b.state().Consumers > 0 })
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)
	assert.Zero(t, b.state().Consumers)
}

func TestTheMostPartitionsFitADefaultServer(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t), manyKeys(3000, 0)
	topic, p := b.topic(1024), stage.NewPipeline()
	got := sink.Collect(natsjs.Read(p, topic)) // it waits on all partitions at once
	done := start(t, p)
	require.NoError(t, write(t, topic, events, natsjs.Replay))
	require.NoError(t, done())
	require.Len(t, got.Values(), len(events))
}

// Partitions 0 and 64 share a consumer. All of the second is stored before any of
// the first, and it is far more than is held for it.
func TestPartitionsThatShareAConsumerMayLieFarApart(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	topic := b.topic(65)
	byPartition, long := make([]ticks, 65), strings.Repeat("k", 2000)
	for _, e := range manyKeys(40_000, 0) {
		n := partitionOf(e.Value.Key, 65)
		byPartition[n] = append(byPartition[n], e)
	}
	topic.Key = func(v tick) string { return strings.TrimPrefix(v.Key, long) }
	var want ticks
	for n := 64; n >= 0; n-- {
		events := byPartition[n][:1]
		if n%64 == 0 {
			events = byPartition[n]
		}
		for i := range events {
			events[i].Value.Key = long + events[i].Value.Key
		}
		require.NoError(t, write(t, topic.Share(n, 65), events, natsjs.Replay))
		want = append(want, events...)
	}
	p := stage.NewPipeline(stage.BatchSize(8))
	var got ticks
	sink.Func(natsjs.Read(p, topic), func(e event.Event[tick]) error { got = append(got, e); return nil })
	require.NoError(t, run(t, p))
	requireSame(t, want, got)
}

func TestAReaderOutlastsItsConsumerUnderAShortInactiveThreshold(t *testing.T) {
	t.Parallel()
	b := newBroker(t, smallMessages, func(c *jetstream.StreamConfig) { c.ConsumerLimits.InactiveThreshold = 100 * time.Millisecond })
	events, p := someTicks(5000), stage.NewPipeline(stage.BatchSize(8))
	require.NoError(t, write(t, b.topic(1), events, natsjs.Replay))
	var got ticks
	sink.Func(natsjs.Read(p, b.topic(1)), func(e event.Event[tick]) error {
		if len(got) == 0 {
			b.await(func() bool { return b.state().Consumers == 0 })
		}
		got = append(got, e)
		return nil
	})
	require.NoError(t, run(t, p))
	requireSame(t, events, got)
}

func TestSubjectTransforms(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ source, destination, stored, refusal string }{
		{source: "t.>", destination: "kept.>", stored: "kept.ticks.1"},
		{source: "", destination: "kept.>", stored: "kept.t.ticks.1"},
		{source: "t.*.*", destination: "kept.{{wildcard(2)}}.$1", stored: "kept.1.ticks"},
		{source: "t.other.*", destination: "kept.$1", stored: "t.ticks.1"},
		{source: "t.*.*", destination: "kept.$1", refusal: "puts several partitions in kept.ticks"},
		{source: "t.*.*", destination: "kept.{{partition(2,1)}}.$2", refusal: "has a subject transform with {{partition(2,1)}}"},
	} {
		b := newBroker(t, func(c *jetstream.StreamConfig) {
			c.SubjectTransform = &jetstream.SubjectTransformConfig{Source: tc.source, Destination: tc.destination}
		})
		topic, events := b.topic(2), someTicks(200)
		if tc.refusal != "" {
			assert.ErrorContains(t, writeOpen(t, topic, events), tc.refusal)
			assert.ErrorContains(t, errorOf(read(t, topic)), tc.refusal)
			continue
		}
		require.NoError(t, writeOpen(t, topic, events[:100]))
		require.NoError(t, write(t, topic, events, natsjs.Replay))
		requireHolds(t, topic, events)
		assert.Equal(t, "true", b.last(tc.stored).Header.Get("Braid-End"))
	}
}

func TestPullsGoToTheClientsDomain(t *testing.T) {
	t.Parallel()
	b, events := newBrokerWith(t, func(o *server.Options) { o.JetStreamDomain = "hub" }), someTicks(100)
	require.NoError(t, write(t, b.topic(1), events, natsjs.Replay))
	byDomain, err := jetstream.NewWithDomain(b.js.Conn(), "hub")
	require.NoError(t, err)
	byPrefix, err := jetstream.NewWithAPIPrefix(b.js.Conn(), "$JS.hub.API")
	require.NoError(t, err)
	for _, js := range []jetstream.JetStream{byDomain, byPrefix} {
		topic := b.topic(1)
		topic.JetStream = js
		requireHolds(t, topic, events)
	}
}
