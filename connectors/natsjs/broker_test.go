package natsjs_test

import (
	"context"
	"flag"
	"maps"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// The tests mostly wait for their servers, so more run at once than there are cores.
	if err := flag.Set("test.parallel", "16"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// broker is a real server on loopback, with a stream that stores every subject
// of the form t.NAME.N.
type broker struct {
	t      testing.TB
	port   int
	dir    string
	setup  []func(*server.Options)
	server *server.Server
	js     jetstream.JetStream
	stream jetstream.Stream
}

func startServer(dir string, port int, setup ...func(*server.Options)) (*server.Server, error) {
	options := &server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: dir, NoSigs: true}
	for _, change := range setup {
		change(options)
	}
	s, err := server.NewServer(options)
	if err == nil {
		s.Start()
		if !s.ReadyForConnections(time.Minute) {
			err = context.DeadlineExceeded
		}
	}
	return s, err
}

func newBroker(t testing.TB, changes ...func(*jetstream.StreamConfig)) *broker {
	return newBrokerWith(t, func(*server.Options) {}, changes...)
}

func newBrokerWith(t testing.TB, setup func(*server.Options), changes ...func(*jetstream.StreamConfig)) *broker {
	b := &broker{t: t, port: server.RANDOM_PORT, dir: t.TempDir(), setup: []func(*server.Options){setup}}
	b.start()
	t.Cleanup(b.stop)
	b.js = b.connect()
	config := jetstream.StreamConfig{Name: "T", Subjects: []string{"t.*.*"}, Duplicates: 100 * time.Millisecond}
	for _, change := range changes {
		change(&config)
	}
	var err error
	b.stream, err = b.js.CreateStream(t.Context(), config)
	require.NoError(t, err)
	return b
}

// configured gives the server the accounts and users of a configuration file.
func configured(t testing.TB, text string) func(*server.Options) {
	return func(o *server.Options) { require.NoError(t, o.ProcessConfigString(text)) }
}

func (b *broker) connect(opts ...nats.Option) jetstream.JetStream {
	opts = append(opts, nats.MaxReconnects(-1), nats.ReconnectWait(5*time.Millisecond), nats.ReconnectJitter(0, 0))
	conn, err := nats.Connect(b.server.ClientURL(), opts...)
	require.NoError(b.t, err)
	b.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(b.t, err)
	return js
}

func (b *broker) state() jetstream.StreamState {
	stream, err := b.js.Stream(b.t.Context(), "T")
	require.NoError(b.t, err)
	return stream.CachedInfo().State
}

// await waits for the server, which keeps real time, to bring something about.
func (b *broker) await(done func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		require.True(b.t, time.Now().Before(deadline), "waited in vain")
	}
}

// remake deletes the stream and makes an empty one like it.
func (b *broker) remake() {
	require.NoError(b.t, b.js.DeleteStream(b.t.Context(), "T"))
	require.NoError(b.t, errorOf(b.js.CreateStream(b.t.Context(), b.stream.CachedInfo().Config)))
}

func (b *broker) start() {
	var err error
	b.server, err = startServer(b.dir, b.port, b.setup...)
	require.NoError(b.t, err)
	b.port = b.server.Addr().(*net.TCPAddr).Port
}

func (b *broker) stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

func (b *broker) last(subject string) *jetstream.RawStreamMsg {
	m, err := b.stream.GetLastMsgForSubject(b.t.Context(), subject)
	require.NoError(b.t, err)
	return m
}

// meddler decides what becomes of each asynchronous publish, numbered from 1.
// It may call publish, and returns whether the sink hears the answer.
type meddler struct {
	jetstream.JetStream
	calls  atomic.Int32
	meddle func(n int, publish func()) (answer bool)
}

func (m *meddler) PublishMsgAsync(msg *nats.Msg, opts ...jetstream.PublishOpt) (jetstream.PubAckFuture, error) {
	var ack jetstream.PubAckFuture
	var err error
	clone := &nats.Msg{Subject: msg.Subject, Header: maps.Clone(msg.Header), Data: slices.Clone(msg.Data)}
	if m.meddle(int(m.calls.Add(1)), func() { ack, err = m.JetStream.PublishMsgAsync(clone, opts...) }) {
		return ack, err
	}
	failed := make(failure, 1)
	failed <- nats.ErrDisconnected
	return failed, nil
}

type failure chan error

func (failure) Ok() <-chan *jetstream.PubAck { return nil }
func (f failure) Err() <-chan error          { return f }
func (failure) Msg() *nats.Msg               { return nil }
