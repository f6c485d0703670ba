package natsjs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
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

func TestPartitionsMergeInOneOrderAndSharesSplitTheKeys(t *testing.T) {
	t.Parallel()
	b, want := newBroker(t), someTicks(100_000)
	topic := b.topic(5)
	require.NoError(t, write(t, topic, want, natsjs.Replay))
	whole, err := read(t, topic)
	require.NoError(t, err)
	requireSame(t, want, whole)

	var parts ticks
	owner := map[string]int{}
	for n := range 5 {
		part, err := read(t, topic.Share(n, 5))
		require.NoError(t, err)
		for _, e := range part {
			if was, seen := owner[e.Value.Key]; seen && was != n {
				require.Failf(t, "a key has two partitions", "%q", e.Value.Key)
			}
			owner[e.Value.Key] = n
		}
		parts = append(parts, part...)
	}
	slices.SortStableFunc(parts, func(a, b event.Event[tick]) int { return int(a.Index - b.Index) })
	assert.True(t, slices.Equal(parts, whole), "ties go by partition")

	info, err := b.stream.Info(t.Context(), jetstream.WithSubjectFilter(">"))
	require.NoError(t, err)
	assert.Equal(t, []string{"t.ticks.0", "t.ticks.1", "t.ticks.2", "t.ticks.3", "t.ticks.4"}, slices.Sorted(maps.Keys(info.State.Subjects)))
}

func TestEmptyPartitionsStallNothing(t *testing.T) {
	t.Parallel()
	topic, feed := newBroker(t).topic(8), make(chan event.Event[tick])
	topic.Heartbeat = 0
	writer, reader := stage.NewPipeline(), stage.NewPipeline()
	bars := sink.Chan(operators.ResampleByKey(natsjs.Read(reader, topic), operators.Every(10), window.OHLC()))
	readerDone := start(t, reader)
	kept := operators.Keep(source.Chan(writer, feed), func(v tick) bool { return v.Key == "BTC" })
	natsjs.Write(kept, topic, natsjs.Live)
	writerDone := start(t, writer)

	for at := event.Index(0); at < 30; at += 10 {
		feed <- event.Event[tick]{Index: at + 1, Value: tick{Key: "BTC", Value: 7}}
		feed <- event.Event[tick]{Index: at + 10} // only its watermark is written
		assert.Equal(t, at+10, (<-bars).Index)
	}
	close(feed)
	require.NoError(t, writerDone())
	_, more := <-bars
	assert.False(t, more)
	require.NoError(t, readerDone())
}

func TestKindAndColumnsCross(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	rows := []event.Row{{math.NaN(), math.Copysign(0, -1)}, {math.Inf(1), 0.1}}
	extremes, names := []event.Index{math.MinInt64, math.MaxInt64}, []string{"bid", "a\r\nBraid-End: true"}
	for i, tc := range []struct {
		wire  func(*stage.Pipeline) stage.Stream[event.Row]
		kind  event.Kind
		index []event.Index
	}{
		{func(p *stage.Pipeline) stage.Stream[event.Row] {
			return source.Indexed(p, rows, extremes, source.Times(), source.Columns(names...))
		}, event.Times, extremes},
		{func(p *stage.Pipeline) stage.Stream[event.Row] {
			return source.Slice(p, rows, source.Columns(names...))
		}, event.Ticks, []event.Index{0, 1}},
		{func(p *stage.Pipeline) stage.Stream[event.Row] {
			return source.Slice(p, rows[:0], source.Columns(names...))
		}, event.Ticks, nil},
	} {
		topic, p := natsjs.Topic[event.Row]{JetStream: b.js, Subject: fmt.Sprint("t.", i)}, stage.NewPipeline()
		natsjs.Write(tc.wire(p), topic, natsjs.Replay)
		got := sink.Collect(natsjs.Read(p, topic))
		require.NoError(t, run(t, p))
		assert.Equal(t, fmt.Sprint(tc.index, rows[:len(tc.index)]), fmt.Sprint(got.Index(), got.Values()))
		assert.Equal(t, tc.kind, got.Kind())
		assert.Equal(t, names, got.Columns())
	}
}

func TestBarsAreStillBars(t *testing.T) {
	t.Parallel()
	topic, events := topicOf[float64](newBroker(t), "sums", 3), someTicks(5000)
	sums := func(s stage.Stream[tick], width int) stage.Stream[tick] {
		return operators.ResampleByKey(s, operators.Every(width), window.ExpandingSum())
	}
	want, err := collect(t, func(p *stage.Pipeline) stage.Stream[tick] { return sums(stored(p, events), 20) })
	require.NoError(t, err)
	got, err := collect(t, func(p *stage.Pipeline) stage.Stream[tick] {
		natsjs.Write(sums(stored(p, events), 5), topic, natsjs.Replay)
		return sums(natsjs.Read(p, topic), 20)
	})
	require.NoError(t, err)
	requireSame(t, want, got)
}

func smallMessages(c *jetstream.StreamConfig) { c.MaxMsgSize = 2000 }

func TestReadFromAndExpiredMessages(t *testing.T) {
	t.Parallel()
	b, events := newBroker(t, smallMessages), someTicks(10_000)
	topic := b.topic(3)
	require.NoError(t, write(t, topic, events, natsjs.Replay))
	requireFrom := func(from event.Index) {
		got, err := collect(t, func(p *stage.Pipeline) stage.Stream[tick] { return natsjs.ReadFrom(p, topic, from) })
		require.NoError(t, err)
		requireSame(t, slices.DeleteFunc(slices.Clone(events), func(e event.Event[tick]) bool { return e.Index < from }), got)
	}
	for i := 0; i < len(events); i += 1111 {
		requireFrom(events[i].Index)
	}
	requireFrom(-1000)
	requireFrom(math.MaxInt64)

	require.NoError(t, b.stream.DeleteMsg(t.Context(), 20))
	assert.ErrorContains(t, errorOf(read(t, topic)), "messages have expired or been deleted")
	require.NoError(t, b.stream.Purge(t.Context(), jetstream.WithPurgeSequence(50)))
	assert.ErrorContains(t, errorOf(read(t, topic)), "where 0 were expected")
	requireFrom(events[5000].Index)
}

func TestACodecOfOnesOwn(t *testing.T) {
	t.Parallel()
	type tags = map[string]int
	topic := natsjs.Topic[tags]{JetStream: newBroker(t).js, Subject: "t.tags"}
	want := []event.Event[tags]{{Index: 1, Value: tags{"a": 1}}, {Index: 2}}
	assert.ErrorContains(t, write(t, topic, want, natsjs.Replay), "type map[string]int has no built-in encoding: give the topic a Codec")
	topic.Codec = &natsjs.Codec[tags]{
		Name:   "json",
		Encode: func(tags) ([]byte, error) { return nil, assert.AnError },
		Decode: func([]byte) (tags, error) { return nil, assert.AnError },
	}
	assert.ErrorIs(t, write(t, topic, want, natsjs.Replay), assert.AnError)
	topic.Codec.Encode = func(v tags) ([]byte, error) { return json.Marshal(v) }
	require.NoError(t, write(t, topic, want, natsjs.Replay))
	assert.ErrorIs(t, errorOf(read(t, topic)), assert.AnError)
	topic.Codec.Decode = func(data []byte) (v tags, err error) { return v, json.Unmarshal(data, &v) }
	got, err := read(t, topic)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestAWaitingReaderStops(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	require.NoError(t, writeOpen(t, b.topic(1), someTicks(1)))
	for _, how := range []string{"drain", "close", "cancel with no server"} {
		conn, err := nats.Connect(b.server.ClientURL())
		require.NoError(t, err)
		defer conn.Close()
		topic, p := b.topic(1), stage.NewPipeline()
		topic.JetStream, err = jetstream.New(conn)
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var want error
		sink.Func(natsjs.Read(p, topic), func(event.Event[tick]) error {
			switch how {
			case "drain":
				p.Drain()
			case "close":
				conn.Close()
				want = nats.ErrConnectionClosed
			default:
				b.stop()
				cancel()
				want = context.Canceled
			}
			return nil
		})
		err = p.Run(ctx)
		assert.ErrorIs(t, err, want, how)
	}
}
