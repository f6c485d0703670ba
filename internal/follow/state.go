package follow

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// State is a watcher as a checkpoint holds it.
type State struct {
	Files []SavedFile
	// Since is the folder's time at the last look, in nanoseconds since 1970.
	Since int64
}

// SavedFile is a [File] in a [State].
type SavedFile struct {
	Gap   *Gap
	Trace Trace
	// Live says that it was the last to have the name. Whole says that all of it was
	// fetched; a reader that still needs some of that must clear it.
	Live, Whole bool
}

// Save returns the watcher's state, and the files that it lists.
func (w *Watcher) Save() (State, []*File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	state := State{Since: w.since}
	for _, f := range w.files {
		state.Files = append(state.Files, SavedFile{Gap: f.Gap, Trace: f.trace, Live: f == w.live, Whole: f.whole()})
	}
	return state, slices.Clone(w.files)
}

// restore finds the files of a state again, and those that were rotated since.
func (w *Watcher) restore(state *State) error {
	w.since = state.Since
	if len(state.Files) == 0 {
		return w.searchAfterRename()
	}
	found, err := w.search(func(s *search) { s.findSaved(state.Files) })
	if err != nil {
		return err
	}
	w.ledger.forgetFirst()
	for i, saved := range state.Files {
		switch file := found.known[i]; {
		case saved.Gap != nil:
			w.addGap(*saved.Gap)
		case file != nil:
			err = errors.Join(err, w.adopt(file, saved.Live))
			f := w.files[len(w.files)-1]
			f.Saved = i
			if saved.Trace.heldBy(f.file) {
				f.trace = saved.Trace // which spares a search for the end of the NULs
			}
			if saved.Whole {
				f.read = f.trace.Size - f.trace.Start
			}
		case saved.Live || !saved.Whole:
			w.addGap(Gap{Certain: true, Cause: fmt.Sprintf(
				"it is no longer the file that the checkpoint was reading, and no file in %s is", filepath.Dir(w.real))})
		}
	}
	return errors.Join(err, w.adoptFound(found))
}

// findSaved sets s.known to where each of the files is now.
func (s *search) findSaved(files []SavedFile) {
	// A file with only a header is the start of any other, so those come last, and
	// the live one, whose successors are all the rest, just before them.
	turn := func(f SavedFile) int {
		switch {
		case f.Live:
			return 1
		case f.Trace.bare():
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

	s.known = make([]*entry, len(files))
	for _, i := range order {
		switch saved := files[i]; {
		case saved.Live:
			s.known[i] = s.findLive(saved.Trace)
		case saved.Gap == nil:
			s.known[i] = s.renamed(saved.Trace)
		}
	}
}

// findLive returns the file that had the name, and adds those that came after it.
func (s *search) findLive(trace Trace) *entry {
	defer s.dropUnfinishedCopy()
	inPlace := s.current != nil && s.holds(s.current, trace)
	if inPlace && s.untouched(trace) {
		return s.current
	}
	own := s.firstRotated(trace)
	if own == nil && inPlace {
		return s.current
	}
	if own == nil {
		own = s.renamed(trace)
	}
	if own == nil {
		s.addAllRotated()
		return nil
	}
	s.addSuccessors(own, trace.Modified)
	return own
}
