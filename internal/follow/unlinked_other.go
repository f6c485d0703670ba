//go:build !unix

package follow

import "io/fs"

// unlinked is false where a file cannot be removed while it is open.
func unlinked(fs.FileInfo) bool { return false }
