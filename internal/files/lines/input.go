package lines

import (
	"context"
	"io"
	"io/fs"
	"os"
	"time"
)

// Input is a text that is read once, to its end.
type Input struct {
	Path string
	// Reader, if not nil, is read in place of the file at Path.
	Reader io.Reader
	// From is where to begin. The text in front of it is read and held against the
	// place's sum, unless Unchanged vouches for it and a seek can pass over it.
	From      Place
	Unchanged bool
	// BeforeWait, if set, is called before every read that may block.
	BeforeWait func() error
	// Progress, if set, is told how many bytes of a regular file have been read.
	Progress func(done, total int64)
}

// Read calls use with a cursor over the input. Reads fail once ctx is done.
func (in Input) Read(ctx context.Context, use func(Cursor) error) error {
	if in.Reader != nil {
		if r, ok := in.Reader.(interface{ SetReadDeadline(time.Time) error }); ok {
			defer context.AfterFunc(ctx, func() { _ = r.SetReadDeadline(time.Now()) })()
		}
		return in.stream(ctx, in.Reader, use)
	}
	f, err := open(ctx, in.Path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	return in.stream(ctx, f, use)
}

// open opens a file. For a named pipe, that waits for a writer.
func open(ctx context.Context, path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return os.Open(path)
	}
	// Only a writer ends that wait, so on cancellation be one.
	writer := make(chan *os.File, 1)
	stop := context.AfterFunc(ctx, func() {
		w, _ := os.OpenFile(path, os.O_RDWR, 0)
		writer <- w
	})
	f, err := os.Open(path)
	if !stop() {
		_, _ = (<-writer).Close(), f.Close()
		return nil, context.Cause(ctx)
	}
	return f, err
}

// stream reads r to its end.
func (in Input) stream(ctx context.Context, r io.Reader, use func(Cursor) error) error {
	_, stored := r.(interface{ Len() int }) // bytes.Reader and its kin
	size := int64(-1)
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			stored, size = true, info.Size()
		}
	}
	var done int64
	raw := readFunc(func(p []byte) (int, error) {
		if !stored && in.BeforeWait != nil {
			if err := in.BeforeWait(); err != nil {
				return 0, err
			}
		}
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		n, err := r.Read(p)
		done += int64(n)
		if size >= 0 && in.Progress != nil {
			in.Progress(done, max(done, size))
		}
		// An input that cancellation closed must not pass for a whole one.
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return n, err
	})

	text, err := decode(raw, size >= 0)
	if err != nil {
		return err
	}
	if seeker, ok := r.(io.Seeker); ok && in.Unchanged && text.plain {
		text.forget()
		done, err = seeker.Seek(text.start+in.From.Offset, io.SeekStart)
	} else {
		err = passOver(text, in.From)
	}
	if err != nil {
		return err
	}
	cur := newCursor(text, in.From, func() bool { return stored || text.buffer.Buffered() > 0 })
	cur.text.stored = stored
	return use(cur)
}
