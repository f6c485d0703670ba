package natsjs_test

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type (
	tick  = event.Keyed[string, float64]
	ticks = []event.Event[tick]
)

// keys include what would be syntax in a subject or a header.
var keys = []string{"BTC", "ETH", "", "*", ">", "a.b", "a b", "x\r\nPUB y 0", "$JS.API.INFO", "温度", "\xff", strings.Repeat("k", 100)}

// someTicks returns events in runs of about 20 equal indexes, each with a value
// of its own.
func someTicks(n int) ticks {
	rng, all := rand.New(rand.NewPCG(1, 2)), make(ticks, n)
	at := event.Index(-50)
	for i := range all {
		if rng.IntN(20) == 0 {
			at += event.Index(1 + rng.IntN(3))
		}
		all[i] = event.Event[tick]{Index: at, Value: tick{Key: keys[rng.IntN(len(keys))], Value: float64(i)}}
	}
	return all
}

func topicOf[V any](b *broker, name string, partitions int) natsjs.Topic[event.Keyed[string, V]] {
	return natsjs.Topic[event.Keyed[string, V]]{
		JetStream: b.js, Subject: "t." + name, Partitions: partitions, Heartbeat: time.Millisecond,
		Key: func(v event.Keyed[string, V]) string { return v.Key },
	}
}

func (b *broker) topic(partitions int) natsjs.Topic[tick] {
	return topicOf[float64](b, "ticks", partitions)
}

// run turns a hang into an error. The largest test takes over a minute on a crowded machine.
func run(t testing.TB, p *stage.Pipeline) error {
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	return p.Run(ctx)
}

// start runs p in the background, and returns a function that waits for it.
func start(t testing.TB, p *stage.Pipeline) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- run(t, p) }()
	return func() error { return <-done }
}

func stored[T any](p *stage.Pipeline, events []event.Event[T]) stage.Stream[T] {
	index, values := make([]event.Index, len(events)), make([]T, len(events))
	for i, e := range events {
		index[i], values[i] = e.Index, e.Value
	}
	return source.Indexed(p, values, index)
}

func write[T any](t testing.TB, topic natsjs.Topic[T], events []event.Event[T], resume natsjs.Resume) error {
	p := stage.NewPipeline()
	natsjs.Write(stored(p, events), topic, resume)
	return run(t, p)
}

// writeOpen stores events and leaves the topic open, by draining a live writer.
func writeOpen[T any](t testing.TB, topic natsjs.Topic[T], events []event.Event[T]) error {
	p := stage.NewPipeline()
	natsjs.Write(source.Push(p, func(_ context.Context, emit func(event.Index, T) error) (err error) {
		for _, e := range events {
			err = errors.Join(err, emit(e.Index, e.Value))
		}
		p.Drain()
		return err
	}), topic, natsjs.Live)
	return run(t, p)
}

func collect[T any](t testing.TB, wire func(*stage.Pipeline) stage.Stream[T]) ([]event.Event[T], error) {
	p := stage.NewPipeline()
	got := sink.Collect(wire(p))
	err := run(t, p)
	return slices.Collect(got.All()), err
}

func read[T any](t testing.TB, topic natsjs.Topic[T]) ([]event.Event[T], error) {
	return collect(t, func(p *stage.Pipeline) stage.Stream[T] { return natsjs.Read(p, topic) })
}

// requireSame allows only the keys within an index to change places.
func requireSame[V comparable](t testing.TB, want, got []event.Event[event.Keyed[string, V]]) {
	t.Helper()
	byKey := func(a, b event.Event[event.Keyed[string, V]]) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Value.Key, b.Value.Key))
	}
	want, got = slices.SortedStableFunc(slices.Values(want), byKey), slices.SortedStableFunc(slices.Values(got), byKey)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "event %d", i)
		}
	}
	require.Equal(t, len(want), len(got))
}

func requireHolds[V comparable](t testing.TB, topic natsjs.Topic[event.Keyed[string, V]], want []event.Event[event.Keyed[string, V]]) {
	t.Helper()
	got, err := read(t, topic)
	require.NoError(t, err)
	requireSame(t, want, got)
}

func errorOf[T any](_ T, err error) error { return err }

// stalling emits events, and then neither emits more nor ends.
func stalling[T any](p *stage.Pipeline, events []event.Event[T]) stage.Stream[T] {
	feed := make(chan event.Event[T], len(events))
	for _, e := range events {
		feed <- e
	}
	return source.Chan(p, feed)
}

// count is the number of events that a partition has taken.
func (b *broker) count(subject string) int {
	m, err := b.stream.GetLastMsgForSubject(b.t.Context(), subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0
	}
	require.NoError(b.t, err)
	n, err := strconv.Atoi(m.Header.Get("Braid-Count"))
	require.NoError(b.t, err)
	return n
}

// partitionOf follows the manual.
func partitionOf(key string, partitions int) int {
	h := fnv.New64a()
	_, _ = h.Write([]byte(key))
	return int(uint32(h.Sum64()^h.Sum64()>>32) % uint32(partitions))
}
