package natsjs_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func longMemory(c *jetstream.StreamConfig) { c.Duplicates = time.Hour }

// texts returns the bodies of all messages, as a plain client reads them.
func (b *broker) texts() (all []string) {
	for seq := range b.state().LastSeq {
		m, err := b.stream.GetMsg(b.t.Context(), seq+1)
		require.NoError(b.t, err)
		all = append(all, string(m.Data))
	}
	return all
}

func decimal(numbers []int) (texts []string) {
	for _, n := range numbers {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}

func publishAll[T any](t *testing.T, to natsjs.Publication[T], values ...T) error {
	p := stage.NewPipeline()
	natsjs.Publish(source.Indexed(p, values, make([]event.Index, len(values))), to)
	return run(t, p)
}

func TestPublishKeepsOrderAndEqualEvents(t *testing.T) {
	t.Parallel()
	b := newBroker(t, longMemory)
	want := append(counting(1, 1500), 7, 7)
	to := natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0"}
	require.NoError(t, publishAll(t, to, want...))
	require.NoError(t, publishAll(t, to, 1), "another run is no repeat")
	assert.Equal(t, decimal(append(want, 1)), b.texts())
}

func TestEncodeChoosesSubjectHeadersAndID(t *testing.T) {
	t.Parallel()
	b := newBroker(t, longMemory)
	var buffer []byte
	to := natsjs.Publication[string]{JetStream: b.js, Subject: "t.users", Encode: func(e event.Event[string], m *nats.Msg) error {
		buffer = append(buffer[:0], strings.ToUpper(e.Value)...)
		m.Data = buffer
		m.Subject += "." + e.Value
		m.Header.Set(jetstream.MsgIDHeader, e.Value)
		return nil
	}}
	require.NoError(t, publishAll(t, to, "ab", "cd", "ab"))
	assert.Equal(t, []string{"AB", "CD"}, b.texts())
	assert.Equal(t, "CD", string(b.last("t.users.cd").Data))
	for _, key := range []string{"*", "a b", "x\r\nPUB y 0", ""} {
		assert.ErrorContains(t, publishAll(t, to, key), "encoding the event at index 0: subject")
	}
}

func TestLostPublishesAndAnswersLeaveOneOfEach(t *testing.T) {
	t.Parallel()
	b := newBroker(t, longMemory)
	js := &meddler{JetStream: b.js, meddle: func(n int, publish func()) bool {
		if n%7 != 0 {
			publish()
		}
		return n%7 != 0 && n%5 != 0
	}}
	require.NoError(t, publishAll(t, natsjs.Publication[int]{JetStream: js, Subject: "t.n.0"}, counting(1, 600)...))
	assert.ElementsMatch(t, decimal(counting(1, 600)), b.texts())
}

func TestPublishOutlivesTheServer(t *testing.T) {
	t.Parallel()
	b, p, feed := newBroker(t, longMemory), stage.NewPipeline(), make(chan event.Event[int], 100)
	natsjs.Publish(source.Chan(p, feed), natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0"})
	done := start(t, p)
	for _, n := range counting(1, 100) {
		if n == 51 {
			b.await(func() bool { return b.state().Msgs == 50 })
			b.stop()
			b.await(func() bool { return !b.js.Conn().IsConnected() })
		}
		feed <- event.Event[int]{Value: n}
	}
	close(feed)
	b.start()
	require.NoError(t, done())
	assert.Equal(t, decimal(counting(1, 100)), b.texts())
}

func TestTheBrokerDropsWhatAResumedRunRepeats(t *testing.T) {
	t.Parallel()
	b, dir := newBroker(t, longMemory), t.TempDir()
	attempt := func(stored uint64, checkpoint bool, values ...int) {
		p, feed := checkpointed(dir), make(chan event.Event[int])
		natsjs.Publish(source.Chan(p, feed), natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0"})
		defer crashable(t, p)()
		for _, v := range values {
			feed <- event.Event[int]{Index: 5, Value: v}
		}
		b.await(func() bool { return b.state().Msgs >= stored })
		if checkpoint {
			require.NoError(t, p.Checkpoint(t.Context()))
		}
	}
	attempt(2, false, 1, 2)
	attempt(3, true, 1, 2, 1)
	attempt(5, false, 1, 3)
	attempt(6, false, 1, 4) // a feed need not bring the same again
	assert.Equal(t, decimal([]int{1, 2, 1, 1, 3, 4}), b.texts())
}

func TestBadPublicationsAreRefused(t *testing.T) {
	t.Parallel()
	type publication = natsjs.Publication[float64]
	b := newBroker(t, func(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 1, jetstream.DiscardNew })
	assert.ErrorContains(t, publishAll(t, publication{Subject: "t.n.0"}, 1), "JetStream is nil")
	assert.ErrorContains(t, publishAll(t, publication{JetStream: b.js, Subject: "t.*"}, 1), "no space or wildcard")
	assert.ErrorContains(t, publishAll(t, publication{JetStream: b.js, Subject: "absent"}, 1), "no JetStream stream stores absent")
	assert.ErrorContains(t, publishAll(t, publication{JetStream: b.js, Subject: "t.n.0"}, math.NaN()), "unsupported value: NaN")
	assert.ErrorContains(t, publishAll(t, publication{JetStream: b.js, Subject: "t.n.0"}, 1, 2), "maximum messages exceeded")
	huge := natsjs.Publication[string]{JetStream: b.js, Subject: "t.n.0"}
	assert.ErrorIs(t, publishAll(t, huge, strings.Repeat("x", 2<<20)), nats.ErrMaxPayload)
}
