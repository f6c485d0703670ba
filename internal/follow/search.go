package follow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// attempts is how often one look tries a search while the folder changes under it.
const attempts = 3

// search is one look through the folders for files that once had the name.
type search struct {
	folderListing
	w    *Watcher
	name string
	// moved are the held files that have neither the name nor a rotated one.
	moved []*File
	// lost is the held file whose contents are looked for, or nil.
	lost *File

	rotated []*entry // files that were not seen before, in their order
	// suspects were written since the last look, but are named as older files are.
	suspects []*entry
	doubt    string // why more may be missing
	denied   error  // a file that was needed may not be opened, or not yet
}

// search lists the folders, and lets choose pick and open files. It starts again if a
// rotation was under way meanwhile. The caller must close the search.
func (w *Watcher) search(choose func(*search)) (*search, error) { return w.searchIn(true, choose) }

// searchIn is search, which keeps to the name's own folder unless told to go everywhere.
func (w *Watcher) searchIn(everywhere bool, choose func(*search)) (*search, error) {
	for attempt := 1; ; attempt++ {
		before, err := w.list(everywhere)
		if err != nil {
			return nil, err
		}
		s := w.newSearch(before)
		choose(s)
		for _, e := range s.rotated {
			s.open(e)
		}
		after, err := w.list(everywhere)
		steady := before.lasted(after) && s.currentIntact()
		switch {
		case err != nil:
		case w.ctx.Err() != nil:
			err = context.Cause(w.ctx)
		case !steady && attempt < attempts:
			s.close()
			continue
		case (!steady || s.denied != nil) && w.patient():
			err = errNotYet
		case s.current != nil && s.current.err != nil && !errors.Is(s.current.err, fs.ErrNotExist):
			err = s.current.err
		}
		if err != nil {
			s.close()
			return nil, err
		}
		s.noteDoubts(steady)
		return s, nil
	}
}

func (w *Watcher) newSearch(l folderListing) *search {
	s := &search{folderListing: l, w: w, name: filepath.Base(w.real)}
	for _, f := range w.held() {
		e := s.same(f.info)
		if e != nil {
			e.taken = true
		}
		if !s.current.is(f.info) && (e == nil || e.mark == "") {
			s.moved = append(s.moved, f)
		}
	}
	return s
}

// currentIntact reports whether the file under the name still is as it was opened.
func (s *search) currentIntact() bool {
	return s.current == nil || s.current.file == nil || s.current.file.content.still(s.current.file.trace)
}

func (s *search) noteDoubts(steady bool) {
	for _, e := range s.suspects {
		if !e.taken {
			s.doubt = e.name + " was written meanwhile, though by its name it is older than the file that was being read"
		}
	}
	if !steady {
		s.doubt = "its folder kept changing while it was searched for rotated files"
	}
}

// close closes the files that have not been handed over.
func (s *search) close() {
	for _, e := range s.all() {
		closeAll(e.file)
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
	file, err := s.w.open(e.path, e.packed, known)
	if plain := e.plain(); plain != e && err != nil && (!errors.Is(err, errFormat) || plain.modified() == touched(e.info)) {
		file, err = s.w.open(plain.path, false, Trace{}) // it only looked shredded: its twin is unfinished
	}
	e.file = file
	s.fail(e, err)
	return file
}

// fail notes why e cannot be read, unless err is nil.
func (s *search) fail(e *entry, err error) {
	e.err = err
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
	c, err := s.w.openContent(e.path, e.packed)
	if err != nil {
		s.fail(e, err)
		return false
	}
	defer c.close()
	// The trace may be of the compressed bytes, if it is from an older checkpoint.
	return t.heldBy(c) || e.packed && t.heldBy(c.file)
}

// beginsWith reports whether f begins with all that e holds.
func (s *search) beginsWith(f *File, e *entry) bool {
	if f == nil || !s.holds(e, f.trace.firstLine()) && !s.isShort(e) {
		return false
	}
	start := s.open(e)
	return start != nil && start.trace.heldBy(f.content)
}

// isShort reports whether e may end within its first line, and is cheap to read.
func (s *search) isShort(e *entry) bool { return e.info.Size() <= 2*sampleSize }

// free reports whether e is neither taken nor a copy of a file that is held. Such a copy
// is what a file leaves that has been compressed, or moved to another disk.
func (s *search) free(e *entry) bool {
	return !e.taken && !slices.ContainsFunc(s.moved, func(f *File) bool {
		return f != s.lost && s.isCopyOf(f, e)
	})
}

func (s *search) isCopyOf(f *File, e *entry) bool {
	if f.content.still(f.trace) {
		return s.beginsWith(f, e) && e.file.trace.Size > 0
	}
	// It has been shredded, and only its trace is left.
	return s.holds(e, f.trace) && (!f.trace.bare() || s.open(e) != nil && e.file.trace.Size == f.trace.Size)
}

// take returns the oldest entry that passes the test and is free, or nil.
func (s *search) take(test func(*entry) bool) *entry {
	for _, e := range s.others {
		if !e.taken && test(e) && s.free(e) {
			e.taken = true
			return e
		}
	}
	return nil
}

// same returns the entry of an open file that is not under the name, or nil.
func (s *search) same(info fs.FileInfo) *entry {
	for _, e := range s.others {
		if e.is(info) {
			return e
		}
	}
	return nil
}

// staged returns the file that a rotation has taken off the name and has yet to copy,
// or nil.
func (s *search) staged() *entry {
	for _, e := range s.others {
		if e.name == s.name+stagedSuffix {
			return e
		}
	}
	return nil
}
