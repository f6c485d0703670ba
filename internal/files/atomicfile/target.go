package atomicfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Target returns the absolute path, with no link in it, of the file that [Write]
// would replace, so that two spellings of one path compare equal. It is empty if
// nothing would be replaced, as for a device or a pipe.
func Target(path string) string {
	info, err := os.Stat(path)
	if path == "" || err == nil && !info.Mode().IsRegular() {
		return ""
	}
	target, err := resolve(path)
	if err != nil || isDescriptor(target) {
		return ""
	}
	dir, name := filepath.Split(target)
	dir = withoutLinks(cmp.Or(dir, "."))
	if !filepath.IsAbs(dir) {
		working, _ := os.Getwd() // without it, the path stays relative
		dir = filepath.Join(withoutLinks(working), dir)
	}
	return filepath.Join(dir, name)
}

// withoutLinks leaves a folder that does not exist as it is. Writing to it will
// report that.
func withoutLinks(dir string) string {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return dir
	}
	return resolved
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
