package follow

import (
	"bytes"
	"encoding/binary"
	"os"
	"sync/atomic"
	"syscall"
)

// maxAccounts bounds the inotify instances of a process. By default a user has only
// 128, and other programs need some too.
const maxAccounts = 32

var accounts atomic.Int32

// events is inotify's account of one folder. It is polled, so it needs no goroutine.
type events struct {
	folder string
	fd     int
	buffer [16 << 10]byte
}

var changeKinds = map[uint32]changeKind{
	syscall.IN_CREATE:     created,
	syscall.IN_MODIFY:     modified,
	syscall.IN_DELETE:     removed,
	syscall.IN_MOVED_FROM: movedFrom,
	syscall.IN_MOVED_TO:   movedTo,
	syscall.IN_Q_OVERFLOW: overflowed,
}

// openEvents returns nil if the kernel gives no account of the folder.
func openEvents(folder string) *events {
	e := &events{folder: folder, fd: -1}
	var err error
	if accounts.Add(1) <= maxAccounts {
		e.fd, err = syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	}
	if e.fd >= 0 {
		const wanted = syscall.IN_CREATE | syscall.IN_MODIFY | syscall.IN_DELETE | syscall.IN_MOVE | syscall.IN_EXCL_UNLINK
		_, err = syscall.InotifyAddWatch(e.fd, folder, wanted)
	}
	if e.fd < 0 || err != nil {
		e.close()
		return nil
	}
	return e
}

func (e *events) close() {
	if e.fd >= 0 {
		_ = syscall.Close(e.fd)
	}
	accounts.Add(-1)
}

// read gives note the changes that have been reported so far.
func (e *events) read(note func(change)) {
	// A read that left room for the longest event has emptied the queue. To go on
	// until one returns nothing might never end beside a busy writer.
	const longest = syscall.SizeofInotifyEvent + syscall.NAME_MAX + 1
	for n := len(e.buffer); n > len(e.buffer)-longest; {
		n, _ = syscall.Read(e.fd, e.buffer[:])
		// Each event is four 32-bit words (watch, mask, cookie, length) and a padded name.
		for b := e.buffer[:max(n, 0)]; len(b) > 0; {
			mask, cookie := binary.NativeEndian.Uint32(b[4:]), binary.NativeEndian.Uint32(b[8:])
			end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(b[12:])
			if kind, ok := changeKinds[mask]; ok {
				note(change{kind, string(bytes.TrimRight(b[syscall.SizeofInotifyEvent:end], "\x00")), cookie})
			}
			b = b[end:]
		}
	}
}

// settle waits until every change that can be seen in the folder has been reported.
// A rename shows a moment before its events do, but holds the folder's lock until
// they are queued, and reading the folder waits for that lock.
func (e *events) settle() {
	if folder, err := os.Open(e.folder); err == nil {
		_, _ = folder.Readdirnames(1)
		closeAll(folder)
	}
}
