package stamp

import (
	"slices"
	"time"
)

// Memory is a parser's notation and what it remembers of its cells, as a checkpoint
// holds them. The names and types of its fields are that format.
type Memory struct {
	spelling    Spelling      `checkpoint:"spelling"`
	unit        time.Duration `checkpoint:"unit"`
	order       Order         `checkpoint:"order"`
	dash        savedDash     `checkpoint:"dash"`
	colonDigits int           `checkpoint:"colonDigits"`
	extras      []Extra       `checkpoint:"extras"`
	// doubtsCentury is false in a checkpoint of a reader that put every two-digit year
	// between 1969 and 2068. One that goes on from there does the same.
	doubtsCentury bool `checkpoint:"doubtsCentury"`

	digits    int   `checkpoint:"digits"`
	precise   bool  `checkpoint:"precise"`
	clock     int   `checkpoint:"clock"`
	past      past  `checkpoint:"past"`
	zoneless  bool  `checkpoint:"zoneless"`
	firstWall int64 `checkpoint:"firstWall"`
	year      int   `checkpoint:"year"`
	month     int   `checkpoint:"month"`
}

type savedDash struct {
	seen    bool `checkpoint:"seen"`
	sure    bool `checkpoint:"sure"`
	isRange bool `checkpoint:"isRange"`
	from    int  `checkpoint:"from"`
	to      int  `checkpoint:"to"`
}

// Memory returns a copy of all that the parser knows.
func (p *Parser) Memory() Memory {
	n, d := p.notation, p.dashes
	return Memory{
		spelling: n.Spelling, unit: n.Unit, order: n.Order, colonDigits: n.ColonDigits, extras: slices.Clone(n.Extras),
		dash:          savedDash{seen: d.seen, sure: d.sure, isRange: n.Dash == RangeDash, from: d.from, to: d.to},
		doubtsCentury: n.Century == 0,

		digits: p.digits, precise: p.precise, clock: p.clock, past: p.past,
		zoneless: p.zoneless, firstWall: p.firstWall, year: p.lastYear, month: p.lastMonth,
	}
}

// Extras returns those of the notation, which say which columns it is stated by.
func (m Memory) Extras() []Extra { return m.extras }

// Restore gives a new parser, whose notation is the [Stated] one, the memory of another.
func (p *Parser) Restore(m Memory) {
	n := &p.notation
	p.past = m.past
	if m.spelling == Open {
		return
	}
	n.Spelling, n.Unit, n.Order, n.ColonDigits = m.spelling, m.unit, m.order, m.colonDigits
	if m.dash.isRange {
		n.Dash = RangeDash
	} else if m.dash.seen {
		n.Dash = OffsetDash
	}
	if n.Century == 0 && !m.doubtsCentury {
		n.Century = posixCentury
	}
	p.dashes = dashEvidence{seen: m.dash.seen, sure: m.dash.sure, from: m.dash.from, to: m.dash.to}
	p.digits, p.precise, p.clock = m.digits, m.precise, m.clock
	p.zoneless, p.firstWall, p.lastYear, p.lastMonth = m.zoneless, m.firstWall, m.year, m.month
}
