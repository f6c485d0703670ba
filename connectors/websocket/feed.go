package websocket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/braid/braid/event"
)

// Feed describes a server and its messages. URL and Decode are required.
type Feed[T any] struct {
	// URL starts with ws:// or wss://. Errors and stage names show only its
	// host, since the rest may hold a secret.
	URL string
	// Header is sent with each handshake.
	Header http.Header
	// Client makes the handshake. Set it for TLS settings or a proxy. The
	// default follows no redirect. A handshake gets the client's Timeout or, if
	// it has none, 30 seconds.
	Client *http.Client
	// Subprotocols are offered to the server, the most wanted first.
	Subprotocols []string
	// Compression asks the server to compress its messages (permessage-deflate).
	// One that cannot sends them plain.
	Compression bool

	// Subscribe returns the text messages to send on a new connection. It is
	// called for each one, so it can sign them afresh or name a place to
	// resume from. An error fails the run.
	Subscribe func(context.Context) ([]string, error)
	// Decode calls emit for each event in a text or binary message, which may
	// be none, and may keep the message. It returns io.EOF to end the stream
	// cleanly. Any other error fails the run. It must not wait for a later stage:
	// the events of messages that arrived together may be passed on together.
	Decode func(message []byte, emit func(event.Event[T])) error
	// MaxMessage limits a message, in bytes after decompression. A larger one
	// fails the run. The default is 16 MiB.
	MaxMessage int64

	// Ping is the pause between pings, and the time allowed for an answer. A
	// connection that brings not one byte in that time is lost. No ping is sent
	// while a message is arriving or the pipeline holds the source back. The
	// default is 15 seconds.
	Ping time.Duration
	// PingMessage, if set, is sent as text once in every Ping, for servers that
	// want a heartbeat of their own.
	PingMessage string

	// OnOutage turns reconnection on. Events may be missing afterwards, so it
	// is called when a connection is lost, after each failed attempt to
	// replace it, and before the first message of the new one. It returns nil
	// to go on, io.EOF to end the stream cleanly, or an error to fail the run.
	// A restart from a checkpoint is an outage too, and is told before Subscribe
	// is called.
	//
	// Without OnOutage or OutageEvents, a Close frame with the code 1000 or with
	// none ends the stream, and any other loss fails the run. A restart is then
	// counted as one in [stage.Stats].Dropped.
	OnOutage func(Outage) error
	// OutageEvents puts an outage into the stream, so that a stage can reset its
	// state, and turns reconnection on. It is called twice for each: when the
	// outage begins, and when it is Restored. The values that it returns come
	// after every event of the old connection and before any of the new one,
	// whatever the source's options. [stage.Emitter.Divide] says how they are
	// stamped. Nothing is emitted if OnOutage ends the stream or the run.
	OutageEvents func(Outage) []T
	// MinBackoff is the wait before the first attempt. It doubles up to
	// MaxBackoff, and starts again after a connection that lasted that long.
	// Each wait is cut by up to half, at random. The defaults are 250
	// milliseconds and 30 seconds.
	MinBackoff, MaxBackoff time.Duration
}

// Outage is a time without a connection.
type Outage struct {
	// Since is when the loss was noticed or, for a restart, when the checkpoint
	// was taken.
	Since time.Time
	// Restart says that the run goes on from a checkpoint, and so has missed
	// what the server sent since then.
	Restart bool
	// Cause is why the connection was lost, or why the latest attempt failed.
	Cause error
	// CloseCode is the status with which the server closed the lost
	// connection: 1000 for a normal closure, 1005 for a Close frame with no
	// code, and 0 if no Close frame came.
	CloseCode int
	// HTTPStatus is the status with which the server refused the latest attempt
	// that failed, such as 401 or 429, or 0 if it did not answer with one.
	HTTPStatus int
	// RetryAfter is the wait that the server asked for with that status. The next
	// attempt comes no sooner, even if that is beyond MaxBackoff.
	RetryAfter time.Duration
	// Attempts counts the tries to reconnect so far.
	Attempts int
	// Restored says that the latest try succeeded and has subscribed.
	Restored bool
}

// prepare checks f, fills in its defaults and returns the host.
func (f *Feed[T]) prepare() (host string, err error) {
	var errs []error
	// The parser's own errors quote the URL.
	if u, err := url.Parse(f.URL); err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Hostname() == "" {
		errs = append(errs, errors.New("the URL must have the form ws://host/path or wss://host/path"))
	} else {
		host = u.Host
	}
	if f.Decode == nil {
		errs = append(errs, errors.New("the feed has no Decode function"))
	}
	if f.MaxMessage < 0 || f.Ping < 0 || f.MinBackoff < 0 || f.MaxBackoff < 0 {
		errs = append(errs, errors.New("MaxMessage, Ping, MinBackoff and MaxBackoff must not be negative"))
	}
	f.MaxMessage = cmp.Or(f.MaxMessage, 16<<20)
	f.Ping = cmp.Or(f.Ping, 15*time.Second)
	f.MaxBackoff = cmp.Or(f.MaxBackoff, max(30*time.Second, f.MinBackoff))
	f.MinBackoff = cmp.Or(f.MinBackoff, min(250*time.Millisecond, f.MaxBackoff))
	if f.MinBackoff > f.MaxBackoff {
		errs = append(errs, fmt.Errorf("MinBackoff %v is above MaxBackoff %v", f.MinBackoff, f.MaxBackoff))
	}
	if f.Client == nil {
		f.Client = &http.Client{
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return host, errors.Join(errs...)
}
