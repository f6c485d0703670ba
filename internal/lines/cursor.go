// Package lines reads files and streams as lines of text, in flat memory. It
// undoes gzip and byte order marks, and can follow a growing file.
package lines

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxLength is the size in bytes of the longest line.
const MaxLength = 16 << 20

const chunkSize = 128 << 10

var (
	// ErrWouldWait says that the next line has not arrived yet.
	ErrWouldWait = errors.New("the next line has not arrived yet")
	// ErrTooLong is the error for a line past [MaxLength].
	ErrTooLong = fmt.Errorf("longer than the limit of %d MiB", MaxLength>>20)
	// ErrUnfinished comes with the half-written last line of a followed file
	// that was replaced. The next call reports io.EOF.
	ErrUnfinished = errors.New("the file was truncated or replaced before this line was finished")
)

// Cursor is a place in a text. A copy reads ahead without moving the original.
type Cursor struct {
	// Line is the number, from 1, of the line that Next last returned.
	Line int
	// NoWait makes Next return [ErrWouldWait] rather than block.
	NoWait bool

	rest  string
	chunk *chunk
	text  *text
}

// chunk is a run of whole lines, each ending in \n. Only cursors refer to past
// chunks, so memory holds just what lies between them.
type chunk struct {
	lines string
	err   error // comes with lines
	next  *chunk
}

// NewCursor returns a cursor at the start of r. ready reports whether a read
// would return at once.
func NewCursor(r io.Reader, ready func() bool) Cursor {
	return Cursor{chunk: new(chunk), text: &text{r: r, ready: ready}}
}

// Next returns the next line without its ending, which may be LF, CRLF or CR.
// The string shares memory with its neighbours: clone what is kept for long.
func (c *Cursor) Next() (string, error) {
	if c.rest == "" {
		if c.chunk.next == nil {
			next, err := c.text.read(c.NoWait)
			if errors.Is(err, ErrTooLong) {
				return "", fmt.Errorf("line %d is %w", c.Line+1, err)
			} else if err != nil {
				return "", err
			}
			c.chunk.next = next
		}
		c.chunk = c.chunk.next
		if c.chunk.err != nil {
			c.Line++
			return c.chunk.lines, c.chunk.err
		}
		c.rest = c.chunk.lines
	}
	end := strings.IndexByte(c.rest, '\n')
	line := c.rest[:end]
	c.rest = c.rest[end+1:]
	c.Line++
	return line, nil
}

// text cuts a reader into chunks.
type text struct {
	r       io.Reader
	ready   func() bool
	buf     []byte // the start of a line
	afterCR bool
	err     error
}

func (t *text) read(noWait bool) (*chunk, error) {
	for empty := 0; t.err == nil; {
		if noWait && !t.ready() {
			return nil, ErrWouldWait
		}
		had := len(t.buf)
		if had == cap(t.buf) {
			t.buf = append(make([]byte, 0, min(max(4*had, chunkSize), MaxLength+1)), t.buf...)
		}
		var n int
		n, t.err = t.r.Read(t.buf[had:min(had+chunkSize, cap(t.buf))])
		if n == 0 {
			if empty++; empty > 100 && t.err == nil {
				t.err = io.ErrNoProgress
			}
			continue
		}
		empty = 0
		fresh := t.unixEndings(t.buf[had : had+n])
		t.buf = t.buf[:had+len(fresh)]
		if bytes.IndexByte(fresh, '\n') >= 0 {
			end := bytes.LastIndexByte(t.buf, '\n') + 1
			c := &chunk{lines: string(t.buf[:end])}
			t.buf = t.buf[:copy(t.buf, t.buf[end:])]
			return c, nil
		}
		if len(t.buf) > MaxLength {
			t.err = ErrTooLong
		}
	}

	replaced := errors.Is(t.err, errReplaced)
	if !replaced && !errors.Is(t.err, io.EOF) {
		return nil, t.err
	}
	last := string(t.buf)
	t.buf = nil
	switch {
	case last == "":
		return nil, io.EOF
	case replaced:
		return &chunk{lines: last, err: ErrUnfinished}, nil
	}
	return &chunk{lines: last + "\n"}, nil
}

// unixEndings rewrites CRLF and CR as LF, in place.
func (t *text) unixEndings(b []byte) []byte {
	if !t.afterCR && bytes.IndexByte(b, '\r') < 0 {
		return b
	}
	out := b[:0]
	for len(b) > 0 {
		if t.afterCR && b[0] == '\n' {
			b = b[1:]
		}
		var line []byte
		line, b, t.afterCR = bytes.Cut(b, []byte{'\r'})
		if out = append(out, line...); t.afterCR {
			out = append(out, '\n')
		}
	}
	return out
}
