package follow

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// content is an open file. If a rotation has compressed it, it reads as it did before.
type content struct {
	file     *os.File
	unpacker *unpacker // nil if it is read as it is
	packed   Trace     // of the compressed bytes
}

// openContent opens a regular file. Anything else counts as absent, since opening a
// pipe would block.
func (w *Watcher) openContent(path string, packed bool) (*content, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := w.openFile(path)
	if err != nil {
		return nil, err
	}
	c := &content{file: file}
	if packed {
		c.unpacker, err = w.newUnpacker(file)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *content) close() {
	if c.unpacker != nil {
		c.unpacker.rewind()
	}
	_ = c.file.Close()
}

func (c *content) ReadAt(p []byte, offset int64) (int, error) {
	if c.unpacker != nil {
		return c.unpacker.ReadAt(p, offset)
	}
	return c.file.ReadAt(p, offset)
}

// still reports whether the file, which had the trace t, still holds what it held.
// The size would not show that if it has grown again since.
func (c *content) still(t Trace) bool {
	if c.unpacker != nil {
		return c.packed.heldBy(c.file)
	}
	return t.heldBy(c.file)
}

// errChanged says that a file no longer holds what it held.
var errChanged = errors.New("the file was truncated or overwritten")

// measure returns the trace of a file whose trace was t.
func (c *content) measure(t Trace) (Trace, fs.FileInfo, error) {
	info, err := c.file.Stat()
	if err != nil {
		return t, nil, err
	}
	now := t
	switch {
	case c.unpacker != nil: // it was whole when it was opened
	case info.Size() < t.Size:
		return t, nil, errChanged
	case info.Size() > t.Size:
		now, err = t.extend(c.file, info)
	}
	// The check comes last, so that it vouches for what was just read too.
	if errors.Is(err, io.EOF) || err == nil && !c.still(t) {
		return t, nil, errChanged
	}
	now.Modified = info.ModTime().UnixNano()
	return now, info, err
}

// first returns the trace of a file that has just been opened. known is the trace of
// what it may turn out to be, which spares a search for the end of the NULs.
func (c *content) first(known Trace) (Trace, fs.FileInfo, error) {
	if c.unpacker != nil {
		return c.firstPacked()
	}
	if len(known.Head) == 0 {
		known = Trace{}
	}
	for {
		t, info, err := c.measure(known)
		if !errors.Is(err, errChanged) {
			return t, info, err
		}
		known = Trace{}
	}
}

func (c *content) firstPacked() (Trace, fs.FileInfo, error) {
	info, err := c.file.Stat()
	if err != nil {
		return Trace{}, nil, err
	}
	c.packed, err = Trace{}.extend(c.file, info)
	if err != nil {
		return Trace{}, nil, err
	}
	t, err := c.unpacker.trace()
	t.Modified = info.ModTime().UnixNano()
	return t, info, err
}
