//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package appendfile

import (
	"errors"
	"syscall"
)

// tryLock reports false if another sink holds the lock. A file system that has no
// locks is written without.
func (f *File) tryLock() bool {
	return !errors.Is(syscall.Flock(int(f.out.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func (f *File) unlock() { _ = syscall.Flock(int(f.out.Fd()), syscall.LOCK_UN) } // closing the file does it too
