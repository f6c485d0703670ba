package rolling

import (
	"math"
	"sort"
	"time"

	"github.com/braid/braid/event"
)

const hour = 3600

// clock cuts time into the hours or days of a zone. It counts in seconds.
type clock struct {
	unit   int64
	zone   *time.Location
	layout string
}

// period names the period by what the clocks read at its start.
func (c clock) period(at event.Index) (string, event.Index) {
	local := at.Time().In(c.zone)
	now := local.Unix()
	start := time.Unix(now-c.elapsed(now), 0).In(time.FixedZone(local.Zone()))
	end, err := event.FromTime(time.Unix(c.end(now), 0))
	if err != nil { // it lies past the last index
		end = math.MaxInt64
	}
	return start.Format(c.layout), end
}

// end returns the first second of the next period. A change of the clocks ends an hour,
// and ends a day only if it changes the date.
func (c clock) end(now int64) int64 {
	offset, end := c.offset(now), now-c.elapsed(now)+c.unit
	if c.offset(end) == offset {
		return end
	}
	change := now + int64(sort.Search(int(end-now), func(i int) bool { return c.offset(now+int64(i)) != offset }))
	if c.unit == hour || c.reading(change) != c.reading(now) {
		return change
	}
	return c.end(change)
}

func (c clock) offset(now int64) int64 {
	_, offset := time.Unix(now, 0).In(c.zone).Zone()
	return int64(offset)
}

// elapsed returns how far the clocks are into their hour or day.
func (c clock) elapsed(now int64) int64 { return ((now+c.offset(now))%c.unit + c.unit) % c.unit }

// reading returns the hour or day that the clocks show.
func (c clock) reading(now int64) int64 { return now + c.offset(now) - c.elapsed(now) }
