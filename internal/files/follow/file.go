package follow

import (
	"errors"
	"io"
	"io/fs"
	"time"
)

// Gap is a place where rows may be missing.
type Gap struct {
	Cause string `checkpoint:"Cause"`
	// Certain says that something was written which cannot be read. Otherwise a loss
	// only cannot be ruled out.
	Certain bool `checkpoint:"Certain"`
}

// File is what was written under the followed name between two rotations, or else
// a gap. It implements lines.Bytes, without the NULs at its front.
type File struct {
	// Gap, if set, stands in place of any contents.
	Gap *Gap
	// Saved is the file's position in the [State] that the watcher went on from, or -1.
	Saved int

	w       *Watcher // whose lock guards the fields below
	name    string   // where it was last seen
	content *content // nil once it is gone
	info    fs.FileInfo
	// copied says that the content is a copy, and so has no writer.
	copied bool
	// orphaned says that it had been removed before the last look began.
	orphaned bool

	trace Trace
	limit int64 // the size when the reader last looked
	read  int64 // how far the reader has got
	// born is the earliest time that its compressed copy can have. logrotate gives
	// that the time which the file had before the rotation began.
	born    int64
	named   int64     // the file's own time when it was last seen under the name
	stirred time.Time // when it last grew, or was replaced
}

// open opens and measures a file. known is as for [content.first].
func (w *Watcher) open(path string, packed bool, known Trace) (*File, error) {
	c, err := w.openContent(path, packed)
	if err != nil {
		return nil, err
	}
	trace, info, err := c.first(known)
	if err != nil {
		c.close()
		return nil, err
	}
	if path == w.real {
		path = w.path
	}
	return &File{w: w, Saved: -1, name: path, content: c, info: info, copied: packed,
		trace: trace, born: trace.Modified, named: trace.Modified, stirred: time.Now()}, nil
}

func (w *Watcher) newGap(gap Gap) *File { return &File{w: w, Gap: &gap, Saved: -1, name: w.path} }

func closeAll(files ...*File) {
	for _, f := range files {
		if f != nil && f.content != nil {
			f.content.close()
			f.content = nil
		}
	}
}

// continueIn makes the reader go on in a copy of the file, at the same offset.
func (f *File) continueIn(copied *File) {
	closeAll(f)
	f.name, f.content, f.info, f.trace = copied.name, copied.content, copied.info, copied.trace
	f.copied, f.stirred, f.limit = true, time.Now(), f.trace.length()
}

// whole reports whether all that was seen of the file has been read.
func (f *File) whole() bool { return f.read >= f.trace.length() }

// packed reports whether the file was compressed, after which it cannot grow.
func (f *File) packed() bool { return f.content != nil && f.content.unpacker != nil }

// Fetch reads what the file held at the last [Watcher.Look]. If it has been
// truncated since, Fetch goes on in its copy, or else ends.
func (f *File) Fetch(p []byte, offset int64) (int, error) {
	f.w.mu.Lock()
	defer f.w.mu.Unlock()
	for f.content != nil {
		want := min(int64(len(p)), f.limit-offset)
		if want <= 0 {
			f.read = offset
			break
		}
		n, err := f.content.ReadAt(p[:want], f.trace.Start+offset)
		if err == nil && f.content.still(f.trace) {
			f.read = offset + want
			return n, nil
		}
		if err != nil && !errors.Is(err, io.EOF) && f.content.still(f.trace) {
			return 0, err
		}
		if err := f.w.recover(f); errors.Is(err, errNotYet) {
			break
		} else if err != nil {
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
	return f.content == nil || f != f.w.live && f.whole() && (f.packed() || time.Since(f.stirred) >= linger)
}
