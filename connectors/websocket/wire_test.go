package websocket_test

import (
	"bytes"
	"compress/flate"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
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

// raw makes the handshake, lets script write frames by hand, and hangs up.
func raw(script func(net.Conn)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := &hijacker{ResponseWriter: w}
		if c, err := ws.Accept(h, r, &ws.AcceptOptions{CompressionMode: ws.CompressionNoContextTakeover}); err == nil {
			script(h.conn)
			_ = c.CloseNow()
		}
	})
}

func deflated(text string) string {
	var out bytes.Buffer
	z, _ := flate.NewWriter(&out, flate.NoCompression)
	_, _ = io.WriteString(z, text)
	_ = z.Flush()
	return strings.TrimSuffix(out.String(), "\x00\x00\xff\xff")
}

func TestAMessageThatIsCutOffIsAnOutage(t *testing.T) {
	const first, goodbye = "\x81\x011", "\x88\x02\x03\xe8"
	var cuts []string
	for _, whole := range []string{
		"\x81\x0512345",
		"\x01\x03123\x80\x0245",
		"\xc1" + string(rune(len(deflated("12345")))) + deflated("12345"),
	} {
		for n := range len(whole) {
			cuts = append(cuts, whole[:n])
		}
		cuts = append(cuts, whole+goodbye)
	}
	for _, sent := range append(cuts, "\x01\x03123"+goodbye) {
		feed := numbers(onLoopback(t, raw(func(c net.Conn) { _, _ = io.WriteString(c, first+sent) })))
		feed.Compression = true
		got, err := collect(t, feed)
		if strings.Contains(sent, "45") && strings.HasSuffix(sent, goodbye) {
			require.NoError(t, err, "%q", sent)
			require.Equal(t, []int{1, 12345}, got)
			continue
		}
		require.ErrorContains(t, err, "the connection was lost", "%q", sent)

		outages := 0
		feed.OnOutage = func(websocket.Outage) error { outages++; return io.EOF }
		got, err = collect(t, feed)
		require.NoError(t, err)
		require.Equal(t, []int{1}, got, "%q", sent)
		require.Equal(t, 1, outages)
	}
}

func TestACloseFrameNeedsNoCode(t *testing.T) {
	const first, goodbye = "\x81\x011", "\x88\x00"
	serve := func(frames string) websocket.Feed[int] {
		return numbers(onLoopback(t, raw(func(c net.Conn) { _, _ = io.WriteString(c, first+frames) })))
	}
	feed := serve(goodbye)
	got, err := collect(t, feed)
	require.NoError(t, err)
	assert.Equal(t, []int{1}, got)

	var codes []int
	feed.OnOutage = func(o websocket.Outage) error { codes = append(codes, o.CloseCode); return io.EOF }
	_, err = collect(t, feed)
	require.NoError(t, err)
	assert.Equal(t, []int{1005}, codes)

	for name, frames := range map[string]string{
		"within a message": "\x01\x03123" + goodbye,
		"half a code":      "\x88\x01\x03",
		"1005 spelled out": "\x88\x02\x03\xed",
	} {
		_, err := collect(t, serve(frames))
		assert.ErrorContains(t, err, "the connection was lost", name)
	}
}

func TestALongMessageIsAliveWhileItArrives(t *testing.T) {
	for _, stalls := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			over := make(chan struct{})
			defer close(over)
			feed := inMemory(t, raw(func(c net.Conn) {
				_, _ = io.WriteString(c, "\x81\x64")
				for range 99 {
					time.Sleep(700 * time.Millisecond)
					_, _ = io.WriteString(c, "0")
				}
				if !stalls {
					_, _ = io.WriteString(c, "7\x88\x02\x03\xe8")
				}
				<-over
			}))
			feed.Ping = time.Second
			got, err := collect(t, feed)
			if stalls {
				assert.ErrorContains(t, err, "no answer to a ping")
			} else {
				require.NoError(t, err)
				assert.Equal(t, []int{7}, got)
			}
		})
	}
}

// deaf is a socket whose peer has gone, though its last messages can be read.
type deaf struct {
	net.Conn
	writes int
}

func (d *deaf) Write(p []byte) (int, error) {
	d.writes++
	if d.writes > 1 { // the first is the handshake
		return 0, io.ErrClosedPipe
	}
	return d.Conn.Write(p)
}

func TestAPongThatCannotBeSentLosesNoBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed := inMemory(t, raw(func(c net.Conn) { _, _ = io.WriteString(c, "\x81\x010\x89\x00\x81\x011\x88\x02\x03\xe8") }))
		transport := feed.Client.Transport.(*http.Transport)
		dial := transport.DialContext
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			c, err := dial(ctx, network, address)
			return &deaf{Conn: c}, err
		}
		got, err := collect(t, feed)
		require.NoError(t, err)
		assert.Equal(t, upTo(2), got)
	})
}

func TestEveryEndingSendsACloseFrame(t *testing.T) {
	for name, end := range map[string]func(*stage.Pipeline, context.CancelFunc) error{
		"drain":   func(p *stage.Pipeline, _ context.CancelFunc) error { time.AfterFunc(time.Second, p.Drain); return nil },
		"cancel":  func(_ *stage.Pipeline, cancel context.CancelFunc) error { cancel(); return nil },
		"EOF":     func(*stage.Pipeline, context.CancelFunc) error { return io.EOF },
		"failure": func(*stage.Pipeline, context.CancelFunc) error { return io.ErrShortBuffer },
	} {
		synctest.Test(t, func(t *testing.T) {
			status := make(chan ws.StatusCode, 1)
			feed := inMemory(t, handler(func(p peer) {
				p.send("0")
				_, _, err := p.Read(context.Background())
				status <- ws.CloseStatus(err)
			}))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := stage.NewPipeline()
			feed.Decode = func([]byte, func(event.Event[int])) error { return end(p, cancel) }
			sink.Discard(websocket.Source(p, feed))
			_ = p.Run(ctx)
			assert.Equal(t, ws.StatusNormalClosure, <-status, name)
		})
	}
}

func TestAServerThatIgnoresTheCloseFrameHoldsNoDrainUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, over := time.Now(), make(chan struct{})
		defer close(over)
		p := stage.NewPipeline()
		sink.Discard(websocket.Source(p, inMemory(t, handler(func(peer) { <-over }))))
		time.AfterFunc(time.Second, p.Drain)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, 1250*time.Millisecond, time.Since(start))
	})
}

func TestSubprotocolsAndCompression(t *testing.T) {
	feed := numbers(onLoopback(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := ws.Accept(w, r, &ws.AcceptOptions{Subprotocols: []string{"v1"}, CompressionMode: ws.CompressionContextTakeover})
		if !assert.NoError(t, err) {
			return
		}
		assert.Equal(t, "v1", c.Subprotocol())
		assert.Contains(t, w.Header().Get("Sec-WebSocket-Extensions"), "permessage-deflate")
		for i := range 100 {
			peer{Conn: c}.send(fmt.Sprintf("%01000d", i))
		}
		peer{Conn: c}.finish()
	})))
	feed.Subprotocols, feed.Compression = []string{"v2", "v1"}, true
	got, err := collect(t, feed)
	require.NoError(t, err)
	assert.Equal(t, upTo(100), got)

	feed.MaxMessage = 999
	_, err = collect(t, feed)
	assert.ErrorContains(t, err, "larger than MaxMessage")
}

func TestAClientOfYourOwnHasAHandshakeTimeout(t *testing.T) {
	for given, want := range map[time.Duration]time.Duration{0: 30 * time.Second, time.Minute: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			feed := inMemory(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
			feed.Client.Timeout = given
			_, err := collect(t, feed)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, want, time.Since(start))
			assert.Equal(t, given, feed.Client.Timeout)
		})
	}
}

func TestARefusalReachesOnOutageAsData(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		feed := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch requests.Add(1) {
			case 1:
				handler(func(peer) {}).ServeHTTP(w, r)
			case 2:
				w.Header().Set("Retry-After", "120")
				w.WriteHeader(http.StatusTooManyRequests)
			case 3:
				w.Header().Set("Date", "Thu, 14 Mar 2024 09:30:00 GMT")
				w.Header().Set("Retry-After", "Thu, 14 Mar 2024 10:30:00 GMT")
				w.WriteHeader(http.StatusServiceUnavailable)
			default:
				w.WriteHeader(http.StatusUnauthorized)
			}
		}))
		var seen []string
		feed.OnOutage = func(o websocket.Outage) error {
			seen = append(seen, fmt.Sprint(o.HTTPStatus, o.RetryAfter, time.Since(o.Since).Truncate(time.Second)))
			if o.HTTPStatus == http.StatusUnauthorized {
				return o.Cause
			}
			return nil
		}
		_, err := collect(t, feed)
		require.ErrorContains(t, err, "but got 401")
		assert.Equal(t, []string{"0 0s 0s", "429 2m0s 0s", "503 1h0m0s 2m0s", "401 0s 1h2m0s"}, seen)
	})
}
