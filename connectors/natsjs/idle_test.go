package natsjs_test

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// gated looks a stream up only once it is open.
type gated struct {
	jetstream.JetStream
	open chan struct{}
}

func (g gated) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	<-g.open
	return g.JetStream.Stream(ctx, name)
}

func TestOnlyRealSilenceMovesTheWatermark(t *testing.T) {
	t.Parallel()
	const timeout = 40 * time.Millisecond
	b := newBroker(t)
	b.send("t.n.0", "no event", "1")
	sub, open, decoding, decode := b.numbers(""), make(chan struct{}), make(chan struct{}), make(chan struct{})
	number := sub.Decode
	sub.JetStream = gated{b.js, open}
	sub.Decode = func(m *jetstream.RawStreamMsg, emit func(event.Event[int])) error {
		if m.Sequence > 1 {
			return number(m, emit)
		}
		close(decoding)
		<-decode
		return nil
	}
	p := stage.NewPipeline(stage.Heartbeat(10 * time.Millisecond))
	s := natsjs.Subscribe(p, sub, source.Times(), source.IdleTimeout(timeout), source.ExpectFrom(0))
	got := sink.Collect(s)
	wait := start(t, p)
	mark := func() event.Index { return max(s.Stats().Watermark, 0) }
	standsStill := func() bool {
		before := mark()
		time.Sleep(10 * timeout)
		return mark() == before
	}
	moves := func() {
		before := mark()
		b.await(func() bool { return mark() > before+event.Index(timeout) })
	}

	assert.True(t, standsStill(), "in a slow start")
	close(open)
	<-decoding
	assert.True(t, standsStill(), "in a backlog")
	close(decode)
	moves()

	b.stop()
	b.await(standsStill)
	assert.True(t, standsStill(), "in an outage")
	b.start()
	moves()
	p.Drain()
	require.NoError(t, wait())
	assert.Equal(t, []int{1}, got.Values())
}
