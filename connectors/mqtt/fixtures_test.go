package mqtt_test

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/connectors/mqtt"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) {
	if os.Getenv(childFolder) != "" {
		runChild()
	}
	// The tests mostly wait for their brokers, so more run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// world is a broker, with a topic, a session and a folder that only one test uses.
type world struct {
	t                  testing.TB
	own                *testBroker // nil for a real one
	address, topic, id string
	folder             string
	wire               wire
}

// newWorld uses the broker at BRAID_MQTT, if that is set.
func newWorld(t testing.TB) *world {
	if address := os.Getenv("BRAID_MQTT"); address != "" {
		w := worldAt(t, address)
		t.Cleanup(func() { w.forget(w.id) })
		return w
	}
	return worldWith(t, quirks{})
}

func worldWith(t testing.TB, q quirks) *world {
	b := startBroker(q, loopback())
	t.Cleanup(b.stop)
	w := worldAt(t, b.listener.Addr().String())
	w.own = b
	return w
}

func worldAt(t testing.TB, address string) *world {
	id := "test" + rand.Text()[:12]
	return &world{t: t, address: address, topic: "braid/" + id + "/in", id: id, folder: t.TempDir()}
}

func (w *world) broker() mqtt.Broker {
	return mqtt.Broker{URL: "mqtt://" + w.address, Dial: w.wire.dial}
}

// numbers subscribes to messages that hold a number, which is also their index.
func (w *world) numbers() mqtt.Subscription[int] {
	return mqtt.Subscription[int]{Broker: w.broker(), ClientID: w.id, Topics: []string{w.topic}, Decode: decodeNumber}
}

func decodeNumber(m *paho.Publish, emit func(event.Event[int])) error {
	n, err := strconv.Atoi(string(m.Payload))
	emit(event.Event[int]{Index: event.Index(n), Value: n})
	return err
}

// client connects paho's own client to a session.
func (w *world) client(id string, clean bool, receive func(*paho.Publish)) (c *paho.Client, disconnect func()) {
	conn, err := net.Dial("tcp", w.address)
	require.NoError(w.t, err)
	c = paho.NewClient(paho.ClientConfig{Conn: packets.NewThreadSafeConn(conn), PacketTimeout: time.Minute,
		OnPublishReceived: []func(paho.PublishReceived) (bool, error){func(r paho.PublishReceived) (bool, error) {
			receive(r.Packet)
			return true, nil
		}}})
	hello := &paho.Connect{ClientID: id, CleanStart: clean, KeepAlive: 60}
	if !clean {
		hello.Properties = &paho.ConnectProperties{SessionExpiryInterval: new(uint32(3600)), ReceiveMaximum: new(uint16(1 << 14))}
	}
	_, err = c.Connect(context.Background(), hello)
	require.NoError(w.t, err)
	return c, func() { _ = c.Disconnect(new(paho.Disconnect)) }
}

// forget removes a session.
func (w *world) forget(id string) {
	_, disconnect := w.client(id, true, nil)
	disconnect()
	if w.own != nil {
		w.await(func() bool {
			w.own.mu.Lock()
			defer w.own.mu.Unlock()
			return w.own.sessions[id] == nil
		})
	}
}

// open makes a session that keeps a topic's messages.
func (w *world) open(id, topic string) {
	c, disconnect := w.client(id, false, func(*paho.Publish) {})
	defer disconnect()
	_, err := c.Subscribe(w.t.Context(), &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: topic, QoS: 1, RetainHandling: 2}}})
	require.NoError(w.t, err)
}

func (w *world) publish(messages ...*paho.Publish) {
	c, disconnect := w.client(w.id+"sender", true, nil)
	defer disconnect()
	for _, m := range messages {
		_, err := c.Publish(w.t.Context(), m)
		require.NoError(w.t, err)
	}
}

func (w *world) message(text string) *paho.Publish {
	return &paho.Publish{Topic: w.topic, QoS: 1, Payload: []byte(text)}
}

func (w *world) send(numbers ...int) {
	var messages []*paho.Publish
	for _, n := range numbers {
		messages = append(messages, w.message(strconv.Itoa(n)))
	}
	w.publish(messages...)
}

// remaining takes all that a session holds. It knows the end by a message of its own.
func (w *world) remaining(id, topic string) (all []*paho.Publish) {
	end, ended := rand.Text(), make(chan struct{})
	w.publish(&paho.Publish{Topic: topic, QoS: 1, Payload: []byte(end)})
	_, disconnect := w.client(id, false, func(m *paho.Publish) {
		if string(m.Payload) == end {
			close(ended)
		} else {
			all = append(all, m)
		}
	})
	defer disconnect()
	select {
	case <-ended:
	case <-time.After(time.Minute):
		w.t.Fatal("the session does not end")
	}
	return all
}

func (w *world) remainingNumbers(id, topic string) (all []int) {
	for _, m := range w.remaining(id, topic) {
		n, err := strconv.Atoi(string(m.Payload))
		require.NoError(w.t, err)
		all = append(all, n)
	}
	return all
}

// await waits for the broker, which keeps real time, to bring something about.
func (w *world) await(done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		require.True(w.t, time.Now().Before(deadline), "waited in vain")
	}
}

func counting(from, to int) (all []int) {
	for i := from; i < to; i++ {
		all = append(all, i)
	}
	return all
}

// job is a run that reads a subscription.
type job struct {
	*stage.Pipeline
	w      *world
	stream stage.Stream[int]
	cancel func()
	wait   func() error
	ended  atomic.Bool

	mu  sync.Mutex
	got []int
}

// start runs a job that takes no periodic checkpoint.
func (w *world) start(s mqtt.Subscription[int], opts ...source.Option) *job {
	return w.startIn(stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour)), s, opts...)
}

func (w *world) startIn(p *stage.Pipeline, s mqtt.Subscription[int], opts ...source.Option) *job {
	j := &job{Pipeline: p, w: w, stream: mqtt.Subscribe(p, s, opts...).Named("numbers")}
	sink.Func(j.stream, func(e event.Event[int]) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.got = append(j.got, e.Value)
		return nil
	})
	j.run()
	return j
}

func (j *job) run() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	done := make(chan error, 1)
	go func() {
		done <- j.Run(ctx)
		j.ended.Store(true)
	}()
	j.cancel, j.wait = cancel, sync.OnceValue(func() error { return <-done })
	j.w.t.Cleanup(j.kill)
}

func (j *job) values() []int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.got)
}

// expect waits for as many values as are wanted, and compares them.
func (j *job) expect(want ...int) {
	j.w.t.Helper()
	j.w.await(func() bool { return len(j.values()) >= len(want) || j.ended.Load() })
	if len(j.values()) < len(want) {
		require.NoError(j.w.t, j.wait())
	}
	require.Equal(j.w.t, want, j.values())
}

// subscribed waits for the checkpoint that a fresh job takes once the broker has granted its topics.
func (j *job) subscribed() *job {
	j.w.await(func() bool {
		names, _ := os.ReadDir(j.w.folder)
		return slices.ContainsFunc(names, func(e os.DirEntry) bool { return e.Name() == "checkpoint-000000000002.braid" })
	})
	return j
}

func (j *job) suspend() {
	j.w.t.Helper()
	j.Suspend()
	require.NoError(j.w.t, j.wait())
}

// kill ends the run with no last checkpoint.
func (j *job) kill() {
	j.cancel()
	_ = j.wait()
}

// wire is the network between a job and its broker.
type wire struct {
	mute atomic.Bool // what the job sends is lost
	down atomic.Bool // no connection can be made
	last atomic.Pointer[net.Conn]
}

func (w *wire) dial(ctx context.Context, address string) (net.Conn, error) {
	if w.down.Load() {
		return nil, errors.New("the network is down")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	w.last.Store(&conn)
	return mutable{conn, w}, nil
}

// cut ends the connection, and keeps the job from making another until mend.
func (w *wire) cut() {
	w.down.Store(true)
	_ = (*w.last.Load()).Close()
}

func (w *wire) mend() {
	w.mute.Store(false)
	w.down.Store(false)
}

type mutable struct {
	net.Conn
	wire *wire
}

func (m mutable) Write(data []byte) (int, error) {
	if m.wire.mute.Load() {
		return len(data), nil
	}
	return m.Conn.Write(data)
}
