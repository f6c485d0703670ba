package follow

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
)

// events is a queue of inotify's. It is polled, so it needs no goroutine.
type events struct {
	fd     int
	open   *atomic.Int32 // counts the queues of its kind
	buffer [16 << 10]byte
}

var masks = [...]uint32{
	created:    syscall.IN_CREATE,
	opened:     syscall.IN_OPEN,
	modified:   syscall.IN_MODIFY,
	closed:     syscall.IN_CLOSE_WRITE,
	removed:    syscall.IN_DELETE,
	movedFrom:  syscall.IN_MOVED_FROM,
	movedTo:    syscall.IN_MOVED_TO,
	overflowed: syscall.IN_Q_OVERFLOW,
}

// openEvents returns nil if the kernel gives no queue, or limit of them are open.
func openEvents(open *atomic.Int32, limit int32) *events {
	if open.Add(1) <= limit {
		if fd, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC); err == nil {
			return &events{fd: fd, open: open}
		}
	}
	open.Add(-1)
	return nil
}

func (e *events) close() {
	_ = syscall.Close(e.fd)
	e.open.Add(-1)
}

// watch asks for some changes of a file, or of the files in a folder. It returns the
// number that they will carry, which is negative if the kernel refuses.
func (e *events) watch(path string, kinds ...changeKind) int {
	mask := uint32(syscall.IN_EXCL_UNLINK)
	for _, kind := range kinds {
		mask |= masks[kind]
	}
	number, _ := syscall.InotifyAddWatch(e.fd, path, mask)
	return number
}

// watchOpen is watch for an open file, whatever it is called by now.
func (e *events) watchOpen(file *os.File, kinds ...changeKind) int {
	return e.watch(fmt.Sprint("/proc/self/fd/", file.Fd()), kinds...)
}

func (e *events) unwatch(number int) { _, _ = syscall.InotifyRmWatch(e.fd, uint32(number)) }

// read gives note the changes that have been reported so far.
func (e *events) read(note func(change)) {
	// A read that left room for the longest event has emptied the queue. To go on
	// until one returns nothing might never end beside a busy writer.
	const longest = syscall.SizeofInotifyEvent + syscall.NAME_MAX + 1
	for n := len(e.buffer); n > len(e.buffer)-longest; {
		n, _ = syscall.Read(e.fd, e.buffer[:])
		// Each event is four 32-bit words (watch, mask, cookie, length) and a padded name.
		for b := e.buffer[:max(n, 0)]; len(b) > 0; {
			watch := int(int32(binary.NativeEndian.Uint32(b)))
			mask, cookie := binary.NativeEndian.Uint32(b[4:]), binary.NativeEndian.Uint32(b[8:])
			end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(b[12:])
			if kind := slices.Index(masks[:], mask); kind >= 0 {
				note(change{changeKind(kind), watch, string(bytes.TrimRight(b[syscall.SizeofInotifyEvent:end], "\x00")), cookie})
			}
			b = b[end:]
		}
	}
}

// touched returns when a file, or anything about it, was last changed. Unlike its
// modification time, that cannot be set back.
func touched(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano()
	}
	return info.ModTime().UnixNano()
}
