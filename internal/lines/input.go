package lines

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Input says where text comes from.
type Input struct {
	Path string
	// Reader, if not nil, is read in place of the file at Path.
	Reader io.Reader
	// Follow waits at the end of a regular file for more.
	Follow bool
	// BeforeWait is called before every read that may block.
	BeforeWait func() error
	// Progress is told how many bytes of a regular file have been read.
	Progress func(done, total int64)
}

// Read calls each with a cursor at the start of the input, and again for every
// file that takes the place of a followed one. Reads fail once ctx is done.
func (in Input) Read(ctx context.Context, each func(Cursor) error) error {
	if in.Reader != nil {
		if r, ok := in.Reader.(interface{ SetReadDeadline(time.Time) error }); ok {
			defer context.AfterFunc(ctx, func() { _ = r.SetReadDeadline(time.Now()) })()
		}
		return in.stream(ctx, in.Reader, each)
	}
	if info, err := os.Stat(in.Path); in.Follow && (err != nil || info.Mode().IsRegular()) {
		return in.follow(ctx, each)
	}
	f, err := open(ctx, in.Path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	return in.stream(ctx, f, each)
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
func (in Input) stream(ctx context.Context, r io.Reader, each func(Cursor) error) error {
	_, stored := r.(interface{ Len() int }) // bytes.Reader and its kin
	size := int64(-1)
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			stored, size = true, info.Size()
		}
	}
	var done int64
	return decode(readFunc(func(p []byte) (int, error) {
		if !stored {
			if err := in.BeforeWait(); err != nil {
				return 0, err
			}
		}
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		n, err := r.Read(p)
		if done += int64(n); size >= 0 {
			in.Progress(done, max(done, size))
		}
		// An input that cancellation closed must not pass for a whole one.
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return n, err
	}), func() bool { return stored }, each)
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// unzipper says what an early end of gzipped data means.
type unzipper struct{ z *gzip.Reader }

func (u unzipper) Read(p []byte) (int, error) {
	n, err := u.z.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the gzipped data is cut off: %w", err)
	}
	return n, err
}

// decode calls each with a cursor over the text that raw holds.
func decode(raw io.Reader, ready func() bool, each func(Cursor) error) error {
	b := bufio.NewReaderSize(raw, chunkSize)
	first, err := b.Peek(1)
	if err == nil && first[0] == 0x1f {
		var z *gzip.Reader
		if z, err = gzip.NewReader(b); err == nil {
			b = bufio.NewReaderSize(unzipper{z}, chunkSize)
			first, err = b.Peek(1)
		}
	}
	var r io.Reader = b
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, errReplaced):
		r = readFunc(func([]byte) (int, error) { return 0, io.EOF })
	case err != nil:
		return err
	case first[0] >= 0xef: // the only text that can have a byte order mark
		r = transform.NewReader(b, unicode.BOMOverride(transform.Nop))
	}
	return each(NewCursor(r, func() bool { return b.Buffered() > 0 || ready() }))
}
