package natsjs_test

import (
	"context"
	"io"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// numbers reads messages that hold a number, which is also the index, or "end".
func (b *broker) numbers(durable string) natsjs.Subscription[int] {
	return natsjs.Subscription[int]{JetStream: b.js, Subject: "t.n.*", Durable: durable,
		Decode: func(m *jetstream.RawStreamMsg, emit func(event.Event[int])) error {
			if string(m.Data) == "end" {
				return io.EOF
			}
			n, err := strconv.Atoi(string(m.Data))
			emit(event.Event[int]{Index: event.Index(n), Value: n})
			return err
		}}
}

func (b *broker) send(subject string, texts ...string) {
	for _, text := range texts {
		require.NoError(b.t, errorOf(b.js.Publish(b.t.Context(), subject, []byte(text))))
	}
}

func (b *broker) sendNumbers(from, to int) {
	for _, n := range counting(from, to) {
		b.send("t.n."+strconv.Itoa(n%3), strconv.Itoa(n))
	}
}

func counting(from, to int) (all []int) {
	for n := from; n <= to; n++ {
		all = append(all, n)
	}
	return all
}

func (b *broker) consumer(name string) *jetstream.ConsumerInfo {
	c, err := b.stream.Consumer(b.t.Context(), name)
	require.NoError(b.t, err)
	return c.CachedInfo()
}

// subscribed collects a subscription under checkpoints. It returns the pipeline, and
// a function that waits until a number has been read.
func (b *broker) subscribed(dir string, s natsjs.Subscription[int]) (*stage.Pipeline, *sink.Collected[int], func(int)) {
	p := checkpointed(dir)
	numbers := natsjs.Subscribe(p, s)
	var latest atomic.Int64
	sink.Func(numbers, func(e event.Event[int]) error { latest.Store(int64(e.Value)); return nil })
	return p, sink.Collect(numbers), func(n int) { b.await(func() bool { return latest.Load() >= int64(n) }) }
}

func TestADeadLetterGetsWhatDecodeRefuses(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.sendNumbers(1, 700)
	b.send("t.n.0", "junk")
	b.sendNumbers(701, 1400)
	b.send("t.n.0", "end")

	s := b.numbers("")
	s.DeadLetter = func(context.Context, *jetstream.RawStreamMsg, error) error { return io.ErrClosedPipe }
	_, err := collect(t, func(p *stage.Pipeline) stage.Stream[int] { return natsjs.Subscribe(p, s) })
	require.ErrorIs(t, err, io.ErrClosedPipe)
	assert.ErrorContains(t, err, "decoding message 701")

	var letters []string
	s.DeadLetter = func(_ context.Context, m *jetstream.RawStreamMsg, err error) error {
		assert.ErrorIs(t, err, strconv.ErrSyntax)
		letters = append(letters, string(m.Data))
		return nil
	}
	p := stage.NewPipeline()
	numbers := natsjs.Subscribe(p, s)
	got := sink.Collect(numbers)
	require.NoError(t, run(t, p))
	assert.Equal(t, counting(1, 1400), got.Values(), "without the event that came before the error")
	assert.Equal(t, []string{"junk"}, letters)
	assert.EqualValues(t, 1, numbers.Stats().Dropped)
}

func TestSubscribeWithoutCheckpoints(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.sendNumbers(1, 1500)
	b.send("t.other.0", "not ours")
	b.send("t.n.0", "1502", "1501", "end", "1503")
	p := stage.NewPipeline()
	got := sink.Collect(natsjs.Subscribe(p, b.numbers(""), source.Lateness(1)))
	require.NoError(t, run(t, p))
	assert.Equal(t, counting(1, 1502), got.Values())
	assert.Zero(t, b.state().Consumers)

	require.NoError(t, errorOf(b.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "COPY", Mirror: &jetstream.StreamSource{Name: "T"}})))
	mirrored := b.numbers("")
	mirrored.Stream = "COPY"
	copied, err := collect(t, func(p *stage.Pipeline) stage.Stream[int] { return natsjs.Subscribe(p, mirrored, source.Lateness(1)) })
	require.NoError(t, err)
	assert.Len(t, copied, 1502)
}

func TestOnlyWhatACheckpointHoldsIsAcknowledged(t *testing.T) {
	t.Parallel()
	for _, retention := range []jetstream.RetentionPolicy{jetstream.LimitsPolicy, jetstream.WorkQueuePolicy, jetstream.InterestPolicy} {
		b, dir := newBroker(t, func(c *jetstream.StreamConfig) { c.Retention = retention }), t.TempDir()
		var sums *sink.Collected[float64]
		begin := func() (*stage.Pipeline, stage.Stream[int]) {
			p := checkpointed(dir)
			numbers := natsjs.Subscribe(p, b.numbers("mine"))
			floats := operators.Map(numbers, func(n int) float64 { return float64(n) })
			sums = sink.Collect(operators.Resample(floats, operators.Every(1000), window.ExpandingSum()))
			return p, numbers
		}
		p, numbers := begin()
		crash := crashable(t, p)
		b.await(func() bool { return b.state().Consumers == 1 })
		b.sendNumbers(1, 5)
		b.await(func() bool { return numbers.Stats().Out == 5 })
		assert.Equal(t, 5, b.consumer("mine").NumAckPending, "they are in an open bar, and nowhere else")
		require.NoError(t, p.Checkpoint(t.Context()))
		b.await(func() bool { return b.consumer("mine").NumAckPending == 0 })
		b.sendNumbers(6, 700)
		b.await(func() bool { return numbers.Stats().Out == 700 })
		crash()
		assert.Equal(t, 695, b.consumer("mine").NumAckPending)

		b.sendNumbers(701, 999)
		b.send("t.n.0", "end")
		p, _ = begin()
		require.NoError(t, run(t, p))
		assert.Equal(t, []float64{999 * 1000 / 2}, sums.Values(), retention)
		b.await(func() bool { return b.consumer("mine").AckFloor.Stream == 1000 })
		if retention != jetstream.LimitsPolicy {
			b.await(func() bool { return b.state().Msgs == 0 })
		}
	}
}

func TestLostAcknowledgementsAndAServerRestartRepeatNothing(t *testing.T) {
	t.Parallel()
	b, dir := newBroker(t, func(c *jetstream.StreamConfig) { c.Retention = jetstream.WorkQueuePolicy }), t.TempDir()
	b.sendNumbers(1, 50)
	s := b.numbers("mine")
	s.JetStream = b.connect()
	p, _, reached := b.subscribed(dir, s)
	done := start(t, p)
	reached(50)
	b.stop()
	b.await(func() bool { return !s.JetStream.Conn().IsConnected() && !b.js.Conn().IsConnected() })
	p.Suspend()
	require.NoError(t, done())
	s.JetStream.Conn().Close() // with the acknowledgements in its buffer
	b.start()
	b.await(b.js.Conn().IsConnected)
	require.EqualValues(t, 50, b.state().Msgs)

	p, got, reached := b.subscribed(dir, b.numbers("mine"))
	done = start(t, p)
	b.sendNumbers(51, 60)
	reached(60)
	b.await(func() bool { return b.state().Msgs == 10 })
	b.restart()
	b.send("t.n.0", "61", "end")
	require.NoError(t, done())
	assert.Equal(t, counting(1, 61), got.Values())
	b.await(func() bool { return b.state().Msgs == 0 })
}

func TestAConsumerOfOnesOwnMayBeStrict(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	require.NoError(t, errorOf(b.stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{
		Durable: "mine", FilterSubject: "t.n.*", MaxAckPending: 40, AckWait: 20 * time.Millisecond,
		MaxRequestBatch: 7, MaxRequestExpires: time.Second,
	})))
	b.sendNumbers(1, 300)
	p, got, reached := b.subscribed(t.TempDir(), b.numbers("mine"))
	done := start(t, p)
	reached(300) // only checkpoints that the source asks for get it this far
	b.await(func() bool { return b.consumer("mine").Delivered.Consumer > 300 })
	b.send("t.n.0", "end")
	require.NoError(t, done())
	assert.Equal(t, counting(1, 300), got.Values())
}

func TestTheCheckpointAndNotTheConsumerSaysWhereToGoOn(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"no durable", "deleted", "ahead", "ahead in a work queue"} {
		b, dir := newBroker(t, func(c *jetstream.StreamConfig) {
			c.Subjects = []string{"t.n.*"}
			if how == "ahead in a work queue" {
				c.Retention = jetstream.WorkQueuePolicy
			}
		}), t.TempDir()
		s := b.numbers("mine")
		if how == "no durable" {
			s.Durable = ""
		}
		runUntil := func(dir string, n int) {
			p, _, reached := b.subscribed(dir, s)
			done := start(t, p)
			reached(n)
			p.Suspend()
			require.NoError(t, done())
		}
		b.sendNumbers(1, 10)
		runUntil(dir, 10)
		b.sendNumbers(11, 20)
		if how == "deleted" {
			require.NoError(t, b.stream.DeleteConsumer(t.Context(), "mine"))
		} else if how != "no durable" {
			runUntil(t.TempDir(), 20)
			b.await(func() bool { return b.consumer("mine").AckFloor.Stream == 20 })
		}
		b.send("t.n.0", "end")
		p, got, _ := b.subscribed(dir, s)
		if how == "ahead in a work queue" {
			assert.ErrorContains(t, run(t, p), "messages 11 to 20 of stream T were removed")
			continue
		}
		require.NoError(t, run(t, p), how)
		assert.Equal(t, counting(1, 20), got.Values(), how)
	}
}

func TestADrainedSubscriptionEndsCleanly(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.sendNumbers(1, 5)
	p, got, reached := b.subscribed(t.TempDir(), b.numbers("mine"))
	done := start(t, p)
	reached(5)
	p.Drain()
	require.NoError(t, done())
	assert.Equal(t, counting(1, 5), got.Values())
	b.await(func() bool { return b.consumer("mine").AckFloor.Stream == 5 })
}

func TestBadSubscriptionsAreRefused(t *testing.T) {
	t.Parallel()
	type subscription = natsjs.Subscription[int]
	b := newBroker(t)
	b.send("t.n.0", "1", "x")
	require.NoError(t, errorOf(b.js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "JOBS", Subjects: []string{"jobs.n.*"}, Retention: jetstream.WorkQueuePolicy,
	})))
	for _, config := range []jetstream.ConsumerConfig{
		{Durable: "other", FilterSubject: "t.other.*"},
		{Durable: "careless", FilterSubject: "t.n.*", AckPolicy: jetstream.AckNonePolicy},
	} {
		require.NoError(t, errorOf(b.stream.CreateConsumer(t.Context(), config)))
	}
	require.NoError(t, errorOf(b.stream.CreatePushConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "pushy", DeliverSubject: "pushed"})))
	for want, change := range map[string]func(*subscription){
		`decoding message 2 on "t.n.0": strconv.Atoi`:     func(*subscription) {},
		"needs its JetStream and Decode":                  func(s *subscription) { s.Decode = nil },
		"must be words or wildcards":                      func(s *subscription) { s.Subject = "t.>.n" },
		"cannot hold a dot":                               func(s *subscription) { s.Durable = "a.b" },
		"matches the streams JOBS and T":                  func(s *subscription) { s.Subject = "*.n.*" },
		"no JetStream stream stores absent":               func(s *subscription) { s.Subject = "absent" },
		"give the Subscription a Durable":                 func(s *subscription) { s.Subject = "jobs.>" },
		"consumer other: it is for the subject t.other.*": func(s *subscription) { s.Durable = "other" },
		"consumer careless: it must be a pull consumer":   func(s *subscription) { s.Durable = "careless" },
		"consumer pushy: it must be a pull consumer":      func(s *subscription) { s.Durable = "pushy" },
	} {
		s := b.numbers("")
		change(&s)
		p, _, _ := b.subscribed(t.TempDir(), s)
		assert.ErrorContains(t, run(t, p), want)
	}
	_, err := collect(t, func(p *stage.Pipeline) stage.Stream[int] { return natsjs.Subscribe(p, b.numbers("mine")) })
	assert.ErrorContains(t, err, "add stage.Checkpoints, or leave Durable empty")
}
