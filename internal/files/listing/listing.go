// Package listing turns paths and patterns into the files that a source reads as
// one stream.
package listing

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsPattern reports whether path is a pattern for [filepath.Glob]. The name of
// something that exists never is, whatever characters it has.
func IsPattern(path string) bool {
	if !strings.ContainsAny(path, "*?[") {
		return false
	}
	_, err := os.Lstat(path)
	return err != nil
}

// Expand replaces each pattern among paths with the files that it matches, in the
// order of [Compare]. As in a shell, a name that begins with a dot is matched only
// by a pattern that does.
//
// Its error is an [*fs.PathError]. A pattern that matches no file and a path that
// does not exist both give [fs.ErrNotExist].
func Expand(paths ...string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if !IsPattern(path) {
			if _, err := os.Stat(path); err != nil {
				return nil, err
			}
			files = append(files, path)
			continue
		}
		found, err := match(path)
		if err != nil {
			return nil, &fs.PathError{Op: "list", Path: path, Err: err}
		}
		files = append(files, found...)
	}
	return files, nil
}

func match(pattern string) ([]string, error) {
	found, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%w, and as a pattern it is wrong: %w", fs.ErrNotExist, err)
	}
	found = slices.DeleteFunc(found, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir() || hidden(path) && !hidden(pattern)
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("%w, and as a pattern it matches no file", fs.ErrNotExist)
	}
	slices.SortFunc(found, Compare)
	return found, nil
}

func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// Compare orders names byte by byte, but a run of digits by its value, so that
// part-2 comes before part-10.
func Compare(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		m, n := leadingDigits(x), leadingDigits(y)
		var order int
		if m > 0 && n > 0 {
			order = compareNumbers(x[:m], y[:n])
		} else {
			order, m, n = cmp.Compare(x[0], y[0]), 1, 1
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }

// compareNumbers compares two runs of digits of any length.
func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
