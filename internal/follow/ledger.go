package follow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ledger lists the files that take one name, from the kernel's account of their
// folder. A nil ledger, as on a system that gives no such account, lists none.
type ledger struct {
	folder, name string
	events       *events
	arrivals     []*arrival // those that have not been taken
	// These are signs of a truncation that the file itself may not show.
	written, copied bool
}

// arrival is a file that took the name.
type arrival struct {
	name    string // what it is called now; empty if it has left the folder
	move    uint32 // the rename that it is in the middle of
	moves   int    // how often its name has changed
	written bool
}

// change is one event in the folder.
type change struct {
	kind changeKind
	name string
	move uint32 // pairs the two halves of a rename
}

type changeKind uint8

const (
	created changeKind = iota
	modified
	removed
	movedFrom
	movedTo
	overflowed // the kernel has dropped events
)

func openLedger(path string) *ledger {
	events := openEvents(filepath.Dir(path))
	if events == nil {
		return nil
	}
	// The first arrival is whatever has the name as the account begins.
	name := filepath.Base(path)
	return &ledger{folder: filepath.Dir(path), name: name, events: events, arrivals: []*arrival{{name: name}}}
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

// sawWrite reports whether the file under the name was written since the last call.
func (l *ledger) sawWrite() bool { return l != nil && l.clear(&l.written) }

// sawCopy reports whether a file was created under a rotated name since the last call.
func (l *ledger) sawCopy() bool { return l != nil && l.clear(&l.copied) }

func (l *ledger) clear(sign *bool) (was bool) {
	l.events.read(l.note)
	was, *sign = *sign, false
	return was
}

// waiting returns how many files can be taken.
func (l *ledger) waiting() int {
	if l == nil {
		return 0
	}
	l.events.read(l.note)
	return len(l.arrivals)
}

// take opens the oldest arrival. If it is gone, take says whether it had been written.
func (l *ledger) take() (file *os.File, written bool, err error) {
	if len(l.arrivals) == 0 {
		return nil, false, nil
	}
	a := l.arrivals[0]
	for settled := false; !settled; {
		moves := a.moves
		if a.name != "" {
			file, err = openRegular(filepath.Join(l.folder, a.name))
		}
		// If it was renamed meanwhile, that was another file.
		l.events.settle()
		l.events.read(l.note)
		settled = a.moves == moves
		if !settled {
			closeAll(file)
			file, err = nil, nil
		}
	}
	l.arrivals = slices.DeleteFunc(l.arrivals, func(other *arrival) bool { return other == a })
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, a.written, err
}

func (l *ledger) note(c change) {
	if c.kind == overflowed {
		// The names are no longer to be trusted, so a search has to take over.
		for _, a := range l.arrivals {
			*a = arrival{moves: a.moves + 1}
		}
		l.arrivals = nil
		return
	}
	known := false
	for _, a := range l.arrivals {
		switch {
		case c.kind == movedTo && a.name == "" && a.move == c.move:
			a.name, known = c.name, true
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
		l.copied = l.copied || c.kind == created && c.name == unzipped(c.name) && isRotationOf(c.name, l.name)
	case c.kind == modified:
		l.written = true
	case c.kind == created || c.kind == movedTo && !known:
		l.arrivals = append(l.arrivals, &arrival{name: c.name, written: c.kind == movedTo})
		l.written = false
	}
}
