package stamp

import (
	"errors"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/number"
)

// MaxParts is the most cells that one time may stand in: from year to second.
const MaxParts = 6

var errParts = errors.New("is not a year, a month and so on in that order: name the columns with the option source.IndexColumn, or give source.TimeLayout or source.NoIndex")

// ParseCells reads a time from several cells: a date and a time of day, or a
// year, a month and as many further parts as there are.
func (p *Parser) ParseCells(cells []string) (event.Index, error) {
	for i := range cells {
		if cells[i] = strings.TrimSpace(cells[i]); cells[i] == "" {
			return 0, errEmpty
		}
	}
	if p.config.Layout != "" {
		return p.Parse(strings.Join(cells, " "))
	}
	var i event.Index
	var err error
	if len(cells) > 2 || len(cells[0]) <= len("2024.0") && digitsOfPart(cells[0]) != "" {
		i, err = p.parts(cells)
	} else {
		i, err = p.dateAndClock(cells[0], cells[1])
	}
	if err == nil {
		p.spelling = calendar
	}
	return i, err
}

func (p *Parser) dateAndClock(date, clock string) (event.Index, error) {
	c, rest, err := p.date(date)
	if err != nil {
		return 0, err
	}
	if rest != "" {
		return 0, errSyntax
	}
	if strings.Contains(clock, "-") || p.timeOfDay(&c, clock) != nil {
		return p.written(date + " " + clock) // it may be a range
	}
	return p.index(c)
}

func (p *Parser) parts(cells []string) (event.Index, error) {
	y, month, ok := yearAndMonth(cells[0], cells[1])
	dayOfMonth := "1"
	if len(cells) > 2 {
		dayOfMonth = digitsOfPart(cells[2])
	}
	if !ok || dayOfMonth == "" {
		return 0, errParts
	}
	secs, err := midnight(y, month, value(dayOfMonth))
	if err != nil {
		return 0, err
	}
	c := civil{secs: secs}
	if len(cells) > 3 {
		if err := p.timeOfDay(&c, joinClock(cells[3:])); err != nil {
			return 0, errNoSuchTime
		}
	}
	return p.index(c)
}

// joinClock spells an hour, and any minute and second, as a time of day. The
// hour's cell may hold all of that already.
func joinClock(cells []string) string {
	if hour := cells[0]; len(cells) == 1 && (len(hour) == 4 && digitsOf(hour) == hour || digitsOfPart(hour) == "") {
		return hour
	}
	parts := [...]string{"00", "00", "00"}
	for i, s := range cells {
		if i < 2 {
			s = digitsOfPart(s)
		}
		if len(digitsOf(s)) == 1 {
			s = "0" + s
		}
		parts[i] = s
	}
	return strings.Join(parts[:], ":")
}

// IsYearAndMonth reports whether two cells could hold a year and a month.
func IsYearAndMonth(y, month string) bool {
	_, _, ok := yearAndMonth(y, month)
	return ok
}

func yearAndMonth(y, month string) (int, int, bool) {
	m := isName(month, months)
	if m == 0 {
		m = value(digitsOfPart(month))
	}
	y = digitsOfPart(y)
	return year(y), m, (len(y) == 4 || len(y) == 2) && m >= 1 && m <= 12
}

// digitsOfPart returns the digits of a small whole number such as 03 or 3.0, or
// "" for anything else.
func digitsOfPart(s string) string {
	digits := digitsOf(s)
	if d, ok := number.Split(s); !ok || len(digits) > 4 || d.Mantissa > 0 || !allZeros(d.Fraction) {
		return ""
	}
	return digits
}
