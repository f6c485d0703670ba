package main

import (
	"context"
	"flag"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

var (
	kills = flag.Int("kills", 4, "how many times TestKills kills a worker")
	seed  = flag.Uint64("seed", 1, "chooses the workers and moments of TestKills")
)

// TestMain lets the test binary serve as a worker process.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-worker" {
		main()
		return
	}
	goleak.VerifyTestMain(m)
}

func feedOf(n int) func(*stage.Pipeline) stage.Stream[trade] {
	return func(p *stage.Pipeline) stage.Stream[trade] { return source.Seq(p, madeUp(n), source.Times()) }
}

// requireRowsOfOneProcess allows only the rows of one minute to change places.
func requireRowsOfOneProcess(t *testing.T, trades int, csv string) {
	var alone strings.Builder
	p := stage.NewPipeline()
	sink.CSVTo(minuteBars(feedOf(trades)(p)), &alone)
	require.NoError(t, p.Run(t.Context()))
	want, got := slices.Sorted(strings.Lines(alone.String())), slices.Sorted(strings.Lines(csv))
	require.Greater(t, len(want), trades/100)
	for i := range min(len(want), len(got)) {
		require.Equal(t, want[i], got[i])
	}
	require.Equal(t, len(want), len(got))
	t.Logf("%d trades gave the same %d bars", trades, len(got)-1)
}

func TestThreeWorkersGiveTheRowsOfOneProcess(t *testing.T) {
	t.Parallel()
	broker, err := startBroker(t.TempDir(), anyPort)
	require.NoError(t, err)
	defer broker.Shutdown()
	j := job{url: broker.ClientURL(), name: "test", workers: 3, partitions: 64, every: time.Second} // some stay empty
	// With checkpoints from the second run on, which the third finds complete.
	dir := t.TempDir()
	for _, j.state = range []string{"", dir, dir} {
		var out strings.Builder
		require.NoError(t, j.coordinate(t.Context(), feedOf(100_000), &out, func(int, *os.Process) {}))
		requireRowsOfOneProcess(t, 100_000, out.String())
	}
}

func TestAWorkerSuspendsAndThenNeedsNoneOfTheTradesBefore(t *testing.T) {
	t.Parallel()
	broker, err := startBroker(t.TempDir(), anyPort)
	require.NoError(t, err)
	defer broker.Shutdown()
	j := job{url: broker.ClientURL(), name: "test", workers: 1, partitions: 1, state: t.TempDir(), every: time.Hour}
	js, err := j.connect(false)
	require.NoError(t, err)
	defer js.Conn().Close()
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: j.name, Subjects: []string{"test.>"}})
	require.NoError(t, err)
	trades, bars := j.topics(js)

	// The first bar suspends the worker, long after the trades' first message.
	const count = 100_000
	gate := make(chan struct{})
	ctx, suspend := context.WithCancel(t.Context())
	defer suspend()
	p := stage.NewPipeline()
	natsjs.Write(paced(count, gate)(p), trades, natsjs.Replay)
	results := natsjs.Read(p, bars)
	sink.Func(results, func(event.Event[bar]) error { suspend(); return nil })
	var out strings.Builder
	sink.CSVTo(results, &out)
	var running errgroup.Group
	running.Go(func() error { return p.Run(t.Context()) })
	require.ErrorIs(t, j.work(ctx, 0), errSuspended)

	first, err := stream.GetMsg(t.Context(), 1, jetstream.WithGetMsgSubject("test.trades.0"))
	for err == nil && len(first.Data) == 0 {
		first, err = stream.GetMsg(t.Context(), first.Sequence+1, jetstream.WithGetMsgSubject("test.trades.0"))
	}
	require.NoError(t, err)
	require.NoError(t, stream.DeleteMsg(t.Context(), first.Sequence))
	close(gate)
	require.NoError(t, j.work(t.Context(), 0))
	require.NoError(t, running.Wait())
	requireRowsOfOneProcess(t, count, out.String())
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"-workers 13":         "-workers must be from 1 to the 12 partitions",
		"-worker 0":           "-worker needs -url",
		"-trades -1":          "must not be negative",
		"-every 0s":           "-every must be positive",
		"trades.parquet":      "unexpected argument",
		"-file absent":        "ReadParquet(absent)",
		"-name a.b -trades 1": "creating the stream",
	} {
		assert.ErrorContains(t, run(t.Context(), strings.Fields(args)), want)
	}
}

// paced spreads the trades over real time, and ends only once gate is closed.
func paced(n int, gate <-chan struct{}) func(*stage.Pipeline) stage.Stream[trade] {
	return func(p *stage.Pipeline) stage.Stream[trade] {
		return source.Push(p, func(ctx context.Context, emit func(event.Index, trade) error) error {
			i := 0
			for e := range madeUp(n) {
				if i++; i%tradesAPause == 0 {
					time.Sleep(pause)
				}
				if err := emit(e.Index, e.Value); err != nil {
					return err
				}
			}
			select {
			case <-gate:
			case <-ctx.Done():
			}
			return nil
		}, source.Times())
	}
}

const (
	pause        = 2 * time.Millisecond
	tradesAPause = 250
	meanLife     = 300 * time.Millisecond
)

// Real processes need real time, so this test sleeps. No result depends on it.
func TestKills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	broker, err := startBroker(dir, anyPort)
	require.NoError(t, err)
	defer func() { broker.Shutdown() }()
	j := job{url: broker.ClientURL(), name: "test", workers: 3, partitions: 12, state: t.TempDir(), every: 50 * time.Millisecond}
	trades := (*kills + 2) * int(meanLife/pause) * tradesAPause

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute+time.Duration(*kills)*time.Second)
	var out strings.Builder
	var running sync.WaitGroup
	var processes [3]atomic.Pointer[os.Process]
	var starts atomic.Int32
	gate := make(chan struct{})
	defer running.Wait()
	defer cancel()
	running.Go(func() {
		defer cancel()
		assert.NoError(t, j.coordinate(ctx, paced(trades, gate), &out, func(worker int, p *os.Process) {
			processes[worker].Store(p)
			starts.Add(1)
		}))
	})

	rng := rand.New(rand.NewPCG(*seed, 0))
	for killed := 0; killed < *kills && ctx.Err() == nil; {
		time.Sleep(time.Duration(rng.Int64N(int64(2 * meanLife))))
		victim := processes[rng.IntN(3)].Swap(nil)
		if victim == nil {
			continue
		}
		require.NoError(t, victim.Kill())
		if killed++; killed == (*kills+1)/2 {
			port := broker.Addr().(*net.TCPAddr).Port
			time.Sleep(time.Duration(rng.Int64N(int64(meanLife))))
			broker.Shutdown()
			restarted, err := startBroker(dir, port)
			require.NoError(t, err)
			broker = restarted
		}
	}
	close(gate)
	running.Wait()
	assert.EqualValues(t, 3+*kills, starts.Load())
	requireRowsOfOneProcess(t, trades, out.String())
}
