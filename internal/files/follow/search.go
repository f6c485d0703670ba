package follow

import (
	"context"
	"errors"
	"io/fs"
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
	said     testimony

	// shaken says that a file was no longer as it had been listed, and so may be another.
	shaken bool
	// renamed lists again a folder in which a file was missing.
	renamed []*entry
}

// search lists the folders, and lets choose pick and open files. It starts again if a
// rotation was under way meanwhile. The caller must close the search.
func (w *Watcher) search(choose func(*search)) (*search, error) { return w.searchIn(true, choose) }

// searchIn is search, which keeps to the name's own folder unless told to go everywhere.
func (w *Watcher) searchIn(everywhere bool, choose func(*search)) (*search, error) {
	for attempt := 1; ; attempt++ {
		s, steady, err := w.snapshot(everywhere)
		if err != nil {
			return nil, err
		}
		chosen := steady || attempt == attempts && !w.patient()
		if chosen {
			choose(s)
			for _, e := range s.rotated {
				s.open(e)
			}
		}
		if steady && s.shaken {
			steady, err = s.lasts(everywhere)
			steady = steady && s.currentIntact()
		}
		switch {
		case err != nil:
		case w.ctx.Err() != nil:
			err = context.Cause(w.ctx)
		case !steady && attempt < attempts:
			s.close()
			continue
		case !chosen || (!steady || s.denied != nil) && w.patient():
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

// snapshot begins a search. If it is steady, its listing, the file under the name, the
// ledger and the witness are all as they were at one moment. The slow work comes
// afterwards, so that even a folder which is rotated without a pause can be searched.
func (w *Watcher) snapshot(everywhere bool) (s *search, steady bool, err error) {
	l, err := w.list(everywhere)
	if err != nil {
		return nil, false, err
	}
	s = w.newSearch(l)
	s.open(s.current)
	w.ledger.settle()
	s.said = w.witness.testify()
	steady, err = s.lasts(everywhere)
	if err != nil {
		s.close()
		return nil, false, err
	}
	return s, steady, nil
}

// lasts reports whether the folders still are as they were listed.
func (s *search) lasts(everywhere bool) (bool, error) {
	now, err := s.w.list(everywhere)
	return s.lasted(now), err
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

// free reports whether e is neither taken nor a copy of a file that is held. Such a copy
// is what a file leaves that has been compressed, or moved to another disk.
func (s *search) free(e *entry) bool {
	return !e.taken && !slices.ContainsFunc(s.moved, func(f *File) bool {
		return f != s.lost && s.isCopyOf(f, e)
	})
}

func (s *search) isCopyOf(f *File, e *entry) bool {
	if s.beginsWith(f, e) {
		return e.file.trace.Size > 0
	}
	// It may have grown unseen, and then been shredded.
	return !f.trace.bare() && !f.content.still(f.trace) && s.holds(e, f.trace)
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
