package websocket

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"
)

// errHungUp stands in for the socket's EOF, which the library would report as the
// end of a message that was in fact cut off.
var errHungUp = errors.New("the server hung up with no Close frame")

// wire is the stream of bytes below one WebSocket. The library shows it only to
// the transport that makes the handshake, so wire is that too.
type wire struct {
	transport http.RoundTripper
	io.ReadWriteCloser
	// steps counts the starts and ends of reads, so it is odd during one.
	steps atomic.Uint64
	// beforeRead is called before each read, which may wait. An error fails the read.
	beforeRead atomic.Pointer[func() error]
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusSwitchingProtocols {
		return response, err
	}
	if stream, ok := response.Body.(io.ReadWriteCloser); ok {
		w.ReadWriteCloser, response.Body = stream, w
	}
	return response, nil
}

func (w *wire) Read(p []byte) (int, error) {
	if f := w.beforeRead.Load(); f != nil {
		if err := (*f)(); err != nil {
			return 0, err
		}
	}
	w.steps.Add(1)
	n, err := w.ReadWriteCloser.Read(p)
	w.steps.Add(1)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errHungUp
	}
	return n, err
}

// Write hides errors. A broken socket fails the read too, but only after the
// messages that had arrived, which a failed pong would otherwise throw away.
func (w *wire) Write(p []byte) (int, error) {
	_, _ = w.ReadWriteCloser.Write(p)
	return len(p), nil
}
