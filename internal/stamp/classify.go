package stamp

import (
	"errors"
	"regexp"
	"strings"

	"github.com/braid/braid/internal/number"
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

var odd = regexp.MustCompile(`^(?:(\pL+\.?,? ){0,2}\d[\pL\d ./,-]{0,24}\d:\d\d|\d\d?\.? ?\pL{3,10}\.? ?(19|20)\d\d|(19|20)\d\d(-(0\d|1[0-2])$|-?[QWM]\d|年)|\d\d?:\d\d|\d{1,4}([/-]\d\d?[/-]|\.\d\d?\.)\d{1,4}$)`)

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
	if len(s) > 100 {
		return Text
	}
	_, rest, err := new(Parser).date(s)
	_, open := errors.AsType[Doubt](err)
	switch {
	case IsDottedClock(s) && !mayBeDottedDate(s):
		return Clock
	case (err == nil || open) && rest == "":
		return Date
	case (err == nil || open) && strings.ContainsAny(rest, "0123456789"):
		return DateTime
	case strings.Contains(s, ":") && isClock(s):
		return Clock
	case odd.MatchString(s):
		return Odd
	}
	return Text
}

// isClock reports whether s is a time of day, or a range of two.
func isClock(s string) bool {
	if s[0]-'0' > 9 {
		return false
	}
	_, err := new(Parser).dateAndClock("2000-01-01", s)
	return err == nil || new(Parser).timeOfDay(new(civil), s) == nil
}

// IsDottedClock reports whether s could be a time of day such as 18.00.00.
func IsDottedClock(s string) bool {
	return isDotted(s[len(digitsOf(s)):]) && new(Parser).timeOfDay(new(civil), s) == nil
}

// mayBeDottedDate reports whether a dotted clock could be a date with a short
// year, in any order.
func mayBeDottedDate(s string) bool {
	hour := digitsOf(s)
	first, second := value(hour), value(s[len(hour)+1:][:2])
	return second >= 1 && (second <= 12 || second <= 31 && first >= 1 && first <= 12)
}
