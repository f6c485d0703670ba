package follow

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
)

// sampleSize is how many bytes a trace keeps of each end of a file.
const sampleSize = 1024

// Trace is enough of a file to know it again, under another name, longer, copied
// or compressed. Its slices are never changed.
type Trace struct {
	Size int64 `checkpoint:"Size"`
	// Start counts the NULs at the front, which a truncation leaves if the writer
	// keeps its offset.
	Start int64 `checkpoint:"Start"`
	// Head is the bytes at Start, and Tail those before Size. They do not overlap.
	Head []byte `checkpoint:"Head"`
	Tail []byte `checkpoint:"Tail"`
	// Modified is the file's time, in nanoseconds since 1970.
	Modified int64 `checkpoint:"Modified"`
}

// extend returns the trace of a file that had t, and has grown to info.
func (t Trace) extend(f io.ReaderAt, info fs.FileInfo) (Trace, error) {
	t.Size, t.Modified = info.Size(), info.ModTime().UnixNano()
	for len(t.Head) == 0 && t.Start < t.Size {
		block, err := readRange(f, t.Start, min(t.Start+1<<20, t.Size))
		if err != nil {
			return t, err
		}
		text := bytes.TrimLeft(block, "\x00")
		t.Start += int64(len(block) - len(text))
		if len(text) > 0 {
			break
		}
	}
	var headErr, tailErr error
	endOfHead := min(t.Start+sampleSize, t.Size)
	t.Head, headErr = readRange(f, t.Start, endOfHead)
	t.Tail, tailErr = readRange(f, max(endOfHead, t.Size-sampleSize), t.Size)
	return t, errors.Join(headErr, tailErr)
}

// readRange fails with io.EOF if the file ends before the range does.
func readRange(f io.ReaderAt, from, to int64) ([]byte, error) {
	if from >= to {
		return nil, nil
	}
	b := make([]byte, to-from)
	_, err := f.ReadAt(b, from)
	return b, err
}

// heldBy reports whether f has the trace's bytes in their places.
func (t Trace) heldBy(f io.ReaderAt) bool {
	has := func(want []byte, at int64) bool {
		got, err := readRange(f, at, at+int64(len(want)))
		return err == nil && bytes.Equal(got, want)
	}
	return has(t.Head, t.Start) && has(t.Tail, t.Size-int64(len(t.Tail)))
}

// beginsWith reports whether f, which is size bytes long, could be a copy of the
// file from before its last lines were written.
func (t Trace) beginsWith(f io.ReaderAt, size int64) bool {
	if size <= t.Start || size >= t.Size {
		return false
	}
	head := t.Head[:min(int64(len(t.Head)), size-t.Start)]
	return Trace{Start: t.Start, Head: head}.heldBy(f)
}

// bare reports whether the file has at most a header, and so looks the same after
// it has been written and truncated.
func (t Trace) bare() bool { return len(t.Tail) == 0 && bytes.Count(t.Head, []byte("\n")) <= 1 }

// length is the size without the NULs at the front.
func (t Trace) length() int64 { return t.Size - t.Start }

// firstLine returns the trace of the file's first line, or of as much of it as t has.
func (t Trace) firstLine() Trace {
	line, _, _ := bytes.Cut(t.Head, []byte("\n"))
	return Trace{Start: t.Start, Head: line}
}
