package operators

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// ownClock is how far a key's own times have come. It trusts a time that is at most keep ahead of it, since that
// cannot make the key's next reading too late. It trusts a longer leap once two events in a row have made it.
type ownClock struct {
	now     event.Index `checkpoint:"now"`
	set     bool        `checkpoint:"set"`
	leap    event.Index `checkpoint:"leap"` // the time of the last event, if that has leapt
	leapt   bool        `checkpoint:"leapt"`
	highest event.Index `checkpoint:"highest"` // of all, trusted or not
}

func newOwnClock() ownClock { return ownClock{now: math.MinInt64, highest: math.MinInt64} }

// cutoff returns the earliest time that is not too late.
func (c *ownClock) cutoff(keep int64) event.Index { return offset.Clamp(c.now, -keep) }

func (c *ownClock) isTooLate(at event.Index, keep int64) bool { return at < c.cutoff(keep) }

func (c *ownClock) trusts(at event.Index, keep int64) bool {
	return c.set && at <= offset.Clamp(c.now, keep)
}

// show takes the time of an event, and returns the time before which bars are now to be emitted.
func (c *ownClock) show(at event.Index, keep int64) event.Index {
	c.highest = max(c.highest, at)
	if c.leapt && !c.trusts(at, keep) {
		c.now, c.set = min(at, c.leap), true
		if c.trusts(c.leap, keep) {
			c.now = c.leap
		}
	}
	if c.leapt = !c.trusts(at, keep); c.leapt {
		c.leap = at
		return at
	}
	c.now = max(c.now, at)
	return c.now
}
