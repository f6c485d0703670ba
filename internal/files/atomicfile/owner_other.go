//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where package os knows no owners.
func keepOwner(*os.File, fs.FileInfo, string) error { return nil }
