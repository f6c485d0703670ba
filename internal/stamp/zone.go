package stamp

import (
	"fmt"
	"time"
)

// localizer turns wall-clock times into UTC. When the clocks go back, an hour
// comes twice, and only the order of the rows tells the two apart.
type localizer struct {
	zone     *time.Location
	unsorted bool

	seen       bool
	last, step int64 // the last result, and its distance from the one before

	// Wall-clock times in [from, to) are far from any change of offset.
	from, to, offset int64
}

const day = 86400

// utc converts seconds on the wall clock. name is the zone's abbreviation, if
// the cell gave one.
func (l *localizer) utc(wall int64, name string) (int64, error) {
	if l.zone == nil && name == "" {
		return wall, nil
	}
	t := wall - l.offset
	if name != "" || wall < l.from || wall >= l.to {
		var err error
		if t, err = l.lookUp(wall, name); err != nil {
			return 0, err
		}
	}
	if l.seen {
		l.step = t - l.last
	}
	l.seen, l.last = true, t
	return t, nil
}

func (l *localizer) lookUp(wall int64, name string) (int64, error) {
	if l.zone == nil {
		return 0, fmt.Errorf("names the zone %s, which has no fixed meaning: give its location with the option source.TimeZone", name)
	}
	found := make([]int64, 0, 2)
	for _, near := range [...]int64{wall - day, wall + day} {
		_, offset := time.Unix(near, 0).In(l.zone).Zone()
		t := time.Unix(wall-int64(offset), 0).In(l.zone)
		actualName, actual := t.Zone()
		if actual != offset || name != "" && name != actualName || len(found) > 0 && found[0] == t.Unix() {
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
	case len(found) == 1:
		return found[0], nil
	case len(found) == 2:
		return l.choose(found[0], found[1])
	case name != "":
		return 0, fmt.Errorf("is not a time in %s, where the zone is not %s then", l.zone, name)
	}
	return 0, fmt.Errorf("does not exist in %s, where the clocks went forward: check the option source.TimeZone", l.zone)
}

// choose picks the first or the second pass through a repeated hour.
func (l *localizer) choose(first, second int64) (int64, error) {
	shift := second - first
	if !l.unsorted {
		// Hourly rows show the same time twice in a row.
		if l.seen && (first < l.last || first == l.last && l.step == shift) {
			return second, nil
		}
		return first, nil
	}
	next := l.last
	if abs(l.step) <= shift {
		next += l.step
	}
	t := first
	if abs(second-next) < abs(first-next) {
		t = second
	}
	if !l.seen || abs(t-next) >= shift/2 {
		return 0, fmt.Errorf("happens twice in %s, where the clocks went back, and the rows around it do not show which is meant", l.zone)
	}
	return t, nil
}

func abs(n int64) int64 { return max(n, -n) }
