package follow

import "sync/atomic"

// These bound the inotify instances of a process. By default a user has only 128, and
// other programs need some too.
const maxLedgers, maxWitnesses = 32, 16

var ledgers, witnesses atomic.Int32

// change is one event in the kernel's account.
type change struct {
	kind  changeKind
	watch int    // the file or folder that reported it
	name  string // in that folder
	move  uint32 // pairs the two halves of a rename
}

type changeKind uint8

const (
	created changeKind = iota
	opened
	modified
	closed // by one who could write
	removed
	movedFrom
	movedTo
	overflowed // the kernel has dropped events
)
