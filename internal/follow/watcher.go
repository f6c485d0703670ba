package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	// Poll is the time between two looks.
	Poll = 20 * time.Millisecond
	// linger is the silence after which a replaced file's writer seems to have left it.
	linger = 5 * time.Second
	// This many replaced files stay open for good, and this many while they linger.
	keptFiles, lingeringFiles = 8, 128
	// maxFiles bounds the files that are open, read or not.
	maxFiles = 1024
)

// Watcher holds the files that have had one name, oldest first.
type Watcher struct {
	path string

	mu     sync.Mutex
	real   string // path, with symbolic links resolved
	ledger *ledger
	files  []*File
	live   *File // the last to have the name, or nil
	since  int64 // the folder's time at the last look: what is newer came later
	looked time.Time
	err    error // ends the watch

	timer  *time.Timer
	closed bool
	ticks  sync.WaitGroup
}

// Watch begins to follow path, whose folder must exist. Given a state, it goes on
// from there. Call [Watcher.Close] when done.
func Watch(path string, from *State) (*Watcher, error) { return watch(path, from, true) }

func watch(path string, from *State, withLedger bool) (*Watcher, error) {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	w := &Watcher{path: path, real: path}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resolve()
	if withLedger {
		w.ledger = openLedger(w.real)
	}
	if from != nil {
		w.err = w.restore(from)
	}
	w.look()
	w.ticks.Add(1)
	w.timer = time.AfterFunc(Poll, w.tick)
	return w, nil
}

// tick looks if the reader has not, as when a slow sink holds it back.
func (w *Watcher) tick() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		w.ticks.Done()
		return
	}
	if time.Since(w.looked) >= Poll/2 {
		w.look()
	}
	w.timer.Reset(Poll)
}

// Close ends the watch, and closes every file.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.closed = true
	if w.timer.Stop() {
		w.ticks.Done()
	}
	w.mu.Unlock()
	w.ticks.Wait()
	w.ledger.close()
	for _, f := range w.files {
		f.close()
	}
}

// Look returns the files, oldest first, and lets [File.Fetch] read what they hold
// now. Read in that order, they give one writer's lines in the order it wrote them.
// An error ends the watch, but the files that come with it can still be read.
func (w *Watcher) Look() ([]*File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.look()
	for _, f := range w.files {
		f.limit = f.trace.Size - f.trace.Start
	}
	return slices.Clone(w.files), w.err
}

func (w *Watcher) look() {
	if w.err == nil {
		w.err = w.update()
	}
	w.looked = time.Now()
}

// update finds out what has happened since the last look.
func (w *Watcher) update() error {
	since := w.since
	if folder, err := os.Stat(filepath.Dir(w.real)); err == nil {
		since = folder.ModTime().UnixNano()
	}
	was := w.live
	bare := was != nil && was.trace.bare()
	written := w.ledger.sawWrite()
	// A file that has yet to be measured only seems bare.
	if bare && was.trace.Modified != 0 && since != w.since {
		if err := w.searchForCopy(); err != nil {
			return err
		}
	}
	if err := w.measure(w.live); err != nil {
		return err
	}
	if err := w.adoptArrivals(); err != nil {
		return err
	}
	// Newest first: whatever a writer put in an old file before it turned to a new
	// one is then seen no later than what it put there.
	for _, f := range slices.Backward(slices.Clone(w.files)) {
		if err := w.measure(f); err != nil {
			return err
		}
	}
	copied := w.ledger.sawCopy()
	if bare && was == w.live && (copied || written && was.trace.Size == 0) {
		w.addGap(Gap{Cause: "the file may have been written and truncated between two looks"})
	}
	w.since = since
	if len(w.files) > maxFiles {
		return fmt.Errorf("it was rotated faster than it was read, and more than the limit of %d files are waiting", maxFiles)
	}
	return nil
}

func (w *Watcher) measure(f *File) error {
	if f == nil || f.file == nil {
		return nil
	}
	intact, err := f.measure()
	if err != nil || intact {
		return err
	}
	return w.truncated(f)
}

// adoptArrivals adds the files that have taken the name since the last look.
func (w *Watcher) adoptArrivals() error {
	// Asked before the ledger is, so that the ledger knows of whatever this sees.
	replaced := w.replaced()
	arrived := false
	for range w.ledger.waiting() {
		file, written, err := w.ledger.take()
		switch {
		case err != nil:
			return err
		case file != nil:
			arrived = true
			if err := w.adopt(file, true); err != nil {
				return err
			}
		case written:
			w.addGap(Gap{Certain: true, Cause: "a file that took its name was removed or moved out of the folder before it could be opened"})
		}
	}
	if replaced && !arrived {
		if err := w.searchAfterRename(); err != nil {
			return err
		}
	}
	if replaced && w.resolve() && w.ledger != nil {
		w.ledger.close()
		w.ledger = openLedger(w.real)
		w.ledger.forgetFirst()
	}
	return nil
}

// replaced reports whether the name leads to another file than the live one. If
// it leads to the live one, that is noted.
func (w *Watcher) replaced() bool {
	info, err := os.Stat(w.path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	if w.live == nil || !os.SameFile(info, w.live.info) {
		return true
	}
	w.live.named = info.ModTime().UnixNano()
	return false
}

// resolve follows the name's symbolic links, and reports whether they have changed.
func (w *Watcher) resolve() bool {
	resolved, err := filepath.EvalSymlinks(w.path)
	if err != nil || resolved == w.real {
		return false
	}
	w.real = resolved
	return true
}

// adopt adds a file, unless it is held already. The live one is that under the name.
func (w *Watcher) adopt(file *os.File, live bool) error {
	name := file.Name()
	if name == w.real {
		name = w.path
	}
	f := &File{w: w, Saved: -1}
	if err := f.attach(file, name); err != nil {
		f.close()
		return err
	}
	if held := w.holding(f.info); held != nil {
		f.close()
		f = held
	} else {
		w.files = append(w.files, f)
	}
	if live && w.live != nil {
		w.live.stirred = time.Now()
	}
	if live {
		w.live = f
	}
	return nil
}

// holding returns the open file that info describes, or nil.
func (w *Watcher) holding(info fs.FileInfo) *File {
	for _, f := range w.files {
		if f.file != nil && os.SameFile(f.info, info) {
			return f
		}
	}
	return nil
}

func (w *Watcher) addGap(gap Gap) {
	w.files = append(w.files, &File{w: w, Gap: &gap, Saved: -1, name: w.path})
}

// Spent returns those of the files that need not stay open: they have been read,
// and are gone, removed, or the quietest of too many.
func (w *Watcher) Spent(files []*File) []*File {
	w.mu.Lock()
	defer w.mu.Unlock()
	var spent, kept []*File
	for _, f := range files {
		switch {
		case f.Gap != nil:
		case f.file == nil || f.finished() && unlinked(f.info):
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
	if f == w.live || f.file != nil && !f.whole() {
		return false
	}
	f.close()
	w.files = slices.DeleteFunc(w.files, func(other *File) bool { return other == f })
	return true
}
