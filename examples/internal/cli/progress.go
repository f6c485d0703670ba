package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/braid/braid/stage"
)

// The progress line appears after quietFor, so that short runs show none.
const quietFor, redraw = time.Second, 200 * time.Millisecond

// screen keeps the progress line out of the way of all else that is printed.
type screen struct {
	name   string
	stderr io.Writer

	mu    sync.Mutex
	shown int // the width of the progress line
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&fs.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// say prints a message on standard error.
func (s *screen) say(format string, args ...any) {
	_, _ = fmt.Fprintf(cleared{s, s.stderr}, "%s: %s\n", s.name, fmt.Sprintf(format, args...))
}

// share returns stdout, made to take turns with the line if both are on screen.
func (s *screen) share(stdout io.Writer) io.Writer {
	if isTerminal(stdout) {
		return cleared{s, stdout}
	}
	return stdout
}

// cleared erases the progress line before each write.
type cleared struct {
	*screen
	to io.Writer
}

func (c cleared) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw("")
	return c.to.Write(p)
}

// draw replaces the progress line. The caller holds s.mu.
func (s *screen) draw(line string) {
	if line != "" || s.shown > 0 {
		_, _ = fmt.Fprintf(s.stderr, "\r%-*s\r", s.shown, line)
		s.shown = len(line)
	}
}

// showProgress keeps the line up to date, if it is wanted, until stop is called.
func (s *screen) showProgress(p *stage.Pipeline, wanted bool) (stop func()) {
	if !wanted {
		return func() {}
	}
	start, done := time.Now(), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait, over := quietFor, false; !over; wait = redraw {
			var line string
			select {
			case <-time.After(wait):
				line = progress(p.Snapshot(), time.Since(start))
			case <-done:
				over = true
			}
			s.mu.Lock()
			s.draw(line)
			s.mu.Unlock()
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

// progress words how far the sources have come.
func progress(stages stage.Snapshot, elapsed time.Duration) string {
	var read, total, rows int64
	for _, s := range stages {
		if s.In == 0 {
			read, total, rows = read+s.Read, total+s.Total, rows+s.Out
		}
	}
	parts := []string{fmt.Sprintf("%d rows in %v", rows, elapsed.Round(time.Second))}
	if read > 0 && read < total {
		left := time.Duration(float64(elapsed) * float64(total-read) / float64(read))
		parts = append(parts, fmt.Sprintf("%d%% of %.1f MB", 100*read/total, float64(total)/1e6), fmt.Sprintf("%v left", left.Round(time.Second)))
	}
	return strings.Join(parts, ", ")
}
