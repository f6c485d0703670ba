package natsjs_test

import (
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

const expired = "messages have expired or been deleted"

// numbered returns events whose values are their indexes.
func numbered(from, to int) (all ticks) {
	for i := from; i <= to; i++ {
		all = append(all, event.Event[tick]{Index: event.Index(i), Value: tick{Value: float64(i)}})
	}
	return all
}

func readFrom(t *testing.T, topic natsjs.Topic[tick], from event.Index) (ticks, error) {
	return collect(t, func(p *stage.Pipeline) stage.Stream[tick] { return natsjs.ReadFrom(p, topic, from) })
}

// withAndWithoutMarkers runs a test on streams that expire messages, of which one
// leaves a delete marker in place of a subject's last.
func withAndWithoutMarkers(t *testing.T, test func(*testing.T, *broker)) {
	for name, markers := range map[string]time.Duration{"plain": 0, "markers": time.Hour} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newBroker(t, func(c *jetstream.StreamConfig) {
				c.MaxAge, c.SubjectDeleteMarkerTTL, c.AllowMsgTTL = time.Hour, markers, markers > 0
			}))
		})
	}
}

// expire lets the server expire every message that a sink has written.
func (b *broker) expire(subject string) {
	config := b.stream.CachedInfo().Config
	brief := config
	brief.MaxAge = 100 * time.Millisecond
	require.NoError(b.t, errorOf(b.js.UpdateStream(b.t.Context(), brief)))
	b.await(func() bool {
		m, err := b.stream.GetLastMsgForSubject(b.t.Context(), subject)
		if config.SubjectDeleteMarkerTTL > 0 {
			return err == nil && m.Header.Get(jetstream.MarkerReasonHeader) != ""
		}
		return errors.Is(err, jetstream.ErrMsgNotFound)
	})
	require.NoError(b.t, errorOf(b.js.UpdateStream(b.t.Context(), config)))
}

func TestAWriterThatRestartsAfterExpiryDoesNotHideTheLoss(t *testing.T) {
	t.Parallel()
	withAndWithoutMarkers(t, func(t *testing.T, b *broker) {
		for name, resume := range map[string]natsjs.Resume{"live": natsjs.Live, "warm": natsjs.WarmUp} {
			topic := topicOf[float64](b, name, 1)
			require.NoError(t, writeOpen(t, topic, numbered(1, 2)))
			b.expire(topic.Subject + ".0")
			require.NoError(t, writeOpen(t, topic, nil))
			require.NoError(t, write(t, topic, numbered(3, 4), resume))

			assert.ErrorContains(t, errorOf(read(t, topic)), expired)
			assert.ErrorContains(t, errorOf(readFrom(t, topic, 2)), expired)
			got, err := readFrom(t, topic, 3)
			require.NoError(t, err)
			assert.Equal(t, numbered(3, 4), got)
		}
	})
}

func TestReplayFillsAnExpiredTopicAgain(t *testing.T) {
	t.Parallel()
	withAndWithoutMarkers(t, func(t *testing.T, b *broker) {
		require.NoError(t, writeOpen(t, b.topic(1), numbered(1, 2)))
		b.expire("t.ticks.0")
		require.NoError(t, write(t, b.topic(1), numbered(1, 3), natsjs.Replay))
		requireHolds(t, b.topic(1), numbered(1, 3))
	})
}

func TestAQuietWriterAndItsReaderOutlastTheirMessages(t *testing.T) {
	t.Parallel()
	withAndWithoutMarkers(t, func(t *testing.T, b *broker) {
		topic, feed := b.topic(1), make(chan event.Event[tick])
		p := stage.NewPipeline()
		natsjs.Write(source.Chan(p, feed), topic, natsjs.Live)
		out := sink.Chan(natsjs.Read(p, topic))
		done := start(t, p)
		for _, e := range numbered(1, 3) {
			if e.Index == 3 {
				b.expire("t.ticks.0")
			}
			feed <- e
			assert.Equal(t, e, <-out)
		}
		close(feed)
		require.NoError(t, done())

		assert.ErrorContains(t, errorOf(read(t, topic)), expired)
		got, err := readFrom(t, topic, 3)
		require.NoError(t, err)
		assert.Equal(t, numbered(3, 3), got)
	})
}

func TestAnExpiredTopicIsToldFromANewOne(t *testing.T) {
	t.Parallel()
	withAndWithoutMarkers(t, func(t *testing.T, b *broker) {
		require.NoError(t, write(t, b.topic(1), numbered(1, 2), natsjs.Replay))
		b.expire("t.ticks.0")
		assert.ErrorContains(t, errorOf(read(t, b.topic(1))), "t.ticks.0 has been written, but all its "+expired)
		assert.ErrorContains(t, writeOpen(t, b.topic(1), numbered(3, 3)), "the topic has ended")

		fresh, p := topicOf[float64](b, "fresh", 2), stage.NewPipeline()
		got := sink.Collect(natsjs.Read(p, fresh))
		done := start(t, p)
		time.Sleep(400 * time.Millisecond) // past the reader's first check of a silence
		require.NoError(t, write(t, fresh, numbered(1, 2), natsjs.Live))
		require.NoError(t, done())
		assert.Equal(t, []event.Index{1, 2}, got.Index())
	})
}

func TestAnExpiredTopicWithNoNoteIsNoticedOnAStreamOfItsOwn(t *testing.T) {
	t.Parallel()
	b := newBroker(t, func(c *jetstream.StreamConfig) { c.Subjects, c.MaxAge = []string{"t.ticks.*"}, time.Hour })
	topic := b.topic(2)
	for _, m := range releasedMessages(t) { // release dd1bdef left no note
		if m.Subject == "t.ticks.0" || m.Subject == "t.ticks.1" {
			b.send(m.Subject, string(m.Data))
		}
	}
	b.expire("t.ticks.*")
	assert.ErrorContains(t, errorOf(read(t, topic)), "has been written, but all its "+expired)

	for worker := range 2 { // the note of the first must not make the second's share look new
		require.NoError(t, write(t, topic.Share(worker, 2), nil, natsjs.Live))
		assert.ErrorContains(t, errorOf(read(t, topic.Share(worker, 2))), expired)
	}
}

func TestAWaitingReaderRefusesAStreamThatWasMadeAgain(t *testing.T) {
	t.Parallel()
	for _, refill := range []ticks{numbered(100, 105), nil} {
		b, p := newBroker(t), stage.NewPipeline()
		require.NoError(t, writeOpen(t, b.topic(1), numbered(0, 2)))
		var got ticks
		sink.Func(natsjs.Read(p, b.topic(1)), func(e event.Event[tick]) error {
			got = append(got, e)
			if e.Index == 2 {
				b.remake()
				// The same counts at the same sequences, so that nothing else shows the seam.
				half := len(refill) / 2
				return errors.Join(writeOpen(t, b.topic(1), refill[:half]), write(t, b.topic(1), refill[half:], natsjs.Live))
			}
			return nil
		})
		assert.ErrorContains(t, run(t, p), "stream T was deleted and made again")
		assert.Equal(t, numbered(0, 2), got)
	}
}

func TestADeletedStreamFailsItsReaderAndItsWriter(t *testing.T) {
	t.Parallel()
	b, feed := newBroker(t), make(chan event.Event[tick], 1)
	writer, reader := stage.NewPipeline(), stage.NewPipeline()
	natsjs.Write(source.Chan(writer, feed), b.topic(1), natsjs.Live)
	out := sink.Chan(natsjs.Read(reader, b.topic(1)))
	writerDone, readerDone := start(t, writer), start(t, reader)
	feed <- numbered(1, 1)[0]
	<-out
	require.NoError(t, b.js.DeleteStream(t.Context(), "T"))
	feed <- numbered(2, 2)[0]
	assert.ErrorContains(t, readerDone(), "stream T has been deleted")
	assert.ErrorIs(t, writerDone(), jetstream.ErrStreamNotFound)
}
