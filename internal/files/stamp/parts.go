package stamp

import (
	"errors"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/number"
)

// MaxParts is the most cells that one time may stand in: from year to second.
const MaxParts = 6

var errParts = errors.New("is not a year, a month and so on in that order: name the columns with the option source.IndexColumn, or give source.TimeLayout or source.NoIndex")

// ParseCells reads a time from its cells: one for all of it, or a date and a time of
// day, or a year, a month and as many further parts as there are. The notation's
// extras follow those.
func (p *Parser) ParseCells(cells []string) (i event.Index, err error) {
	for k := range cells {
		if cells[k] = strings.TrimSpace(cells[k]); cells[k] == "" {
			return 0, ErrEmpty
		}
	}
	n := len(cells) - len(p.notation.Extras)
	if n < len(cells) {
		if p.extras, err = readExtras(p.notation.Extras, cells[n:]); err != nil {
			return 0, err
		}
	}
	switch cells = cells[:n]; {
	case p.notation.Spelling == Open:
		return 0, errOpen
	case n == 1, p.notation.Spelling == ByLayout, n == 3 && strings.Contains(cells[2], ":"): // the last has no year
		return p.parseAny(strings.Join(cells, " "))
	case n > 2 || len(cells[0]) <= len("2024.0") && digitsOfPart(cells[0]) != "":
		return p.parts(cells)
	}
	return p.dateAndClock(cells[0], cells[1])
}

func (p *Parser) dateAndClock(date, clock string) (event.Index, error) {
	c, rest, err := p.date(date)
	if err == nil && rest != "" {
		return 0, errSyntax
	}
	if err != nil || strings.Contains(clock, "-") || p.timeOfDay(&c, clock) != nil {
		return p.written(date + " " + clock) // it may be a range, or a date that needs its clock to be one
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
	secs, err := p.dateIn(y, month, value(dayOfMonth))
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

func yearAndMonth(y, month string) (string, int, bool) {
	m := isName(month, months)
	if m == 0 {
		m = value(digitsOfPart(month))
	}
	y = digitsOfPart(y)
	return y, m, (len(y) == 4 || len(y) == 2) && m >= 1 && m <= 12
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
