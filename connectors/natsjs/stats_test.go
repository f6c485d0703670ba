package natsjs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// heldUp reads a stream only once the returned channel is closed.
func heldUp[T any](t *testing.T, s stage.Stream[T]) chan struct{} {
	goOn := make(chan struct{})
	sink.Func(s.Buffered(1), func(event.Event[T]) error {
		select {
		case <-goOn:
		case <-t.Context().Done():
		}
		return nil
	})
	return goOn
}

func TestASubscriptionTellsHowFarBehindItIs(t *testing.T) {
	t.Parallel()
	const n = 2000
	b, p := newBroker(t), stage.NewPipeline()
	b.sendNumbers(1, n)
	b.send("t.other.0", "not ours")
	numbers := natsjs.Subscribe(p, b.numbers(""))
	goOn := heldUp(t, numbers)
	done := start(t, p)
	b.await(func() bool {
		s := numbers.Stats()
		return s.State == stage.HeldBack && s.Behind >= n/4 && s.Behind+s.Out <= n
	})
	close(goOn)
	b.await(func() bool { return numbers.Stats().Out == n })
	require.Zero(t, numbers.Stats().Behind)
	p.Drain()
	require.NoError(t, done())
}

func TestAReaderTellsHowFarBehindItIs(t *testing.T) {
	t.Parallel()
	b, p := newBroker(t, smallMessages), stage.NewPipeline()
	topic := b.topic(1)
	require.NoError(t, write(t, topic, someTicks(20_000), natsjs.Live))
	goOn := heldUp(t, natsjs.Read(p, topic))
	done := start(t, p)
	messages := int64(b.state().Msgs)
	b.await(func() bool {
		s := p.Snapshot()[0]
		return s.State == stage.HeldBack && s.Behind > messages/2 && s.Behind < messages
	})
	close(goOn)
	require.NoError(t, done())
	require.Zero(t, p.Snapshot()[0].Behind)
}

func TestEveryStageCountsAnOutage(t *testing.T) {
	t.Parallel()
	for name, wire := range map[string]func(*broker, *stage.Pipeline) (place int){
		"Subscribe": func(b *broker, p *stage.Pipeline) int { sink.Discard(natsjs.Subscribe(p, b.numbers(""))); return 0 },
		"Read":      func(b *broker, p *stage.Pipeline) int { sink.Discard(natsjs.Read(p, b.topic(1))); return 0 },
		"Write": func(b *broker, p *stage.Pipeline) int {
			natsjs.Write(stored(p, someTicks(10)), b.topic(1), natsjs.Live)
			return 1
		},
		"Publish": func(b *broker, p *stage.Pipeline) int {
			natsjs.Publish(source.Slice(p, []int{1}), natsjs.Publication[int]{JetStream: b.js, Subject: "t.n.0"})
			return 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, p := newBroker(t), stage.NewPipeline()
			place := wire(b, p)
			b.stop()
			b.await(func() bool { return !b.js.Conn().IsConnected() })
			done := start(t, p)
			b.await(func() bool { return p.Snapshot()[place].Failures > 1 })
			b.start()
			p.Drain()
			require.NoError(t, done())
		})
	}
}
