package rolling

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// publish gives whole drafts their names, in order and durably.
func (f *folder) publish(drafts []whole) error {
	changed := map[string]bool{f.hidden: true}
	for _, d := range drafts {
		if err := f.place(d); err != nil {
			return fmt.Errorf("naming %s: %w: the file is whole, and is kept as %s",
				filepath.Join(f.path, d.Name), err, filepath.Join(f.path, f.draft(d.Serial)))
		}
		_ = f.root.Remove(f.journal(d.Serial)) // most have none, and the next start clears up
		for dir := d.Name; dir != "."; {
			dir = filepath.Dir(dir)
			changed[dir] = true
		}
	}
	for dir := range changed {
		if err := f.sync(dir); err != nil && !errors.Is(err, fs.ErrNotExist) { // a reader may have taken it away
			return err
		}
	}
	return nil
}

// place moves a draft to a number of its name that is free.
func (f *folder) place(d whole) error {
	if err := f.root.MkdirAll(filepath.Dir(d.Name), 0o777); err != nil {
		return err
	}
	if d.Name == f.last.Name {
		d.Number = max(d.Number, f.last.Number+1)
	}
	// Listing a large folder for each file would be slow. A name is likely to have files
	// only if it is the first of a run, or turns out to be taken.
	for look := f.last.Name == ""; ; look = true {
		if look {
			next, linked, err := f.survey(d)
			if err != nil {
				return err
			}
			if linked {
				return f.root.Remove(f.draft(d.Serial))
			}
			d.Number = max(d.Number, next)
		}
		err := move(f.root, f.draft(d.Serial), numbered(d.Name, d.Number))
		if !errors.Is(err, fs.ErrExist) {
			f.last = d
			return err
		}
		d.Number++
	}
}

// survey returns the number after the highest that a draft's name has. It also reports
// whether one of those files is the draft, as after a kill within [moveByLink].
func (f *folder) survey(d whole) (next int, linked bool, _ error) {
	draft, err := f.root.Lstat(f.draft(d.Serial))
	if err != nil {
		return 0, false, err
	}
	dir, base := filepath.Dir(d.Name), filepath.Base(d.Name)
	err = f.each(dir, func(name string) {
		if n, ok := numberOf(name, base); ok {
			info, err := f.root.Lstat(filepath.Join(dir, name))
			next, linked = max(next, n+1), linked || err == nil && os.SameFile(info, draft)
		}
	})
	return next, linked, err
}

// move renames a file, and fails with [fs.ErrExist] rather than replace another.
func move(root *os.Root, from, to string) error {
	if err := renameNoReplace(root, from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return moveByLink(root, from, to)
}

// moveByLink is move in two steps, for a system that cannot do it in one.
func moveByLink(root *os.Root, from, to string) error {
	err := root.Link(from, to)
	if err == nil {
		return root.Remove(from)
	}
	// The name is taken, or the file system has no links either. Then looking first is all that can be done.
	if _, err = root.Lstat(to); err == nil {
		return fs.ErrExist
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return root.Rename(from, to)
}
