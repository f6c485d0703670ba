package mqtt_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/paho"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func failing(*paho.Publish, func(event.Event[int])) error { return errors.New("cannot decode") }

func TestOnlyRealSilenceMovesTheWatermark(t *testing.T) {
	t.Parallel()
	const timeout = 40 * time.Millisecond
	w := newWorld(t)
	w.open(w.id, w.topic)
	s, connect := w.numbers(), make(chan struct{})
	s.Broker.Dial = func(ctx context.Context, address string) (net.Conn, error) {
		<-connect
		return w.wire.dial(ctx, address)
	}
	j := w.startIn(stage.NewPipeline(stage.Checkpoints(w.folder, time.Hour), stage.Heartbeat(10*time.Millisecond)),
		s, source.Times(), source.IdleTimeout(timeout), source.ExpectFrom(0))
	mark := func() event.Index { return max(j.stream.Stats().Watermark, 0) }
	standsStill := func() bool {
		before := mark()
		time.Sleep(10 * timeout)
		return mark() == before
	}
	moves := func() {
		before := mark()
		w.await(func() bool { return mark() > before+event.Index(timeout) })
	}

	w.send(1)
	assert.True(t, standsStill(), "in a slow start")
	close(connect)
	j.expect(1)
	moves()

	w.wire.mute.Store(true) // the connection is dead, and nothing says so
	w.await(standsStill)
	w.wire.cut()
	assert.True(t, standsStill(), "in an outage")
	backlog := int(mark()) + 1
	w.send(backlog)
	w.wire.mend()
	j.expect(1, backlog)
	moves()

	next := int(mark() + event.Index(time.Hour))
	w.send(backlog, next) // a sender's repeat, which only the silence has made late
	j.expect(1, backlog, next)
}

func TestADeadConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s, causes := w.numbers(), make(chan error, 100)
	s.Broker.Connect = func(hello *paho.Connect) error { hello.KeepAlive = 1; return nil }
	s.Broker.OnOutage = func(cause error) error {
		w.wire.mend()
		causes <- cause
		return nil
	}
	j := w.start(s).subscribed()
	w.wire.mute.Store(true)
	require.ErrorContains(t, <-causes, "the connection to "+w.address+" was lost")
	w.send(1)
	j.expect(1)
	require.EqualValues(t, 1+len(causes), j.stream.Stats().Failures)
}

func TestAnOutageEndsWithOnOutageADrainOrASuspend(t *testing.T) {
	t.Parallel()
	enough := errors.New("enough")
	for _, end := range []func(*job) error{
		func(*job) error { return enough },
		func(j *job) error { j.Drain(); return nil },
		func(j *job) error { j.Suspend(); return nil },
	} {
		w := newWorld(t)
		var j atomic.Pointer[job]
		var want error
		s, calls := w.numbers(), 0
		s.Broker.OnOutage = func(cause error) error {
			if calls++; calls == 3 {
				assert.ErrorContains(t, cause, "the network is down")
				want = end(j.Load())
			}
			return want
		}
		j.Store(w.start(s).subscribed())
		w.wire.cut()
		err := j.Load().wait()
		assert.ErrorIs(t, err, want)
		assert.GreaterOrEqual(t, calls, 3)
	}
}

func TestTwoJobsWithOneClientIDDoNotFightForEver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.start(w.numbers()).subscribed()
	second := w.startIn(stage.NewPipeline(), w.numbers())
	w.await(func() bool { return first.ended.Load() || second.ended.Load() })
	if !first.ended.Load() {
		first = second
	}
	require.ErrorContains(t, first.wait(), "another client")
}

func TestTheFirstConnectionIsTriedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.wire.down.Store(true)
	require.ErrorContains(t, w.start(w.numbers()).wait(), "connecting to "+w.address+": the network is down")
}

func TestAPasswordReachesNoErrorNameOrCheckpoint(t *testing.T) {
	t.Parallel()
	w := worldWith(t, quirks{password: "hunter2"})
	s := w.numbers()
	for url, want := range map[string]string{"mqtt://me:hunter3@": "Bad User Name or Password", "mqtt://me:hunter2%@": "must have the form"} {
		s.Broker.URL = url + w.address
		err := w.startIn(stage.NewPipeline(), s).wait()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter")
	}

	s.Broker.URL = "mqtt://me:hunter2@" + w.address
	var expired atomic.Bool
	s.Broker.Connect = func(hello *paho.Connect) error {
		if expired.Load() {
			hello.Password = nil
		}
		return nil
	}
	j := w.start(s).subscribed()
	expired.Store(true)
	w.wire.cut()
	w.wire.mend()
	require.ErrorContains(t, j.wait(), "Bad User Name or Password", "a refusal is not tried again")
	assert.NotContains(t, j.Mermaid(), "hunter")
	files, err := filepath.Glob(filepath.Join(w.folder, "*.braid"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, name := range files {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.NotContains(t, string(data), "hunter")
	}
}

// parrot answers a challenge with itself.
type parrot struct{ authenticated atomic.Bool }

func (*parrot) Authenticate(a *paho.Auth) *paho.Auth { return a }
func (p *parrot) Authenticated()                     { p.authenticated.Store(true) }

func TestTLSAndAChallenge(t *testing.T) {
	t.Parallel()
	certified := httptest.NewTLSServer(nil) // for its certificate
	certified.Close()
	b := startBroker(quirks{challenge: "who goes there"}, tls.NewListener(loopback(), certified.TLS))
	t.Cleanup(b.stop)
	w := worldAt(t, b.listener.Addr().String())
	s, auth := w.numbers(), new(parrot)
	s.Broker.URL, s.Broker.Auth = "mqtts://"+w.address, auth
	s.Broker.Connect = func(hello *paho.Connect) error { hello.Properties.AuthMethod = "parrot"; return nil }
	require.ErrorContains(t, w.startIn(stage.NewPipeline(), s).wait(), "certificate")

	s.Broker.TLS = certified.Client().Transport.(*http.Transport).TLSClientConfig
	w.start(s).subscribed().suspend()
	assert.True(t, auth.authenticated.Load())
}
