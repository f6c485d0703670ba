package natsjs_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// The bare client gets the same records, encoded by hand and packed into
// messages of the same size. It has no limit of one in flight, no checksum and
// no merge.
const (
	benchEvents = 1_000_000
	benchBody   = 128 << 10
)

var le = binary.LittleEndian

func benchData() (d event.Batch[tick]) {
	rng, at := rand.New(rand.NewPCG(1, 2)), event.Index(0)
	symbols := make([]string, 100)
	for i := range symbols {
		symbols[i] = fmt.Sprintf("S%02d-USD", i)
	}
	for range benchEvents {
		at += event.Index(1 + rng.IntN(999))
		d.Index, d.Values = append(d.Index, at), append(d.Values, tick{Key: symbols[rng.IntN(100)], Value: rng.Float64()})
	}
	return d
}

func writeBare(b *testing.B, topic natsjs.Topic[tick], d event.Batch[tick]) {
	bodies := make([][]byte, topic.Partitions)
	var acks []jetstream.PubAckFuture
	send := func(n int) {
		ack, err := topic.JetStream.PublishAsync(fmt.Sprint(topic.Subject, ".", n), bodies[n], jetstream.WithRetryAttempts(0))
		require.NoError(b, err)
		acks, bodies[n] = append(acks, ack), bodies[n][:0]
	}
	for i, v := range d.Values {
		h := fnv.New32a()
		_, _ = h.Write([]byte(v.Key))
		n := int(h.Sum32() % uint32(len(bodies)))
		body := le.AppendUint32(le.AppendUint64(bodies[n], uint64(d.Index[i])), uint32(len(v.Key)+9))
		bodies[n] = le.AppendUint64(append(append(body, byte(len(v.Key))), v.Key...), math.Float64bits(v.Value))
		if len(bodies[n]) >= benchBody {
			send(n)
		}
	}
	for n := range bodies {
		send(n)
	}
	for _, ack := range acks {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			b.Fatal(err)
		}
	}
}

func writeBraid(b *testing.B, topic natsjs.Topic[tick], d event.Batch[tick]) {
	p := stage.NewPipeline()
	natsjs.Write(source.Indexed(p, d.Values, d.Index), topic, natsjs.Replay)
	require.NoError(b, p.Run(b.Context()))
}

func readBare(b *testing.B, stream jetstream.Stream, subject string) {
	consumer, err := stream.OrderedConsumer(b.Context(), jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject + ".*"}})
	require.NoError(b, err)
	messages, err := consumer.Messages(jetstream.PullMaxMessages(64))
	require.NoError(b, err)
	defer messages.Stop()
	var batch event.Batch[tick]
	for n := 0; n < benchEvents; n += batch.Len() {
		m, err := messages.Next()
		require.NoError(b, err)
		batch.Index, batch.Values = batch.Index[:0], batch.Values[:0]
		for body := m.Data(); len(body) > 0; body = body[12+le.Uint32(body[8:]):] {
			end := 13 + int(body[12])
			batch.Index = append(batch.Index, event.Index(le.Uint64(body)))
			batch.Values = append(batch.Values, tick{Key: string(body[13:end]), Value: math.Float64frombits(le.Uint64(body[end:]))})
		}
	}
}

func readBraid(b *testing.B, topic natsjs.Topic[tick]) {
	p := stage.NewPipeline()
	s := natsjs.Read(p, topic)
	sink.Discard(s)
	require.NoError(b, p.Run(b.Context()))
	require.EqualValues(b, benchEvents, s.Stats().Out)
}

func BenchmarkJetStream(b *testing.B) {
	d := benchData()
	for _, partitions := range []int{1, 4} {
		broker, made := newBroker(b), 0
		fresh := func() natsjs.Topic[tick] {
			made++
			topic := topicOf[float64](broker, fmt.Sprint(made), partitions)
			topic.Heartbeat = 0
			return topic
		}
		topic := fresh()
		writeBraid(b, topic, d)
		versus.Run(b, fmt.Sprint("read/partitions=", partitions), benchEvents,
			func(b *testing.B) { readBare(b, broker.stream, topic.Subject) },
			func(b *testing.B) { readBraid(b, topic) })
		versus.Run(b, fmt.Sprint("write/partitions=", partitions), benchEvents,
			func(b *testing.B) { writeBare(b, fresh(), d) },
			func(b *testing.B) { writeBraid(b, fresh(), d) })
	}
}
