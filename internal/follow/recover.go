package follow

import (
	"errors"
	"os"
)

// searchAfterRename adopts the file under the name when no ledger says how it got
// there, and first those that were rotated since the live one.
func (w *Watcher) searchAfterRename() error {
	old := w.live
	found, err := w.search(func(s *search) {
		if old == nil {
			// Whatever was there before the watch began is no part of it.
			if w.since != 0 {
				s.addAllRotated()
			}
			return
		}
		own := s.same(old.info)
		if own == nil {
			own = s.renamed(old.trace)
		}
		if own == nil {
			s.doubt = "another file took its name, and where the old one went is unknown, so there may have been more between them"
			return
		}
		s.addSuccessors(own, old.named)
	})
	if err != nil {
		return err
	}
	return w.adoptFound(found)
}

// adoptFound adds the files of a search, with the one under the name as the last.
func (w *Watcher) adoptFound(found findings) error {
	var errs []error
	for _, file := range found.rotated {
		errs = append(errs, w.adopt(file, false))
	}
	if found.doubt != "" {
		w.addGap(Gap{Cause: found.doubt})
	}
	if found.current != nil {
		errs = append(errs, w.adopt(found.current, true))
	}
	return errors.Join(errs...)
}

// searchForCopy finds the truncation of a live file that had only a header, and so
// may look the same as before: it shows as a new copy with other rows.
func (w *Watcher) searchForCopy() error {
	s, err := w.list()
	if err != nil || s.current == nil || !os.SameFile(s.current.info, w.live.info) || s.untouched(w.live.trace) {
		return err
	}
	// It must still have the name once the copy is found, or that was a renamed file.
	if copied := s.firstRotated(w.live.trace); copied == nil || copied.zipped() || w.replaced() {
		return nil
	}
	return w.truncated(w.live)
}

const unreadRows = "the file was truncated before all of it had been read, and no copy holds the rest"

// truncated deals with a file that no longer holds what it held. If it is the live
// one, the reader goes on in the copy that was made of it, and then at its new start.
func (w *Watcher) truncated(f *File) error {
	if f != w.live {
		if !f.whole() {
			w.addGap(Gap{Certain: true, Cause: unreadRows})
		} else if !f.copied {
			w.addGap(Gap{Cause: "a file that had been rotated was truncated"})
		}
		f.close()
		return nil
	}

	found, err := w.search(func(s *search) {
		own := s.firstRotated(f.trace)
		if own == nil {
			own = s.renamed(f.trace)
		}
		if own == nil {
			own = s.earlierCopy(f.trace, f.born)
		}
		s.addSuccessors(own, f.trace.Modified)
		if own != nil && own.zipped() {
			own = nil // a reader cannot change over to gzip in the middle of a file
		}
		s.known = append(s.known, own)
		s.dropUnfinishedCopy()
	})
	if err != nil {
		return err
	}
	emptied, seen, whole := f.file, f.trace, f.whole()
	f.file = nil
	if copied := found.known[0]; copied != nil {
		err = f.continueIn(copied)
		whole = whole || seen.heldBy(copied)
	}
	for _, file := range found.rotated {
		err = errors.Join(err, w.adopt(file, false))
	}
	if whole {
		w.addGap(Gap{Cause: "the file was truncated, which loses whatever was written to it just before"})
	} else {
		w.addGap(Gap{Certain: true, Cause: unreadRows})
	}
	// If the name leads elsewhere by now, the next look finds that out.
	closeAll(found.current)
	return errors.Join(err, w.adopt(emptied, true))
}

// continueIn makes the reader go on in a copy of the file, at the same offset.
func (f *File) continueIn(copied *os.File) error {
	if err := f.attach(copied, copied.Name()); err != nil {
		return err
	}
	f.copied, f.trace = true, Trace{Start: f.trace.Start}
	_, err := f.measure()
	f.limit = f.trace.Size - f.trace.Start
	return err
}
