package follow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// State is a watcher as a checkpoint holds it.
type State struct {
	Files []SavedFile `checkpoint:"Files"`
	// Since is the time of the folder or the file at the last look, whichever is later,
	// in nanoseconds since 1970.
	Since int64 `checkpoint:"Since"`
	// Folder is the folder's inode, or 0. While that stays, a file's inode means something.
	Folder uint64 `checkpoint:"Folder"`
}

// SavedFile is a [File] in a [State].
type SavedFile struct {
	Gap   *Gap  `checkpoint:"Gap"`
	Trace Trace `checkpoint:"Trace"`
	// Live says that it was the last to have the name. Whole says that all of it was
	// fetched; a reader that still needs some of that must clear it.
	Live  bool `checkpoint:"Live"`
	Whole bool `checkpoint:"Whole"`
	// Born is as in a [File]. It and Inode are 0 if they are not known.
	Born  int64  `checkpoint:"Born"`
	Inode uint64 `checkpoint:"Inode"`
}

func (f SavedFile) born() int64 {
	if f.Born == 0 {
		return f.Trace.Modified + 1
	}
	return f.Born
}

// Save returns the watcher's state, and the files that it lists.
func (w *Watcher) Save() (State, []*File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	state := State{Since: w.since, Folder: inode(w.folder)}
	for _, f := range w.files {
		saved := SavedFile{Gap: f.Gap, Trace: f.trace, Live: f == w.live, Whole: f.whole(), Born: f.born}
		if f.info != nil {
			saved.Inode = inode(f.info)
		}
		state.Files = append(state.Files, saved)
	}
	return state, slices.Clone(w.files)
}

// restore finds the files of a state again, and those that were rotated since.
func (w *Watcher) restore(state *State) error {
	w.since, w.stale = state.Since, state.Since
	if len(state.Files) == 0 {
		return w.searchAfterRename(true)
	}
	folder, err := os.Stat(filepath.Dir(w.real))
	if err != nil {
		return err
	}
	for _, saved := range state.Files {
		if saved.Live {
			w.liveTrace = saved.Trace
		}
	}
	var found []*entry
	s, err := w.search(func(s *search) {
		found = s.findSaved(state.Files, state.Folder != 0 && state.Folder == inode(folder))
	})
	if err != nil {
		return err
	}
	defer s.close()
	w.ledger.forgetAll()
	for i, saved := range state.Files {
		switch e := found[i]; {
		case saved.Gap != nil:
			w.addGap(*saved.Gap)
		case e != nil && e.file != nil:
			w.adopt(resume(s.handOver(e), i, saved), saved.Live)
		case !saved.Live && saved.Whole:
		case e != nil:
			w.adopt(s.handOver(e), false)
		default:
			w.addGap(Gap{Certain: true, Cause: fmt.Sprintf("it is no longer the file that the checkpoint was reading, "+
				"and no file in or just below %s is%s", filepath.Dir(w.real), elsewhere)})
		}
	}
	w.adoptFound(s)
	w.advance(folder)
	return nil
}

// resume makes f the file that was saved in place i.
func resume(f *File, i int, saved SavedFile) *File {
	f.Saved, f.born = i, saved.born()
	if saved.Whole {
		f.read = min(saved.Trace.length(), f.trace.length())
	}
	return f
}

// findSaved opens each of the files where it is now. sameFolder says that the folder is
// no copy of the one in which they were saved.
func (s *search) findSaved(files []SavedFile, sameFolder bool) []*entry {
	// A file with only a header is the start of any other, so those come last, and the
	// live one, whose successors are all the rest, just before them. If that was empty,
	// any other says more.
	liveEmpty := slices.ContainsFunc(files, func(f SavedFile) bool { return f.Live && f.Trace.Size == 0 })
	turn := func(f SavedFile) int {
		switch {
		case f.Live:
			return 1
		case f.Trace.bare() && (f.Trace.Size == 0 || !liveEmpty):
			return 2
		}
		return 0
	}
	order := make([]int, len(files))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(turn(files[a])-turn(files[b]), cmp.Compare(files[b].Trace.Size, files[a].Trace.Size))
	})

	found := make([]*entry, len(files))
	for _, i := range order {
		switch saved := files[i]; {
		case saved.Live:
			found[i] = s.findLive(saved, sameFolder)
		case saved.Gap == nil:
			found[i] = s.findReplaced(saved)
		}
		s.open(found[i])
	}
	if !slices.ContainsFunc(files, func(f SavedFile) bool { return f.Live }) {
		s.addAllRotated()
	}
	return found
}

// findReplaced finds a saved file that had already lost the name.
func (s *search) findReplaced(saved SavedFile) *entry {
	t := saved.Trace
	if own := s.findRenamed(t, saved.born()); own != nil || t.Size == 0 {
		return own
	}
	// If it was a copy, its compressed form has the earlier time of the original.
	return s.take(func(e *entry) bool {
		if !e.packed || e.mark == "" || t.bare() && saved.Whole || !s.holds(e, t) {
			return false
		}
		return !t.bare() || s.open(e) != nil && e.file.trace.Size == t.Size
	})
}

// findLive returns the file that had the name, and adds those that came after it.
func (s *search) findLive(saved SavedFile, sameFolder bool) *entry {
	t := saved.Trace
	inPlace := s.open(s.current) != nil && s.holds(s.current, t)
	if inPlace && s.current.file.trace.Size == t.Size && s.current.modified() == t.Modified {
		return s.current
	}
	// The rotated files are no snapshots of a file that has only taken the name since.
	last := s.current
	replaced := sameFolder && last != nil && saved.Inode != inode(last.info)
	if replaced && t.Size > 0 {
		last = nil
	}

	own := s.findRotated(t, saved.born())
	if inPlace && own != nil && own.err != nil && !t.bare() {
		own = nil
	}
	if own == nil && (!inPlace || replaced && t.bare()) {
		own = s.findRenamed(t, saved.born())
	}
	if staged := s.staged(); own == nil && staged != nil && !staged.taken && s.fresh(staged) && s.holds(staged, t) {
		own, staged.taken = staged, true
	}
	if own == nil && inPlace {
		if replaced && t.bare() {
			s.doubt = "it had no rows at the checkpoint, and has been replaced by another file since" + elsewhere
		}
		return s.current
	}
	s.addSuccessors(own, t.Modified)
	if own != nil && t.bare() && s.isOldest(own) && !isSaved(own, saved) && (inPlace || s.current == nil || s.current.info.Size() == 0) {
		s.doubt = "it had no rows at the checkpoint, so files that were rotated before " + own.name + " may have been removed unread"
	}
	own = s.dropSnapshots(own, last)
	if own != nil && own == s.current {
		s.doubt = "" // they were all snapshots, and any that is missing was one too
	}
	return own
}

// isOldest reports whether no file that was rotated before own is left.
func (s *search) isOldest(own *entry) bool {
	return own != s.staged() && !slices.ContainsFunc(s.seriesOf(own), func(e *entry) bool { return !slices.Contains(s.rotated, e) })
}

// isSaved reports whether e is the saved file by more than its contents.
func isSaved(e *entry, saved SavedFile) bool {
	return e.modified() == saved.Trace.Modified || !e.packed && saved.Inode != 0 && inode(e.info) == saved.Inode
}
