package stamp

import (
	"errors"
	"strings"
	"time"
)

// Extra is what a cell adds to the time in the cells before it. Checkpoints hold its values.
type Extra uint8

// The extras.
const (
	NoExtra Extra = iota
	HalfDay       // AM or PM
	Zone          // an offset, a number of hours or a zone's name
	Seconds
	Millis
	Micros
	Nanos
)

// Unit returns what the cell counts, or 0 if it is no count.
func (e Extra) Unit() time.Duration {
	return [...]time.Duration{Seconds: time.Second, Millis: time.Millisecond, Micros: time.Microsecond, Nanos: time.Nanosecond}[e]
}

// Count reads a cell that counts e's unit. It must be less than a second or, for
// seconds, than a minute.
func (e Extra) Count(s string) (time.Duration, bool) {
	limit := time.Second
	if e == Seconds {
		limit = time.Minute
	}
	if s == "" || len(s) > 9 || digitsOf(s) != s {
		return 0, false
	}
	d := time.Duration(value(s)) * e.Unit()
	return d, d < limit
}

var (
	errHalfDay  = errors.New("has neither AM nor PM in the column for that, or one that does not fit its hour")
	errNotZone  = errors.New("has neither a UTC offset nor a zone in the column for that: if that is no part of the time, give the option source.TimeZone")
	errNotPart  = errors.New("has no whole count of seconds, or of their parts, in the column for that")
	errTwoZones = errors.New("gives its zone twice")
)

// extras is what the extra cells of the row that is being read say.
type extras struct {
	any   bool
	half  byte // 'a', 'p' or 0
	zone  civil
	finer time.Duration
}

// readExtras reads the cells that hold the kinds of extra given.
func readExtras(kinds []Extra, cells []string) (extras, error) {
	x := extras{any: true}
	for i, s := range cells {
		switch kinds[i] {
		case HalfDay:
			if !IsHalfDay(s) {
				return x, errHalfDay
			}
			x.half = s[0] | 0x20
		case Zone:
			if !x.zone.zoneCell(s) {
				return x, errNotZone
			}
		default:
			d, ok := kinds[i].Count(s)
			if !ok {
				return x, errNotPart
			}
			x.finer += d
		}
	}
	return x, nil
}

// IsHalfDay reports whether s is AM or PM.
func IsHalfDay(s string) bool {
	s = strings.ReplaceAll(s, ".", "")
	return strings.EqualFold(s, "AM") || strings.EqualFold(s, "PM")
}

// zoneCell applies a cell that holds nothing but a zone.
func (c *civil) zoneCell(s string) bool {
	switch hours := digitsOf(s); {
	case lettersOf(s) != "" && strings.Contains(s, "/"):
		s = "[" + s + "]"
	case hours != "":
		s = "+" + s
	}
	if whole, ok := strings.CutSuffix(s, ".0"); ok {
		s = whole
	}
	return c.zone(s) == nil
}

// addTo completes a time with the extras.
func (x *extras) addTo(c *civil) error {
	if x.half != 0 {
		// An hour on the 24-hour clock is left as it is.
		hour := ((c.secs+c.offset)%day + day) % day / 3600
		switch {
		case x.half == 'a' && hour > 12, x.half == 'p' && hour == 0:
			return errHalfDay
		case x.half == 'a' && hour == 12:
			c.secs -= day / 2
		case x.half == 'p' && hour < 12:
			c.secs += day / 2
		}
	}
	if z := x.zone; z.zoned || z.zoneName != "" {
		if c.zoned && (!z.zoned || c.offset != z.offset) {
			return errTwoZones
		}
		if !c.zoned {
			c.secs, c.zoned, c.offset, c.zoneName = c.secs-z.offset, z.zoned, z.offset, z.zoneName
		}
	}
	nanos := c.nanos + int64(x.finer)
	c.secs, c.nanos = c.secs+nanos/1e9, nanos%1e9
	return nil
}
