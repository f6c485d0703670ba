package appendfile

import (
	"errors"
	"math"
	"syscall"
	"unsafe"
)

var (
	kernel32     = syscall.NewLazyDLL("kernel32.dll")
	lockFileEx   = kernel32.NewProc("LockFileEx")
	unlockFileEx = kernel32.NewProc("UnlockFileEx")
)

const (
	failImmediately  = 1
	exclusiveLock    = 2
	errLockViolation = syscall.Errno(33)
)

// lockedByte is one that no file has, since a lock keeps readers out of its bytes.
func lockedByte() *syscall.Overlapped { return &syscall.Overlapped{OffsetHigh: math.MaxInt32} }

// tryLock reports false if another sink holds the lock. A file system that has no
// locks is written without. The handle that only appends has no right to lock.
func (f *File) tryLock() bool {
	ok, _, err := lockFileEx.Call(f.in.Fd(), exclusiveLock|failImmediately, 0, 1, 0, uintptr(unsafe.Pointer(lockedByte())))
	return ok != 0 || !errors.Is(err, errLockViolation)
}

func (f *File) unlock() {
	_, _, _ = unlockFileEx.Call(f.in.Fd(), 0, 1, 0, uintptr(unsafe.Pointer(lockedByte()))) // closing the file does it too
}
