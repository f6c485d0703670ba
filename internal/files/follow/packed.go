package follow

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
)

// Decompressor returns the text that some compressed bytes hold.
type Decompressor func(io.Reader) (io.ReadCloser, error)

// packedExtensions are those that compressors give their files.
var packedExtensions = []string{".gz", ".bz2", ".xz", ".zst", ".zstd", ".lz4", ".lzma", ".lz", ".lzo", ".br", ".Z", ".zip", ".7z", ".gpg"}

var errFormat = errors.New("it is neither gzip nor bzip2, and source.Decompress names no way to read it")

// builtIn returns the decompressor for a file that begins as a known format does, or nil.
func builtIn(file io.ReaderAt) Decompressor {
	magic, _ := readRange(file, 0, 3)
	switch string(magic) {
	case "\x1f\x8b\x08":
		return func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
	case "BZh":
		return func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }
	}
	return nil
}

// unpacker reads the text of a compressed file at any offset. That is quick only while
// the offsets increase, since to go back it starts again.
type unpacker struct {
	ctx        context.Context
	file       *os.File
	decompress Decompressor
	text       io.ReadCloser // nil until it is needed
	at         int64
}

func (w *Watcher) newUnpacker(file *os.File) (*unpacker, error) {
	decompress := w.config.Decompressors[filepath.Ext(file.Name())]
	if decompress == nil {
		decompress = builtIn(file)
	}
	if decompress == nil {
		return nil, errFormat
	}
	return &unpacker{ctx: w.ctx, file: file, decompress: decompress}, nil
}

// rewind goes back to the start, and lets go of the decompressor.
func (u *unpacker) rewind() {
	if u.text != nil {
		_ = u.text.Close()
	}
	u.text, u.at = nil, 0
}

func (u *unpacker) Read(p []byte) (int, error) {
	if u.ctx.Err() != nil {
		return 0, context.Cause(u.ctx)
	}
	if u.text == nil {
		text, err := u.decompress(bufio.NewReaderSize(io.NewSectionReader(u.file, 0, math.MaxInt64), 64<<10))
		if errors.Is(err, io.EOF) {
			return 0, io.ErrUnexpectedEOF // no format is that short
		} else if err != nil {
			return 0, err
		}
		u.text = text
	}
	n, err := u.text.Read(p)
	u.at += int64(n)
	return n, err
}

func (u *unpacker) ReadAt(p []byte, offset int64) (int, error) {
	if offset < u.at {
		u.rewind()
	}
	if _, err := io.CopyN(io.Discard, u, offset-u.at); err != nil {
		return 0, err
	}
	return io.ReadFull(u, p)
}

// trace reads the whole text, and so fails if the file is unfinished or damaged.
func (u *unpacker) trace() (Trace, error) {
	u.rewind()
	defer u.rewind()
	var t tracer
	_, err := io.Copy(&t, u)
	return t.Trace, err
}

// tracer makes the trace of what is written to it.
type tracer struct{ Trace }

func (t *tracer) Write(p []byte) (int, error) {
	t.Size += int64(len(p))
	text := p
	if len(t.Head) == 0 {
		text = bytes.TrimLeft(p, "\x00")
		t.Start += int64(len(p) - len(text))
	}
	n := min(len(text), sampleSize-len(t.Head))
	t.Head, text = append(t.Head, text[:n]...), text[n:]
	t.Tail = append(t.Tail, text[max(0, len(text)-sampleSize):]...)
	t.Tail = t.Tail[max(0, len(t.Tail)-sampleSize):]
	return len(p), nil
}
