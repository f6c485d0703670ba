package natsjs_test

import (
	"context"
	"math/rand/v2"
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

// checkpointed returns a pipeline that takes a checkpoint only when it is told to.
func checkpointed(dir string) *stage.Pipeline {
	return stage.NewPipeline(stage.Checkpoints(dir, time.Hour), stage.BatchSize(64))
}

// crashable runs p in the background. Crash stops it with no last checkpoint, as a
// kill would.
func crashable(t *testing.T, p *stage.Pipeline) (crash func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- p.Run(ctx) }()
	return func() {
		cancel()
		require.ErrorIs(t, <-done, context.Canceled)
	}
}

func TestAWorkerGoesOnFromItsCheckpointWhereverItDies(t *testing.T) {
	t.Parallel()
	for _, resume := range []natsjs.Resume{natsjs.Replay, natsjs.WarmUp, natsjs.Live} {
		b, events, dir := newBroker(t, smallMessages), someTicks(6000), t.TempDir()
		in, out := b.topic(3), topicOf[float64](b, "means", 3)
		require.NoError(t, write(t, in, events, natsjs.Replay))
		rng := rand.New(rand.NewPCG(uint64(resume), 0))
		untilDone(t, func(int) error {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := stage.NewPipeline(stage.Checkpoints(dir, 2*time.Millisecond), stage.BatchSize(16))
			left, dying := 3+rng.IntN(12), out
			dying.JetStream = &meddler{JetStream: b.js, meddle: func(n int, publish func()) bool {
				publish()
				if n >= 3+left {
					cancel()
				}
				return true
			}}
			dying.Heartbeat = time.Hour
			natsjs.Write(means(natsjs.Read(p, in)), dying, resume)
			return p.Run(ctx)
		})
		want, err := collect(t, func(p *stage.Pipeline) stage.Stream[tick] { return means(stored(p, events)) })
		require.NoError(t, err)
		requireHolds(t, out, want)
	}
}

// suspendAt runs a pipeline until it has read the event at an index.
func suspendAt(t testing.TB, p *stage.Pipeline, s stage.Stream[tick], at event.Index) error {
	sink.Func(s, func(e event.Event[tick]) error {
		if e.Index == at {
			p.Suspend()
		}
		return nil
	})
	return run(t, p)
}

func TestARestartNeedsNoMessageFromBeforeItsCheckpoint(t *testing.T) {
	t.Parallel()
	b, dir := newBroker(t), t.TempDir()
	in, out := b.topic(1), topicOf[float64](b, "sums", 1)
	work := func(until event.Index) error {
		p := checkpointed(dir)
		s := natsjs.Read(p, in)
		natsjs.Write(operators.ApplyByKey(s, window.ExpandingSum()), out, natsjs.Replay)
		return suspendAt(t, p, s, until)
	}
	require.NoError(t, writeOpen(t, in, numbered(1, 100)))
	require.NoError(t, work(100))
	require.NoError(t, write(t, in, numbered(101, 101), natsjs.Live))
	require.NoError(t, b.stream.Purge(t.Context(), jetstream.WithPurgeSubject("t.ticks.0"), jetstream.WithPurgeKeep(2)))
	require.Error(t, errorOf(read(t, in)))

	require.NoError(t, work(-1))
	got, err := read(t, out)
	require.NoError(t, err)
	require.Len(t, got, 101)
	assert.Equal(t, 101*102/2.0, got[100].Value.Value)
}

func TestAResumedReaderKeepsItsColumnsAndItsStart(t *testing.T) {
	t.Parallel()
	b, dir := newBroker(t), t.TempDir()
	topic := natsjs.Topic[event.Row]{JetStream: b.js, Subject: "t.rows"}
	writer, feed := stage.NewPipeline(), make(chan event.Event[event.Row], 3)
	natsjs.Write(source.Chan(writer, feed, source.Times(), source.Columns("bid")), topic, natsjs.Live)
	written := start(t, writer)
	feed <- event.Event[event.Row]{Index: 1, Value: event.Row{1}}
	feed <- event.Event[event.Row]{Index: 2, Value: event.Row{2}}

	var got *sink.Collected[event.Row]
	for _, from := range []event.Index{2, 100} {
		p := checkpointed(dir)
		rows := natsjs.ReadFrom(p, topic, from)
		got = sink.Collect(rows)
		sink.Func(rows, func(e event.Event[event.Row]) error {
			if e.Index == 2 {
				p.Suspend()
			}
			return nil
		})
		require.NoError(t, run(t, p))
		if from == 2 {
			feed <- event.Event[event.Row]{Index: 3, Value: event.Row{3}}
			close(feed)
		}
	}
	require.NoError(t, written())
	assert.Equal(t, []event.Row{{2}, {3}}, got.Values())
	assert.Equal(t, []string{"bid"}, got.Columns())
	assert.Equal(t, event.Times, got.Kind())
}

func TestACheckpointIsRefusedByABrokerThatLacksItsPast(t *testing.T) {
	t.Parallel()
	b, readerDir, writerDir := newBroker(t), t.TempDir(), t.TempDir()
	topic := b.topic(1)
	runWriter := func(events ...event.Event[tick]) error {
		p := checkpointed(writerDir)
		s := stalling(p, events)
		natsjs.Write(s, topic, natsjs.Live)
		done := start(t, p)
		if len(events) > 0 {
			b.await(func() bool { return b.count("t.ticks.0") == len(events) })
			p.Suspend()
		}
		return done()
	}
	runReader := func(topic natsjs.Topic[tick]) error {
		p := checkpointed(readerDir)
		return suspendAt(t, p, natsjs.Read(p, topic), 5)
	}
	require.NoError(t, runWriter(numbered(1, 5)...))
	require.NoError(t, runReader(topic))
	assert.ErrorContains(t, runReader(b.topic(2).Share(0, 2)), "2 partitions")

	require.NoError(t, b.stream.Purge(t.Context()))
	assert.ErrorContains(t, runWriter(), "the checkpoint follows 5 events, but the broker holds 0")
	b.remake()
	assert.ErrorContains(t, runWriter(), "stream T was deleted and made again")
	assert.ErrorContains(t, runReader(topic), "stream T was deleted and made again")
}

func TestAResumedLiveWriterTellsRepeatsFromNewEventsAtOneIndex(t *testing.T) {
	t.Parallel()
	b, dir := newBroker(t), t.TempDir()
	e := func(key string, v float64) event.Event[tick] {
		return event.Event[tick]{Index: 7, Value: tick{Key: key, Value: v}}
	}
	attempt := func(stored int, checkpointAfter int, events ...event.Event[tick]) {
		p, feed := checkpointed(dir), make(chan event.Event[tick])
		s := source.Chan(p, feed)
		natsjs.Write(s, b.topic(1), natsjs.Live)
		seen := sink.Chan(s)
		defer crashable(t, p)()
		for i, e := range events {
			feed <- e
			<-seen
			if i+1 == checkpointAfter {
				b.await(func() bool { return p.Snapshot()[1].In > int64(i) })
				require.NoError(t, p.Checkpoint(t.Context()))
			}
		}
		b.await(func() bool { return b.count("t.ticks.0") == stored })
	}
	attempt(3, 1, e("a", 1), e("a", 2), e("b", 3))
	attempt(4, 1, e("a", 2), e("a", 4)) // this checkpoint comes while b is still to be repeated
	attempt(5, 0, e("b", 3), e("a", 4), e("b", 5))
	require.NoError(t, write(t, b.topic(1), nil, natsjs.Live))
	requireHolds(t, b.topic(1), ticks{e("a", 1), e("a", 2), e("b", 3), e("a", 4), e("b", 5)})
}

func TestResumedStagesOutlastAnExpiry(t *testing.T) {
	t.Parallel()
	withAndWithoutMarkers(t, func(t *testing.T, b *broker) {
		dir, behind := t.TempDir(), t.TempDir()
		both := func(events ticks) {
			p := checkpointed(dir)
			natsjs.Write(stalling(p, events), b.topic(1), natsjs.Live)
			last := events[len(events)-1].Index
			require.NoError(t, suspendAt(t, p, natsjs.Read(p, b.topic(1)), last))
		}
		readBehind := func() error {
			p := checkpointed(behind)
			return suspendAt(t, p, natsjs.Read(p, b.topic(1)), 2)
		}
		both(numbered(1, 2))
		require.NoError(t, readBehind())
		b.expire("t.ticks.0")
		both(numbered(3, 4))
		assert.Equal(t, 4, b.count("t.ticks.0"))

		require.NoError(t, write(t, b.topic(1), nil, natsjs.Live))
		b.expire("t.ticks.0")
		assert.ErrorContains(t, readBehind(), expired)
	})
}

func TestADrainedWorkerGoesOn(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t, smallMessages), someTicks(6000)
	require.NoError(t, write(t, b.topic(1), events, natsjs.Replay))
	dir, out := t.TempDir(), topicOf[float64](b, "means", 1)
	work := func(drainAt float64) error {
		p := checkpointed(dir)
		watched := operators.Map(natsjs.Read(p, b.topic(1)), func(v tick) tick {
			if v.Value == drainAt {
				p.Drain() // this event has yet to reach the sink
			}
			return v
		})
		natsjs.Write(means(watched), out, natsjs.Replay)
		return run(t, p)
	}
	require.NoError(t, work(100))
	require.NoError(t, work(-1))
	want, err := collect(t, func(p *stage.Pipeline) stage.Stream[tick] { return means(stored(p, events)) })
	require.NoError(t, err)
	requireHolds(t, out, want)
}

func TestADrainedSubscriptionGoesOn(t *testing.T) {
	t.Parallel()
	j := newJob(t, newBroker(t), "mine")
	j.sendNumbers(1, 5)
	p := j.wire(-1)
	done := start(t, p)
	j.await(func() bool { return j.latest.Load() == 5 })
	p.Drain()
	require.NoError(t, done())
	j.sendNumbers(6, 10)
	j.requireUpTo(10, counting(1, 10))
}

// BenchmarkRestart times a worker that resumes, with one event left to do.
func BenchmarkRestart(b *testing.B) {
	for name, history := range map[string]int{"history=200k": 200_000, "history=2M": 2_000_000} {
		b.Run(name, func(b *testing.B) {
			broker, dir := newBroker(b), b.TempDir()
			in, out := broker.topic(1), topicOf[float64](broker, "means", 1)
			work := func(events ticks) {
				b.StopTimer()
				require.NoError(b, writeOpen(b, in, events))
				b.StartTimer()
				p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
				s := means(natsjs.Read(p, in))
				natsjs.Write(s, out, natsjs.Replay)
				require.NoError(b, suspendAt(b, p, s, events[len(events)-1].Index))
			}
			work(numbered(1, history))
			b.ResetTimer()
			for i := range b.N {
				work(numbered(history+1+i, history+1+i))
			}
		})
	}
}
