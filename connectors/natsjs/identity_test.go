package natsjs_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// drifting shows the server as one from before 2.15.3, whose streams' time of creation
// can move forward.
type drifting struct {
	jetstream.JetStream
	created atomic.Pointer[time.Time]
}

func (d *drifting) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	s, err := d.JetStream.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	info := s.CachedInfo()
	info.Config.Metadata["_nats.ver"] = "2.14.0"
	if moved := d.created.Load(); moved != nil {
		info.Created = *moved
	}
	return s, nil
}

// drift makes b's clients such ones, and returns a function that moves the time to now.
func (b *broker) drift() (move func()) {
	d := &drifting{JetStream: b.js}
	b.js = d
	return func() { d.created.Store(new(time.Now())) }
}

// allStages has one of each source and sink that knows its stream again.
type allStages struct {
	subscription *job
	dir          string
	runs         int
}

func newAllStages(t *testing.T, b *broker, durable string) *allStages {
	return &allStages{subscription: newJob(t, b, durable), dir: t.TempDir()}
}

// step gives each of them one more message.
func (a *allStages) step() (subscribed, both error) {
	a.runs++
	j := a.subscription
	j.sendNumbers(a.runs, a.runs)
	numbers, subscribed := j.suspendAfter(a.runs)
	if subscribed == nil {
		require.Equal(j.t, counting(1, a.runs), numbers)
	}

	p := checkpointed(a.dir)
	natsjs.Write(stalling(p, numbered(a.runs, a.runs)), j.topic(1), natsjs.Live)
	var got ticks
	sink.Func(natsjs.Read(p, j.topic(1)), func(e event.Event[tick]) error {
		got = append(got, e)
		p.Suspend()
		return nil
	})
	both = run(j.t, p)
	if both == nil {
		require.Equal(j.t, numbered(a.runs, a.runs), got)
	}
	return subscribed, both
}

func (a *allStages) requireStep() {
	a.subscription.t.Helper()
	subscribed, both := a.step()
	require.NoError(a.subscription.t, subscribed)
	require.NoError(a.subscription.t, both)
}

func TestAStreamIsKnownAgainWhenItsTimeOfCreationMoves(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	move := b.drift()
	all := newAllStages(t, b, "")
	for range 3 {
		all.requireStep()
		move()
	}

	// A new stream that is as long is still refused. The pause is far more than the
	// error in a writer's reading of the broker's clock.
	time.Sleep(time.Second)
	b.remake()
	b.send("t.other.0", decimal(counting(1, 50))...)
	move()
	subscribed, both := all.step()
	assert.ErrorContains(t, subscribed, "stream T was deleted and made again")
	assert.ErrorContains(t, both, "stream T was deleted and made again")
}

func TestAnEmptyWorkQueueIsKnownAgain(t *testing.T) {
	t.Parallel()
	b := newBroker(t, retaining(jetstream.WorkQueuePolicy))
	move := b.drift()
	j := newJob(t, b, "mine")
	for n := 1; n <= 3; n++ {
		b.sendNumbers(n, n)
		j.requireUpTo(n, counting(1, n))
		b.await(func() bool { return b.state().Msgs == 0 })
		move()
	}
}

func TestRunningStagesKnowTheirStreamAgain(t *testing.T) {
	t.Parallel()
	b, p, feed := newBroker(t), stage.NewPipeline(), make(chan event.Event[tick])
	move := b.drift()
	natsjs.Write(source.Chan(p, feed), b.topic(1), natsjs.Live)
	out, numbers := sink.Chan(natsjs.Read(p, b.topic(1))), sink.Chan(natsjs.Subscribe(p, b.numbers("")))
	done := start(t, p)
	for n, e := range numbered(0, 2) {
		feed <- e
		b.sendNumbers(n, n)
		assert.Equal(t, e, <-out)
		assert.Equal(t, n, (<-numbers).Value)
		move()
		b.restart()
	}
	close(feed)
	b.send("t.n.0", "end")
	require.NoError(t, done())
}

func TestAReleasedCheckpointKnowsItsStreamAgain(t *testing.T) {
	t.Parallel()
	for _, remade := range []bool{false, true} {
		b, dir := releasedJob(t, "subscribe")
		later := b.state().LastTime.Add(time.Second)
		if remade {
			b.remake()
			b.sendNumbers(1, 20)
		} else {
			b.drift()
			b.js.(*drifting).created.Store(&later)
		}
		b.send("t.n.0", "end")
		p := checkpointed(dir)
		got := gathered(natsjs.Subscribe(p, b.numbers("")))
		if remade {
			assert.ErrorContains(t, run(t, p), "stream T was deleted and made again")
			continue
		}
		require.NoError(t, run(t, p))
		assert.Equal(t, counted(11, 20), *got)
	}
}

func freePort(t *testing.T) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, l.Close())
	return l.Addr().(*net.TCPAddr).Port
}

func TestJobsGoOnAcrossTheRestartsOfAnOlderServer(t *testing.T) {
	program := os.Getenv("OLD_NATS_SERVER")
	if program == "" {
		t.Skip("set OLD_NATS_SERVER to a nats-server that moves the time of creation, such as 2.14.0")
	}
	port, store := strconv.Itoa(freePort(t)), t.TempDir()
	conn, err := nats.Connect("127.0.0.1:"+port, nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond))
	require.NoError(t, err)
	defer conn.Close()
	b := &broker{t: t}
	b.js, err = jetstream.New(conn)
	require.NoError(t, err)
	often, seldom := newAllStages(t, b, "mine"), newJob(t, b, "")

	created := map[time.Time]bool{}
	for start := 1; start <= 4; start++ {
		server := exec.CommandContext(t.Context(), program, "-js", "-a", "127.0.0.1", "-p", port, "-sd", store)
		require.NoError(t, server.Start())
		b.await(func() bool {
			b.stream, err = b.js.CreateOrUpdateStream(t.Context(), jetstream.StreamConfig{Name: "T", Subjects: []string{"t.*.*"}})
			return err == nil
		})
		created[b.stream.CachedInfo().Created] = true
		often.requireStep()
		if start == 1 || start == 4 {
			seldom.requireUpTo(start, counting(1, start))
		}
		require.NoError(t, server.Process.Signal(os.Interrupt))
		require.NoError(t, server.Wait())
		b.await(func() bool { return !conn.IsConnected() })
	}
	assert.Greater(t, len(created), 1, "this server keeps the time of creation")
}
