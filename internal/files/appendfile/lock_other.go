//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd || windows)

package appendfile

// These systems have no checkpoints, and so need no lock.

func (f *File) tryLock() bool { return true }
func (f *File) unlock()       {}
