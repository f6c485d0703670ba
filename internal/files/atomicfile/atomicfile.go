// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write calls write with a temporary file beside path, and renames that file
// to path only if write returns nil. Otherwise path is untouched and the
// temporary file is removed. The file and its folder are synced. If the system
// refuses the rename, the new file stays, and the error names it.
//
// An existing file keeps its mode, owner and group, and a symbolic link keeps
// pointing to the file that is replaced. A device or pipe cannot be replaced, so
// it is written directly. The writer is not buffered.
func Write(path string, write func(io.Writer) error) error {
	return WriteIf(path, write, func() error { return nil })
}

// WriteIf is [Write] for one of several files that stand or fall together. Once
// the new file is whole, synced and closed, so that only the rename is left to
// fail, it calls agreed, and gives the file up if that returns an error.
func WriteIf(path string, write func(io.Writer) error, agreed func() error) error {
	target, err := resolve(path)
	if err != nil {
		return err
	}
	if isDirect(path, target) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return writeAndClose(f, write)
	}
	temp, err := createTemp(path, target)
	if err != nil {
		return err
	}
	wanted := false
	defer func() {
		if !wanted {
			_ = os.Remove(temp.Name()) // the error that counts is the one that came first
		}
	}()
	err = writeAndClose(temp, func(io.Writer) error {
		if err := write(named{temp, path}); err != nil {
			return err
		}
		return Sync(temp)
	})
	if err != nil {
		return rename(err, temp.Name(), path)
	}
	if err := agreed(); err != nil {
		return err
	}
	wanted = true
	if err := os.Rename(temp.Name(), target); err != nil {
		return fmt.Errorf("%w: the output is whole, and is kept as %s", err, temp.Name())
	}
	dir, _ := filepath.Split(target)
	return SyncFolder(dir)
}

// check returns the error with which [Write] would begin, and changes nothing.
func check(path string) error {
	target, err := resolve(path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return &fs.PathError{Op: "open", Path: path, Err: syscall.EISDIR}
	}
	if isDirect(path, target) {
		return nil // whoever reads a pipe would take a trial for the real thing
	}
	temp, err := createTemp(path, target)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// isDirect reports whether path, which leads to target, cannot be replaced.
func isDirect(path, target string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || isDescriptor(target))
}

// createTemp makes the empty file that is to replace target, with the mode, owner
// and group of the one that is there. Its errors name path.
func createTemp(path, target string) (*os.File, error) {
	old, err := statWritable(path)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm() & 0o700 // nobody else may open it until it has the right group
	}
	dir, _ := filepath.Split(target)
	name := dir + ".braid-" + rand.Text()[:12] + ".tmp"
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil || old == nil {
		return temp, rename(err, name, path)
	}
	if err := keepOwner(temp, old, dir); err != nil {
		return nil, errors.Join(fmt.Errorf("%s cannot be replaced: %w", path, err), temp.Close(), os.Remove(name))
	}
	// Some file systems have no modes, which is no reason to lose the output.
	_ = temp.Chmod(old.Mode().Perm())
	return temp, nil
}

// statWritable describes the file at path, or returns nil if there is none. It
// fails for a read-only file, which a rename would replace all the same.
func statWritable(path string) (fs.FileInfo, error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	return info, errors.Join(err, f.Close())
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
