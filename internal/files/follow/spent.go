package follow

import "slices"

// This many replaced files stay open for good, and this many while they linger.
const keptFiles, lingeringFiles = 8, 128

// Spent returns those of the files that need not stay open: they have been read,
// and are gone, removed, compressed, or the quietest of too many.
func (w *Watcher) Spent(files []*File) []*File {
	w.mu.Lock()
	defer w.mu.Unlock()
	var spent, kept []*File
	for _, f := range files {
		switch {
		case f.Gap != nil:
		case f.content == nil || f.finished() && (f.orphaned || f.packed()):
			spent = append(spent, f)
		case f != w.live && f.whole():
			kept = append(kept, f)
		}
	}
	slices.SortStableFunc(kept, func(a, b *File) int { return a.stirred.Compare(b.stirred) })
	for len(kept) > lingeringFiles || len(kept) > keptFiles && kept[0].finished() {
		spent, kept = append(spent, kept[0]), kept[1:]
	}
	return spent
}

// Drop closes and forgets a file that is spent, or a gap that has been reported. It
// returns false, and keeps the file, if that has grown or got its name back since.
func (w *Watcher) Drop(f *File) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f == w.live || f.content != nil && !f.whole() {
		return false
	}
	closeAll(f)
	// A search no longer knows it, and must not take it or its copy for a newer file.
	if f.trace.Size > 0 && w.live != nil {
		w.live.born, w.stale = max(w.live.born, f.trace.Modified+1), w.since
	}
	w.files = slices.DeleteFunc(w.files, func(other *File) bool { return other == f })
	return true
}
