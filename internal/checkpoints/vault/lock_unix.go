//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package vault

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// lock takes a lock that the system lifts when the process ends, however it ends.
func lock(path string) (io.Closer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return locked{file}, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errInUse
	}
	return nil, &os.PathError{Op: "lock", Path: path, Err: err}
}

type locked struct{ file *os.File }

// Close unlocks first. A child process that is just being started shares the open
// file, and would hold the lock a moment longer.
func (l locked) Close() error {
	return errors.Join(syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN), l.file.Close())
}
