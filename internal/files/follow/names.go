package follow

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/braid/braid/internal/files/listing"
)

var (
	digits = regexp.MustCompile(`\d+`)
	// date matches 20240314, 2024-03-14 and 14-03-2024, and a time in seconds since 1970.
	date = regexp.MustCompile(`\d{4}\D?\d\d\D?\d\d|\d\d\D\d\d\D\d{4}`)
	// mark is what rotation adds to a name: a number or a date.
	mark = regexp.MustCompile(`^[-._]\d[-+\d._:TWZ]*$`)
	// counter is a mark that is a number and no date.
	counter = regexp.MustCompile(`^\D*(\d{1,5})\D*$`)
	// yearFirst is a mark that sorts by time: a year and a month or week, or seconds.
	yearFirst = regexp.MustCompile(`^\D*((19|2\d)\d\d(\D?(0[1-9]|1[0-2])|\D?W\d\d)|1\d{9}\D*$)`)
	// extension is one that a tool may add to a rotated name.
	extension = regexp.MustCompile(`\.[A-Za-z][A-Za-z\d]*$`)
)

// stagedSuffix is what logrotate adds to the name of a file that it is about to copy
// to its rotated name.
const stagedSuffix = ".tmp"

// stemOf returns the start that a name keeps through any rotation.
func stemOf(name string) string {
	if end := strings.IndexAny(name, ".0123456789"); end >= 0 {
		return name[:end]
	}
	return name
}

// shapeOf is equal for app.log.1 and app.log.12.
func shapeOf(name string) string { return digits.ReplaceAllString(name, "0") }

// isRotationOf reports whether name, without the extension of a compressor, is one that
// rotation usually gives to base: app.log.1, app.log-20240314, app.1.log, app.log.1.old
// or app-2024-03-14.log for app.log. It is false for app-2.log, which may well be
// another program's.
func isRotationOf(name, base string) bool { return markOf(name, base) != "" }

// markOf returns what rotation has added to base to make name, or "".
func markOf(name, base string) string {
	if !strings.HasPrefix(name, stemOf(base)) {
		return ""
	}
	if added := markIn(name, base); added != "" {
		return added
	}
	return markIn(extension.ReplaceAllString(name, ""), base)
}

func markIn(name, base string) string {
	added, ok := strings.CutPrefix(name, base)
	if ok && (mark.MatchString(added) || date.MatchString(added) && filepath.Ext(base) != "" && !extension.MatchString(added)) {
		return added
	}
	if date.MatchString(base) && date.ReplaceAllString(name, "") == date.ReplaceAllString(base, "") {
		return date.FindString(name) // the name is a link to the newest of some dated files
	}
	for i, c := range base {
		if c != '.' {
			continue
		}
		added, hasStem := strings.CutPrefix(name, base[:i])
		added, hasRest := strings.CutSuffix(added, base[i:])
		if hasStem && hasRest && mark.MatchString(added) && (added[0] == '.' || date.MatchString(added) || yearFirst.MatchString(added)) {
			return added
		}
	}
	return ""
}

// compareAge puts the older of two rotated names first, by the usual rule that
// dates count up and numbers count down.
func compareAge(a, b string) int {
	if date.MatchString(a) && date.MatchString(b) {
		return listing.Compare(a, b)
	}
	return listing.Compare(b, a)
}
