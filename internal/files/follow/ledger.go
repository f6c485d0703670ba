package follow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ledger lists the files that take one name, from the kernel's account of their
// folder. A nil ledger, as on a system that gives no such account, lists none.
type ledger struct {
	folder, name string
	events       *events
	arrivals     []*arrival // those that have not been taken
	written      bool       // the file under the name was
	incomplete   bool       // the kernel has dropped events
}

// arrival is a file that took the name.
type arrival struct {
	name    string // what it is called now; empty if the ledger has lost sight of it
	move    uint32 // the rename that it is in the middle of
	moves   int    // how often its name has changed
	written bool
}

func openLedger(path string) *ledger {
	events := openEvents(&ledgers, maxLedgers)
	if events == nil {
		return nil
	}
	folder, name := filepath.Dir(path), filepath.Base(path)
	if events.watch(folder, created, modified, removed, movedFrom, movedTo) < 0 {
		events.close()
		return nil
	}
	// The first arrival is whatever has the name as the account begins.
	return &ledger{folder: folder, name: name, events: events, arrivals: []*arrival{{name: name}}}
}

func (l *ledger) close() {
	if l != nil {
		l.events.close()
	}
}

// forgetFirst leaves the file that had the name at the start to someone else.
func (l *ledger) forgetFirst() {
	if l != nil {
		l.arrivals = l.arrivals[1:]
	}
}

// forgetAll leaves every file that has been noted to a search.
func (l *ledger) forgetAll() {
	if l != nil {
		l.arrivals, l.incomplete = nil, false
	}
}

// hasNoted reports whether a file is known to be waiting, without asking the kernel.
func (l *ledger) hasNoted() bool { return l != nil && len(l.arrivals) > 0 }

// sawWrite reports whether the file under the name was written since the last call.
func (l *ledger) sawWrite() bool {
	if l == nil {
		return false
	}
	l.events.read(l.note)
	written := l.written
	l.written = false
	return written
}

// waiting returns how many files can be taken.
func (l *ledger) waiting() int {
	if l == nil {
		return 0
	}
	l.events.read(l.note)
	return len(l.arrivals)
}

// settle notes every change that can be seen in the folder. A rename shows a moment
// before its events do, but holds the folder's lock until they are queued, and reading
// the folder waits for that lock.
func (l *ledger) settle() {
	if l == nil {
		return
	}
	if folder, err := os.Open(l.folder); err == nil {
		_, _ = folder.Readdirnames(1)
		_ = folder.Close()
	}
	l.events.read(l.note)
}

// take opens the oldest arrival. If it is out of sight, take says whether it had been
// written. After an error it is still there to be taken.
func (l *ledger) take(open func(path string) (*File, error)) (file *File, written bool, err error) {
	if len(l.arrivals) == 0 {
		return nil, false, nil
	}
	a := l.arrivals[0]
	for settled := false; !settled; {
		moves := a.moves
		if a.name != "" {
			file, err = open(filepath.Join(l.folder, a.name))
		}
		// If it was renamed meanwhile, that was another file.
		l.settle()
		settled = a.moves == moves
		if !settled {
			closeAll(file)
			file, err = nil, nil
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	l.arrivals = slices.DeleteFunc(l.arrivals, func(other *arrival) bool { return other == a })
	return file, a.written, nil
}

func (l *ledger) note(c change) {
	if c.kind == overflowed {
		// The names are no longer to be trusted, so a search has to take over.
		for _, a := range l.arrivals {
			*a = arrival{moves: a.moves + 1}
		}
		l.arrivals, l.incomplete = nil, true
		return
	}
	known := false
	for _, a := range l.arrivals {
		switch {
		case c.kind == movedTo && a.name == "" && a.move == c.move:
			a.name, known = c.name, true
			a.moves++
		case c.kind == created && l.compresses(c.name, a.name):
			// It may be overwritten next. A search knows which of the two to read.
			a.name, a.move = "", 0
			a.moves++
		case a.name != c.name:
		case c.kind == modified:
			a.written = true
		default:
			a.name, a.move = "", c.move
			if c.kind != movedFrom {
				a.move = 0
			}
			a.moves++
		}
	}
	switch {
	case c.name != l.name:
	case c.kind == modified:
		l.written = true
	case c.kind == created || c.kind == movedTo && !known:
		l.arrivals = append(l.arrivals, &arrival{name: c.name, written: c.kind == movedTo})
		l.written = false
	}
}

// compresses reports whether name is that of a rotated file's compressed twin.
func (l *ledger) compresses(name, rotated string) bool {
	ext, ok := strings.CutPrefix(name, rotated)
	return ok && slices.Contains(packedExtensions, ext) && isRotationOf(rotated, l.name)
}
