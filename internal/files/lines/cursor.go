// Package lines reads files and streams as lines of text, in flat memory. It
// undoes gzip and byte order marks, and can go on from a saved place.
package lines

import (
	"errors"
	"fmt"
	"strings"
)

// MaxLength is the size in bytes of the longest line.
const MaxLength = 16 << 20

var (
	// ErrWouldWait says that the next line has not arrived yet.
	ErrWouldWait = errors.New("the next line has not arrived yet")
	// ErrTooLong is the error for a line past [MaxLength].
	ErrTooLong = fmt.Errorf("longer than the limit of %d MiB", MaxLength>>20)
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

// chunk is a run of whole lines. Only cursors refer to past chunks, so memory
// holds just what lies between them.
type chunk struct {
	start Place  // without its Line
	raw   string // as it stands in the text
	lines string // the same, with each line ending in \n
	// skipped says that a line which was too long lies just before the chunk.
	skipped bool
	quotes  bool // some line holds a double quote
	nuls    bool // or a zero byte
	next    *chunk

	// memory is that of raw and of lines, where it can be used again. It cannot once the
	// chunk is pinned, as someone may then have kept a part of it.
	memory [2][]byte
	pinned bool

	asked  int   // how far into lines the last call of Place was
	answer Place // and what it returned
}

// Next returns the next line without its ending, which may be LF, CRLF or CR.
// Zero bytes in front of it, which a power cut leaves, are no part of it.
// The string shares memory with its neighbours: clone what is kept for long.
func (c *Cursor) Next() (string, error) {
	for c.rest == "" {
		if err := c.nextChunk(); err != nil {
			return "", err
		}
	}
	end := strings.IndexByte(c.rest, '\n')
	line := c.rest[:end]
	c.rest = c.rest[end+1:]
	c.Line++
	c.chunk.pinned = true
	if c.chunk.nuls {
		line = strings.TrimLeft(line, "\x00")
	}
	return line, nil
}

func (c *Cursor) nextChunk() error {
	if c.chunk.next == nil {
		next, err := c.text.read(c.NoWait)
		if errors.Is(err, ErrTooLong) {
			return fmt.Errorf("line %d is %w", c.Line+1, err)
		} else if err != nil {
			return err
		}
		c.chunk.next = next
	}
	c.chunk = c.chunk.next
	c.rest = c.chunk.lines
	if c.chunk.skipped {
		c.Line++
	}
	return nil
}

// MayHaveQuote is false if the line that Next last returned holds no double quote.
// It saves a search of each line where a file has none.
func (c *Cursor) MayHaveQuote() bool { return c.chunk.quotes }

// MayHaveNUL is the same for a zero byte.
func (c *Cursor) MayHaveNUL() bool { return c.chunk.nuls }

// Unread takes back line, which the last call of Next returned, or an end of that
// line that follows a zero byte.
func (c *Cursor) Unread(line string) {
	c.rest = c.chunk.lines[len(c.chunk.lines)-len(c.rest)-len(line)-1:]
	c.Line--
}

// InLine reports whether the start of a line has arrived, after Next has returned
// [ErrWouldWait].
func (c *Cursor) InLine() bool { return len(c.text.buf) > 0 || c.text.skipping }

// SkipLong passes over the line for which Next has returned [ErrTooLong], and
// returns how it begins.
func (c *Cursor) SkipLong() string { return c.text.skipLong() }
