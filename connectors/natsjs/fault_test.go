package natsjs_test

import (
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// before calls f ahead of a topic's nth publish.
func before(topic natsjs.Topic[tick], n int, f func()) natsjs.Topic[tick] {
	topic.JetStream = &meddler{JetStream: topic.JetStream, meddle: func(i int, publish func()) bool {
		if i == n {
			f()
		}
		publish()
		return true
	}}
	return topic
}

func TestLostAndLatePublishesLeaveNoGapOrDouble(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t, smallMessages), someTicks(10_000)
	var late []func()
	topic := b.topic(3)
	topic.JetStream = &meddler{JetStream: b.js, meddle: func(n int, publish func()) bool {
		switch n % 5 {
		case 0: // the message is lost
		case 1: // the answer is lost
			publish()
		case 2: // the message turns up long after its copy
			if late = append(late, publish); len(late) > 3 {
				late[len(late)-4]()
			}
		default:
			publish()
			return true
		}
		return false
	}}
	require.NoError(t, write(t, topic, events, natsjs.Live))
	require.Greater(t, len(late), 20)
	requireHolds(t, topic, events)
}

func TestTheNewerWriterWins(t *testing.T) {
	t.Parallel()
	topic, events := newBroker(t, smallMessages).topic(2), someTicks(5000)
	paused, resume := make(chan struct{}), make(chan struct{})
	old := stage.NewPipeline()
	natsjs.Write(stored(old, events), before(topic, 20, func() { close(paused); <-resume }), natsjs.Replay)
	oldDone := start(t, old)
	<-paused
	// The old one wakes once both partitions are claimed, before any new event.
	require.NoError(t, write(t, before(topic, 3, func() {
		close(resume)
		assert.ErrorIs(t, oldDone(), natsjs.ErrReplaced)
	}), events, natsjs.Replay))
	requireHolds(t, topic, events)
}

func TestAMessageThatLandsDuringTheClaimIsCounted(t *testing.T) {
	t.Parallel()
	topic, events := newBroker(t).topic(1), someTicks(100)
	require.NoError(t, write(t, before(topic, 1, func() { assert.NoError(t, writeOpen(t, topic, events[:30])) }), events, natsjs.Replay))
	requireHolds(t, topic, events)
}

func TestWriterAndReaderOutliveTheServer(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t, smallMessages), someTicks(6000)
	topic, feed := b.topic(3), make(chan event.Event[tick], len(events))
	p := stage.NewPipeline()
	natsjs.Write(source.Chan(p, feed), topic, natsjs.Live)
	out := sink.Chan(natsjs.Read(p, topic))
	done := start(t, p)
	var got ticks
	for part := range slices.Chunk(events, 2000) {
		if len(got) > 0 {
			b.stop()
		}
		for _, e := range part {
			feed <- e
		}
		if len(got) > 0 {
			b.start()
		}
		for e := range out {
			if got = append(got, e); e.Index >= part[1000].Index {
				break
			}
		}
	}
	close(feed)
	for e := range out {
		got = append(got, e)
	}
	require.NoError(t, done())
	requireSame(t, events, got)
}

func TestAnIdleSinkReportsThatItsMessagesAreGone(t *testing.T) {
	t.Parallel()
	b, feed := newBroker(t), make(chan event.Event[tick], 1)
	feed <- event.Event[tick]{}
	p := stage.NewPipeline()
	natsjs.Write(source.Chan(p, feed), before(b.topic(1), 2, func() { assert.NoError(t, b.stream.Purge(t.Context())) }), natsjs.Live)
	assert.ErrorContains(t, run(t, p), "partition t.ticks.0: the broker no longer holds message 1")
}

func TestAFullStreamFailsTheRunAndLosesNothing(t *testing.T) {
	t.Parallel()
	b := newBroker(t, smallMessages, func(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 20, jetstream.DiscardNew })
	topic, events := b.topic(2), someTicks(5000)
	require.ErrorContains(t, write(t, topic, events, natsjs.Replay), "maximum messages exceeded")
	config := b.stream.CachedInfo().Config
	config.MaxMsgs = -1
	require.NoError(t, errorOf(b.js.UpdateStream(t.Context(), config)))
	require.NoError(t, write(t, topic, events, natsjs.Replay))
	requireHolds(t, topic, events)
}
