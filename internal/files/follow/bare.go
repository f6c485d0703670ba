package follow

import (
	"os"
	"slices"
)

// checkBare returns errChanged if a file that had at most a header has been written and
// emptied since. The file may look the same as before, so it takes a search to find that
// out: the rows show in a new copy. now is the file's new trace.
func (w *Watcher) checkBare(f *File, now Trace) error {
	changed := now.Size != f.trace.Size || now.Modified != f.trace.Modified
	if !changed && (f != w.live || !w.signs.any()) {
		return nil
	}
	if !w.hasName(f) {
		return w.checkShredded(f, now, changed)
	}
	var emptied, copied bool
	// A busy folder brings this about at every look, so it takes more to search the others.
	s, err := w.searchIn(changed, func(s *search) {
		emptied, copied = false, false
		if !s.current.is(f.info) {
			return
		}
		copied = s.hasBareCopy()
		if changed {
			own := s.findBare(f.trace, f.born)
			emptied = own != nil && s.addCopies(own, f) != s.current
		}
	})
	if err != nil {
		return err
	}
	s.close()
	if !s.current.is(f.info) {
		return w.checkShredded(f, now, changed)
	}
	vanished, said := w.signs.written && now.Size == 0, s.said
	switch {
	case emptied || !f.content.still(now):
		return errChanged
	case !copied && !vanished:
		return nil
	case said.pending && w.patient():
		return errNotYet
	case said.allCopied && !vanished:
		return nil
	case !copied && said.lostWrite && f.isEmpty():
		w.addGap(Gap{Certain: true, Cause: unseenRows + elsewhere})
	default:
		w.addGap(Gap{Cause: "the file may have been written and truncated between two looks"})
	}
	w.witness.dismiss()
	w.signs = signs{}
	return nil
}

func (w *Watcher) hasName(f *File) bool {
	info, err := os.Stat(w.path)
	return err == nil && os.SameFile(info, f.info)
}

// checkShredded is checkBare for a file that has lost the name. It was overwritten if it
// differs from its compressed twin, or has been emptied and removed.
func (w *Watcher) checkShredded(f *File, now Trace, changed bool) error {
	if !changed {
		return nil
	}
	l, err := w.list(true)
	if err != nil {
		return err
	}
	s := w.newSearch(l)
	defer s.close()
	own := s.same(f.info)
	if own != nil && own.packed && s.open(own) != nil && own.file.packed() && !own.file.trace.heldBy(f.content) {
		return errChanged
	}
	info, err := f.content.file.Stat()
	if err == nil && (info.Size() == 0 && unlinked(info) || !f.content.still(now)) {
		return errChanged
	}
	return err
}

// hasBareCopy reports whether the file under the name has been copied since the last
// look, when it had no rows. A truncation after that may leave no other sign.
func (s *search) hasBareCopy() bool {
	for _, e := range s.others {
		if e.taken || e.mark == "" || e.modified() <= s.w.since || !s.isShort(e) || s.staged() != nil {
			continue
		}
		if !s.beginsWith(s.open(s.current), e) || !e.file.trace.bare() {
			continue
		}
		// It may be the copy of an earlier file, which had no rows either.
		if !slices.ContainsFunc(s.moved, func(f *File) bool { return !f.copied && f.trace.Size == e.file.trace.Size }) {
			return true
		}
	}
	return false
}
