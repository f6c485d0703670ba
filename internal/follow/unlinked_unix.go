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
