package lines

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoded is the text that some bytes hold.
type decoded struct {
	io.Reader
	buffer *bufio.Reader
	// plain says that the text is the bytes themselves from start on, so that a
	// place in it can be reached by seeking.
	plain bool
	start int64
}

// decode undoes gzip and a byte order mark. In a file it also passes over leading
// NULs, which are what a writer leaves that keeps its offset after a truncation.
func decode(raw io.Reader, file bool) (decoded, error) {
	// The buffer is how a stream shows what has arrived. A file is read past it.
	size := chunkSize
	if file {
		size = 4 << 10
	}
	d := decoded{buffer: bufio.NewReaderSize(raw, size), plain: true}
	first, err := d.buffer.Peek(1)
	if err == nil && first[0] == 0x1f {
		d.buffer, d.plain = bufio.NewReaderSize(&unzipper{from: bufio.NewReaderSize(d.buffer, chunkSize)}, chunkSize), false
		first, err = d.buffer.Peek(1)
	}
	for file && err == nil && first[0] == 0 {
		held, _ := d.buffer.Peek(d.buffer.Buffered())
		d.skip(len(held) - len(bytes.TrimLeft(held, "\x00")))
		first, err = d.buffer.Peek(1)
	}
	d.Reader = d.buffer
	switch {
	case errors.Is(err, io.EOF):
		d.Reader = bytes.NewReader(nil)
	case err != nil:
		return d, err
	case first[0] == 0xef:
		if mark, _ := d.buffer.Peek(3); string(mark) == "\ufeff" {
			d.skip(len(mark))
		}
	case first[0] >= 0xfe:
		d.Reader, d.plain = transform.NewReader(d.buffer, unicode.BOMOverride(transform.Nop)), false
	}
	return d, nil
}

// skip passes over n bytes that are in the buffer.
func (d *decoded) skip(n int) {
	_, _ = d.buffer.Discard(n)
	d.start += int64(n)
}

// forget empties the buffer, after a seek in the bytes.
func (d *decoded) forget() { _, _ = d.buffer.Discard(d.buffer.Buffered()) }

// unzipper reads gzip a member at a time. Left to itself, a gzip.Reader holds back
// the end of each member until the next has begun, which a growing file cannot wait for.
type unzipper struct {
	from     *bufio.Reader
	member   gzip.Reader
	inMember bool
}

func (u *unzipper) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil {
		if !u.inMember {
			if err = u.member.Reset(u.from); err != nil {
				break
			}
			u.member.Multistream(false)
			u.inMember = true
		}
		n, err = u.member.Read(p)
		if errors.Is(err, io.EOF) {
			u.inMember, err = false, nil
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the gzipped data is cut off: %w", err)
	}
	return n, err
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }
