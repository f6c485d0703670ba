// Package stamp reads the index cells of a file, in the spellings that people
// use for times and ticks, and writes times as RFC 3339.
package stamp

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/number"
)

// Order says which of day and month comes first in a date such as 01/02/2024.
type Order uint8

// The orders of day and month.
const (
	Unsettled Order = iota
	DayFirst
	MonthFirst
)

// Config overrides what a [Parser] would learn from the first cell.
type Config struct {
	Layout string         // as for time.Parse
	Zone   *time.Location // of times that name none; nil is UTC
	Order  Order
	Unit   time.Duration // numbers count this unit since 1970
	Serial bool          // numbers count days as a spreadsheet does
	Ticks  bool          // numbers are ticks
	Times  bool          // numbers are never ticks
	// Unsorted says that a time may be earlier than the one before it.
	Unsorted bool
	// RangeStart stamps a range of times at its start, not at its end.
	RangeStart bool
}

// SaysTimes reports whether a setting makes sense only for times.
func (c Config) SaysTimes() bool {
	return c.Times || c.Serial || c.Layout != "" || c.Unit != 0 || c.Zone != nil || c.Order != Unsettled || c.RangeStart
}

// Doubt is an error that no other row of the file would escape: the cell can
// be read in more than one way, and only an option can say which.
type Doubt string

func (d Doubt) Error() string { return string(d) }

// ErrOrder is the error for a date whose day and month could be swapped.
const ErrOrder = Doubt("could have the day or the month first, and the opening rows do not settle it: give the option source.DayFirst or source.MonthFirst")

var (
	errEmpty  = errors.New("is empty, but every row needs an index")
	errSyntax = errors.New("is not a time in a known spelling: if it is one, describe it with the option source.TimeLayout")
	errRange  = errors.New("is out of range: an index holds times from 1677-09-21 to 2262-04-11")
)

// spelling is saved in checkpoints, so its values must not change.
type spelling uint8

const (
	unlearnt spelling = iota
	calendar          // 2024-03-14 09:30, 20240314
	epoch
	ticks
	serial
	layout
)

// Parser reads the index cells of one file, in file order. Its errors complete
// a sentence that begins with the cell.
type Parser struct {
	Memory
	config    Config
	zoneGiven bool  // even if it is UTC
	stated    int64 // the offset in the column's name, in seconds
	hasStated bool

	day     string // the last date that iso read
	daySecs int64
	local   localizer
}

// Memory is all that a [Parser] has learnt from its cells. It is a plain value,
// which a checkpoint can hold.
type Memory struct {
	order    Order
	spelling spelling
	unit     time.Duration // that numbers count; 0 if their digits tell
	digits   int           // of the last number
	precise  bool          // a number with an exponent has shown that no digits were cut
	clock    int           // digits in a time of day that has no colons
	dash     dashMeaning
	past     past

	zoneless  bool  // a time has been read with no zone to put it in
	firstWall int64 // the first such time
}

// New returns a parser for one column.
func New(c Config) *Parser {
	p := &Parser{Memory: Memory{order: c.Order, unit: c.Unit}, zoneGiven: c.Zone != nil}
	if c.Zone == time.UTC {
		c.Zone = nil
	}
	p.config, p.local = c, localizer{zone: c.Zone, unsorted: c.Unsorted}
	return p
}

// Zoneless reports whether times have been taken for UTC only because nothing
// gave their zone. If so, it returns the first of them too.
func (p *Parser) Zoneless() (first time.Time, ok bool) {
	return time.Unix(p.firstWall, 0), p.zoneless && !p.zoneGiven && !p.hasStated
}

// Kind returns the kind of the indexes, once a cell has been read.
func (p *Parser) Kind() event.Kind {
	switch p.spelling {
	case unlearnt:
		return event.Unknown
	case ticks:
		return event.Ticks
	}
	return event.Times
}

// Settle fixes the order of day and month if the date in s shows it.
func (p *Parser) Settle(s string) bool {
	probe := Parser{}
	if _, _, err := probe.date(strings.TrimSpace(s)); err == nil && probe.order != Unsettled {
		p.order = probe.order
		return true
	}
	return false
}

// Parse reads the next cell.
func (p *Parser) Parse(s string) (event.Index, error) {
	switch p.spelling {
	case calendar:
		if secs, nanos, zoned, ok := p.iso(s); ok && zoned {
			return indexAt(secs, nanos)
		} else if ok {
			return p.onWall(secs, nanos, "")
		}
	case epoch, ticks:
		if n, count := number.Digits(s, 0); count == len(s) && count == p.digits && count > 0 && s[0] != '0' {
			if i, ok := p.whole(n); ok {
				return i, nil
			}
		}
	}
	if s = strings.TrimSpace(s); s == "" {
		return 0, errEmpty
	}
	if p.config.Layout == "" {
		s = unsigned(s)
	}
	sp := p.spelling
	if sp == unlearnt {
		var err error
		if sp, err = p.learn(s); err != nil {
			return 0, err
		}
	}
	i, err := p.parseAs(sp, s)
	if err == nil {
		p.spelling = sp
	}
	return i, err
}

func (p *Parser) parseAs(sp spelling, s string) (event.Index, error) {
	switch sp {
	case epoch:
		return p.epoch(s)
	case ticks:
		return p.ticks(s)
	case serial:
		c, err := serialDate(s)
		if err != nil {
			return 0, err
		}
		return p.index(c)
	}
	return p.written(s)
}

func (p *Parser) byLayout(s string) (civil, error) {
	// Only a time with no zone of its own depends on the location given.
	t, err := time.ParseInLocation(p.config.Layout, s, time.UTC)
	if err != nil {
		return civil{}, fmt.Errorf("does not fit the layout %q of the option source.TimeLayout", p.config.Layout)
	}
	other, _ := time.ParseInLocation(p.config.Layout, s, elsewhere)
	name, offset := t.Zone()
	if t.Year() == 0 && t.YearDay() == 1 {
		t, other = t.AddDate(1970, 0, 0), other.AddDate(1970, 0, 0)
	}
	c := civil{secs: t.Unix(), nanos: int64(t.Nanosecond()), zoned: t.Equal(other), offset: int64(offset)}
	// The time package takes a zone name that it does not know for UTC.
	if c.zoned && name != "" && name != "UTC" && name != "GMT" && !hasOffset(p.config.Layout) {
		if offset != 0 { // GMT+3, whose offset it does not apply
			c.secs -= int64(offset)
		} else {
			c.zoned, c.zoneName = false, name
		}
	}
	return c, nil
}

var elsewhere = time.FixedZone("", 3600)

func hasOffset(layout string) bool {
	return strings.Contains(layout, "-07") || strings.Contains(layout, "Z07")
}

func (p *Parser) index(c civil) (event.Index, error) {
	if c.zoned {
		return indexAt(c.secs, c.nanos)
	}
	return p.onWall(c.secs, c.nanos, c.zoneName)
}

// indexAt returns the index of a time in UTC.
func indexAt(secs, nanos int64) (event.Index, error) {
	if secs > math.MinInt64/1_000_000_000 && secs < math.MaxInt64/1_000_000_000 {
		return event.Index(secs*1e9 + nanos), nil
	}
	i, err := event.FromTime(time.Unix(secs, nanos))
	if err != nil {
		return 0, errRange
	}
	return i, nil
}
