package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// syncFile is a variable so that a test can see what is synced, and when.
var syncFile = (*os.File).Sync

// Sync makes what was written to f survive a power cut. A file system that
// cannot promise that is no error.
func Sync(f *os.File) error {
	err := syncFile(f)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// SyncFolder makes the names in dir survive a power cut. It does nothing on
// Windows, which cannot sync a folder, or in a folder that may not be listed.
func SyncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(cmp.Or(dir, "."))
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(Sync(f), f.Close())
}
