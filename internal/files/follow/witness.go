package follow

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// witness says whether anything was written to the live file just before it was
// truncated, which the file itself cannot show. A nil witness knows nothing.
//
// The kernel reports a write and a truncation alike, and merges an event with an equal
// one before it. So the witness watches both the file and its folder: each change then
// gives two events that differ, and the changes can be counted. That can overflow the
// queue, which is why the ledger has one of its own.
//
// A tool that copies and truncates keeps the copy open until it has done both. If the
// file changed just once between the last write to the copy and its closing, that was
// the truncation, and the copy has everything.
type witness struct {
	events       *events
	name         string
	folder, file int // the watches

	copying  change // the last event of a copy that is still open
	lastCopy string // its name, also once it is closed
	// These count the changes since then, as the folder and the file reported them.
	byFolder, byFile int

	safe   bool // some copy has had everything
	unsafe bool // since the last verdict, one may not have
	stray  bool // the file has changed, other than by such a truncation
	steps  int  // how many of lostWrite have come since the file was measured

	live    *os.File
	changes int       // of that file, in this period
	period  time.Time // when it began
}

// Counting costs the writer and the reader about a microsecond a write. So after this many
// changes in one period the witness rests for another. Such a file does lose rows when it
// is truncated.
const maxChanges, period = 10_000, 5 * time.Second

// lostWrite is a write, and then a truncation by someone who has opened the file.
var lostWrite = []changeKind{modified, opened, modified}

func openWitness(path string) *witness {
	events := openEvents(&witnesses, maxWitnesses)
	if events == nil {
		return nil
	}
	w := &witness{events: events, name: filepath.Base(path), file: -1}
	w.folder = w.watchFolder(filepath.Dir(path))
	return w
}

func (w *witness) close() {
	if w != nil {
		w.events.close()
	}
}

// watchFolder watches a folder in which copies may be made.
func (w *witness) watchFolder(path string) int {
	if w == nil {
		return -1
	}
	return w.events.watch(path, created, modified, closed)
}

// watchFile turns to a new live file.
func (w *witness) watchFile(file *os.File) {
	if w == nil {
		return
	}
	w.live = file
	w.turnTo(w.events.watchOpen(file, opened, modified))
	w.measured()
}

// turnTo changes the watch of the file, to none if the number is negative.
func (w *witness) turnTo(number int) {
	if w.file >= 0 && w.file != number {
		w.events.unwatch(w.file)
	}
	w.file, w.changes, w.period = number, 0, time.Now()
}

// measured says that all that was written so far may have been seen.
func (w *witness) measured() {
	if w == nil {
		return
	}
	w.events.read(w.note)
	w.steps = 0
	switch {
	case w.changes > maxChanges:
		w.turnTo(-1)
	case time.Since(w.period) >= period:
		w.turnTo(w.events.watchOpen(w.live, opened, modified))
	}
}

// sawStray reports whether the file may have changed since the last call, other than
// by a truncation that lost nothing.
func (w *witness) sawStray() bool {
	if w == nil {
		return true
	}
	w.events.read(w.note)
	stray := w.stray
	w.stray = false
	return stray
}

// testimony is what a witness knows of the truncations since the last verdict.
type testimony struct {
	pending   bool // a copy is still open
	allCopied bool // if a copy was made, it has everything
	lostWrite bool // if the file is empty, a write that nobody has seen came first
}

func (w *witness) testify() testimony {
	if w == nil {
		return testimony{}
	}
	w.events.read(w.note)
	pending := w.copying.name != ""
	return testimony{pending, w.safe && !w.unsafe && !pending, w.steps == len(lostWrite)}
}

// dismiss says that a verdict has been given.
func (w *witness) dismiss() {
	if w != nil {
		w.unsafe, w.stray, w.copying = false, false, change{}
	}
}

func (w *witness) note(c change) {
	switch {
	case c.kind == overflowed:
		w.unsafe, w.stray, w.copying = true, true, change{}
		w.changes += maxChanges
	case c.watch == w.file:
		w.noteFile(c.kind)
	case c.watch == w.folder && c.name == w.name:
		if c.kind == modified {
			w.byFolder++
			w.stray = w.stray || w.copying.name == ""
		}
	case c.watch == w.copying.watch && c.name == w.copying.name || c.kind == created && w.isCopy(c.name):
		w.noteCopy(c)
	}
}

func (w *witness) noteFile(kind changeKind) {
	if kind == modified {
		w.byFile++
		w.changes++
	}
	if w.steps < len(lostWrite) && kind == lostWrite[w.steps] {
		w.steps++
	}
}

// isCopy reports whether name is a rotated one, and not that of a compressed copy.
func (w *witness) isCopy(name string) bool {
	ext := filepath.Ext(name)
	return name != w.lastCopy+ext && !slices.Contains(packedExtensions, ext) && isRotationOf(name, w.name)
}

func (w *witness) noteCopy(c change) {
	switch {
	case c.kind != closed:
		w.copying, w.lastCopy, w.byFolder, w.byFile = c, c.name, 0, 0
	case w.byFolder == 1 && w.byFile == 1:
		w.safe, w.copying = true, change{}
	default:
		w.unsafe, w.stray, w.copying = true, true, change{}
	}
}
