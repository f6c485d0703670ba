// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write calls write with a temporary file beside path, and renames that file
// to path only if write returns nil. Otherwise path is untouched and the
// temporary file is removed. The file and its folder are synced.
//
// An existing file keeps its mode, and a symbolic link keeps pointing to the
// file that is replaced. A device or pipe cannot be replaced, so it is written
// directly. The writer is not buffered.
func Write(path string, write func(io.Writer) error) error {
	return WriteIf(path, write, func() error { return nil })
}

// WriteIf is [Write] for one of several files that stand or fall together. Once
// the new file is whole, synced and closed, so that only the rename is left to
// fail, it calls agreed, and gives the file up if that returns an error.
func WriteIf(path string, write func(io.Writer) error, agreed func() error) error {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := resolve(path)
	if err != nil {
		return err
	}
	if old != nil {
		// A rename would succeed on a read-only file, so ask for the right to
		// write in any case.
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() || isDescriptor(target) {
			return writeAndClose(f, write)
		}
		if err := f.Close(); err != nil {
			return err
		}
	}
	dir, _ := filepath.Split(target)
	temp := dir + ".braid-" + rand.Text()[:12] + ".tmp"
	defer func() { _ = os.Remove(temp) }() // gone already after the rename
	if err := prepare(temp, path, old, write); err != nil {
		return rename(err, temp, path)
	}
	if err := agreed(); err != nil {
		return err
	}
	if err := os.Rename(temp, target); err != nil {
		return err
	}
	return SyncFolder(dir)
}

// prepare fills the file temp, which is to become path. old describes the file
// that is there, or is nil.
func prepare(temp, path string, old fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return writeAndClose(f, func(io.Writer) error {
		if err := write(named{f, path}); err != nil {
			return err
		}
		if old != nil {
			// The umask may have narrowed the mode. Some file systems have no
			// modes, which is no reason to lose the output.
			_ = f.Chmod(mode)
		}
		return Sync(f)
	})
}

func writeAndClose(f *os.File, write func(io.Writer) error) (err error) {
	defer func() {
		if closeErr := f.Close(); err == nil {
			err = closeErr
		}
	}()
	return write(f)
}

// named is a temporary file whose errors name the file it will become.
type named struct {
	f    *os.File
	path string
}

func (n named) Write(p []byte) (int, error) {
	written, err := n.f.Write(p)
	return written, rename(err, n.f.Name(), n.path)
}

// rename makes an error about the file from name the file to instead.
func rename(err error, from, to string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == from {
		pathErr.Path = to
	}
	return err
}
