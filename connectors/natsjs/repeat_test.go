package natsjs_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
)

const mayRepeat = "this may be a repeat: stream T has removed"

// withSources leaves a stream without a duplicate window, as the server's defaults do.
func withSources(c *jetstream.StreamConfig) {
	c.Duplicates, c.Sources = 0, []*jetstream.StreamSource{{Name: "ELSEWHERE"}}
}

// forget waits until the broker has forgotten every id that it knows now.
func (b *broker) forget() { time.Sleep(3 * b.stream.CachedInfo().Config.Duplicates) }

// work takes every message off a work queue, as its worker would.
func (b *broker) work() (texts []string) {
	worker, err := b.stream.CreateOrUpdateConsumer(b.t.Context(), jetstream.ConsumerConfig{Durable: "worker"})
	require.NoError(b.t, err)
	for range b.state().Msgs {
		m, err := worker.Next()
		require.NoError(b.t, err)
		require.NoError(b.t, m.DoubleAck(b.t.Context()))
		texts = append(texts, string(m.Data()))
	}
	return texts
}

// publishing is a publication with its checkpoints.
type publishing struct {
	*broker
	test *testing.T
	dir  string
	natsjs.Publication[int]
}

func newPublishing(t *testing.T, b *broker) *publishing {
	return &publishing{b, t, t.TempDir(), natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0"}}
}

// killAfter gives the sink the numbers from one to another, with a checkpoint after a
// third, and kills it once the stream has reached a sequence.
func (j *publishing) killAfter(from, checkpoint, to int, seq uint64) {
	p, feed := checkpointed(j.dir), make(chan event.Event[int])
	natsjs.Publish(source.Chan(p, feed), j.Publication)
	defer crashable(j.test, p)()
	for _, e := range counted(from, to) {
		feed <- e
		if e.Value == checkpoint {
			j.await(func() bool {
				return p.Snapshot()[0].Out == p.Snapshot()[1].In && p.Snapshot()[1].In > int64(checkpoint-from)
			})
			require.NoError(j.t, p.Checkpoint(j.t.Context()))
		}
	}
	j.await(func() bool { return j.state().LastSeq >= seq })
}

// finish gives the sink the numbers from one to another, and the end.
func (j *publishing) finish(from, to int) error {
	p := checkpointed(j.dir)
	natsjs.Publish(ending(p, counted(from, to)), j.Publication)
	return run(j.t, p)
}

func TestAKilledPublisherRepeatsNothingThatTheBrokerHasForgotten(t *testing.T) {
	t.Parallel()
	ownIDs := func(e event.Event[int], m *nats.Msg) (err error) {
		m.Header.Set(jetstream.MsgIDHeader, strconv.Itoa(e.Value))
		m.Data, err = json.Marshal(e.Value)
		return err
	}
	for name, change := range map[string]func(*jetstream.StreamConfig){
		"after the duplicate window": func(*jetstream.StreamConfig) {},
		"with ids of the user's":     func(*jetstream.StreamConfig) {},
		"on a stream with sources":   withSources,
		"on a work queue":            retaining(jetstream.WorkQueuePolicy),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBroker(t, change)
			j := newPublishing(t, b)
			if name == "with ids of the user's" {
				j.Encode = ownIDs
			}
			j.killAfter(1, 0, 300, 300) // with only the checkpoint from before its start
			b.send("t.other.0", "not ours")
			b.forget()
			j.killAfter(1, 100, 700, 701) // this checkpoint comes before the rest is repeated
			b.forget()
			b.restart()
			require.NoError(t, j.finish(101, 800))
			assert.Equal(t, append(append(decimal(counting(1, 300)), "not ours"), decimal(counting(301, 800))...), b.texts())
			assert.Zero(t, b.state().Consumers)
		})
	}
}

func TestAKilledPublisherOnAWorkQueue(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		window                 time.Duration
		restart, leaf, refused bool
	}{
		{window: time.Hour},
		{window: time.Hour, leaf: true},
		{window: time.Hour, restart: true, refused: true},
		{window: 100 * time.Millisecond, refused: true},
	} {
		t.Run(fmt.Sprintf("%+v", tc), func(t *testing.T) {
			t.Parallel()
			queue := func(c *jetstream.StreamConfig) { c.Retention, c.Duplicates = jetstream.WorkQueuePolicy, tc.window }
			var j *publishing
			if tc.leaf {
				hub, _, js := leafOf(t, queue)
				j = newPublishing(t, hub)
				j.JetStream = js
			} else {
				j = newPublishing(t, newBroker(t, queue))
			}
			j.killAfter(1, 5, 10, 10)
			require.Equal(t, decimal(counting(1, 10)), j.work())
			if tc.restart {
				j.restart()
			} else if tc.refused {
				j.forget()
			}
			first := 11
			if tc.refused {
				for range 2 {
					assert.ErrorContains(t, j.finish(6, 15), mayRepeat+" 5 messages")
				}
				require.Empty(t, j.work())
				j.AllowRepeats, first = true, 6
			}
			require.NoError(t, j.finish(6, 15))
			assert.Equal(t, decimal(counting(first, 15)), j.work())
		})
	}
}

func TestAPublisherThatStoredNothingAfterItsCheckpointHasNoDoubt(t *testing.T) {
	t.Parallel()
	for _, checkpoint := range []int{0, 5} {
		j := newPublishing(t, newBroker(t, retaining(jetstream.WorkQueuePolicy)))
		j.send("t.other.0", "done before")
		j.work()
		p, feed := checkpointed(j.dir), make(chan event.Event[int])
		natsjs.Publish(source.Chan(p, feed), j.Publication)
		crash := crashable(t, p)
		for _, e := range counted(1, checkpoint) {
			feed <- e
		}
		j.await(func() bool { return int(j.state().Msgs) == checkpoint })
		require.NoError(t, p.Checkpoint(t.Context()))
		crash()
		j.work()
		j.restart()
		require.NoError(t, j.finish(6, 10))
		assert.Equal(t, decimal(counting(6, 10)), j.work())
	}
}

func TestASuspendedPublisherHasNoDoubtUntilItIsKilled(t *testing.T) {
	t.Parallel()
	j := newPublishing(t, newBroker(t, retaining(jetstream.WorkQueuePolicy)))
	suspendAfter := func(from, to int) {
		p := checkpointed(j.dir)
		natsjs.Publish(stalling(p, counted(from, to)), j.Publication)
		done := start(t, p)
		j.await(func() bool { return j.state().Msgs == 5 })
		p.Suspend()
		require.NoError(t, done())
		require.Equal(t, decimal(counting(from, to)), j.work())
	}
	suspendAfter(1, 5)
	j.send("t.other.0", "another publisher's")
	j.work()
	j.restart()
	suspendAfter(6, 10)

	j.killAfter(11, 0, 15, 16)
	j.work()
	j.restart()
	assert.ErrorContains(t, j.finish(11, 15), mayRepeat+" 5 messages")
}

func TestLostAnswersRepeatNothingThatTheBrokerHasForgotten(t *testing.T) {
	t.Parallel()
	for _, change := range []func(*jetstream.StreamConfig){withSources, func(*jetstream.StreamConfig) {}} {
		b := newBroker(t, change)
		js := &meddler{JetStream: b.js, meddle: func(n int, publish func()) bool {
			if n%70 != 0 {
				publish()
			}
			if n == 200 {
				b.forget()
			}
			return n%70 != 0 && n%50 != 0
		}}
		require.NoError(t, publishAll(t, natsjs.Publication[int]{JetStream: js, Subject: "t.n.0"}, counting(1, 600)...))
		assert.ElementsMatch(t, decimal(counting(1, 600)), b.texts())
	}
}

func TestAnAnswerThatARestartLosesOnAWorkQueue(t *testing.T) {
	t.Parallel()
	for _, fate := range []string{"lost", "waiting", "done"} {
		b := newBroker(t, longMemory, retaining(jetstream.WorkQueuePolicy))
		var worked []string
		js := &meddler{JetStream: b.js, meddle: func(_ int, publish func()) bool {
			if fate != "lost" {
				publish()
				b.await(func() bool { return b.state().Msgs == 1 })
			}
			if fate == "done" {
				worked = b.work()
			}
			b.restart()
			return false
		}}
		err := publishAll(t, natsjs.Publication[int]{JetStream: js, Subject: "t.n.0"}, 7)
		if fate == "done" {
			assert.ErrorContains(t, err, mayRepeat+" 1 messages")
		} else {
			assert.NoError(t, err)
		}
		assert.Equal(t, []string{"7"}, append(worked, b.work()...), fate)
	}
}

func TestAUserWhoMayOnlyPublishIsToldWhatARestartNeeds(t *testing.T) {
	t.Parallel()
	b := newBrokerWith(t, withUser("t.>"), longMemory)
	j := newPublishing(t, b)
	limited := b.connect(nats.UserInfo("limited", "test"), quietly())
	require.NoError(t, publishAll(t, natsjs.Publication[int]{JetStream: limited, Subject: "t.n.0"}, 1))

	j.killAfter(2, 0, 5, 5)
	j.JetStream = limited
	err := j.finish(2, 10)
	assert.ErrorIs(t, err, nats.ErrPermissionViolation)
	assert.ErrorContains(t, err, "AllowRepeats does without")
	j.AllowRepeats = true
	require.NoError(t, j.finish(2, 10))
	assert.Equal(t, decimal(counting(1, 10)), b.texts())
}
