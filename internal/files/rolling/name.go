package rolling

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// maxPart leaves room for a number within the 255 bytes that file systems allow.
const maxPart = 240

// checkName fails unless name is that of a visible file below a folder.
func checkName(name string) error {
	if !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("the name %.300q is not that of a file within the folder", name)
	}
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		switch {
		case part == "" || part[0] == '.':
			return fmt.Errorf("the name %.300q has a part that is empty or begins with a dot", name)
		case len(part) > maxPart:
			return fmt.Errorf("the name %.300q has a part of more than %d bytes", name, maxPart)
		}
	}
	return nil
}

// splitEnding cuts a name before its ending, such as .csv or .csv.gz.
func splitEnding(name string) (stem, ending string) {
	ending = filepath.Ext(name)
	if strings.EqualFold(ending, ".gz") {
		ending = filepath.Ext(strings.TrimSuffix(name, ending)) + ending
	}
	return strings.TrimSuffix(name, ending), ending
}

// numbered returns the name of a file that has n others of its name before it. An
// underscore sorts after a dot, so the files sort in the order of their rows.
func numbered(name string, n int) string {
	if n == 0 {
		return name
	}
	stem, ending := splitEnding(name)
	return fmt.Sprintf("%s_%04d%s", stem, n, ending)
}

// numberOf returns the n for which [numbered] makes file of name.
func numberOf(file, name string) (n int, ok bool) {
	if file == name {
		return 0, true
	}
	stem, ending := splitEnding(name)
	digits, ok := strings.CutPrefix(strings.TrimSuffix(file, ending), stem+"_")
	if !ok {
		return 0, false
	}
	number, err := strconv.ParseUint(digits, 10, 30)
	return int(number), err == nil && file == numbered(name, int(number))
}
