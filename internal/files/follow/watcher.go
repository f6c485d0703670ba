package follow

import (
	"context"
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
	// patience is how long a rotation that is half done is waited for.
	patience = 5 * time.Second
	// maxFiles bounds the files that are open, read or not.
	maxFiles = 1024
)

var errTooMany = fmt.Errorf("it was rotated faster than it was read, and more than the limit of %d files are waiting", maxFiles)

// Config says what a watcher cannot find out for itself.
type Config struct {
	// Folders are searched for rotated files too.
	Folders []string
	// Decompressors read the rotated files that have an extension, such as ".xz".
	Decompressors map[string]Decompressor
}

// Watcher holds the files that have had one name, oldest first.
type Watcher struct {
	ctx      context.Context // ends the decompressing of a long file
	path     string
	config   Config
	openFile func(string) (*os.File, error)

	mu        sync.Mutex
	real      string      // path, with symbolic links resolved
	folder    fs.FileInfo // that it is in, as of the last look
	ledger    *ledger
	witness   *witness
	files     []*File
	live      *File // the last to have the name, or nil
	liveTrace Trace // the last that was seen under the name
	backlog   backlog
	signs     signs

	// since is the time of the folder or the live file at the last look, whichever is
	// later. A rotated file that is newer came later. One of the same time did too if it
	// is not held, unless that time is stale: some older file may have it.
	since, stale int64
	looked       time.Time
	waiting      time.Time // since when the looks have ended in errNotYet
	err          error     // ends the watch

	timer  *time.Timer
	closed bool
	ticks  sync.WaitGroup
}

// signs are what suggests a truncation that the live file itself may not show.
type signs struct{ written, folderChanged bool }

func (s signs) any() bool { return s.written || s.folderChanged }

// Watch begins to follow path, whose folder must exist. Given a state, it goes on
// from there. Call [Watcher.Close] when done.
func Watch(ctx context.Context, path string, config Config, from *State) (*Watcher, error) {
	w := &Watcher{ctx: ctx, path: path, config: config, openFile: os.Open}
	if err := w.start(from, true); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Watcher) start(from *State, withAccounts bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.real = w.path
	w.resolve()
	folder, err := os.Stat(filepath.Dir(w.real))
	if err != nil {
		return err
	}
	w.folder = folder
	if withAccounts {
		w.openAccounts()
	}
	if from != nil {
		w.insist(func() error { return w.restore(from) })
	}
	w.insist(w.update)
	w.release()
	w.survey(from == nil)
	w.ticks.Add(1)
	w.timer = time.AfterFunc(Poll, w.tick)
	return nil
}

// survey looks at the rotated files that there are as the watch begins.
func (w *Watcher) survey(first bool) {
	l, _ := w.list(true) // if that fails, so has the look
	w.watchArchives(l.archives)
	if !first {
		return
	}
	w.stale = w.since
	for _, e := range l.others {
		if e.mark != "" && w.live != nil {
			w.live.born = max(w.live.born, e.modified()+1)
		}
	}
}

func (w *Watcher) openAccounts() {
	w.ledger, w.witness = openLedger(w.real), openWitness(w.real)
	if w.live != nil && w.live.content != nil {
		w.witness.watchFile(w.live.content.file)
	}
}

func (w *Watcher) closeAccounts() {
	w.ledger.close()
	w.witness.close()
}

func (w *Watcher) watchArchives(folders []string) {
	for _, folder := range slices.Concat(folders, w.config.Folders) {
		w.witness.watchFolder(folder)
	}
}

// errNotYet ends a look that has met a rotation half done. The next look tries again.
var errNotYet = errors.New("a rotation is under way")

// patient reports whether a look may still end in errNotYet.
func (w *Watcher) patient() bool {
	if w.waiting.IsZero() {
		w.waiting = time.Now()
	}
	return time.Since(w.waiting) < patience
}

// try takes a step, unless the watch has ended, and reports whether that is done with.
func (w *Watcher) try(step func() error) bool {
	w.looked = time.Now()
	if w.err != nil {
		return true
	}
	err := step()
	if errors.Is(err, errNotYet) {
		return false
	}
	w.err, w.waiting = err, time.Time{}
	return true
}

// insist tries a step until it is done with.
func (w *Watcher) insist(step func() error) {
	for !w.try(step) {
		time.Sleep(Poll)
		w.err = context.Cause(w.ctx)
	}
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
		w.try(w.update)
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
	w.closeAccounts()
	closeAll(w.held()...)
}

// Look returns the files, oldest first, and lets [File.Fetch] read what they hold
// now. Read in that order, they give one writer's lines in the order it wrote them.
// An error ends the watch, but the files that come with it can still be read.
func (w *Watcher) Look() ([]*File, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// Half a look may have seen a file's new rows, and not the earlier ones of another.
	if w.try(w.update) {
		w.release()
	}
	return slices.Clone(w.files), w.err
}

// Waits reports whether the last look was put off, so that rows may be there which it has not shown.
func (w *Watcher) Waits() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.waiting.IsZero()
}

// release lets the reader fetch all that has been seen.
func (w *Watcher) release() {
	for _, f := range w.files {
		f.limit = f.trace.length()
	}
}

// update is one look. It finds out what has happened since the last.
func (w *Watcher) update() error {
	removed := slices.DeleteFunc(w.held(), func(f *File) bool { return !unlinked(f.info) })
	folder, err := os.Stat(filepath.Dir(w.real))
	if err != nil {
		folder = w.folder // it may come back
	}
	written, stray := w.ledger.sawWrite(), w.witness.sawStray()
	w.signs.written = w.signs.written || written && stray
	w.signs.folderChanged = !folder.ModTime().Equal(w.folder.ModTime())
	if err := w.measure(w.live); err != nil {
		return err
	}
	w.signs = signs{}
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
	for _, f := range removed {
		f.orphaned = unlinked(f.info)
	}
	w.advance(folder)
	if len(w.files) > maxFiles {
		return errTooMany
	}
	return nil
}

// advance says that all is accounted for that had happened when the folder was like this.
func (w *Watcher) advance(folder fs.FileInfo) {
	w.folder, w.since = folder, folder.ModTime().UnixNano()
	if w.live != nil {
		w.since = max(w.since, w.live.trace.Modified)
	}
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

// adopt adds a gap, or a file that is not held already. The live file is the last to
// have had the name.
func (w *Watcher) adopt(f *File, live bool) {
	if f.Gap != nil {
		w.files = append(w.files, f)
		return
	}
	if held := w.holding(f.info); held != nil {
		closeAll(f)
		f = held
	} else {
		w.files = append(w.files, f)
	}
	if !live {
		return
	}
	if w.live != nil {
		w.live.stirred = time.Now()
	}
	w.live, w.liveTrace = f, f.trace
	w.witness.watchFile(f.content.file)
}

func (w *Watcher) addGap(gap Gap) { w.adopt(w.newGap(gap), false) }

// held returns the files that are open.
func (w *Watcher) held() []*File {
	return slices.DeleteFunc(slices.Concat(w.files, w.backlog.open), func(f *File) bool { return f.content == nil })
}

// holding returns the adopted file that info describes, or nil.
func (w *Watcher) holding(info fs.FileInfo) *File {
	for _, f := range w.files {
		if f.content != nil && os.SameFile(f.info, info) {
			return f
		}
	}
	return nil
}
