package operators

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/civil"
)

// grid cuts all indexes into buckets. Grids that print alike cut alike. Several goroutines may use one.
type grid interface {
	fmt.Stringer
	// around returns the ends of the bucket [start, end) that holds an index.
	around(at event.Index) (start, end bound)
	// closed reports whether an index lies in a bucket that gives no bar.
	closed(at event.Index) bool
	// whole returns a number of bars that surely fit in a distance.
	whole(distance uint64) uint64
}

// bound is an end of a bucket. If it does not fit in an index, at is the nearest.
type bound struct {
	at   event.Index
	fits bool
}

// evenGrid has its bounds at phase plus the multiples of width.
type evenGrid struct{ width, phase int64 }

func (g evenGrid) String() string { return fmt.Sprintf("every %d from %d", g.width, g.phase) }

func (g evenGrid) closed(event.Index) bool { return false }

func (g evenGrid) whole(distance uint64) uint64 { return distance / uint64(g.width) }

func (g evenGrid) around(at event.Index) (start, end bound) {
	into := floorMod(int64(at), g.width) - g.phase
	if into < 0 {
		into += g.width
	}
	start.at, start.fits = offset.Add(at, -into)
	end.at, end.fits = offset.Add(at, g.width-into)
	return start, end
}

// starts returns the grid of the starts of the bars of a width that end on g.
func (g evenGrid) starts(width int64) evenGrid {
	return evenGrid{width: g.width, phase: floorMod(g.phase-width, g.width)}
}

func floorMod(a, b int64) int64 {
	a %= b
	if a < 0 {
		a += b
	}
	return a
}

// calendar has a bound wherever the clocks of a zone first read anchor plus a
// whole number of periods. It holds such readings as times in UTC.
type calendar struct {
	zone         *time.Location
	months, days int // of a period
	anchor       time.Time
}

func newCalendar(zone *time.Location, months, days int, origin *event.Index) (grid, error) {
	c := calendar{zone, months, days, time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)} // a Monday
	if origin == nil {
		return c, nil
	}
	wall := civil.Reading(c.zone, origin.Time())
	c.anchor = c.anchor.Add(wall.Sub(wall.Truncate(24 * time.Hour)))
	if months == 0 {
		c.anchor = c.anchor.AddDate(0, 0, (int(wall.Weekday())+6)%days)
		return c, nil
	}
	if wall.Day() > 28 {
		return nil, errors.New("not every month has the origin's day: choose one up to the 28th")
	}
	c.anchor = c.anchor.AddDate(0, 0, wall.Day()-1)
	return c, nil
}

// String gives the zone's offset too, since fixed zones may share a name.
func (c calendar) String() string {
	return fmt.Sprintf("every %d months and %d days in %v from %v at %v", c.months, c.days, c.zone, c.anchor, c.begins(0))
}

func (c calendar) closed(event.Index) bool { return false }

// whole allows for a day that a zone lived twice, and for the changes of its clocks.
func (c calendar) whole(distance uint64) uint64 {
	const day, slack = uint64(24 * time.Hour), 3
	return (max(distance/day, slack) - slack) / uint64(31*c.months+c.days+1)
}

func (c calendar) around(at event.Index) (start, end bound) {
	t := at.Time()
	wall := civil.Reading(c.zone, t)
	n := (wall.Year()-c.anchor.Year())*12 + int(wall.Month()-c.anchor.Month())
	if c.months == 0 {
		n = int((wall.Unix() - c.anchor.Unix()) / int64(c.days*24*60*60))
	}
	for c.begins(n).After(t) {
		n--
	}
	for !c.begins(n + 1).After(t) {
		n++
	}
	return boundAt(c.begins(n), math.MinInt64), boundAt(c.begins(n+1), math.MaxInt64)
}

func boundAt(t time.Time, nearest event.Index) bound {
	if at, err := event.FromTime(t); err == nil {
		return bound{at, true}
	}
	return bound{nearest, false}
}

// begins returns the first moment at which the clocks have reached period n.
func (c calendar) begins(n int) time.Time {
	return civil.Reached(c.zone, c.anchor.AddDate(0, n*c.months, n*c.days))
}
