//go:build !unix

package appendfile

import "io/fs"

// isRemoved is false where a file cannot be removed while it is open.
func isRemoved(fs.FileInfo) bool { return false }
