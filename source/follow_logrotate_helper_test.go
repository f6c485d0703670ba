//go:build unix

package source_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// needProgram returns the path of a program, or skips the test.
func needProgram(t *testing.T, name string) string {
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Skipf("this test needs the program %s, which is not installed", name)
	return ""
}

// rotatedLog is a log of numbered lines that the real logrotate rotates. Its config,
// its state and all its files are in a temporary folder.
type rotatedLog struct {
	t               *testing.T
	program, root   string
	path, header    string
	rows, rotations int
	// hours is how much later each rotation seems to logrotate than the last.
	hours int
	// keepsOffset makes each write go on where the last ended, whatever became of the file.
	keepsOffset bool
	offset      int64
}

// newRotatedLog takes directives that are parted by semicolons.
func newRotatedLog(t *testing.T, directives string) *rotatedLog {
	l := &rotatedLog{t: t, program: needProgram(t, "logrotate"), root: t.TempDir(), hours: 24}
	l.path = filepath.Join(l.root, "logs", "app.log")
	for _, folder := range []string{"logs", "logs/old", "archive"} {
		require.NoError(t, os.Mkdir(filepath.Join(l.root, folder), 0o755))
	}
	config := fmt.Sprintf("%q {\nrotate 50\nmissingok\n%s\n}\n", l.path, strings.ReplaceAll(directives, "; ", "\n"))
	require.NoError(t, os.WriteFile(filepath.Join(l.root, "config"), []byte(config), 0o600))
	return l
}

// write appends rows, after the header if the file is empty.
func (l *rotatedLog) write(rows int) {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	require.NoError(l.t, err)
	var text []byte
	if end, _ := file.Seek(0, io.SeekEnd); end == 0 {
		text = []byte(l.header)
	}
	for range rows {
		text = fmt.Appendf(text, "%d and some more text\n", l.rows)
		l.rows++
	}
	if l.keepsOffset {
		require.NoError(l.t, file.Truncate(l.offset))
		l.offset += int64(len(text))
	}
	_, err = file.Write(text)
	require.NoError(l.t, errors.Join(err, file.Close()))
}

// rotate runs logrotate. The time zone moves on each time, so that dated names differ.
func (l *rotatedLog) rotate() {
	state := filepath.Join(l.root, fmt.Sprint("state-", l.rotations))
	cmd := exec.Command(l.program, "--force", "--state", state, filepath.Join(l.root, "config"))
	cmd.Env = append(os.Environ(), fmt.Sprintf("TZ=UTC%+d", 24-l.hours*l.rotations))
	out, err := cmd.CombinedOutput()
	require.NoError(l.t, err, "%s", out)
	l.rotations++
}

// logReader follows a rotated log, over any number of runs.
type logReader struct {
	log         *rotatedLog
	opts        []source.FileOption
	checkpoints string

	p     *stage.Pipeline
	lines stage.Stream[string]
	done  chan error

	mu   sync.Mutex
	rows []int
	gaps []error
}

func (l *rotatedLog) reader(opts ...source.FileOption) *logReader {
	return &logReader{log: l, opts: opts, checkpoints: l.t.TempDir()}
}

// noteGaps makes the next runs go on past a gap.
func (r *logReader) noteGaps() *logReader {
	r.opts = append(r.opts, source.OnGap(func(gap *source.FileError) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.gaps = append(r.gaps, gap)
	}))
	return r
}

func (r *logReader) start() {
	p, done := stage.NewPipeline(stage.Checkpoints(r.checkpoints, time.Hour)), make(chan error, 1)
	r.p, r.done = p, done
	r.lines = source.Lines(p, r.log.path, append(r.opts, source.Follow())...)
	sink.Func(r.lines, func(e event.Event[string]) error {
		if e.Value+"\n" == r.log.header {
			return nil
		}
		row, err := strconv.Atoi(strings.TrimSuffix(e.Value, " and some more text"))
		r.mu.Lock()
		defer r.mu.Unlock()
		r.rows = append(r.rows, row)
		return err
	})
	go func() { done <- p.Run(r.log.t.Context()) }()
}

func (r *logReader) suspend() error {
	r.p.Suspend()
	return <-r.done
}

// catchUp waits until the last row has come, and for a look after that.
func (r *logReader) catchUp() {
	r.log.t.Helper()
	arrived := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.log.rows == 0 || len(r.rows) > 0 && r.rows[len(r.rows)-1] == r.log.rows-1
	}
	for deadline := time.Now().Add(time.Minute); !arrived() && len(r.done) == 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	time.Sleep(45 * time.Millisecond)
}

// finish checks that every row has come once, in order.
func (r *logReader) finish() {
	r.log.t.Helper()
	r.catchUp()
	require.NoError(r.log.t, r.suspend())
	for i, row := range r.rows {
		require.Equal(r.log.t, i, row, "gaps: %v", r.gaps)
	}
	require.Equal(r.log.t, r.log.rows, len(r.rows), "gaps: %v", r.gaps)
}

// play writes a hundred rows (w), or only the header, if there is one (h). It rotates (r),
// lets the follower look (.), starts it (>) and suspends it (<).
func (r *logReader) play(steps string) {
	for _, step := range steps {
		switch step {
		case 'w':
			r.log.write(100)
		case 'h':
			r.log.write(0)
		case 'r':
			r.log.rotate()
		case '.':
			r.catchUp()
		case '<':
			require.NoError(r.log.t, r.suspend())
		case '>':
			r.start()
		}
	}
}
