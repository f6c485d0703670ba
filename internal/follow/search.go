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

// attempts is how often a search is tried while the folder changes under it.
const attempts = 50

// entry is a file in the folder.
type entry struct {
	path  string
	info  fs.FileInfo
	taken bool // it is held already, or this search has found it
}

func (e *entry) name() string    { return filepath.Base(e.path) }
func (e *entry) modified() int64 { return e.info.ModTime().UnixNano() }
func (e *entry) zipped() bool    { return strings.HasSuffix(e.path, ".gz") }

// search is one look through the folder for files that once had the name.
type search struct {
	name    string
	since   int64
	current *entry   // under the name, or nil
	others  []*entry // with names like it, oldest first

	known   []*entry // files that were seen before, or nil for each that is missing
	rotated []*entry // files that were not, in their order
	// suspects were written since the last look, but are named as older files are.
	suspects []*entry
	doubt    string // why more may be missing
}

// findings are the files of a search, opened.
type findings struct {
	known, rotated []*os.File
	current        *os.File
	doubt          string
}

// search lists the folder, lets choose pick from it, and opens what was picked. It
// starts again if a rotation was under way meanwhile.
func (w *Watcher) search(choose func(*search)) (findings, error) {
	for attempt := 1; ; attempt++ {
		s, err := w.list()
		if err != nil {
			return findings{}, err
		}
		choose(s)
		found, err := s.open()
		after, listErr := w.list()
		err = errors.Join(err, listErr)
		switch {
		case err == nil && s.sameFiles(after):
			return found, nil
		case err == nil && attempt == attempts:
			found.doubt = "its folder kept changing while it was searched for rotated files"
			return found, nil
		}
		closeAll(slices.Concat(found.known, found.rotated, []*os.File{found.current})...)
		if err != nil {
			return findings{}, err
		}
	}
}

func (w *Watcher) list() (*search, error) {
	s := &search{name: filepath.Base(w.real), since: w.since}
	info, err := os.Stat(w.path)
	if err == nil {
		s.current = &entry{path: w.path, info: info}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A folder that cannot be listed has no rotated files to offer.
	files, _ := os.ReadDir(filepath.Dir(w.real))
	stem := stemOf(s.name)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), stem) {
			continue
		}
		info, err := file.Info()
		if err != nil || !info.Mode().IsRegular() || s.current != nil && os.SameFile(info, s.current.info) {
			continue
		}
		path := filepath.Join(filepath.Dir(w.real), file.Name())
		s.others = append(s.others, &entry{path: path, info: info, taken: w.holding(info) != nil})
	}
	slices.SortFunc(s.others, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.modified(), b.modified()), compareAge(a.name(), b.name()))
	})
	return s, nil
}

// sameFiles reports whether two listings have the same files under the same names.
func (s *search) sameFiles(other *search) bool {
	infos := map[string]fs.FileInfo{}
	for _, e := range other.all() {
		infos[e.path] = e.info
	}
	all := s.all()
	return len(all) == len(infos) && !slices.ContainsFunc(all, func(e *entry) bool { return !os.SameFile(e.info, infos[e.path]) })
}

func (s *search) all() []*entry {
	if s.current == nil {
		return s.others
	}
	return append([]*entry{s.current}, s.others...)
}

// open opens what was picked. A file that has gone meanwhile is left out, and shows
// in the next listing.
func (s *search) open() (found findings, err error) {
	open := func(e *entry) *os.File {
		if e == nil || err != nil {
			return nil
		}
		file, openErr := openRegular(e.path)
		if !errors.Is(openErr, fs.ErrNotExist) {
			err = openErr
		}
		return file
	}
	for _, e := range s.known {
		found.known = append(found.known, open(e))
	}
	for _, e := range s.rotated {
		if file := open(e); file != nil {
			found.rotated = append(found.rotated, file)
		}
	}
	found.current, found.doubt = open(s.current), s.doubt
	for _, e := range s.suspects {
		if !e.taken {
			found.doubt = e.name() + " was written meanwhile, though by its name it is older than the file that was being read"
		}
	}
	return found, err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		if file != nil {
			_ = file.Close()
		}
	}
}

// inspect opens e for the length of a test, which fails if it cannot be opened.
func inspect(e *entry, test func(*os.File) bool) bool {
	file, err := openRegular(e.path)
	if err != nil {
		return false
	}
	defer closeAll(file)
	return test(file)
}

func (s *search) holds(e *entry, t Trace) bool {
	return inspect(e, func(file *os.File) bool { return t.heldBy(file) || e.zipped() && t.heldZippedBy(file) })
}

// untouched reports whether the file under the name has the size and time of t.
func (s *search) untouched(t Trace) bool {
	return s.current.info.Size() == t.Size && s.current.modified() == t.Modified
}

// copiesCurrent reports whether the file under the name still holds all of e, which
// is then a backup, or a copy whose truncation is yet to come.
func (s *search) copiesCurrent(e *entry) bool {
	return s.current != nil && inspect(e, func(file *os.File) bool {
		trace, err := Trace{}.extend(file, e.info)
		return err == nil && s.holds(s.current, trace)
	})
}

// take returns the oldest entry that is still free and passes the test, or nil.
func (s *search) take(test func(*entry) bool) *entry {
	for _, e := range s.others {
		if !e.taken && !s.beingZipped(e) && test(e) {
			e.taken = true
			return e
		}
	}
	return nil
}

// beingZipped reports whether e is the gzipped twin of a file that is still there.
func (s *search) beingZipped(e *entry) bool {
	return e.zipped() && slices.ContainsFunc(s.others, func(other *entry) bool { return other.path+".gz" == e.path })
}

// same returns the entry of an open file, or nil.
func (s *search) same(info fs.FileInfo) *entry {
	for _, e := range s.others {
		if os.SameFile(e.info, info) {
			return e
		}
	}
	return nil
}

// firstRotated finds a file that has grown and been rotated since the last look. It
// goes by names and times too, so it serves a trace that says little or nothing.
func (s *search) firstRotated(t Trace) *entry {
	return s.take(func(e *entry) bool {
		return e.modified() > s.since && isRotationOf(e.name(), s.name) && s.holds(e, t) && !s.copiesCurrent(e)
	})
}

// renamed finds a file by its contents.
func (s *search) renamed(t Trace) *entry {
	earliest := t.Modified
	if !t.bare() {
		earliest = toSecond(earliest)
	}
	return s.take(func(e *entry) bool {
		return e.modified() >= earliest && (!t.bare() || isRotationOf(e.name(), s.name)) && s.holds(e, t)
	})
}

// earlierCopy finds a copy that lacks the last lines of a file first seen at born.
func (s *search) earlierCopy(t Trace, born int64) *entry {
	return s.take(func(e *entry) bool {
		return e.modified() >= born && inspect(e, func(file *os.File) bool { return t.beginsWith(file, e.info.Size()) })
	})
}

// dropUnfinishedCopy leaves out the newest rotated file if its lines are still
// under the name, where they will be read.
func (s *search) dropUnfinishedCopy() {
	if last := len(s.rotated) - 1; last >= 0 && s.copiesCurrent(s.rotated[last]) {
		s.rotated = s.rotated[:last]
	}
}
