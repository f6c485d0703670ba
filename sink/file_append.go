package sink

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

func (w *lineWriter[T]) appendTo(path string) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return w.copyTo(f)
	}
	w.opening = func(header []byte) ([]byte, error) { return continuation(path, header) }
	return w.copyTo(wholeLines{f})
}

// continuation returns what must be added to a file before its next row: the
// header if it is empty, and a line ending if it lacks its last.
func continuation(path string, header []byte) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	start, err := io.ReadAll(io.LimitReader(f, int64(len(header))+200))
	if err != nil || len(start) == 0 {
		return header, err
	}
	start = bytes.ReplaceAll(bytes.TrimPrefix(start, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	first, _, _ := bytes.Cut(start, []byte("\n"))
	if !bytes.HasPrefix(append(start, '\n'), header) {
		return nil, fmt.Errorf("%s begins with %q, not with the header %q: append to another file, or name the columns with sink.Columns",
			path, first, bytes.TrimSpace(header))
	}
	if header == nil && len(first) > 0 && !bytes.ContainsAny(first[:1], "{[ \t") {
		return nil, fmt.Errorf("%s begins with %q, which is not JSON Lines: append to another file", path, first)
	}
	var last [1]byte
	if _, err = f.Seek(-1, io.SeekEnd); err == nil {
		_, err = f.Read(last[:])
	}
	if err != nil || last[0] == '\n' {
		return nil, err
	}
	return []byte("\n"), nil
}

// wholeLines takes back a write that got only part of the way, as on a full
// disk, since a number that is cut short would read as another.
type wholeLines struct{ f *os.File }

func (w wholeLines) Write(p []byte) (int, error) {
	n, err := w.f.Write(p)
	if err != nil && n > 0 {
		if end, seekErr := w.f.Seek(0, io.SeekCurrent); seekErr == nil && w.f.Truncate(end-int64(n)) == nil {
			n = 0
		}
	}
	return n, err
}
