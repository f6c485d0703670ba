package follow

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// entry is a file that a search has listed.
type entry struct {
	path string
	info fs.FileInfo
	// name is what the file was called before it was compressed, and mark what rotation
	// has added to the followed name to make that. It is empty for any other name.
	name, mark string
	packed     bool
	ours       bool // it has the followed name, or one that rotation gives
	// twin is the compressed file that is being made of this one, or the other way round.
	twin *entry

	taken bool  // it is held already, or this search has found it
	file  *File // once it has been opened
	err   error // why it cannot be read
}

func (e *entry) folder() string  { return filepath.Dir(e.path) }
func (e *entry) modified() int64 { return e.info.ModTime().UnixNano() }

// plain returns the uncompressed one of two twins.
func (e *entry) plain() *entry {
	if e.packed && e.twin != nil {
		return e.twin
	}
	return e
}

// is reports whether the entry stands for an open file.
func (e *entry) is(info fs.FileInfo) bool {
	return e != nil && (os.SameFile(e.info, info) || e.twin != nil && os.SameFile(e.twin.info, info))
}

// entries returns those of a folder's files that have a rotated name or, with alike,
// any name that begins as the followed one does.
func (w *Watcher) entries(folder string, files []fs.DirEntry, alike bool) []*entry {
	base := filepath.Base(w.real)
	stem := stemOf(base)
	byName := map[string]*entry{}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), stem) || !file.Type().IsRegular() {
			continue
		}
		e := &entry{path: filepath.Join(folder, file.Name()), name: file.Name()}
		if w.isPacked(e.path, base) {
			e.name, e.packed = strings.TrimSuffix(e.name, filepath.Ext(e.name)), true
		}
		e.mark = markOf(e.name, base)
		e.ours = e.mark != "" || e.name == base+stagedSuffix
		if e.mark == "" && !alike {
			continue
		}
		info, err := file.Info()
		if err != nil {
			continue
		}
		e.info = info
		byName[e.name] = pair(byName[e.name], e)
	}
	var entries []*entry
	for name, e := range byName {
		// A checksum or an index beside a rotated file holds no rows.
		beside := byName[extension.ReplaceAllString(name, "")]
		if beside == nil || beside == e || beside.mark == "" {
			entries = append(entries, e)
		}
	}
	return entries
}

// isPacked reports whether a rotation has compressed a file. An extension that the
// followed name has too is no sign of that.
func (w *Watcher) isPacked(path, base string) bool {
	name := filepath.Base(path)
	ext := filepath.Ext(name)
	rest := strings.TrimSuffix(name, ext)
	switch {
	case strings.HasSuffix(base, ext) && !strings.Contains(rest, ext):
		return false
	case slices.Contains(packedExtensions, ext) || w.config.Decompressors[ext] != nil:
		return true
	case !extension.MatchString(ext) || !isRotationOf(rest, base):
		return false
	}
	c, err := w.openContent(path, false)
	if err != nil {
		return false
	}
	defer c.close()
	return builtIn(c.file) != nil
}

// pair returns one entry for a file and its compressed twin, which follows it in a
// sorted folder. That is the plain file, unless it was written since the twin last
// changed, as it is when it is shredded. A twin from long before is of another file.
func pair(plain, packed *entry) *entry {
	if plain == nil {
		return packed
	}
	if after := time.Duration(plain.modified() - touched(packed.info)); after >= 0 && after < time.Hour {
		packed.twin = plain
		return packed
	}
	plain.twin = packed
	return plain
}
