package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// serve serves the monitor until stop is called. It listens on loopback only, since it checks no password.
func serve(monitor http.Handler, port int, out io.Writer) (stop func(), err error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("-monitor: %w", err)
	}
	_, _ = fmt.Fprintf(out, "watch it at http://%s/\n", listener.Addr())
	server := &http.Server{Handler: monitor, ReadHeaderTimeout: 10 * time.Second}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // the job goes on without its page
	return func() {
		_ = server.Close()
		serving.Wait()
	}, nil
}
