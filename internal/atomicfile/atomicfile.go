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
	"strings"
)

// Write calls write with a temporary file beside path, and renames that file
// to path only if write returns nil. Otherwise path is untouched and the
// temporary file is removed.
//
// An existing file keeps its mode, and a symbolic link keeps pointing to the
// file that is replaced. A device or pipe cannot be replaced, so it is written
// directly. The writer is not buffered.
func Write(path string, write func(io.Writer) error) error {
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
	return replace(path, target, old, write)
}

func replace(path, target string, old fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	temp := dir + ".braid-" + rand.Text()[:12] + ".tmp"
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return rename(err, temp, path)
	}
	defer func() { _ = os.Remove(temp) }() // gone already after the rename

	err = writeAndClose(f, func(io.Writer) error {
		if err := write(named{f, path}); err != nil || old == nil {
			return err
		}
		// The umask may have narrowed the mode. Some file systems have no
		// modes, which is no reason to lose the output.
		_ = f.Chmod(mode)
		// Without this, a power cut could lose both the old and the new file.
		return f.Sync()
	})
	if err != nil {
		return rename(err, temp, path)
	}
	return os.Rename(temp, target)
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

// resolve follows symbolic links in the last element of path. Unlike
// filepath.EvalSymlinks, it accepts a link to a file that does not exist yet.
func resolve(path string) (string, error) {
	for range 255 {
		info, err := os.Lstat(path)
		if err != nil || info.Mode()&fs.ModeSymlink == 0 || isDescriptor(path) {
			return path, nil
		}
		link, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(link) {
			dir, _ := filepath.Split(path) // not cleaned: dir may hold links too
			link = dir + link
		}
		path = link
	}
	return "", fmt.Errorf("%s: too many symbolic links", path)
}

// isDescriptor reports whether path stands for a file that is already open, as
// /dev/stdout does. Whoever opened it would not see a replacement.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}
