package lines

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// poll is how long a follower sleeps at the end of its file.
const poll = 20 * time.Millisecond

// errReplaced ends a followed file that was truncated or rotated.
var errReplaced = errors.New("the file was replaced")

// follow reads the file at the path, then each one that replaces it.
func (in Input) follow(ctx context.Context, each func(Cursor) error) error {
	if _, err := os.Stat(filepath.Dir(in.Path)); err != nil {
		return err
	}
	for {
		f, err := os.Open(in.Path)
		if errors.Is(err, fs.ErrNotExist) {
			err = in.wait(ctx)
		} else if err == nil {
			t := &tail{ctx: ctx, in: in, f: f}
			err = decode(t, t.ready, each)
			_ = f.Close()
		}
		if err != nil {
			return err
		}
	}
}

func (in Input) wait(ctx context.Context) error {
	if err := in.BeforeWait(); err != nil {
		return err
	}
	if ctx.Err() == nil {
		time.Sleep(poll)
	}
	return context.Cause(ctx)
}

// tail reads one growing file, and ends with errReplaced.
type tail struct {
	ctx     context.Context
	in      Input
	f       *os.File
	offset  int64
	last    []byte // the bytes just before offset
	scratch [1024]byte
	ended   bool
}

func (t *tail) ready() bool {
	info, err := t.f.Stat()
	return err != nil || t.ended || info.Size() > t.offset
}

func (t *tail) Read(p []byte) (int, error) {
	for !t.ended {
		if t.ctx.Err() != nil {
			return 0, context.Cause(t.ctx)
		}
		info, err := t.f.Stat()
		if err != nil {
			return 0, err
		}
		// Look for a successor before the read, so that the read sees all that
		// was written here first. An empty one may not have its writer yet.
		next, err := os.Stat(t.in.Path)
		rotated := err == nil && !os.SameFile(info, next) && next.Size() > 0

		n, err := t.f.ReadAt(p, t.offset)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return 0, err
		case t.truncated() || n == 0 && rotated:
			t.ended = true
		case n > 0:
			t.offset += int64(n)
			t.last = append(t.last, p[max(0, n-len(t.scratch)):n]...)
			t.last = t.last[max(0, len(t.last)-len(t.scratch)):]
			t.in.Progress(t.offset, max(t.offset, info.Size()))
			return n, nil
		default:
			if err := t.in.wait(t.ctx); err != nil {
				return 0, err
			}
		}
	}
	return 0, errReplaced
}

// truncated reports whether the bytes last read are gone. The size would not
// show that if the file has grown again since.
func (t *tail) truncated() bool {
	now := t.scratch[:len(t.last)]
	n, _ := t.f.ReadAt(now, t.offset-int64(len(now)))
	return !bytes.Equal(now[:n], t.last)
}
