package civil

import "time"

// Hours are opening hours. Each day that is open has one session, which may run
// into the next day.
type Hours struct {
	Zone *time.Location
	// Open and Close are readings from the midnight that begins the session's day.
	// Close lies after Open, by a day at most.
	Open, Close time.Duration
	// Weekdays has at least one day that is true.
	Weekdays [7]bool
	// Closes replaces Close on some days, which are the readings of their midnights.
	// A day whose close is Open is a holiday.
	Closes map[time.Time]time.Duration
}

// Period is a session, or the time between two: [Start, End).
type Period struct {
	Start, End time.Time
	Open       bool

	zone    *time.Location
	opening time.Time // the reading from which the bars of a session count
}

// session returns the session of a day. If there is none, it is not Open.
func (h *Hours) session(day time.Time) Period {
	closing, special := h.Closes[day]
	if !special {
		closing = h.Close
	}
	if !h.Weekdays[day.Weekday()] || closing == h.Open {
		return Period{}
	}
	p := Period{zone: h.Zone, opening: day.Add(h.Open)}
	p.Start, p.End = Reached(h.Zone, p.opening), Reached(h.Zone, day.Add(closing))
	p.Open = p.Start.Before(p.End) // the clocks may skip all of it
	return p
}

// Around returns the period that holds t.
func (h *Hours) Around(t time.Time) Period {
	// The search starts tomorrow, which has begun already if the clocks were put
	// back over midnight.
	day := Reading(h.Zone, t).Truncate(Day).Add(Day)
	before := h.session(day)
	for !before.Open || before.Start.After(t) {
		day = day.Add(-Day)
		before = h.session(day)
	}
	if t.Before(before.End) {
		return before
	}
	var after Period
	for !after.Open {
		day = day.Add(Day)
		after = h.session(day)
	}
	return Period{Start: before.End, End: after.Start}
}

// Bar returns the ends of the bar that holds t, in a session that does. Bars are
// cut wherever the clocks read the opening plus a multiple of the width, or skip
// such a reading. So they keep their local times when the clocks change.
func (p Period) Bar(t time.Time, width time.Duration) (start, end time.Time) {
	if width >= Day {
		return p.Start, p.End
	}
	return p.cutAtOrBefore(t, width), p.cutAfter(t, width)
}

// count returns how many whole widths the clocks at t are past the opening, and
// what is left over. The count is negative if they were put back behind it.
func (p Period) count(t time.Time, width time.Duration) (whole int64, rest time.Duration) {
	since := Reading(p.zone, t).Sub(p.opening)
	whole, rest = int64(since/width), since%width
	if rest < 0 {
		return whole - 1, rest + width
	}
	return whole, rest
}

// cutsAt reports whether a change of the clocks at t cuts a bar.
func (p Period) cutsAt(t time.Time, width time.Duration) bool {
	before, _ := p.count(t.Add(-time.Nanosecond), width)
	after, rest := p.count(t, width)
	return rest == 0 || after > before
}

func (p Period) cutAfter(t time.Time, width time.Duration) time.Time {
	for t.Before(p.End) {
		_, rest := p.count(t, width)
		cut := t.Add(width - rest)
		_, change := t.In(p.zone).ZoneBounds()
		if !change.After(t) || cut.Before(change) {
			return earlier(cut, p.End)
		}
		if p.cutsAt(change, width) {
			return earlier(change, p.End)
		}
		t = change
	}
	return p.End
}

func (p Period) cutAtOrBefore(t time.Time, width time.Duration) time.Time {
	for t.After(p.Start) {
		_, rest := p.count(t, width)
		cut := t.Add(-rest)
		change, _ := t.In(p.zone).ZoneBounds()
		if cut.After(change) {
			return later(cut, p.Start)
		}
		if p.cutsAt(change, width) {
			return later(change, p.Start)
		}
		t = change.Add(-time.Nanosecond)
	}
	return p.Start
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
