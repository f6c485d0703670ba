package stamp

import (
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/number"
)

// This file and classify.go hold all of the package's guesses.

// Column is what [Detect] looks at.
type Column struct {
	Name string
	// Cells iterates over the column, from the cell that is to be read next. Unless it
	// is told to wait, it stops at the last that has arrived.
	Cells func(wait bool) iter.Seq[string]
}

// openingCells is how many cells may show how a column is spelled.
const openingCells = 1000

// opening iterates over the column's first cells, made ready for parsing.
func (c Column) opening(wait bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		n := 0
		for s := range c.Cells(wait) {
			n++
			if n > openingCells || !yield(unsigned(strings.TrimSpace(s))) {
				return
			}
		}
	}
}

func (c Column) first() string {
	for s := range c.opening(false) {
		return s
	}
	return ""
}

// Detect fills in the open fields of n that the column's first cell depends on, as
// far as the cells show them. It waits for more cells only if the first leaves a doubt.
func Detect(c Config, n Notation, column Column) (Notation, error) {
	first := column.first()
	if n.Spelling == Open {
		if first == "" {
			return n, ErrEmpty
		}
		var err error
		if n.Spelling, n.Unit, err = detectSpelling(c, n, column); err != nil {
			return n, err
		}
	}
	if n.Spelling != Calendar {
		return n, nil
	}
	if d, ok := findDash(first); ok && n.Dash == OpenDash {
		n.Dash = detectDash(d, c.RangeStart, column.opening(d.to > d.from))
	}
	if colonFraction(first) != "" && n.ColonDigits == 0 {
		n.ColonDigits = detectColonDigits(column.opening(false))
	}
	if n.Order == Unsettled && dependsOnOrder(first) {
		n.Order = detectOrder(column.Cells(true))
	}
	return n, nil
}

const (
	errSerial = Doubt("could be a spreadsheet's serial date or a tick: give the option source.SerialDates or source.Ticks")
	errHours  = Doubt(`could be seconds since 1970 or a date with an hour: give the option source.EpochUnit, or source.TimeLayout with "2006010215"`)
	errUnit   = Doubt("is not an epoch time of 10, 13, 16 or 19 digits: give its unit with the option source.EpochUnit")
)

// detectSpelling goes by the options, then by a unit in the column's name, and
// then by the first cell.
func detectSpelling(c Config, n Notation, column Column) (Spelling, time.Duration, error) {
	switch {
	case c.Layout != "":
		return ByLayout, 0, nil
	case n.OnlyTicks:
		return Ticks, 0, nil
	case c.Serial:
		return Serial, 0, nil
	case n.Unit != 0:
		return Counted, n.Unit, nil
	}
	first := column.first()
	d, numeric := number.Split(first)
	if !numeric || isCompact(first) {
		return Calendar, 0, nil
	}
	spelling, err := spellingOfNumber(c, first, d)
	named := unitIn(column.Name)
	switch {
	case named == 0:
	case spelling == Counted && named >= unitOf(len(d.Whole)): // the digits are the better guide
	case spelling == Ticks && !hasFraction(column.opening(false)):
	default:
		return Counted, named, nil
	}
	return spelling, 0, err
}

// spellingOfNumber judges the number s, which d takes apart, by its size.
func spellingOfNumber(c Config, s string, d number.Decimal) (Spelling, error) {
	n, _ := strconv.ParseInt(d.Sign+d.Whole, 10, 64)
	switch {
	case len(s) == 10 && n >= 1990e6 && n < 2040e6 && isCompact(s+"00"):
		return Open, errHours
	case d.Sign == "" && unitOf(len(d.Whole)) != 0:
		return Counted, nil
	case n >= serial2000 && n < serial2040:
		return Open, errSerial
	case !allZeros(d.Fraction):
		return Open, errFraction
	case c.Times || c.Zone != nil && c.Zone != time.UTC:
		return Open, errUnit
	}
	return Ticks, nil
}

func hasFraction(cells iter.Seq[string]) bool {
	for s := range cells {
		if d, ok := number.Split(s); ok && !allZeros(d.Fraction) {
			return true
		}
	}
	return false
}

// detectDash takes the first meaning that the cells show. If they show none, up to
// an hour is a range.
func detectDash(first dashed, rangeExpected bool, cells iter.Seq[string]) Dash {
	var evidence dashEvidence
	for s := range cells {
		if d, ok := findDash(s); ok {
			if meaning := evidence.add(d); meaning != OpenDash {
				return meaning
			}
		}
	}
	if length := first.to - first.from; rangeExpected || !first.iso && length > 0 && length <= 60 {
		return RangeDash
	}
	return OffsetDash
}

var afterThirdColon = regexp.MustCompile(`\d:\d\d?:\d\d?:(\d+)`)

// colonFraction returns the 250 of 12:00:01:250, or "".
func colonFraction(s string) string {
	if m := afterThirdColon.FindStringSubmatch(s); m != nil {
		return m[1]
	}
	return ""
}

// detectColonDigits goes by the longest fraction, since some logs drop the zeros in
// front: their :11 is 11 ms. Fractions that are padded to two digits, or never have
// more, may be hundredths or frames, and stay open.
func detectColonDigits(cells iter.Seq[string]) int {
	// Nine in ten milliseconds have three digits, so this many with fewer are no chance.
	const enough = 8
	longest, count, padded := 0, 0, false
	for s := range cells {
		if fraction := colonFraction(s); fraction != "" {
			longest, count = max(longest, len(fraction)), count+1
			padded = padded || len(fraction) == 2 && fraction[0] == '0'
		}
	}
	switch {
	case longest == 3, longest == 6, longest == 9:
		return longest
	case longest < 3 && !padded && count < enough:
		return 3
	}
	return 0
}

// dateError returns the first error among the dates in s, which may be a range, if
// day and month are taken to be in the order given.
func dateError(s string, order Order) error {
	p := New(Config{FirstYear: leapYear}, Notation{Order: order})
	_, _, err := p.date(s)
	if _, to, isRange := cutRange(s); isRange && err == nil {
		_, _, err = p.date(to)
	}
	return err
}

// leapYear stands in where a date's year does not matter.
const leapYear = 2000

func dependsOnOrder(s string) bool { return errors.Is(dateError(s, Unsettled), errOrder) }

// detectOrder goes by the first date that only one order can read.
func detectOrder(cells iter.Seq[string]) Order {
	for s := range cells {
		s = strings.TrimSpace(s)
		if errors.Is(dateError(s, MonthFirst), errNotMonth) {
			return DayFirst
		}
		if errors.Is(dateError(s, DayFirst), errNotDay) {
			return MonthFirst
		}
	}
	return Unsettled
}
