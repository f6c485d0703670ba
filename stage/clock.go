package stage

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
)

// clock is a pipeline's time: the wall clock at the start of the run plus the
// monotonic time since, so that it never steps.
type clock struct {
	start  time.Time
	period time.Duration // beats fall on its multiples
	poll   time.Duration // and are never further apart than this
	idlers []func()      // called at each beat

	joins []*idleWatch
	idle  atomic.Int64  // sources
	pulls chan struct{} // asks for the idle sources to keep up; nil if there is no such join

	// mu is the lock of every source that stamps on arrival, so that no stamp can
	// overtake an event that was stamped before it.
	mu       sync.Mutex
	floor    event.Index // the lowest stamp still to give
	stampers []func(floor event.Index)
	stale    chan struct{} // asks for a sweep; nil if there are few stampers
}

// fewStampers is how many sources' watermarks an event may raise on its way. With
// more, the supervisor raises them, once for all the events since it last did.
const fewStampers = 16

func (c *clock) elapsed() time.Duration { return time.Since(c.start) }

func (c *clock) now() event.Index { return event.Index(c.start.UnixNano() + int64(c.elapsed())) }

// stamp returns a time above all earlier stamps. The caller holds c.mu, and
// calls spread once the event is on its way.
func (c *clock) stamp() event.Index {
	at := max(c.now(), c.floor)
	c.floor = at + 1
	return at
}

// spread sees to it that the watermark of every source that stamps on arrival
// is raised. The caller holds c.mu.
func (c *clock) spread() {
	if c.stale == nil {
		for _, raise := range c.stampers {
			raise(c.floor)
		}
		return
	}
	select {
	case c.stale <- struct{}{}:
	default:
	}
}

// sweep raises those watermarks one at a time, so that events can pass meanwhile.
func (c *clock) sweep() {
	for _, raise := range c.stampers {
		c.mu.Lock()
		raise(c.floor)
		c.mu.Unlock()
	}
}

// rest is the time between two sweeps, which keeps their share of a core small.
func (c *clock) rest() time.Duration { return time.Duration(len(c.stampers)) * 2 * time.Microsecond }

func (c *clock) beats() bool { return len(c.idlers)+len(c.stampers) > 0 }

func (c *clock) untilBeat() time.Duration {
	return min(c.period-time.Duration(c.now())%c.period, c.poll)
}

func (c *clock) beat() {
	c.mu.Lock()
	c.floor = max(c.floor, c.now())
	c.spread()
	c.mu.Unlock()
	for _, idle := range c.idlers {
		idle()
	}
	c.keepUp(true)
}

func (c *clock) keepUp(beat bool) {
	for _, join := range c.joins {
		if c.idle.Load() > 0 {
			join.keepUp(c.now(), beat)
		}
	}
}
