package websocket_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"testing"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

const benchMessages = 100_000

// firehose sends frames that were made beforehand, so that the client sets the
// pace.
func firehose(message func(i int) string) http.Handler {
	var frames []byte
	for i := range benchMessages {
		m := message(i) // under 126 bytes, so its length takes one
		frames = append(append(frames, 0x81, byte(len(m))), m...)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		raw := &hijacker{ResponseWriter: w}
		if c, err := ws.Accept(raw, r, nil); err == nil {
			_, _ = raw.conn.Write(frames)
			peer{Conn: c}.finish()
		}
	})
}

type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, buffers, err
}

func compare(b *testing.B, name string, feed websocket.Feed[int]) {
	versus.Run(b, name, benchMessages, func(b *testing.B) {
		c, _, err := ws.Dial(b.Context(), feed.URL, nil) //nolint:bodyclose // Dial closes it
		require.NoError(b, err)
		n := 0
		count := func(event.Event[int]) { n++ }
		for err == nil {
			var message []byte
			if _, message, err = c.Read(context.Background()); err == nil {
				err = feed.Decode(message, count)
			}
		}
		require.Equal(b, benchMessages, n, err)
	}, func(b *testing.B) {
		p := stage.NewPipeline()
		s := websocket.Source(p, feed)
		sink.Discard(s)
		require.NoError(b, p.Run(b.Context()))
		require.EqualValues(b, benchMessages, s.Stats().Out)
	})
}

func BenchmarkSource(b *testing.B) {
	compare(b, "json", websocket.Feed[int]{
		URL: onLoopback(b, firehose(func(i int) string {
			return fmt.Sprintf(`{"type":"match","product_id":"BTC-USD","time":%d,"price":"%d.25","size":3}`, i, 60000+i%97)
		})),
		Decode: func(message []byte, emit func(event.Event[int])) error {
			var m struct {
				Time event.Index
				Size int
			}
			err := json.Unmarshal(message, &m)
			emit(event.Event[int]{Index: m.Time, Value: m.Size})
			return err
		},
	})
	compare(b, "number", numbers(onLoopback(b, firehose(strconv.Itoa))))
}
