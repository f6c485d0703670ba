package mqtt_test

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/eclipse/paho.golang/paho"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/mqtt"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

const benchMessages = 20_000

// BenchmarkSubscribe reads backlogs that were published beforehand, so give it a count of
// rounds, as in -benchtime 10x. The bare client acknowledges at once, and saves nothing.
func BenchmarkSubscribe(b *testing.B) {
	const rounds = 10
	for _, name := range []string{"plain", "checkpoints"} {
		w := newWorld(b)
		var sessions []string
		for i := range 2 * rounds {
			id := w.id + strconv.Itoa(i)
			w.open(id, w.topic)
			b.Cleanup(func() { w.forget(id) })
			sessions = append(sessions, id)
		}
		require.NoError(b, publish(b, w.publication(), counting(0, benchMessages)...))
		next := func(b *testing.B) (id string) {
			if len(sessions) == 0 {
				b.Fatalf("there are backlogs for -benchtime %dx at most", rounds)
			}
			id, sessions = sessions[0], sessions[1:]
			return id
		}

		versus.Run(b, name, benchMessages, func(b *testing.B) {
			done, n := make(chan struct{}), 0
			_, disconnect := w.client(next(b), false, func(m *paho.Publish) {
				if err := decodeNumber(m, func(event.Event[int]) { n++ }); err != nil || n == benchMessages {
					close(done)
				}
			})
			<-done
			disconnect()
			require.Equal(b, benchMessages, n)
		}, func(b *testing.B) {
			p := stage.NewPipeline()
			if name == "checkpoints" {
				p = stage.NewPipeline(stage.Checkpoints(b.TempDir(), 10*time.Second))
			}
			s, decoded, n := w.numbers(), 0, 0
			s.ClientID = next(b)
			s.Decode = func(m *paho.Publish, emit func(event.Event[int])) error {
				err := decodeNumber(m, emit)
				if decoded++; decoded == benchMessages {
					return io.EOF
				}
				return err
			}
			sink.Func(mqtt.Subscribe(p, s), func(event.Event[int]) error { n++; return nil })
			require.NoError(b, p.Run(b.Context()))
			require.Equal(b, benchMessages, n)
		})
	}
}

// BenchmarkPublish lets the bare client fill the broker's window from as many goroutines,
// which keeps no order.
func BenchmarkPublish(b *testing.B) {
	const window = 20
	w, numbers := newWorld(b), counting(0, benchMessages)
	versus.Run(b, "json", benchMessages, func(b *testing.B) {
		c, disconnect := w.client(w.id, true, nil)
		defer disconnect()
		var senders sync.WaitGroup
		for first := range window {
			senders.Go(func() {
				for i := first; i < len(numbers); i += window {
					payload, _ := json.Marshal(numbers[i])
					if _, err := c.Publish(context.Background(), &paho.Publish{Topic: w.topic, QoS: 1, Payload: payload}); err != nil {
						assert.NoError(b, err)
						return
					}
				}
			})
		}
		senders.Wait()
	}, func(b *testing.B) {
		require.NoError(b, publish(b, w.publication(), numbers...))
	})
}
