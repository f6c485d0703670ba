//go:build unix

package appendfile

import (
	"io/fs"
	"syscall"
)

// isRemoved reports an open file that has no name any more.
func isRemoved(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 0 }
