package cli

import (
	"io"
	"sync"
	"time"
)

// interruptible gives standard input the deadline by which a source ends a read
// that blocks. The read itself goes on until the process exits.
type interruptible struct {
	from  io.Reader
	once  sync.Once
	piped *io.PipeReader
}

func (r *interruptible) pipe() *io.PipeReader {
	r.once.Do(func() {
		var w *io.PipeWriter
		r.piped, w = io.Pipe()
		go func() {
			_, err := io.Copy(w, r.from)
			w.CloseWithError(err)
		}()
	})
	return r.piped
}

func (r *interruptible) Read(p []byte) (int, error)      { return r.pipe().Read(p) }
func (r *interruptible) SetReadDeadline(time.Time) error { return r.pipe().Close() }
