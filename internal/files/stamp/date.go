package stamp

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/number"
)

const (
	errOrder     = Doubt("could have the day or the month first, and the opening rows do not settle it: give the option source.DayFirst or source.MonthFirst")
	errShortYear = Doubt("has a two-digit year, so the order of its parts is open: give the option source.DayFirst, source.MonthFirst or source.TimeLayout")
)

var (
	errNoSuchDate = errors.New("is not a date in the calendar")
	errNotCompact = errors.New("is not a date like 20240314: if the column holds ticks, give the option source.Ticks")
	errNotDay     = errors.New("is not a date with the day first, as the other rows or the option source.DayFirst have it")
	errNotMonth   = errors.New("is not a date with the month first, as the other rows or the option source.MonthFirst have it")
	errNoDate     = errors.New(`has no date: name a date and a time column with the option source.IndexColumn, or give source.TimeLayout such as "15:04:05"`)
)

// civil is a time as it was written.
type civil struct {
	secs, nanos int64  // since 1970; on the wall clock unless zoned
	zoned       bool   // it gave its offset, and secs is in UTC
	offset      int64  // that offset, in seconds
	zoneName    string // such as EST
}

// civil reads a date and an optional time of day.
func (p *Parser) civil(s string) (civil, error) {
	c, rest, err := p.date(s)
	if err != nil || rest == "" {
		return c, err
	}
	if rest[0] == 'T' || rest[0] == 't' || rest[0] == '_' || (rest[0] == '-' || rest[0] == ':') && len(digitsOf(s)) == 8 {
		rest = rest[1:]
	}
	return c, p.timeOfDay(&c, strings.TrimLeft(rest, ", "))
}

// date reads the date that s begins with. Most rows have that of the row before.
func (p *Parser) date(s string) (civil, string, error) {
	if rest, same := strings.CutPrefix(s, p.day); same && p.day != "" && (rest == "" || rest[0] == ' ' || rest[0] == 'T') {
		return civil{secs: p.daySecs}, rest, nil
	}
	c, rest, err := p.newDate(s)
	// Where dates may have no year, the same text may be another date in the next row.
	if err == nil && p.lastYear == 0 {
		p.remember(s[:len(s)-len(rest)], c.secs)
	}
	return c, rest, err
}

// remember keeps a date for the next rows. It is copied, as a cell's memory is used again.
func (p *Parser) remember(day string, secs int64) {
	if day != p.day {
		p.day = strings.Clone(day)
	}
	p.daySecs = secs
}

func (p *Parser) newDate(s string) (c civil, rest string, err error) {
	if name := lettersOf(s); isName(name, weekdays) > 0 {
		s = strings.TrimLeft(s[len(name):], ",. ")
	}
	if digits := digitsOf(s); len(digits) >= 8 {
		if c.secs, err = midnight(value(s[:4]), value(s[4:6]), value(s[6:8])); err != nil {
			err = errNotCompact
		}
		return c, s[8:], err
	} else if strings.HasPrefix(s[len(digits):], ":") {
		return c, "", errNoDate
	}

	parts, seps, rest := cutDate(s)
	first, second, third := parts[0], parts[1], parts[2]
	month1, month2 := isName(first, months), isName(second, months)
	short := func(s string) bool { return len(s) == 1 || len(s) == 2 }
	numeric := digitsOf(first) != "" && short(digitsOf(second)) && slices.Contains(dateSeparators, seps[1])
	yearLast := len(third) == 4 || len(third) == 2

	// With no year, the third part is the hour of a time of day, or absent.
	switch clock := s[len(s)-len(rest)-len(third):]; {
	case strings.HasPrefix(rest, ":") && strings.HasSuffix(seps[2], " ") && isTimeOfDay(clock):
		third, rest, yearLast = "", clock, true
	case strings.HasPrefix(rest, ":"):
		return c, "", errSyntax
	case clock == "" && !numeric:
		yearLast = true
	default:
		numeric = numeric && seps[1] == seps[2]
	}

	switch {
	case len(digitsOf(first)) == 4 && short(third) && month2 > 0:
		c.secs, err = midnight(value(first), month2, value(third))
	case short(digitsOf(first)) && yearLast && month2 > 0:
		c.secs, err = p.dateIn(third, month2, value(first))
	case month1 > 0 && short(digitsOf(second)) && yearLast:
		c.secs, err = p.dateIn(third, month1, value(second))
	case numeric && len(first) == 4 && short(third):
		c.secs, err = midnight(value(first), value(second), value(third))
	case !numeric || !yearLast || !short(first):
		err = errSyntax
	case len(third) == 2 && p.config.Order == Unsettled:
		err = errShortYear
	case third == "" && p.config.FirstYear == 0:
		err = errNoYear
	default:
		c.secs, err = p.dayAndMonth(value(first), value(second), third)
	}
	return c, rest, err
}

var dateSeparators = []string{"-", "/", ".", ". "}

// cutDate cuts three parts off s, each digits or a month's name, with what stands
// in front of each.
func cutDate(s string) (parts, seps [3]string, rest string) {
	for i := range parts {
		if i > 0 {
			rest := strings.TrimLeft(s, "-/., ")
			seps[i], s = s[:len(s)-len(rest)], rest
		}
		if parts[i] = digitsOf(s); parts[i] == "" && i < 2 {
			parts[i] = lettersOf(s)
		}
		s = s[len(parts[i]):]
	}
	return parts, seps, s
}

// dayAndMonth returns the start of a day whose first two parts are in the notation's order.
func (p *Parser) dayAndMonth(first, second int, year string) (int64, error) {
	if min(first, second) < 1 || min(first, second) > 12 || max(first, second) > 31 {
		return 0, errNoSuchDate
	}
	switch order := p.notation.Order; {
	case order == DayFirst && second > 12:
		return 0, errNotDay
	case order == MonthFirst && first > 12:
		return 0, errNotMonth
	case order == DayFirst || first == second:
		return p.dateIn(year, second, first)
	case order == MonthFirst:
		return p.dateIn(year, first, second)
	}
	return 0, errOrder
}

// midnight returns the start of a day in seconds since 1970.
func midnight(year, month, day int) (int64, error) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if month < 1 || month > 12 || day < 1 || day > 28 && t.Day() != day {
		return 0, errNoSuchDate
	}
	return t.Unix(), nil
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// isName returns the position, from 1, of the name that s spells or shortens,
// or 0.
func isName(s string, names []string) int {
	if len(s) < 3 || s[0] <= '9' {
		return 0
	}
	for i, name := range names {
		if len(s) <= len(name) && strings.EqualFold(s, name[:len(s)]) {
			return i + 1
		}
	}
	return 0
}

func digitsOf(s string) string {
	i := 0
	for i < len(s) && s[i]-'0' < 10 {
		i++
	}
	return s[:i]
}

func lettersOf(s string) string {
	i := 0
	for i < len(s) && s[i]|0x20-'a' < 26 {
		i++
	}
	return s[:i]
}

// value reads up to nine digits.
func value(digits string) int {
	n, _ := number.Digits(digits, 0)
	return int(n)
}
