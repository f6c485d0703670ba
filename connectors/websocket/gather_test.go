package websocket_test

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// burst is a feed whose server sends the numbers below n in one write, and then nothing.
// after is called with each number once it has been emitted, and its error is Decode's.
func burst(t *testing.T, n int, after func(i int) error) websocket.Feed[int] {
	var frames []byte
	for i := range n {
		m := strconv.Itoa(i)
		frames = append(append(frames, 0x81, byte(len(m))), m...)
	}
	feed := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		raw := &hijacker{ResponseWriter: w}
		if c, err := ws.Accept(raw, r, nil); err == nil {
			defer func() { _ = c.CloseNow() }()
			_, _ = raw.conn.Write(frames)
			peer{Conn: c}.receive()
		}
	}))
	feed.Decode = func(message []byte, emit func(event.Event[int])) error {
		i, err := strconv.Atoi(string(message))
		require.NoError(t, err)
		emit(event.Event[int]{Index: event.Index(i), Value: i})
		return after(i)
	}
	return feed
}

func TestNoEventOfABurstWaitsForTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s := websocket.Source(p, burst(t, 300, func(int) error { return nil }))
		sink.Discard(s)
		go func() {
			synctest.Wait()
			assert.EqualValues(t, 300, s.Stats().Out)
			p.Drain()
		}()
		require.NoError(t, p.Run(t.Context()))
	})
}

func TestASlowDecodeHoldsBackNoEventOfEarlierSlowCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		var s stage.Stream[int]
		s = websocket.Source(p, burst(t, 10, func(i int) error {
			assert.EqualValues(t, i+1, s.Stats().Out)
			if time.Sleep(time.Millisecond); i == 9 {
				return io.EOF
			}
			return nil
		}))
		sink.Discard(s)
		require.NoError(t, p.Run(t.Context()))
	})
}

func TestAnEndWithinABurstLosesNothingThatWasDecoded(t *testing.T) {
	errBroken := errors.New("broken")
	for name, end := range map[string]func(*stage.Pipeline) error{
		"drain":   func(p *stage.Pipeline) error { p.Drain(); return nil },
		"suspend": func(p *stage.Pipeline) error { p.Suspend(); return nil },
		"EOF":     func(*stage.Pipeline) error { return io.EOF },
		"failure": func(*stage.Pipeline) error { return errBroken },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Hour))
				var decoded atomic.Int64
				s := websocket.Source(p, burst(t, 300, func(i int) error {
					if decoded.Add(1); i == 100 {
						return end(p)
					}
					return nil
				}))
				got := sink.Collect(s)
				err := p.Run(t.Context())
				assert.Greater(t, decoded.Load(), int64(100))
				assert.Equal(t, decoded.Load(), s.Stats().Out)
				if name == "failure" {
					require.ErrorIs(t, err, errBroken)
					return
				}
				require.NoError(t, err)
				assert.Equal(t, upTo(int(decoded.Load())), got.Values())
			})
		})
	}
}
