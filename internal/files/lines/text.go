package lines

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"
)

const chunkSize = 128 << 10

// text cuts a reader into chunks.
type text struct {
	r     io.Reader // returns ErrWouldWait at the end of a growing file
	ready func() bool
	// stored says that all of the text is there, so that no read waits.
	stored bool

	at       Place  // of buf
	buf      []byte // the start of a line
	skipping bool   // that line is too long, and is being passed over
	starved  bool   // a growing file's end was reported as io.EOF
	err      error

	spare [][]byte // of chunkSize, from chunks that were recycled
}

// newCursor returns a cursor over r, which stands at from. ready reports whether
// a read would return at once.
func newCursor(r io.Reader, from Place, ready func() bool) Cursor {
	return Cursor{Line: from.Line, chunk: &chunk{start: from}, text: &text{r: r, ready: ready, at: from}}
}

func (t *text) read(noWait bool) (*chunk, error) {
	for empty := 0; t.err == nil; {
		if noWait && !t.ready() {
			return nil, ErrWouldWait
		}
		fresh, err := t.fill()
		switch {
		case errors.Is(err, ErrWouldWait) && noWait:
			return nil, err
		case errors.Is(err, ErrWouldWait):
			t.starved = true
			return nil, io.EOF
		}
		t.err = err
		if len(fresh) == 0 {
			empty++
			if empty > 100 && t.err == nil {
				t.err = io.ErrNoProgress
			}
			continue
		}
		empty = 0
		if t.at.midLine() && !t.skipping {
			t.err = ErrChanged // a line that was read as the last has grown
			break
		}
		if c := t.wholeLines(fresh); c != nil {
			return c, nil
		}
	}
	if !errors.Is(t.err, io.EOF) || len(t.buf) == 0 {
		return nil, t.err
	}
	last := t.cut(len(t.buf))
	last.lines += "\n"
	return last, nil
}

// fill reads once or, where no read waits, a whole chunk. It returns what that added to the buffer.
func (t *text) fill() ([]byte, error) {
	had := len(t.buf)
	if had == cap(t.buf) {
		t.buf = append(make([]byte, 0, min(max(4*had, chunkSize), MaxLength+1)), t.buf...)
	}
	for end := min(had+chunkSize, cap(t.buf)); ; {
		n, err := t.r.Read(t.buf[len(t.buf):end])
		t.buf = t.buf[:len(t.buf)+n]
		if !t.stored || n == 0 || err != nil || len(t.buf) == end {
			return t.buf[had:], err
		}
	}
}

// wholeLines returns the lines that fresh, the end of the buffer, has completed,
// or nil.
func (t *text) wholeLines(fresh []byte) *chunk {
	if bytes.IndexByte(fresh, '\n') < 0 && bytes.IndexByte(fresh, '\r') < 0 {
		if t.skipping {
			t.drop(len(t.buf))
		} else if len(t.buf) > MaxLength {
			t.err = ErrTooLong
		}
		return nil
	}
	skipped := t.skipping
	if skipped {
		t.drop(bytes.IndexAny(t.buf, "\r\n") + 1)
		t.skipping = false
	}
	if t.at.Last == '\r' && len(t.buf) > 0 && t.buf[0] == '\n' {
		t.drop(1)
	}
	c := t.cut(bytes.LastIndexAny(t.buf, "\r\n") + 1)
	c.skipped = skipped
	return c
}

// cut makes a chunk of the buffer's first n bytes.
func (t *text) cut(n int) *chunk {
	c := &chunk{start: t.at}
	if t.stored && cap(t.buf) == chunkSize && n > chunkSize/2 { // the chunk takes the buffer
		c.memory[0], c.raw = t.buf, unsafe.String(&t.buf[0], n)
		t.at, t.buf = t.at.after(t.buf[:n]), append(t.buffer(), t.buf[n:]...)
	} else {
		c.raw = string(t.buf[:n])
		t.drop(n)
	}
	if c.lines = c.raw; strings.IndexByte(c.raw, '\r') >= 0 {
		var room []byte
		if c.memory[0] != nil {
			room = t.buffer()
		}
		c.memory[1] = appendUnix(slices.Grow(room, n), c.raw)
		c.lines = unsafe.String(&c.memory[1][0], len(c.memory[1]))
	}
	c.quotes, c.nuls = strings.Contains(c.raw, `"`), strings.Contains(c.raw, "\x00")
	return c
}

// buffer returns empty room for a chunk.
func (t *text) buffer() []byte {
	if n := len(t.spare); n > 0 {
		room := t.spare[n-1]
		t.spare[n-1], t.spare = nil, t.spare[:n-1]
		return room
	}
	return make([]byte, 0, chunkSize)
}

func (t *text) drop(n int) {
	t.at = t.at.after(t.buf[:n])
	t.buf = t.buf[:copy(t.buf, t.buf[n:])]
}

func (t *text) skipLong() string {
	start := string(t.buf[:min(len(t.buf), 1024)])
	t.drop(len(t.buf))
	t.skipping, t.err = true, nil
	return start
}

// appendUnix appends s with CRLF and CR rewritten as LF.
func appendUnix(dst []byte, s string) []byte {
	for s != "" {
		line, rest, found := strings.Cut(s, "\r")
		if dst = append(dst, line...); found {
			dst = append(dst, '\n')
		}
		s = strings.TrimPrefix(rest, "\n")
	}
	return dst
}
