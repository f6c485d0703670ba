package follow

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folderListing is the files that may have had the name.
type folderListing struct {
	current *entry   // under the name, or nil
	others  []*entry // oldest first
	// archives are the other folders that hold rotated files, or nothing yet.
	archives []string
}

// list lists the name's folder and, with everywhere, the others that rotated files may be in.
func (w *Watcher) list(everywhere bool) (folderListing, error) {
	var l folderListing
	home := filepath.Dir(w.real)
	info, err := os.Stat(w.path)
	if err == nil {
		l.current = &entry{path: w.path, info: info, name: filepath.Base(w.real), ours: true}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	// A folder that cannot be listed has no rotated files to offer.
	files, _ := os.ReadDir(home)
	l.others = slices.DeleteFunc(w.entries(home, files, true), func(e *entry) bool { return l.current.is(e.info) })
	if everywhere {
		w.listArchives(&l, home, files)
	}
	slices.SortFunc(l.others, func(a, b *entry) int {
		if a.modified() == b.modified() {
			return compareAge(a.name, b.name)
		}
		return cmp.Compare(a.modified(), b.modified())
	})
	return l, nil
}

// These bound the search below the name's folder, which may hold any amount of other data.
const maxFoldersBelow, maxFilesBelow = 100, 10_000

// listArchives adds the rotated files of the folders that the user has named, and of those
// among home's files.
func (w *Watcher) listArchives(l *folderListing, home string, files []fs.DirEntry) {
	atHome, seen := slices.Clone(l.others), []fs.FileInfo{w.folder}
	add := func(folder string, read func(string) ([]fs.DirEntry, error)) {
		info, err := os.Stat(folder)
		if err != nil || !info.IsDir() || slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			return
		}
		seen = append(seen, info)
		files, err := read(folder)
		found := w.entries(folder, files, false)
		if err == nil && (len(found) > 0 || len(files) == 0) {
			l.archives = append(l.archives, folder)
		}
		for _, e := range found {
			backup := func(own *entry) bool { return own.name == e.name && own.info.Size() == e.info.Size() }
			if !slices.ContainsFunc(atHome, backup) {
				l.others = append(l.others, e)
			}
		}
	}
	for _, folder := range w.config.Folders {
		add(folder, os.ReadDir)
	}
	limit := len(seen) + maxFoldersBelow
	for _, file := range files {
		if len(seen) < limit && (file.IsDir() || file.Type() == fs.ModeSymlink) {
			add(filepath.Join(home, file.Name()), w.readBelow)
		}
	}
}

var errNoArchive = errors.New("the folder is not searched")

// readBelow is [os.ReadDir] for a folder that nobody has named. One that has a file of the
// followed name belongs to another log.
func (w *Watcher) readBelow(path string) ([]fs.DirEntry, error) {
	if _, err := os.Lstat(filepath.Join(path, filepath.Base(w.real))); err == nil {
		return nil, errNoArchive
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	files, _ := folder.ReadDir(maxFilesBelow + 1)
	if len(files) > maxFilesBelow {
		return nil, errNoArchive
	}
	slices.SortFunc(files, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return files, nil
}

// lasted reports whether a later listing has the same files under the same names, and
// none was written while it was being compressed. Files that are no part of the search
// may come and go.
func (l folderListing) lasted(until folderListing) bool {
	later := map[string]*entry{}
	for _, e := range until.all() {
		later[e.path] = e
	}
	for _, e := range l.all() {
		now := later[e.path]
		delete(later, e.path)
		same := now != nil && os.SameFile(e.info, now.info) && (now.twin == nil || e.plain().modified() == now.plain().modified())
		if !same && (e.ours || e.taken) {
			return false
		}
	}
	for _, e := range later {
		if e.ours {
			return false
		}
	}
	return true
}

func (l folderListing) all() []*entry {
	if l.current == nil {
		return l.others
	}
	return append([]*entry{l.current}, l.others...)
}
