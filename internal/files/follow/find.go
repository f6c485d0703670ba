package follow

import "slices"

// fresh reports whether e was written after the last look.
func (s *search) fresh(e *entry) bool {
	return e.modified() > s.w.since || e.modified() == s.w.since && s.w.since != s.w.stale
}

// toSecond rounds a file's time down, as some compressors do when they keep it.
func toSecond(nanoseconds int64) int64 { return nanoseconds - nanoseconds%1e9 }

// findRotated finds the file that had the trace t under a rotated name, or returns nil.
// born is as in a [File]. The entry may be one that cannot be read.
func (s *search) findRotated(t Trace, born int64) *entry {
	if t.bare() {
		return s.findBare(t, born)
	}
	own := s.take(func(e *entry) bool { return e.mark != "" && recent(e, t, born) && s.holds(e, t) })
	if own != nil {
		return own
	}
	return s.take(func(e *entry) bool { return e.mark != "" && e.err != nil && e.modified() >= min(born, t.Modified) })
}

// recent reports whether e's time allows it to be the file that had the trace t.
func recent(e *entry, t Trace, born int64) bool {
	earliest := t.Modified
	if e.packed {
		earliest = min(earliest, born)
	}
	return e.modified() >= toSecond(earliest)
}

// findBare is findRotated for a trace that any file of the log may hold, so that names
// and times have to decide.
func (s *search) findBare(t Trace, born int64) *entry {
	return s.take(func(e *entry) bool {
		unchanged := t.Size > 0 && e.modified() == t.Modified && e.info.Size() == t.Size
		if e.mark == "" || !s.fresh(e) && !unchanged && (!e.packed || e.modified() < born) {
			return false
		}
		return s.holds(e, t) || e.err != nil && e.modified() > t.Modified
	})
}

// findRenamed finds a file that is known to have left its place, whatever it is called.
func (s *search) findRenamed(t Trace, born int64) *entry {
	if t.bare() {
		return s.take(func(e *entry) bool {
			return (e.mark != "" || e == s.staged()) && e.modified() >= t.Modified && s.holds(e, t)
		})
	}
	own := s.take(func(e *entry) bool { return e.mark != "" && recent(e, t, born) && s.holds(e, t) })
	if own != nil {
		return own
	}
	return s.take(func(e *entry) bool { return recent(e, t, born) && s.holds(e, t) })
}

// findEarlierCopy finds a copy of f that lacks its last lines.
func (s *search) findEarlierCopy(f *File) *entry {
	return s.take(func(e *entry) bool {
		if e.modified() < f.born || !s.holds(e, f.trace.firstLine()) || s.open(e) == nil {
			return false
		}
		return f.trace.beginsWith(e.file.content, e.file.trace.Size)
	})
}

// findHeld finds a held file that has lost the name, or the copy that it has left.
func (s *search) findHeld(f *File) *entry {
	s.lost = f
	defer func() { s.lost = nil }()
	if own := s.same(f.info); own != nil || f.content == nil {
		return own
	}
	return s.take(func(e *entry) bool {
		if e.mark == "" || e.modified() < min(f.born, f.trace.Modified) || !s.beginsWith(f, e) {
			return false
		}
		return !e.file.trace.bare() || e.file.trace.Size == f.trace.Size
	})
}

// dropSnapshots leaves out each of own and the rotated files that the next file begins
// with, since its lines will be read there. It returns the one that then stands for own.
// last is the file that comes after them all, or nil.
//
// Between rotated files it takes more to be a snapshot, as a job may well write the
// same few lines each day.
func (s *search) dropSnapshots(own, last *entry) *entry {
	chain := s.rotated
	if own != nil {
		chain = append([]*entry{own}, chain...)
	}
	var kept []*entry
	next := last
	for _, e := range slices.Backward(chain) {
		if !s.isSnapshot(e, next) {
			kept, next = append(kept, e), e
		}
	}
	slices.Reverse(kept)
	s.rotated = kept
	if own == nil {
		return nil
	}
	if len(kept) > 0 {
		s.rotated = kept[1:]
	}
	return next
}

func (s *search) isSnapshot(e, next *entry) bool {
	if !s.beginsWith(s.open(next), e) {
		return false
	}
	if next == s.current || next == s.staged() {
		return true
	}
	return !e.file.trace.bare() && (e.file.trace.Size < next.file.trace.Size || e.modified() == next.modified())
}
