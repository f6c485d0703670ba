package natsjs_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// releasedMessages returns those of testdata/released.jsonl, which must never change.
func releasedMessages(t *testing.T) (all []releasedMessage) {
	file, err := os.Open("testdata/released.jsonl")
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	for lines := json.NewDecoder(file); lines.More(); {
		var m releasedMessage
		require.NoError(t, lines.Decode(&m))
		all = append(all, m)
	}
	return all
}

// releasedBroker holds them, byte for byte and at the same sequences.
func releasedBroker(t *testing.T) *broker {
	b := newBroker(t, smallMessages)
	for _, m := range releasedMessages(t) {
		ack, err := b.js.PublishMsg(t.Context(), &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data})
		require.NoError(t, err)
		require.Equal(t, m.Sequence, ack.Sequence)
	}
	return b
}

func TestReleasedTopicsAreReadAndExtended(t *testing.T) {
	t.Parallel()
	b, events := releasedBroker(t), readings()
	requireHolds(t, topicOf[float64](b, "ended", 2), events[:20])
	require.NoError(t, write(t, topicOf[float64](b, "ended", 2), events[:20], natsjs.Replay))

	assert.ErrorContains(t, write(t, b.topic(3), events[1:], natsjs.Replay), "this run differs")
	require.NoError(t, write(t, b.topic(3), events, natsjs.Replay))
	requireHolds(t, b.topic(3), events)

	warm := topicOf[float64](b, "warm", 1)
	require.NoError(t, write(t, warm, events[40:], natsjs.WarmUp))
	requireHolds(t, warm, events)

	kinds := natsjs.Topic[everything]{JetStream: b.js, Subject: "t.kinds"}
	require.NoError(t, write(t, kinds, everythings()[2:], natsjs.Live))
	all, err := read(t, kinds)
	require.NoError(t, err)
	assert.Equal(t, everythings(), all)

	rows, p := natsjs.Topic[event.Row]{JetStream: b.js, Subject: "t.rows"}, stage.NewPipeline()
	natsjs.Write(timedRows(p, 4), rows, natsjs.Replay)
	got := sink.Collect(natsjs.Read(p, rows))
	require.NoError(t, run(t, p))
	assert.Equal(t, []event.Row{{1, 0.1}, {2, 0.2}, {3, 0.3}, {4, 0.4}}, got.Values())
	assert.Equal(t, event.Times, got.Kind())
	assert.Equal(t, []string{"bid", "ask"}, got.Columns())

	text := natsjs.Topic[string]{JetStream: b.js, Subject: "t.text", Codec: &natsjs.Codec[string]{
		Name:   "text",
		Encode: func(s string) ([]byte, error) { return []byte(s), nil },
		Decode: func(data []byte) (string, error) { return string(data), nil },
	}}
	words := []event.Event[string]{{Index: 1, Value: "one"}, {Index: 2, Value: "two"}}
	require.NoError(t, write(t, text, words, natsjs.Replay))
	gotWords, err := read(t, text)
	require.NoError(t, err)
	assert.Equal(t, words, gotWords)
}

// nudged stands for a release that computes every result a little differently.
func nudged(events ticks) ticks {
	events = slices.Clone(events)
	for i := range events {
		v := &events[i].Value.Value
		*v = math.Float64frombits(math.Float64bits(*v) + 1000)
	}
	return events
}

func TestUpgradeResumesAReleasedTopicWhoseResultsHaveMoved(t *testing.T) {
	t.Parallel()
	const differs = "this run differs from the one that wrote the topic"
	b := releasedBroker(t)
	topic := topicOf[float64](b, "means", 2)
	today, err := collect(t, func(p *stage.Pipeline) stage.Stream[tick] { return means(stored(p, readings())) })
	require.NoError(t, err)
	today = nudged(today)

	assert.ErrorContains(t, write(t, topic, today, natsjs.Replay), "Upgrade, for one run")
	assert.ErrorContains(t, write(t, topic, today[40:], natsjs.Upgrade), differs, "too few events")
	assert.ErrorContains(t, write(t, topic, slices.Concat(numbered(-150, -51), today), natsjs.Upgrade), differs, "too many")

	// The upgrade stops at its 300th result, which it has stored.
	p := stage.NewPipeline()
	natsjs.Write(stalling(p, today[:300]), topic, natsjs.Upgrade)
	done := start(t, p)
	b.await(func() bool { return b.count("t.means.0")+b.count("t.means.1") == 300 })
	p.Drain()
	require.NoError(t, done())
	assert.Empty(t, b.last("t.means.0").Header.Get("Braid-Sum"), "the earlier release goes by index")

	assert.ErrorContains(t, write(t, topic, nudged(today), natsjs.Replay), differs, "Replay still checks")
	require.NoError(t, write(t, topic, today, natsjs.Replay))
	got, err := read(t, topic)
	require.NoError(t, err)
	require.Len(t, got, len(today))
	kept := 0
	for _, key := range keys {
		other := func(e event.Event[tick]) bool { return e.Value.Key != key }
		want := slices.DeleteFunc(slices.Clone(today), other)
		for i, e := range slices.DeleteFunc(slices.Clone(got), other) {
			assert.Equal(t, want[i].Index, e.Index)
			assert.InEpsilon(t, want[i].Value.Value, e.Value.Value, 1e-12)
			if e != want[i] {
				kept++
			}
		}
	}
	assert.Equal(t, 200, kept, "the results of the earlier release stay as they were")
}

func TestUpgradeLetsReplayPassOverAnEndedTopic(t *testing.T) {
	t.Parallel()
	topic, events := topicOf[float64](releasedBroker(t), "ended", 2), readings()[:20]
	require.Error(t, write(t, topic, nudged(events), natsjs.Replay))
	require.NoError(t, write(t, topic, nudged(events), natsjs.Upgrade))
	require.NoError(t, write(t, topic, nudged(events), natsjs.Replay))
	requireHolds(t, topic, events)
}

func TestUpgradeSurvivesRestarts(t *testing.T) {
	t.Parallel()
	topic, events := newBroker(t, smallMessages).topic(3), readings()
	events = append(events, numbered(1000, 4000)...)
	require.NoError(t, writeOpen(t, topic, events[:1000]))
	untilDone(t, func(n int) error {
		return dieAfter(t, 4+n%7, topic, natsjs.Upgrade, func(p *stage.Pipeline) stage.Stream[tick] {
			return stored(p, nudged(events))
		})
	})
	require.NoError(t, write(t, topic, nudged(events), natsjs.Replay))
	requireHolds(t, topic, slices.Concat(events[:1000], nudged(events[1000:])))
}
