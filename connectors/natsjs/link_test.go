package natsjs_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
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

func inMemory(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage }

// connectTo returns a client that fails if it is ever dropped.
func connectTo(t *testing.T, address string) *nats.Conn {
	conn, err := nats.Connect(address, nats.NoReconnect(), nats.Timeout(time.Minute))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// slowly returns a client whose link carries at most 64 MB a second from the server.
func (b *broker) slowly(t *testing.T) jetstream.JetStream {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var relays sync.WaitGroup
	t.Cleanup(relays.Wait)
	relays.Go(func() {
		client, err := l.Accept()
		if !assert.NoError(t, err) || !assert.NoError(t, l.Close()) {
			return
		}
		defer func() { _ = client.Close() }()
		upstream, err := net.Dial("tcp", b.server.Addr().String())
		if !assert.NoError(t, err) {
			return
		}
		relays.Go(func() {
			_, _ = io.Copy(upstream, client)
			_ = upstream.Close()
		})
		for buffer := make([]byte, 64<<10); err == nil; {
			var n int
			n, err = upstream.Read(buffer)
			_, _ = client.Write(buffer[:n])
			time.Sleep(time.Duration(n) * time.Millisecond / (64 << 10))
		}
	})
	js, err := jetstream.New(connectTo(t, l.Addr().String()))
	require.NoError(t, err)
	return js
}

// sizes reads the length of each of the first n messages.
func sizes(js jetstream.JetStream, n uint64) natsjs.Subscription[int] {
	return natsjs.Subscription[int]{JetStream: js, Subject: "t.n.*", Decode: func(m *jetstream.RawStreamMsg, emit func(event.Event[int])) error {
		emit(event.Event[int]{Index: event.Index(m.Sequence), Value: len(m.Data)})
		if m.Sequence == n {
			return io.EOF
		}
		return nil
	}}
}

func TestSubscriptionsOnOneConnectionAreNoSlowConsumer(t *testing.T) {
	t.Parallel()
	b := newBrokerWith(t, func(o *server.Options) { o.MaxPending, o.WriteDeadline = 24<<20, time.Minute }, inMemory)
	var want []int
	for n := range 40 {
		want = append(want, []int{256 << 10, 10, 1000 << 10, 100 << 10}[n%4])
		b.send("t.n.0", strings.Repeat("x", want[n]))
	}
	js, p := b.slowly(t), stage.NewPipeline()
	var all []*sink.Collected[int]
	for range 6 { // 80 MiB together
		all = append(all, sink.Collect(natsjs.Subscribe(p, sizes(js, 40))))
	}
	require.NoError(t, run(t, p))
	for _, got := range all {
		assert.Equal(t, want, got.Values())
	}
	assert.Zero(t, b.server.NumSlowConsumers())
}

func TestPartitionsWithLargeEventsAreNoSlowConsumer(t *testing.T) {
	t.Parallel()
	b := newBrokerWith(t, func(o *server.Options) { o.MaxPending, o.WriteDeadline = 24<<20, time.Minute }, inMemory)
	topic, events := b.topic(64), manyKeys(64, 900<<10)
	require.NoError(t, write(t, topic, events, natsjs.Replay))
	topic.JetStream = b.slowly(t)
	requireHolds(t, topic, events)
	assert.Zero(t, b.server.NumSlowConsumers())
}

func TestPullsKeepToAConsumersByteLimit(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.makeDurable(jetstream.ConsumerConfig{MaxRequestMaxBytes: 500})
	b.sendNumbers(1, 50)
	b.send("t.n.0", fmt.Sprintf("%02000d", 51))
	newJob(t, b, "mine").requireUpTo(51, counting(1, 51))
}

// leafOf returns a hub, and a client of a leaf node that has no JetStream itself.
func leafOf(t *testing.T, changes ...func(*jetstream.StreamConfig)) (hub *broker, leaf *server.Server, js jetstream.JetStream) {
	hub = newBrokerWith(t, func(o *server.Options) {
		o.ServerName, o.JetStreamDomain = "hub", "hub"
		o.LeafNode = server.LeafNodeOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT}
	}, changes...)
	status, err := hub.server.Varz(nil)
	require.NoError(t, err)
	remote := &url.URL{Scheme: "nats", Host: fmt.Sprint("127.0.0.1:", status.LeafNode.Port)}
	leaf, err = startServer(t.TempDir(), server.RANDOM_PORT, func(o *server.Options) {
		o.ServerName, o.JetStream = "leaf", false
		o.LeafNode.Remotes = []*server.RemoteLeafOpts{{URLs: []*url.URL{remote}}}
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		leaf.Shutdown()
		leaf.WaitForShutdown()
	})
	js, err = jetstream.NewWithDomain(connectTo(t, leaf.ClientURL()), "hub")
	require.NoError(t, err)
	hub.await(func() bool { return errorOf(js.Stream(t.Context(), "T")) == nil })
	return hub, leaf, js
}

func TestFullMessagesLeaveALeafNodesLinkAlone(t *testing.T) {
	t.Parallel()
	hub, leaf, js := leafOf(t, inMemory)
	linkID := func() uint64 {
		links, err := leaf.Leafz(nil)
		require.NoError(t, err)
		require.Len(t, links.Leafs, 1)
		return links.Leafs[0].ID
	}
	first := linkID()

	// Each event fills a message, as many small ones did in earlier releases.
	topic, events := hub.topic(1), numbered(1, 4)
	for i := range events {
		events[i].Value.Key = strings.Repeat("k", 1000<<10)
	}
	topic.JetStream = js
	require.NoError(t, writeOpen(t, topic, events[:3]))
	from, err := natsjs.Horizon(t.Context(), topic, 1)
	require.NoError(t, err)
	assert.EqualValues(t, 2, from)
	require.NoError(t, write(t, topic, events[1:], natsjs.WarmUp))
	got, err := readFrom(t, topic, 3)
	require.NoError(t, err)
	requireSame(t, events[2:], got)

	assert.Equal(t, first, linkID())
	assert.Zero(t, hub.state().Consumers)
}

func TestAnyProgramMayFetchAMessageOfSmallEvents(t *testing.T) {
	t.Parallel()
	hub, _, js := leafOf(t, inMemory)
	require.NoError(t, write(t, hub.topic(1), manyKeys(3000, 1000), natsjs.Replay))
	stream, err := js.Stream(t.Context(), "T")
	require.NoError(t, err)
	for seq := range hub.state().LastSeq {
		require.NoError(t, errorOf(stream.GetMsg(t.Context(), seq+1)))
	}
}

// interrupting calls a function once the server has made a consumer, before the
// client hears of it.
type (
	interrupting struct {
		jetstream.JetStream
		interrupt func()
	}
	interruptingStream struct {
		jetstream.Stream
		interrupt func()
	}
)

func (i interrupting) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	s, err := i.JetStream.Stream(ctx, name)
	return interruptingStream{s, i.interrupt}, err
}

func (i interruptingStream) CreateOrUpdateConsumer(ctx context.Context, c jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	made, err := i.Stream.CreateOrUpdateConsumer(ctx, c)
	i.interrupt()
	return made, err
}

func TestACancellationWhileConsumersAreMadeLeavesNone(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	for name, wire := range map[string]func(*stage.Pipeline, jetstream.JetStream){
		"Read": func(p *stage.Pipeline, js jetstream.JetStream) {
			topic := b.topic(256) // four partitions take turns at each consumer
			topic.JetStream = js
			sink.Discard(natsjs.Read(p, topic))
		},
		"Subscribe": func(p *stage.Pipeline, js jetstream.JetStream) { sink.Discard(natsjs.Subscribe(p, sizes(js, 1))) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		p := stage.NewPipeline()
		wire(p, interrupting{b.js, func() {
			time.Sleep(200 * time.Millisecond) // for the others to queue for their turn
			cancel()
		}})
		require.ErrorIs(t, p.Run(ctx), context.Canceled, name)
		assert.Zero(t, b.state().Consumers, name)
	}
}

func TestAReaderThatMayHaveOneConsumerOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	b, p := newBroker(t, func(c *jetstream.StreamConfig) { c.MaxConsumers = 1 }), stage.NewPipeline()
	s := b.numbers("")
	s.JetStream = b.connect()
	numbers := sink.Chan(natsjs.Subscribe(p, s))
	done := start(t, p)
	for n := 1; n <= 3; n++ {
		b.sendNumbers(n, n)
		assert.Equal(t, n, (<-numbers).Value)
		require.NoError(t, s.JetStream.Conn().ForceReconnect())
	}
	b.await(s.JetStream.Conn().IsConnected)
	b.send("t.n.0", "end")
	require.NoError(t, done())
}
