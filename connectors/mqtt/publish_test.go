package mqtt_test

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/mqtt"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func (w *world) publication() mqtt.Publication[int] {
	return mqtt.Publication[int]{Broker: w.broker(), Topic: w.topic}
}

func publish(t testing.TB, to mqtt.Publication[int], numbers ...int) error {
	p := stage.NewPipeline()
	mqtt.Publish(source.Slice(p, numbers), to)
	return p.Run(t.Context())
}

// firsts leaves out the repeats among numbers that count from 0.
func firsts(numbers []int) (kept []int) {
	for _, n := range numbers {
		if n >= len(kept) {
			kept = append(kept, n)
		}
	}
	return kept
}

func TestPublishSendsEachEventInOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	numbers := counting(0, 70_000) // more than there are identifiers
	require.NoError(t, publish(t, w.publication(), numbers...))
	j := w.start(w.numbers())
	w.await(func() bool { return j.stream.Stats().Out >= int64(len(numbers)) || j.ended.Load() })
	j.expect(numbers...)
}

func TestACheckpointWaitsForTheBrokersAcknowledgements(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	numbers, encoded, to := make(chan int), make(chan int, 200), w.publication()
	to.ClientID = w.id + "sink"
	defer w.forget(to.ClientID)
	to.Encode = func(e event.Event[int], m *paho.Publish) error {
		m.Payload = []byte(strconv.Itoa(e.Value))
		encoded <- e.Value
		return nil
	}
	j := &job{Pipeline: stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour)), w: w}
	mqtt.Publish(source.Values(j.Pipeline, numbers, nil), to)
	j.run()
	numbers <- 0
	<-encoded

	w.wire.mute.Store(true)
	for _, n := range counting(1, 10) {
		numbers <- n
	}
	numbers <- 10 // so the others have been admitted
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	require.ErrorIs(t, j.Checkpoint(ctx), context.DeadlineExceeded)

	w.wire.cut()
	w.wire.mend()
	close(numbers)
	require.NoError(t, j.wait())
	assert.Equal(t, counting(0, 11), firsts(w.remainingNumbers(w.id, w.topic)))
}

func TestPublishOutlivesItsConnections(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	to, outages := w.publication(), 0
	to.Broker.OnOutage = func(error) error { outages++; return nil }
	to.Encode = func(e event.Event[int], m *paho.Publish) error {
		if e.Value%200 == 100 {
			w.wire.cut()
			w.wire.mend()
		}
		m.Payload = []byte(strconv.Itoa(e.Value))
		return nil
	}
	p := stage.NewPipeline()
	mqtt.Publish(source.Slice(p, counting(0, 3000)), to)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, 15, outages)
	assert.EqualValues(t, 15, p.Snapshot()[1].Failures)
	assert.Equal(t, counting(0, 3000), firsts(w.remainingNumbers(w.id, w.topic)))
}

func TestAnyTextCanBeALevelOfATopic(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic+"/#")
	texts := []string{"a/b", "#", "+", "$SYS", "100%", "\x00\n\u0085\uffff", "\xff", "Zürich 1", "\ufffd"}
	to, buffer := w.publication(), make([]byte, 1)
	to.Encode = func(e event.Event[int], m *paho.Publish) error {
		buffer[0] = byte(e.Value)
		m.Topic, m.Payload = m.Topic+"/"+mqtt.Level(texts[e.Value]), buffer
		m.Properties = &paho.PublishProperties{ContentType: "byte"}
		return nil
	}
	require.NoError(t, publish(t, to, counting(0, len(texts))...))
	got := w.remaining(w.id, w.topic+"/end")
	require.Len(t, got, len(texts))
	for i, m := range got {
		level := strings.TrimPrefix(m.Topic, w.topic+"/")
		text, err := url.PathUnescape(level)
		require.NoError(t, err)
		assert.Equal(t, []any{texts[i], []byte{byte(i)}, "byte"}, []any{text, m.Payload, m.Properties.ContentType})
		assert.NotContains(t, level, "/")
	}
}

func TestAMessageThatCannotBePublishedFailsTheRun(t *testing.T) {
	t.Parallel()
	w := worldWith(t, quirks{forbidden: "secrets", properties: packets.Properties{MaximumPacketSize: new(uint32(100)), RetainAvailable: new(byte)}})
	long := strings.Repeat("a", 1<<16)
	for want, change := range map[string]func(*paho.Publish){
		`at index 1: topic "a/#" must not`: func(m *paho.Publish) { m.Topic = "a/#" },
		"has 65536 bytes":                  func(m *paho.Publish) { m.Topic = long },
		"the value of a property": func(m *paho.Publish) {
			m.Properties = &paho.PublishProperties{User: paho.UserProperties{{Value: long}}}
		},
		"QoS must stay 1":                        func(m *paho.Publish) { m.QoS = 0 },
		"the broker accepts 100":                 func(m *paho.Publish) { m.Payload = make([]byte, 100) },
		"does not retain":                        func(m *paho.Publish) { m.Retain = true },
		`"secrets": The PUBLISH is not authoriz`: func(m *paho.Publish) { m.Topic = "secrets" },
	} {
		to := w.publication()
		to.Encode = func(e event.Event[int], m *paho.Publish) error {
			if e.Value == 1 {
				change(m)
			}
			return nil
		}
		assert.ErrorContains(t, publish(t, to, 0, 1), want)
	}
	to, failure := w.publication(), errors.New("no encoding")
	to.Encode = func(event.Event[int], *paho.Publish) error { return failure }
	assert.ErrorIs(t, publish(t, to, 0), failure)
}

func TestASinkNeedsAClientIDOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(w.id, w.topic)
	to := w.publication()
	to.ClientID = w.id
	p := stage.NewPipeline()
	mqtt.Publish(source.Slice(p, []int{1}), to)
	mqtt.Publish(source.Slice(p, []int{2}), to)
	assert.ErrorContains(t, p.Run(t.Context()), w.id)

	w.send(1)
	assert.ErrorContains(t, publish(t, to, 2), "has subscriptions")
	assert.Equal(t, 1, w.remainingNumbers(w.id, w.topic)[0])
}
