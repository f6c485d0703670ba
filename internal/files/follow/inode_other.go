//go:build !unix

package follow

import "io/fs"

// unlinked is false where a file cannot be removed while it is open.
func unlinked(fs.FileInfo) bool { return false }

// inode is 0 where a file has no such number.
func inode(fs.FileInfo) uint64 { return 0 }
