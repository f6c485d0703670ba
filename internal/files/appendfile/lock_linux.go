package appendfile

import (
	"errors"
	"math"
	"syscall"
)

// setOpenFileLock is F_OFD_SETLK. Its lock belongs to the open file, so it holds
// between sinks of one process too, and does not meet that of the flock command.
const setOpenFileLock = 37

// tryLock reports false if another sink holds the lock. A file system that has no
// locks is written without.
func (f *File) tryLock() bool {
	err := f.setLock(syscall.F_WRLCK)
	return !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EACCES)
}

func (f *File) unlock() { _ = f.setLock(syscall.F_UNLCK) } // closing the file does it too

// setLock locks a byte that no file has, so that no reader is kept out.
func (f *File) setLock(kind int16) error {
	return syscall.FcntlFlock(f.out.Fd(), setOpenFileLock, &syscall.Flock_t{Type: kind, Start: math.MaxInt64 - 1, Len: 1})
}
