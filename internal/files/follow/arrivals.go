package follow

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// backlog is the files that took the name from the first on that the ledger has lost
// sight of. They wait for a search to find those.
type backlog struct {
	open []*File
	// lost counts the others, and written those of them that are known to hold something.
	lost, written int
}

// adoptArrivals adds the files that have taken the name since the last look.
func (w *Watcher) adoptArrivals() error {
	// Asked before the ledger is, so that the ledger knows of whatever this sees.
	replaced, was := w.replaced(), w.live
	if err := w.takeArrivals(); err != nil {
		return err
	}
	var err error
	switch {
	case w.ledger != nil && w.ledger.incomplete:
		err = w.searchAfterRename(true)
	case w.backlog.lost > 0:
		err = w.searchForLost()
	case replaced && w.live == was:
		err = w.searchAfterRename(false)
	}
	if err == nil && replaced && w.resolve() && w.ledger != nil {
		w.closeAccounts()
		w.openAccounts()
		w.ledger.forgetFirst()
	}
	return err
}

// takeArrivals opens the files that the ledger lists.
func (w *Watcher) takeArrivals() error {
	open := func(path string) (*File, error) { return w.open(path, false, Trace{}) }
	for n := w.ledger.waiting(); n > 0 && !w.ledger.incomplete; n-- {
		file, written, err := w.ledger.take(open)
		switch {
		case errors.Is(err, fs.ErrPermission) && w.patient():
			return errNotYet
		case err != nil:
			return err
		case file == nil && !written && w.since == 0: // the name has no file yet
		case file == nil:
			w.backlog.lost++
			if written {
				w.backlog.written++
			}
		case w.backlog.lost > 0:
			w.backlog.open = append(w.backlog.open, file)
		default:
			w.adopt(file, true)
		}
		if len(w.files)+len(w.backlog.open)+w.backlog.lost > maxFiles {
			return errTooMany
		}
	}
	return nil
}

// searchForLost adopts the backlog, with those of its files that have been compressed
// or moved to another folder.
func (w *Watcher) searchForLost() error {
	s, err := w.search(func(s *search) {
		if !w.ledger.hasNoted() {
			s.addRotatedSince(w.live)
		}
	})
	if err != nil {
		return err
	}
	defer s.close()
	if w.ledger.hasNoted() {
		return errNotYet // a search would find files that the ledger is yet to give
	}
	found := slices.DeleteFunc(s.rotated, func(e *entry) bool { return e.file != nil && e.file.trace.Size == 0 })
	found = found[max(0, len(found)-w.backlog.lost):]
	if len(found) < w.backlog.written {
		w.addGap(Gap{Certain: true, Cause: "a file that took its name was removed or moved out of the folder before it could be opened" + elsewhere})
	}
	for _, e := range found {
		w.adopt(s.handOver(e), true)
	}
	for _, file := range w.backlog.open {
		w.adopt(file, true)
	}
	w.backlog = backlog{}
	return nil
}

// elsewhere ends the cause of a gap whose rows may lie in a folder that is not searched.
const elsewhere = " (if rotated files go to another folder, name it with source.RotatedTo)"

// addRotatedSince adds the files that were rotated after a held one, which may be nil,
// and reports whether it has found that one.
func (s *search) addRotatedSince(old *File) bool {
	if old == nil {
		// Whatever was there before the watch began is no part of it.
		if s.w.since != 0 {
			s.addAllRotated()
		}
		return true
	}
	own := s.findHeld(old)
	if own != nil && own.mark == "" && own != s.staged() && len(s.seriesOf(own)) == 0 {
		s.addAllRotated()
	} else {
		s.addSuccessors(own, old.named)
	}
	s.dropSnapshots(nil, nil)
	return own != nil
}

// searchAfterRename adopts the file under the name when no ledger says how it got there,
// and first those that were rotated since the live one. With takeOver, it stands in for
// all that the ledger lists.
func (w *Watcher) searchAfterRename(takeOver bool) error {
	s, err := w.search(func(s *search) {
		stayed := w.live != nil && w.live.content != nil && s.current.is(w.live.info)
		if !stayed && !s.addRotatedSince(w.live) {
			s.doubt = "another file took its name, and where the old one went is unknown, so there may have been more between them" + elsewhere
		}
	})
	if err != nil {
		return err
	}
	defer s.close()
	if w.ledger.hasNoted() && !takeOver {
		return nil // the ledger knows better, at the next look
	}
	w.ledger.forgetAll()
	for _, file := range w.backlog.open {
		w.adopt(file, true)
	}
	w.backlog = backlog{}
	w.adoptFound(s)
	return nil
}

// adoptFound adds the files of a search, with the one under the name as the last.
func (w *Watcher) adoptFound(s *search) {
	for _, e := range s.rotated {
		w.adopt(s.handOver(e), true)
	}
	if s.doubt != "" {
		w.addGap(Gap{Cause: s.doubt})
	}
	if s.current != nil && s.current.file != nil {
		w.adopt(s.handOver(s.current), true)
	}
}

// replaced reports whether the name leads to another file than the live one. If
// it leads to the live one, that is noted.
func (w *Watcher) replaced() bool {
	info, err := os.Stat(w.path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	if w.live == nil || w.live.content == nil || !os.SameFile(info, w.live.info) {
		return true
	}
	w.live.named = info.ModTime().UnixNano()
	return false
}
