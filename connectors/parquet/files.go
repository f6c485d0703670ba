package parquet

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/listing"
)

// listSeparator parts the paths of a list. No system allows it within a path.
const listSeparator = "\x00"

// FromFiles returns the Path of a [File] that stands for several paths, read in
// the order given. Each may be a file, a pattern or a folder.
func FromFiles(paths ...string) string { return strings.Join(paths, listSeparator) }

// label names a Path in a stage's name.
func label(path string) string {
	first, _, more := strings.Cut(path, listSeparator)
	if more {
		return filepath.Base(first) + ", ..."
	}
	return filepath.Base(first)
}

// part is one of the files that a source reads.
type part struct {
	path string
	size int64
}

// listParts returns the files that a Path stands for. There is at least one.
func listParts(path string) ([]part, error) {
	paths, err := listing.Expand(strings.Split(path, listSeparator)...)
	if err != nil {
		return nil, err
	}
	var parts []part
	for _, path := range paths {
		before := len(parts)
		if parts, err = appendParts(parts, path); err != nil {
			return nil, err
		}
		if len(parts) == before {
			return nil, fmt.Errorf("the folder %s holds no part: %w", path, fs.ErrNotExist)
		}
	}
	return parts, nil
}

// appendParts appends a file, or all those below a folder. The system ends a loop
// of links, by refusing a path that goes through too many.
func appendParts(parts []part, path string) ([]part, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(parts, part{path, info.Size()}), nil
	case !info.IsDir():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return listing.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		name := entry.Name()
		if name == "_delta_log" {
			return nil, fmt.Errorf("%s is a Delta Lake table, whose folder keeps deleted rows too: list its current files with parquet.FromFiles", path)
		}
		if name[0] == '.' || name[0] == '_' { // such as _SUCCESS and .crc files
			continue
		}
		if parts, err = appendParts(parts, filepath.Join(path, name)); err != nil {
			return nil, err
		}
	}
	return parts, nil
}
