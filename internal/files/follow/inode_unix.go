//go:build unix

package follow

import (
	"io/fs"
	"syscall"
)

// unlinked reports whether an open file has lost its last name.
func unlinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink == 0
}

// inode returns the number that a file keeps when it is renamed, or 0.
func inode(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return uint64(stat.Ino) //nolint:unconvert // it is narrower on some systems
	}
	return 0
}
