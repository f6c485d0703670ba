package follow

import (
	"errors"
	"time"
)

const (
	unreadRows = "the file was truncated before all of it had been read, and no copy holds the rest"
	unseenRows = "the file was written and then truncated between two looks, and no copy holds those rows"
)

// measure brings a file's trace up to date, and deals with a truncation.
func (w *Watcher) measure(f *File) error {
	if f == nil || f.content == nil {
		return nil
	}
	trace, info, err := f.content.measure(f.trace)
	if err == nil && f.trace.bare() && !f.packed() {
		err = w.checkBare(f, trace)
	}
	if errors.Is(err, errChanged) {
		return w.recover(f)
	} else if err != nil {
		return err
	}
	if trace.Size > f.trace.Size {
		f.stirred = time.Now()
	}
	f.trace, f.info = trace, info
	if f == w.live {
		w.liveTrace = trace
		w.witness.measured()
	}
	return nil
}

// addCopies adds the copies that were made of f after own, which may be nil, and returns
// what stands for own.
func (s *search) addCopies(own *entry, f *File) *entry {
	s.addSuccessors(own, f.trace.Modified)
	return s.dropSnapshots(own, s.current)
}

func (f *File) isEmpty() bool {
	info, err := f.content.file.Stat()
	return err == nil && info.Size() == 0
}

// recover deals with a file that no longer holds what it held. The reader goes on in the
// copy that was made of it. If the file still has the name, its later copies follow, and
// then the file itself from its new start.
func (w *Watcher) recover(f *File) error {
	var own *entry
	s, err := w.search(func(s *search) {
		own = s.findCopy(f)
		if s.current.is(f.info) {
			own = s.addCopies(own, f)
		}
		if own == s.current {
			own = nil
		}
		s.open(own)
	})
	if err != nil {
		return err
	}
	defer s.close()
	inPlace, said := s.current.is(f.info), s.said
	if inPlace && said.pending && w.patient() {
		return errNotYet
	}
	if inPlace {
		w.witness.dismiss()
	}
	gap := f.verdict(own, inPlace, said)
	if own != nil && own.file != nil {
		f.continueIn(s.handOver(own))
	} else {
		closeAll(f)
	}
	for _, e := range s.rotated {
		copied := s.handOver(e)
		copied.copied = true
		w.adopt(copied, false)
	}
	if gap == nil && s.doubt != "" {
		gap = &Gap{Cause: s.doubt}
	}
	if gap != nil {
		w.addGap(*gap)
	}
	if inPlace && s.current.file != nil {
		w.adopt(s.handOver(s.current), true)
		w.since, w.signs = max(w.since, w.live.trace.Modified), signs{}
		w.watchArchives(s.archives)
	}
	return nil
}

// findCopy finds the copy of a held file that has been emptied, or returns nil.
func (s *search) findCopy(f *File) *entry {
	s.lost = f
	if twin := s.same(f.info); twin != nil && twin.packed && !f.packed() {
		return twin
	}
	if f.trace.bare() && f != s.w.live {
		return s.findRenamed(f.trace, f.born)
	}
	own := s.findRotated(f.trace, f.born)
	if own == nil {
		own = s.findRenamed(f.trace, f.born)
	}
	if own == nil {
		own = s.findEarlierCopy(f)
	}
	return own
}

// verdict returns the gap that f has left by being emptied, or nil. own is its copy, or nil.
func (f *File) verdict(own *entry, inPlace bool, said testimony) *Gap {
	if own != nil && own.file == nil {
		return &Gap{Certain: !f.whole() || own.modified() > f.trace.Modified, Cause: unreadable(own)}
	}
	complete := own != nil && own.file.trace.Size >= f.trace.Size
	switch {
	case !complete && !f.whole():
		return &Gap{Certain: true, Cause: unreadRows + elsewhere}
	case inPlace && own == nil && said.lostWrite && f.isEmpty():
		return &Gap{Certain: true, Cause: unseenRows + elsewhere}
	case inPlace && complete && said.allCopied:
		return nil
	case inPlace:
		return &Gap{Cause: "the file was truncated, which loses whatever was written to it just before"}
	case complete && own.packed || f.copied || f.finished():
		return nil // it was shredded, once it had been compressed or had grown old
	}
	return &Gap{Cause: "a file that had been rotated was truncated"}
}
