package follow

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/braid/braid/internal/listing"
)

var (
	digits = regexp.MustCompile(`\d+`)
	// date matches 20240314 and 2024-03-14, and a time in seconds since 1970.
	date = regexp.MustCompile(`\d{4}\D?\d\d\D?\d\d`)
	// mark is what rotation adds to a name: a number or a date.
	mark = regexp.MustCompile(`^[-._]\d[-\d._:TZ]*$`)
)

// stemOf returns the start that a name keeps through any rotation.
func stemOf(name string) string {
	if end := strings.IndexAny(name, ".0123456789"); end >= 0 {
		return name[:end]
	}
	return name
}

func unzipped(name string) string { return strings.TrimSuffix(name, ".gz") }

// shapeOf is equal for app.log.1 and app.log.12.gz.
func shapeOf(name string) string { return digits.ReplaceAllString(unzipped(name), "0") }

// isRotationOf reports whether name is one that rotation usually gives to base:
// app.log.1, app.log-20240314, app.1.log or app-2024-03-14.log for app.log. It is
// false for app-2.log, which may well be another program's.
func isRotationOf(name, base string) bool {
	name, base = unzipped(name), unzipped(base)
	if added, ok := strings.CutPrefix(name, base); ok && added != "" {
		return mark.MatchString(added)
	}
	if date.MatchString(base) {
		// The name is a link to the newest of some dated files.
		return date.ReplaceAllString(name, "") == date.ReplaceAllString(base, "")
	}
	ext := filepath.Ext(base)
	added, hasStem := strings.CutPrefix(name, strings.TrimSuffix(base, ext))
	added, hasExt := strings.CutSuffix(added, ext)
	return hasStem && hasExt && mark.MatchString(added) && (added[0] == '.' || date.MatchString(added))
}

// compareAge puts the older of two rotated names first, by the usual rule that
// dates count up and numbers count down.
func compareAge(a, b string) int {
	if date.MatchString(a) && date.MatchString(b) {
		return listing.Compare(a, b)
	}
	return listing.Compare(b, a)
}
