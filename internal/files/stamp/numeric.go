package stamp

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/number"
)

const errFraction = Doubt("is neither a whole tick nor an epoch time of 10, 13, 16 or 19 digits: give its unit with the option source.EpochUnit, or use source.SerialDates or source.NoIndex")

var (
	errNotEpoch = errors.New("is not an epoch time of 10, 13, 16 or 19 digits like the rows before it: if the column has one unit, give the option source.EpochUnit or source.Ticks")
	errNotTick  = errors.New("is not a tick, which is a whole number that fits an int64")
	errBecame   = errors.New("looks like an epoch time, but the rows before it were ticks: if the column has one unit, give the option source.EpochUnit or source.Ticks")
	errRounded  = errors.New("has lost digits, as when a spreadsheet saves a long number: export the column in full")
	errNotCount = errors.New("is not a number")
)

// unitOf gives the unit of an epoch time by its number of digits.
func unitOf(digits int) time.Duration {
	switch digits {
	case 10:
		return time.Second
	case 13:
		return time.Millisecond
	case 16:
		return time.Microsecond
	case 19:
		return time.Nanosecond
	}
	return 0
}

// whole scales an unsigned integer that has as many digits as the last.
func (p *Parser) whole(n uint64) (event.Index, bool) {
	unit := p.notation.Unit
	if p.notation.Spelling == Ticks {
		unit = 1
	} else if unit == 0 {
		unit = unitOf(p.digits)
	}
	hi, lo := bits.Mul64(n, uint64(unit))
	return event.Index(lo), hi == 0 && lo <= math.MaxInt64 && p.digits <= 19
}

func (p *Parser) epoch(s string) (event.Index, error) {
	d, ok := number.Split(s)
	unit := p.notation.Unit
	if unit == 0 {
		// Each cell gives its own unit, so a change midway is read rightly.
		if unit = unitOf(len(d.Whole)); !ok || unit == 0 || d.Sign != "" {
			return 0, errNotEpoch
		}
		if p.precise = p.precise || d.Mantissa > 6; d.Mantissa > 0 && !p.precise {
			return 0, errRounded
		}
	} else if !ok {
		return 0, errNotCount
	}
	n, ok := scale(d, unit)
	if !ok {
		return 0, fmt.Errorf("in units of %v %w; see the options source.EpochUnit and source.Ticks", unit, errRange)
	}
	if n > math.MaxInt64-int64(p.extras.finer) {
		return 0, errRange
	}
	p.digits = len(d.Whole)
	return event.Index(n + int64(p.extras.finer)), nil
}

func (p *Parser) ticks(s string) (event.Index, error) {
	d, ok := number.Split(s)
	n, fits := scale(d, 1)
	if ok && !p.notation.OnlyTicks && !allZeros(d.Fraction) {
		return 0, errFraction // such as seconds that began at 0.0
	}
	if !ok || !fits || !allZeros(d.Fraction) {
		return 0, errNotTick
	}
	digits := len(d.Whole)
	if !p.notation.OnlyTicks && d.Sign == "" && unitOf(digits) != 0 && digits > p.digits+1 {
		return 0, errBecame
	}
	p.digits = digits
	return event.Index(n), nil
}

// scale returns d times unit, rounded to the nearest integer.
func scale(d number.Decimal, unit time.Duration) (int64, bool) {
	if len(d.Whole) > 19 {
		return 0, false
	}
	whole, _ := number.Digits(d.Whole, 0)
	over, n := bits.Mul64(whole, uint64(unit))
	if d.Fraction != "" {
		fraction, places := number.Digits(d.Fraction[:min(len(d.Fraction), 18)], 0)
		one := uint64(math.Pow10(places))
		hi, lo := bits.Mul64(fraction, uint64(unit))
		part, rest := bits.Div64(hi, lo, one)
		var carry uint64
		n, carry = bits.Add64(n, part, 2*rest/one)
		over |= carry
	}
	if d.Sign != "" {
		return int64(-n), over == 0 && n <= 1<<63
	}
	return int64(n), over == 0 && n < 1<<63
}

// Spreadsheets count days from 1899-12-30. These are 1 January of three years.
const serial1970, serial2000, serial2040 = 25569, 36526, 51136

// serialDate rounds to the millisecond, the finest time a spreadsheet keeps.
func serialDate(s string) (civil, error) {
	d, ok := number.Split(s)
	ms, fits := scale(d, 86400e3)
	if !ok || !fits {
		return civil{}, errNotCount
	}
	if ms < 61*86400e3 {
		return civil{}, errors.New("is before March 1900, where spreadsheets disagree on the date")
	}
	return civil{secs: ms/1e3 - serial1970*86400, nanos: ms % 1e3 * 1e6}, nil
}

func allZeros(s string) bool {
	for i := range len(s) {
		if s[i] != '0' {
			return false
		}
	}
	return true
}
