package lines

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

// Bytes is a file that is still being written.
type Bytes interface {
	// Fetch reads what there is at an offset, which is nothing at the file's end.
	Fetch(p []byte, offset int64) (int, error)
	// Size returns how far Fetch reads for now.
	Size() int64
}

// Growing is the text of a file that is still being written. Its cursors never
// block. Where the file ends for now, one with NoWait returns [ErrWouldWait], and
// any other [io.EOF]; both can go on once it has grown.
//
// The readers of gzip and UTF-16 cannot go on after an error, so they run in a
// coroutine, which pauses at the file's end.
type Growing struct {
	// Start is a cursor at the place where the text was opened.
	Start Cursor

	file    Bytes
	text    *text
	decoder decoded
	next    func() ([]byte, error, bool)
	stop    func()
	unread  []byte // of what the coroutine yielded last
}

// Grow opens the text of file at a place. Call [Growing.Close] when done.
func Grow(file Bytes, from Place) *Growing {
	g := &Growing{file: file}
	g.next, g.stop = iter.Pull2(func(yield func([]byte, error) bool) {
		if err := g.produce(from, yield); !errors.Is(err, errClosed) {
			yield(nil, err)
		}
	})
	g.Start = newCursor(readFunc(g.read), from, func() bool { return true })
	g.text = g.Start.text
	return g
}

// Close ends the coroutine.
func (g *Growing) Close() { g.stop() }

var errClosed = errors.New("the text was closed")

// produce yields the text in pieces, and ErrWouldWait at the file's end.
func (g *Growing) produce(from Place, yield func([]byte, error) bool) (err error) {
	var offset int64
	raw := readFunc(func(p []byte) (int, error) {
		for {
			n, err := g.file.Fetch(p, offset)
			offset += int64(n)
			if n > 0 || err != nil {
				return n, err
			}
			if !yield(nil, ErrWouldWait) {
				return 0, errClosed
			}
		}
	})
	if g.decoder, err = decode(raw, true); err != nil {
		return err
	}
	if g.decoder.plain {
		g.decoder.forget()
		offset = g.decoder.start + from.Offset
	} else if _, err := io.CopyN(io.Discard, g.decoder, from.Offset); err != nil {
		return err
	}
	piece := make([]byte, chunkSize/4)
	for {
		n, err := g.decoder.Read(piece)
		if n > 0 && !yield(piece[:n], nil) {
			return errClosed
		}
		if err != nil {
			return err
		}
	}
}

func (g *Growing) read(p []byte) (int, error) {
	if len(g.unread) == 0 {
		piece, err, ok := g.next()
		if !ok {
			return 0, errClosed
		} else if err != nil {
			return 0, err
		}
		g.unread = piece
	}
	n := copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}

// Starved reports whether a cursor has taken the file's end for the end of the
// text since the last call. What was concluded from that may change as it grows.
func (g *Growing) Starved() bool {
	starved := g.text.starved
	g.text.starved = false
	return starved
}

// Rest returns what has been read beyond cur, with the line that has no ending.
func (g *Growing) Rest(cur Cursor) string {
	rest := []string{cur.rest}
	for k := cur.chunk.next; k != nil; k = k.next {
		rest = append(rest, k.lines)
	}
	return strings.Join(append(rest, string(g.text.buf)), "")
}

// End returns the place after the last whole line of a file. It seeks there if it
// can, and the place's Line and Sum are then 0.
func End(file Bytes) (Place, error) {
	g := Grow(file, Place{})
	defer g.Close()
	cur := g.Start
	cur.NoWait = true
	for !g.decoder.plain {
		_, err := cur.Next()
		switch {
		case g.decoder.plain:
		case errors.Is(err, ErrWouldWait):
			return cur.Place(), nil
		case err != nil:
			return Place{}, err
		}
	}
	block := make([]byte, chunkSize)
	for end := file.Size(); end > g.decoder.start; end -= chunkSize {
		start := max(end-chunkSize, g.decoder.start)
		n, err := file.Fetch(block[:end-start], start)
		if err != nil {
			return Place{}, err
		}
		if i := bytes.LastIndexAny(block[:n], "\r\n"); i >= 0 {
			return Place{Offset: start + int64(i) + 1 - g.decoder.start, Last: block[i]}, nil
		}
	}
	return Place{}, nil
}
