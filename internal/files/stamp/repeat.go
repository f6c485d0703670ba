package stamp

import (
	"errors"
	"fmt"
	"iter"
	"time"
)

// When the clocks go back, an hour comes twice, and only the order of the rows
// tells the two passes apart. A row is taken for the first pass until the wall
// clock steps back. If the rows leave the hour without having shown both passes,
// that was a guess, and it is refused.

// past is what a parser remembers of the times before this one, in UTC.
type past struct {
	seen bool `checkpoint:"seen"`
	// The last time.
	last  int64        `checkpoint:"last"`
	nanos int64        `checkpoint:"nanos"`
	step  int64        `checkpoint:"step"` // its distance from the one before
	run   int          `checkpoint:"run"`  // rows in a row with that time
	hour  repeatedHour `checkpoint:"hour"`
}

// repeatedHour describes the rows so far in an hour that occurs twice.
type repeatedHour struct {
	open    bool  `checkpoint:"open"`
	refused bool  `checkpoint:"refused"`
	entry   int64 `checkpoint:"entry"` // the time of its first row
	// gap, step and run describe the row before the hour: how long before entry
	// it came, and its step and run. With no such row, run is 0.
	gap  int64 `checkpoint:"gap"`
	step int64 `checkpoint:"step"`
	run  int   `checkpoint:"run"`
	// Rows, and distinct times among them.
	rows  int `checkpoint:"rows"`
	times int `checkpoint:"times"`
	// Which passes have been seen.
	first  bool  `checkpoint:"first"`
	second bool  `checkpoint:"second"`
	back   int64 `checkpoint:"back"` // how far the wall clock stepped back
}

func (p *past) add(t, nanos int64) {
	if !p.seen || t != p.last || nanos != p.nanos {
		p.run = 0
	}
	if p.seen {
		p.step = t - p.last
	}
	p.seen, p.last, p.nanos = true, t, nanos
	p.run++
}

// choose picks the first or the second pass through a repeated hour.
func (p *past) choose(first, second, nanos int64, unsorted bool) (int64, bool) {
	h := &p.hour
	if !h.open || abs(first-h.entry) > day {
		*h = repeatedHour{open: true, entry: first, step: p.step, run: p.run}
	}
	pick := p.inOrder
	if unsorted {
		pick = p.nearest
	}
	t, ok := pick(first, second)
	if !ok || h.refused {
		h.refused = true
		return 0, false
	}
	if h.rows == 0 {
		h.entry, h.gap = t, t-p.last
	}
	if t != p.last || nanos != p.nanos {
		h.times++
	}
	h.rows++
	h.first, h.second = h.first || t == first, h.second || t == second
	return t, true
}

// inOrder picks the pass for rows that are in order of time.
func (p *past) inOrder(first, second int64) (int64, bool) {
	switch h := &p.hour; {
	case h.second:
		// A longer step back than the first shows that one was mere disorder.
		return second, h.back > 0 && p.last-second <= h.back
	case p.seen && first < p.last:
		h.back = p.last - first
		return second, true
	case h.rows == 1 && h.run == 1 && first == p.last && p.step == second-first:
		return second, true // one row an hour shows the same time twice
	}
	return first, true
}

// nearest picks the pass that goes on from the rows before, in either direction.
func (p *past) nearest(first, second int64) (int64, bool) {
	shift, next := second-first, p.last
	if abs(p.step) <= shift {
		next += p.step
	}
	t := first
	if abs(second-next) < abs(first-next) {
		t = second
	}
	return t, p.seen && abs(t-next) < shift/2
}

// leave ends the hour at a row of time t, and reports whether its rows were
// settled.
func (p *past) leave(t int64) bool {
	h := p.hour
	p.hour = repeatedHour{}
	gap := t - p.last
	switch {
	case h.refused, h.first && h.second:
		return true
	case h.run == 0:
		return false
	case (gap > 0) != (h.gap > 0):
		return true // unsorted rows went back out the way they came in
	}
	// Sparse rows skip a pass. Even steps in and out show which, and a daily job
	// runs in the first.
	return gap == h.gap || h.times == 1 && h.gap%day == 0
}

// mayEnd reports whether the rows are settled if there are no more. Those in the
// first pass are, if they go on from the rows before at the same pace.
func (p *past) mayEnd() bool {
	h := &p.hour
	if !h.open || h.refused || h.second {
		return true
	}
	return h.run > 0 && (h.gap <= 3600 || h.gap == h.step) && h.rows < 2*h.run*h.times
}

// twiceError refuses a time in a repeated hour, or the first after such an hour.
type twiceError struct {
	zone   *time.Location
	passed bool
}

func (e twiceError) Error() string {
	const cause = "occurs twice in %s, where the clocks went back, and the rows do not show which is meant"
	if e.passed {
		return fmt.Sprintf("comes after rows that may be an hour off, since their time "+cause, e.zone)
	}
	return fmt.Sprintf(cause, e.zone)
}

// InNewRepeat reports whether the last cell began an hour that occurs twice.
func (p *Parser) InNewRepeat() bool { return p.past.hour.rows == 1 && !p.past.hour.refused }

// Foresee refuses the repeated hour that the last cell began, if the rows ahead
// do not settle it, so that none of them is given a wrong time. ahead reads those
// rows with the parser given, yielding each one's error, and then [ErrEnd] if it
// reaches the end of the file.
func (p *Parser) Foresee(ahead func(*Parser) iter.Seq[error]) error {
	probe := *p
	for err := range ahead(&probe) {
		_, twice := errors.AsType[twiceError](err)
		if twice || errors.Is(err, ErrEnd) && !probe.past.mayEnd() {
			p.past.hour.refused = true
			return twiceError{zone: p.local.zone}
		}
		if !probe.past.hour.open {
			break
		}
	}
	return nil
}

// ErrEnd tells [Parser.Foresee] that the file has no more rows.
var ErrEnd = errors.New("no more rows")

// Finish reports a file that ended in a repeated hour without settling it.
func (p *Parser) Finish() error {
	if p.past.mayEnd() {
		return nil
	}
	return fmt.Errorf("the time of the last row %w", twiceError{zone: p.local.zone})
}

func abs(n int64) int64 { return max(n, -n) }
