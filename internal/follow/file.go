package follow

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// Gap is a place where rows may be missing.
type Gap struct {
	Cause string
	// Certain says that something was written which cannot be read. Otherwise a loss
	// only cannot be ruled out.
	Certain bool
}

// File is what was written under the followed name between two rotations, or else
// a gap. It implements lines.Bytes, without the NULs at its front.
type File struct {
	// Gap, if set, stands in place of any contents.
	Gap *Gap
	// Saved is the file's position in the [State] that the watcher went on from, or -1.
	Saved int

	w    *Watcher // whose lock guards the fields below
	name string   // where it was last seen
	file *os.File // nil once the contents are gone
	info fs.FileInfo
	// copied says that file is the copy that was made before a truncation.
	copied bool

	trace   Trace
	limit   int64     // the size when the reader last looked
	read    int64     // how far the reader has got
	born    int64     // the file's own time when it was first seen
	named   int64     // and when it was last seen under the name
	stirred time.Time // when it last grew, or was replaced
}

// openRegular opens a regular file. Anything else counts as absent, since opening
// a pipe would block.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return os.Open(path)
}

// attach makes file the one to read.
func (f *File) attach(file *os.File, name string) error {
	info, err := file.Stat()
	f.file, f.name, f.info, f.stirred = file, name, info, time.Now()
	if err == nil {
		f.born = info.ModTime().UnixNano()
		f.named = f.born
	}
	return err
}

func (f *File) close() {
	if f.file != nil {
		_ = f.file.Close()
		f.file = nil
	}
}

// measure brings the trace up to date, and reports whether the file still holds
// what it held. The size would not show that if it has grown again since.
func (f *File) measure() (intact bool, err error) {
	info, err := f.file.Stat()
	if err != nil {
		return false, err
	}
	trace := f.trace
	if info.Size() > trace.Size {
		trace, err = trace.extend(f.file, info)
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	// This comes last, so that it vouches for what was just read too.
	if info.Size() < f.trace.Size || !f.trace.heldBy(f.file) {
		return false, nil
	}
	if trace.Size > f.trace.Size {
		f.stirred = time.Now()
	}
	trace.Modified = info.ModTime().UnixNano()
	f.trace, f.info = trace, info
	return true, nil
}

// whole reports whether all that was seen of the file has been read.
func (f *File) whole() bool { return f.read >= f.trace.Size-f.trace.Start }

// Fetch reads what the file held at the last [Watcher.Look]. If it has been
// truncated since, Fetch goes on in its copy, or else ends.
func (f *File) Fetch(p []byte, offset int64) (int, error) {
	f.w.mu.Lock()
	defer f.w.mu.Unlock()
	for f.file != nil {
		want := min(int64(len(p)), f.limit-offset)
		if want <= 0 {
			f.read = offset
			break
		}
		n, err := f.file.ReadAt(p[:want], f.trace.Start+offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if err == nil && f.trace.heldBy(f.file) {
			f.read = offset + want
			return n, nil
		}
		if err := f.w.truncated(f); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// Size returns how far Fetch reads.
func (f *File) Size() int64 {
	f.w.mu.Lock()
	defer f.w.mu.Unlock()
	return f.limit
}

// Status is what the reader needs to know of a file.
type Status struct {
	// Name is the path where the file was last seen.
	Name string
	// Read is how many bytes have been fetched, of Size.
	Read, Size int64
	// Replaced says that another file has come after this one.
	Replaced bool
	// Finished says that it is replaced and read, and its writer seems to have left it.
	Finished bool
}

// Status returns how things stand with the file.
func (f *File) Status() Status {
	f.w.mu.Lock()
	defer f.w.mu.Unlock()
	return Status{Name: f.name, Read: f.read, Size: f.limit, Replaced: f != f.w.live, Finished: f.finished()}
}

func (f *File) finished() bool {
	return f.file == nil || f != f.w.live && f.whole() && time.Since(f.stirred) >= linger
}
