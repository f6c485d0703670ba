package natsjs_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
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
// messages of the same size. It has no limit of one in flight and no checksum.
const (
	benchEvents = 4_000_000
	benchBody   = 766 << 10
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

// cursor is a partition, and the records in hand.
type cursor struct {
	messages jetstream.MessagesContext
	body     []byte
	ended    bool
}

func (c *cursor) fill(b *testing.B) (more bool) {
	for len(c.body) == 0 && !c.ended {
		m, err := c.messages.Next()
		require.NoError(b, err)
		c.body, c.ended = m.Data(), m.Headers().Get("Braid-End") != ""
	}
	return len(c.body) > 0
}

// readBare merges the partitions into batches of events.
func readBare(b *testing.B, stream jetstream.Stream, topic natsjs.Topic[tick]) {
	var open []*cursor
	for n := range topic.Partitions {
		consumer, err := stream.OrderedConsumer(b.Context(), jetstream.OrderedConsumerConfig{FilterSubjects: []string{fmt.Sprint(topic.Subject, ".", n)}})
		require.NoError(b, err)
		c := new(cursor)
		c.messages, err = consumer.Messages(jetstream.PullMaxMessages(32 / topic.Partitions))
		require.NoError(b, err)
		defer c.messages.Stop()
		require.True(b, c.fill(b))
		open = append(open, c)
	}
	index, values, n := make([]event.Index, 4096), make([]tick, 4096), 0
	for ; len(open) > 0; n++ {
		first, at := 0, event.Index(math.MaxInt64)
		for i, c := range open {
			if next := event.Index(le.Uint64(c.body)); next < at {
				first, at = i, next
			}
		}
		c := open[first]
		end := 13 + int(c.body[12])
		index[n%4096], values[n%4096] = at, tick{Key: string(c.body[13:end]), Value: math.Float64frombits(le.Uint64(c.body[end:]))}
		if c.body = c.body[end+8:]; len(c.body) == 0 && !c.fill(b) {
			open = slices.Delete(open, first, first+1)
		}
	}
	require.Equal(b, benchEvents, n)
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
			func(b *testing.B) { readBare(b, broker.stream, topic) },
			func(b *testing.B) { readBraid(b, topic) })
		versus.Run(b, fmt.Sprint("write/partitions=", partitions), benchEvents,
			func(b *testing.B) { writeBare(b, fresh(), d) },
			func(b *testing.B) { writeBraid(b, fresh(), d) })
	}
}
