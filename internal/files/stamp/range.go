package stamp

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/braid/braid/event"
)

const errDash = Doubt("shows that the rows before it were misread, as a range of times may look like a time with a UTC offset: give the option source.TimeLayout for an offset, or write ranges with spaces around the dash")

var (
	errBackwards = errors.New("is a range that ends before it begins")
	errNoRange   = errors.New("is not a range")
)

// written reads a date with an optional time of day, or a range of two.
func (p *Parser) written(s string) (event.Index, error) {
	// Once the dashes are sure to be offsets, they need no second look.
	if p.config.Layout == "" && (p.notation.Dash != OffsetDash || !p.dashes.sure) {
		if d, ok := findDash(s); ok {
			if p.notation.Dash == OpenDash {
				return 0, errOpen
			}
			if shown := p.dashes.add(d); shown != OpenDash && shown != p.notation.Dash {
				return 0, errDash
			}
			if p.notation.Dash == RangeDash {
				return p.span(s[:d.at], s[d.at+1:])
			}
		}
	}
	c, err := p.read(s)
	if err == nil {
		return p.index(c)
	}
	if from, to, ok := cutRange(s); ok && !isDoubt(err) {
		if i, rangeErr := p.span(from, to); !errors.Is(rangeErr, errNoRange) {
			return i, rangeErr
		}
	}
	return 0, err
}

func (p *Parser) read(s string) (civil, error) {
	if p.config.Layout != "" {
		return p.byLayout(s)
	}
	return p.civil(s)
}

// tightRange matches the ends of ranges that no offset looks like.
var tightRange = regexp.MustCompile(`(?i):\d\d:\d\d-\d\d?:\d\d:\d\d$|[ap]m-\d[\d:]+ ?[ap]m$`)

// cutRange cuts s at the middle one of its dashes or slashes, since each half
// may hold others.
func cutRange(s string) (from, to string, ok bool) {
	for _, sep := range [...]string{" - ", "–", " to ", "--", "/"} {
		if n := strings.Count(s, sep); n%2 == 1 {
			parts := strings.SplitAfterN(s, sep, n/2+2)
			to = parts[n/2+1]
			return strings.TrimSpace(s[:len(s)-len(to)-len(sep)]), strings.TrimSpace(to), true
		}
	}
	if tightRange.MatchString(s) {
		at := strings.LastIndexByte(s, '-')
		return s[:at], s[at+1:], true
	}
	return "", "", false
}

// span reads a range. Its end may be a time of day alone.
func (p *Parser) span(from, to string) (event.Index, error) {
	a, err := p.read(from)
	if isDoubt(err) {
		return 0, err
	} else if err != nil {
		return 0, errNoRange
	}
	b, err := p.read(to)
	if isDoubt(err) && !isTimeOfDay(to) {
		return 0, err
	}
	clockOnly := err != nil
	if clockOnly {
		var rest string
		b, rest, err = p.date(from)
		// In 9:00 - 10:00 PM, the start could be in either half of the day.
		if err != nil || rest == "" || hasHalfDay(to) != hasHalfDay(from) || p.timeOfDay(&b, to) != nil {
			return 0, errNoRange
		}
	}
	// A zone given for one end holds for both.
	switch {
	case a.zoned && !b.zoned:
		b.secs -= a.offset
	case b.zoned && !a.zoned:
		a.secs, a.zoned = a.secs-b.offset, true
	case a.zoneName == "":
		a.zoneName = b.zoneName
	}
	start, err := p.index(a)
	if err != nil || p.config.RangeStart {
		return start, err
	}

	clock := p.local
	if a.zoned || p.extras.zone.zoned {
		clock = localizer{}
	}
	secs := start.Time().Unix()
	length := clock.length(secs, b.secs-a.secs)
	if clockOnly && (length < 0 || length == 0 && b.nanos <= a.nanos) {
		length = clock.length(secs, b.secs-a.secs+day)
	}
	end, err := event.FromTime(time.Unix(secs+length, b.nanos))
	switch {
	case err != nil:
		return 0, errRange
	case end < start:
		return 0, errBackwards
	}
	return end, nil
}

func isDoubt(err error) bool {
	_, is := errors.AsType[Doubt](err)
	return is
}

func hasHalfDay(s string) bool {
	s = strings.ToUpper(s)
	return strings.HasSuffix(s, "AM") || strings.HasSuffix(s, "PM")
}

// dashed is a cell that ends as 01:00-02:00 does. That is a range of one hour,
// or one o'clock at two hours behind UTC.
type dashed struct {
	at       int  // of the dash
	from, to int  // in minutes
	iso      bool // a T stands in front
}

var dashedEnd = regexp.MustCompile(`(^|[ Tt_])(?:(\d\d?):(\d\d)-(\d\d?):(\d\d)|(\d\d)(\d\d)-(\d\d)(\d\d))$`)

func findDash(s string) (dashed, bool) {
	at := strings.LastIndexByte(s, '-')
	if n := len(s) - at - 1; at < 4 || n != 4 && n != 5 {
		return dashed{}, false
	}
	m := dashedEnd.FindStringSubmatch(s[max(0, at-len(" 00:00")):])
	if m == nil {
		return dashed{}, false
	}
	// Only one of the two spellings has matched, and the other's parts are empty.
	from, to := 60*value(m[2]+m[6])+value(m[3]+m[7]), 60*value(m[4]+m[8])+value(m[5]+m[9])
	return dashed{at, from, to, strings.EqualFold(m[1], "T")}, true
}

// mayBeOffset reports whether clocks anywhere are that far behind UTC.
func (d dashed) mayBeOffset() bool {
	switch d.to {
	case 0, 12 * 60:
		return d.iso
	case 2*60 + 30, 3*60 + 30, 4*60 + 30, 9*60 + 30:
		return true
	}
	return d.to%60 == 0 && d.to < 12*60
}

// dashEvidence is what the dashed cells of one column have shown.
type dashEvidence struct {
	seen, sure bool
	from, to   int // of the last one
}

// add takes in the next dashed cell, and returns the meaning if this is the first
// cell to show it. An offset stays as the time moves on, and the end of a range
// moves with its start.
func (e *dashEvidence) add(d dashed) Dash {
	if e.sure {
		return OpenDash
	}
	shown := OpenDash
	moved, length := e.seen && d.from != e.from, d.to-d.from
	switch {
	case !d.mayBeOffset(), moved && (d.from == e.to || length == e.to-e.from) && d.to != e.to:
		shown = RangeDash
	case moved && d.to == e.to:
		shown = OffsetDash
	}
	*e = dashEvidence{seen: true, sure: shown != OpenDash, from: d.from, to: d.to}
	return shown
}
