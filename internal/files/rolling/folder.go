package rolling

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/braid/braid/internal/files/atomicfile"
)

// folder is where a sink writes. Every file is reached through root, so that neither a
// name nor a link leads out of it.
type folder struct {
	path   string
	root   *os.Root // nil until the folder has been made or found
	hidden string   // the folder of the drafts, within root

	last whole // the file that this run published last, with the number that it got
}

// The names in the hidden folder are hidden too, and have no format's ending.

func (f *folder) draft(serial int64) string   { return f.inHidden(serial, ".draft") }
func (f *folder) journal(serial int64) string { return f.inHidden(serial, ".journal") }
func (f *folder) committed() string           { return filepath.Join(f.hidden, ".committed") }

func (f *folder) inHidden(serial int64, ending string) string {
	return filepath.Join(f.hidden, "."+strconv.FormatInt(serial, 10)+ending)
}

// make makes the folder and the hidden one, unless they exist.
func (f *folder) make() (err error) {
	if f.root == nil {
		if err := atomicfile.MkdirAll(f.path, 0o777); err != nil {
			return err
		}
		if f.root, err = os.OpenRoot(f.path); err != nil {
			return err
		}
	}
	if err := f.root.MkdirAll(f.hidden, 0o777); err != nil {
		return f.named(err)
	}
	return f.sync(".")
}

// named adds the folder to an error of root's, which names only a path within it.
func (f *folder) named(err error) error { return fmt.Errorf("in the folder %s: %w", f.path, err) }

// admit fails if no file could get the name, so that no checkpoint comes to hold one that cannot be published.
func (f *folder) admit(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	info, err := f.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return f.named(err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder, where the name of a file is needed", filepath.Join(f.path, name))
	}
	return nil
}

func (f *folder) sync(name string) error { return atomicfile.SyncFolder(filepath.Join(f.path, name)) }

// syncFile opens the file anew, since the sink may close its own handle at any moment.
func (f *folder) syncFile(name string) error {
	file, err := f.root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return f.named(err)
	}
	return errors.Join(atomicfile.Sync(file), file.Close())
}

// restore finds the folder as a checkpoint left it, and returns the whole drafts that are still there.
func (f *folder) restore(s *State) (left []whole, err error) {
	if f.root, err = os.OpenRoot(f.path); err == nil {
		_, err = f.root.Lstat(f.hidden)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && !s.Running: // the job has ended, and cleared up
		return nil, nil
	case err != nil:
		return nil, f.lost(err)
	}
	note, err := f.root.ReadFile(f.committed())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.named(err)
	}
	if len(note) == 8 && int64(binary.LittleEndian.Uint64(note)) > s.Ended {
		return nil, fmt.Errorf("%s has files from a later checkpoint than this one, whose rows would be written twice: "+
			"go on from that checkpoint, or remove the checkpoints and the files to start afresh", f.path)
	}
	for _, d := range s.Whole {
		if _, err := f.root.Lstat(f.draft(d.Serial)); err == nil {
			left = append(left, d)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, f.named(err)
		}
	}
	return left, nil
}

// lost is the error for drafts that are not as a checkpoint left them.
func (f *folder) lost(err error) error {
	return fmt.Errorf("the checkpoint counts on the unfinished files in %s: %w: put them back, or remove the checkpoints to start afresh",
		filepath.Join(f.path, f.hidden), err)
}

// noteCommitted records how many drafts the newest checkpoint has ended, so that a run from an older one is refused.
func (f *folder) noteCommitted(ended int64) error {
	file, err := f.root.OpenFile(f.committed(), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return f.named(err)
	}
	_, err = file.Write(binary.LittleEndian.AppendUint64(nil, uint64(ended)))
	return errors.Join(err, file.Close())
}

// sweep removes every draft and journal but one.
func (f *folder) sweep(keep string) error {
	if f.root == nil {
		return nil
	}
	var names []string
	err := f.each(f.hidden, func(name string) { names = append(names, filepath.Join(f.hidden, name)) })
	for _, name := range names {
		if name != keep && name != f.committed() {
			err = errors.Join(err, f.root.Remove(name))
		}
	}
	if err != nil {
		return f.named(err)
	}
	return nil
}

// each calls visit with the names in a folder, which need not exist.
func (f *folder) each(dir string, visit func(name string)) error {
	file, err := f.root.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for {
		names, err := file.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, name := range names {
			visit(name)
		}
	}
}

// close gives the folder up, and removes the hidden one if it is empty, or whatever it holds.
func (f *folder) close(ifEmpty, always bool) {
	if f.root == nil {
		return
	}
	// What cannot be removed does no harm.
	if always {
		_ = f.root.RemoveAll(f.hidden)
	} else if ifEmpty {
		_ = f.root.Remove(f.hidden)
	}
	_ = f.root.Close()
}
