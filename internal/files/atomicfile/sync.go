package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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

// MkdirAll is [os.MkdirAll] for folders that must survive a power cut: it syncs
// the folder that holds each one that it makes.
func MkdirAll(dir string, perm fs.FileMode) error {
	var missing []string
	for at := filepath.Clean(dir); at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(at); err == nil {
			break
		}
		missing = append(missing, at)
	}
	if err := os.MkdirAll(dir, perm); err != nil {
		return err
	}
	for _, made := range missing {
		if err := SyncFolder(filepath.Dir(made)); err != nil {
			return err
		}
	}
	return nil
}
