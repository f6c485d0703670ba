package stamp

import (
	"errors"
	"regexp"
	"strings"

	"github.com/braid/braid/internal/files/number"
)

// Class is what a cell looks like, taken alone.
type Class uint8

// The classes of cells.
const (
	Empty    Class = iota
	Text           // none of the others
	Number         // also a word such as NaN
	Epoch          // a number that would be a time from 2001 to 2039
	Compact        // a number that would be a date, as 20240314
	Clock          // a time of day alone
	Date           // a date alone
	DateTime       // a date with a time of day
	Odd            // probably a time, in a spelling that needs a layout
)

// IsTime reports whether the class can be nothing but a time.
func (c Class) IsTime() bool { return c >= Clock }

var (
	// oddDate matches dates that need a layout, as 14. März 2024 and 2024-Q1 do.
	oddDate = regexp.MustCompile(`^(?:\d\d?\.? ?\pL{3,10}\.? ?(19|20)\d\d|(19|20)\d\d(-(0\d|1[0-2])$|-?[QWM]\d|年)|\d{1,4}([/-]\d\d?[/-]|\.\d\d?\.)\d{1,4}$)`)
	// oddClock matches an hour and a minute, alone or after what could be a date. They
	// must stand as a clock's do, which the end of 10.0.0.12:5432 does not.
	oddClock = regexp.MustCompile(`^(?:(\pL+\.?,? ){0,2}\d[\pL\d ./,-]{0,24}?(?:[\pL /,:-]|\d{3}\.?))?\d\d?:[0-5]\d($|\D)`)
	// address matches the start of what has more parts than a date or a clock: an IP
	// address, a version, a MAC address.
	address = regexp.MustCompile(`^(?:\d{1,3}(\.\d{1,3}){3}($|[:/])|([[:xdigit:]]{1,4}:){4})`)
)

// Classify returns the class of s, which has no spaces around it.
func Classify(s string) Class {
	if s == "" {
		return Empty
	}
	d, numeric := number.Split(s)
	if numeric && isCompact(s) {
		return Compact
	}
	if numeric && d.Sign == "" && unitOf(len(d.Whole)) != 0 && d.Whole < "22" {
		return Epoch
	}
	if number.Is(s) {
		return Number
	}
	if len(s) > 100 || isAddress(s) {
		return Text
	}
	_, rest, err := new(Parser).date(s)
	// Alone, "May 5" may as well be the name of a column.
	open := isDoubt(err) && !errors.Is(err, errNoYear)
	switch {
	case IsDottedClock(s) && !mayBeDottedDate(s):
		return Clock
	case (err == nil || open) && rest == "":
		return Date
	case (err == nil || open) && strings.ContainsAny(rest, "0123456789"):
		return DateTime
	case isClock(s):
		return Clock
	case digitsOf(s) != "" && oddDate.MatchString(s), strings.Contains(s, ":") && oddClock.MatchString(s):
		return Odd
	}
	return Text
}

func isAddress(s string) bool {
	return strings.Count(s, ".")+strings.Count(s, ":") >= 3 && address.MatchString(s)
}

// isClock reports whether s is a time of day with colons, or a range of two.
func isClock(s string) bool {
	if s[0]-'0' > 9 || !strings.Contains(s, ":") {
		return false
	}
	_, err := GlanceAt(Config{}, "", "2000-01-01", s)
	return err == nil || isTimeOfDay(s)
}

// isCompact reports whether s is a date of our era, with or without a time,
// written in digits alone.
func isCompact(s string) bool {
	switch len(digitsOf(s)) {
	case 8, 12, 14, 17:
		_, err := new(Parser).civil(s)
		return err == nil && s[:2] >= "18" && s[:2] <= "21"
	}
	return false
}

// IsDottedClock reports whether s could be a time of day such as 18.00.00.
func IsDottedClock(s string) bool {
	return isDotted(s[len(digitsOf(s)):]) && isTimeOfDay(s)
}

// mayBeDottedDate reports whether a dotted clock could be a date with a short
// year, in any order.
func mayBeDottedDate(s string) bool {
	hour := digitsOf(s)
	first, second := value(hour), value(s[len(hour)+1:][:2])
	return second >= 1 && (second <= 12 || second <= 31 && first >= 1 && first <= 12)
}
