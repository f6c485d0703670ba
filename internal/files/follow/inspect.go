package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// locate returns e's path, which a later rotation may have changed since it was listed.
func (s *search) locate(e *entry) string {
	isAt := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, e.info)
	}
	if e == s.current || isAt(e.path) {
		return e.path
	}
	for range attempts {
		i := slices.IndexFunc(s.renamed, func(other *entry) bool { return os.SameFile(other.info, e.info) })
		if i >= 0 && isAt(s.renamed[i].path) {
			return s.renamed[i].path
		}
		files, _ := os.ReadDir(e.folder())
		s.renamed = s.w.entries(e.folder(), files, true)
	}
	return e.path
}

// confirm notes whether c is e as it was listed.
func (s *search) confirm(e *entry, c *content) {
	info, err := c.file.Stat()
	if err != nil || !os.SameFile(info, e.info) || info.Size() != e.info.Size() || !info.ModTime().Equal(e.info.ModTime()) {
		s.shaken = true
	}
}

// open opens and measures e for the rest of the search. It returns nil if e is nil or
// cannot be read.
func (s *search) open(e *entry) *File {
	if e == nil {
		return nil
	}
	if e.file != nil || e.err != nil {
		return e.file
	}
	var known Trace
	if e == s.current {
		known = s.w.liveTrace
	}
	file, err := s.w.open(s.locate(e), e.packed, known)
	if plain := e.plain(); plain != e && err != nil && (!errors.Is(err, errFormat) || plain.modified() == touched(e.info)) {
		file, err = s.w.open(plain.path, false, Trace{}) // it only looked shredded: its twin is unfinished
	}
	e.file = file
	s.fail(e, err)
	if file != nil && e != s.current {
		s.confirm(e, file.content)
	}
	return file
}

// fail notes why e cannot be read, unless err is nil.
func (s *search) fail(e *entry, err error) {
	e.err, s.shaken = err, s.shaken || err != nil
	if errors.Is(err, fs.ErrPermission) && e.ours {
		s.denied = err
	}
}

// handOver returns e's open file, which the search then leaves open, or else a gap that
// says why there is none.
func (s *search) handOver(e *entry) *File {
	file := e.file
	if file == nil {
		return s.w.newGap(Gap{Certain: true, Cause: unreadable(e)})
	}
	e.file = nil
	return file
}

func unreadable(e *entry) string {
	err := e.err
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Sprintf("it was rotated to %s, which cannot be read: %v", e.path, err)
}

// holds reports whether e has a trace's bytes in their places. It reads no further
// than it must, and leaves e as open or closed as it was.
func (s *search) holds(e *entry, t Trace) bool {
	if e.file != nil {
		return t.heldBy(e.file.content) || t.heldBy(e.file.content.file)
	}
	if e.err != nil || e.plain() != e {
		return s.open(e) != nil && s.holds(e, t)
	}
	c, err := s.w.openContent(s.locate(e), e.packed)
	if err != nil {
		s.fail(e, err)
		return false
	}
	defer c.close()
	defer s.confirm(e, c)
	// The trace may be of the compressed bytes, if it is from an older checkpoint.
	return t.heldBy(c) || e.packed && t.heldBy(c.file)
}

// beginsWith reports whether f begins with all that e holds.
func (s *search) beginsWith(f *File, e *entry) bool {
	if f == nil || !s.holds(e, f.trace.firstLine()) && !s.isShort(e) {
		return false
	}
	start := s.open(e)
	switch {
	case start == nil:
		return false
	case start.trace.heldBy(f.content):
		return true
	}
	// If f has been emptied since it was measured, only its trace can tell.
	return !f.content.still(f.trace) && (f.trace.beginsWith(start.content, start.trace.Size) ||
		f.trace.Size == start.trace.Size && f.trace.heldBy(start.content))
}

// isShort reports whether e may end within its first line, and is cheap to read.
func (s *search) isShort(e *entry) bool { return e.info.Size() <= 2*sampleSize }
