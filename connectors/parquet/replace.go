package parquet

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// replaceFile lets write fill a temporary file, which takes the place of path
// only if write returns nil. It keeps an old file's mode and follows a link to
// it.
func replaceFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	mode := os.FileMode(0o666)
	switch {
	case path == "":
		return errors.New("the path is empty")
	case err != nil:
	case !old.Mode().IsRegular() || old.Mode()&0o222 == 0:
		return fmt.Errorf("%s is read-only or not a regular file", path)
	default:
		mode = old.Mode().Perm()
	}
	f, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("creating %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }() // both fail once the file is in place
	if err := write(f); err != nil {
		return err
	}
	if old != nil {
		_ = f.Chmod(mode) // undoes the umask, where the file system has modes
		if err := f.Sync(); err != nil {
			return err
		}
	}
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
