// Package stamp reads the index cells of a file, in the spellings that people
// use for times and ticks, and writes times as RFC 3339.
//
// [Classify] and [Detect] guess how cells are written. A [Parser] follows the
// [Notation] that they found, and guesses nothing.
package stamp

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/number"
)

// Doubt is an error that no other row of the file would escape: the cell can be read
// in more than one way. Unless [Detect] can settle that, only an option can.
type Doubt string

func (d Doubt) Error() string { return string(d) }

const errOpen = Doubt("is in a column whose spelling is not known yet")

// ErrEmpty is the error for a cell with nothing in it.
var ErrEmpty = errors.New("is empty, but every row needs an index")

var (
	errSyntax = errors.New("is not a time in a known spelling: if it is one, describe it with the option source.TimeLayout")
	errRange  = errors.New("is out of range: an index holds times from 1677-09-21 to 2262-04-11")
)

// Parser reads the index cells of one file, in file order. Its errors complete
// a sentence that begins with the cell.
type Parser struct {
	notation   Notation
	config     Config
	layoutYear layoutYear

	// What the cells so far were like, to refuse one that breaks with them.
	digits  int  // of the last number
	precise bool // a number with an exponent has shown that no digits were cut
	clock   int  // digits in a time of day that has no colons
	dashes  dashEvidence

	// Where the cells so far were, to place one that leaves out its year or offset.
	lastYear, lastMonth int
	past                past
	zoneless            bool  // a time has been read with no zone to put it in
	firstWall           int64 // the first such time

	extras  extras // of the cell that is being read
	day     string // the last date that was read
	daySecs int64
	local   localizer
}

// New returns a parser for one column.
func New(c Config, n Notation) *Parser {
	p := &Parser{notation: n, config: c, local: localizer{unsorted: c.Unsorted}}
	if c.Zone != time.UTC {
		p.local.zone = c.Zone
	}
	if c.Layout != "" {
		p.layoutYear = yearOfLayout(c.Layout)
	}
	return p
}

// Notation returns what the parser follows.
func (p *Parser) Notation() Notation { return p.notation }

// Follow makes the parser follow n from the next cell on.
func (p *Parser) Follow(n Notation) { p.notation, p.day = n, "" }

// Zoneless reports whether times have been taken for UTC only because nothing
// gave their zone. If so, it returns the first of them too.
func (p *Parser) Zoneless() (first time.Time, ok bool) {
	return time.Unix(p.firstWall, 0), p.zoneless && p.config.Zone == nil && !p.notation.HasOffset
}

// Kind returns the kind of the indexes that are written so.
func (n Notation) Kind() event.Kind {
	switch n.Spelling {
	case Open:
		return event.Unknown
	case Ticks:
		return event.Ticks
	}
	return event.Times
}

// Parse reads the next cell of a time that stands in one.
func (p *Parser) Parse(s string) (event.Index, error) {
	switch p.notation.Spelling {
	case Calendar:
		if secs, nanos, zoned, ok := p.iso(s); ok && zoned {
			return indexAt(secs, nanos)
		} else if ok {
			return p.onWall(secs, nanos, "")
		}
	case Counted, Ticks:
		if n, count := number.Digits(s, 0); count == len(s) && count == p.digits && count > 0 && s[0] != '0' {
			if i, ok := p.whole(n); ok {
				return i, nil
			}
		}
	}
	return p.parseAny(strings.TrimSpace(s))
}

// parseAny is Parse without the short cuts, which know of no extras.
func (p *Parser) parseAny(s string) (event.Index, error) {
	if s == "" {
		return 0, ErrEmpty
	}
	if p.config.Layout == "" {
		s = unsigned(s)
	}
	switch p.notation.Spelling {
	case Open:
		return 0, errOpen
	case Counted:
		return p.epoch(s)
	case Ticks:
		return p.ticks(s)
	case Serial:
		c, err := serialDate(s)
		if err != nil {
			return 0, err
		}
		return p.index(c)
	}
	return p.written(s)
}

// index completes c with the row's extras, and returns its index.
func (p *Parser) index(c civil) (event.Index, error) {
	if p.extras.any {
		if p.extras.zone.zoneName != "" && p.local.zone == nil {
			return 0, Doubt(errNoLocation(p.extras.zone.zoneName).Error()) // every row has a zone, so skipping is no way out
		}
		if err := p.extras.addTo(&c); err != nil {
			return 0, err
		}
	}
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

// unsigned takes the plus sign off a number.
func unsigned(s string) string {
	if len(s) > 1 && s[0] == '+' && s[1] != '-' {
		return s[1:]
	}
	return s
}
