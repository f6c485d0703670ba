package stamp

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
)

const day = 86400

// localizer turns wall-clock times into UTC.
type localizer struct {
	zone     *time.Location
	unsorted bool

	// Wall-clock times in [from, to) are far from any change of offset.
	from, to, offset int64
}

// onWall returns the index of a time on the wall clock. name is its zone, if the
// cell gave one.
func (p *Parser) onWall(wall, nanos int64, name string) (event.Index, error) {
	l := &p.local
	if l.zone == nil && name == "" {
		if !p.zoneless {
			p.zoneless, p.firstWall = true, wall
		}
		return indexAt(wall-p.notation.Offset, nanos)
	}
	first, second := wall-l.offset, wall-l.offset
	if name != "" || wall < l.from || wall >= l.to {
		var err error
		if first, second, err = l.lookUp(wall, name); err != nil {
			return 0, err
		}
	}
	t, ok := first, true
	if first != second {
		if t, ok = p.past.choose(first, second, nanos, l.unsorted); !ok {
			return 0, twiceError{zone: l.zone}
		}
	} else if p.past.hour.open {
		ok = p.past.leave(t)
	}
	p.past.add(t, nanos)
	if !ok {
		return 0, twiceError{zone: l.zone, passed: true}
	}
	return indexAt(t, nanos)
}

// lookUp returns the moment that the wall clock showed, twice over, or the two
// moments if the clocks went back.
func (l *localizer) lookUp(wall int64, name string) (first, second int64, err error) {
	if l.zone == nil {
		return 0, 0, errNoLocation(name)
	}
	if name == l.zone.String() && len(name) > len("CEST") {
		name = "" // a location, not an abbreviation
	}
	found := make([]int64, 0, 2)
	for _, near := range [...]int64{wall - day, wall + day} {
		_, offset := time.Unix(near, 0).In(l.zone).Zone()
		t := time.Unix(wall-int64(offset), 0).In(l.zone)
		actualName, actual := t.Zone()
		if actual != offset || name != "" && name != actualName {
			continue
		}
		found = append(found, t.Unix())
		start, end := t.ZoneBounds()
		l.from, l.to, l.offset = start.Unix()+2*day, end.Unix()-2*day, int64(offset)
		if end.IsZero() {
			l.to = wall + 365*day
		}
	}
	switch {
	case len(found) > 0:
		return found[0], found[len(found)-1], nil
	case name != "":
		return 0, 0, fmt.Errorf("is not a time in %s, where the zone is not %s then", l.zone, name)
	}
	return 0, 0, fmt.Errorf("does not exist in %s, where the clocks went forward: check the option source.TimeZone", l.zone)
}

func errNoLocation(name string) error {
	return fmt.Errorf("names the zone %s but not its offset: give its location with the option source.TimeZone", name)
}

// length returns how long a range lasts that begins at the moment start, and
// whose ends lie wall seconds apart on the clock. A range that ends just as the
// clocks change may give its end on the old clock or on the new.
func (l *localizer) length(start, wall int64) int64 {
	if l.zone == nil {
		return wall
	}
	t := time.Unix(start, 0).In(l.zone)
	_, change := t.ZoneBounds()
	if change.IsZero() || wall > 0 && start+wall <= change.Unix() {
		return wall
	}
	_, before := t.Zone()
	_, after := time.Unix(max(start+wall, change.Unix()), 0).In(l.zone).Zone()
	if moved := wall + int64(before-after); start+moved >= change.Unix() {
		return moved
	}
	return wall
}
