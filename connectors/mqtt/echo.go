package mqtt

import "time"

// confirmEvery is the least time between two pings that follow acknowledgements.
const confirmEvery = 50 * time.Millisecond

// echo pings the broker, one ping at a time. The answer shows that the broker has had the
// acknowledgements before it. If none was owed and no message came meanwhile, it also shows
// that the broker is there and has nothing to send.
type echo struct {
	every time.Duration // between pings in a silence; 0 if silence does not matter

	awaited   int // the count of pongs that answers the ping under way, or 0
	sentAt    time.Time
	acked     int64 // the last message that had been acknowledged then
	telling   bool  // its answer will show a silence
	shown     bool  // the last answer did, and no message has come since
	roundTrip time.Duration
}

func newEcho(idleTimeout time.Duration) echo {
	if idleTimeout == 0 {
		return echo{}
	}
	return echo{every: min(max(idleTimeout/4, 10*time.Millisecond), time.Second)}
}

// send pings if that is due, and returns how long the echo can be left alone.
func (e *echo) send(c *connection, a ackState) time.Duration {
	wait := never
	if e.every > 0 && a.owed == 0 {
		wait = e.every
	}
	if a.last > e.acked {
		wait = min(wait, confirmEvery)
	}
	switch {
	case e.awaited > 0 && e.shown:
		return e.patience() - time.Since(e.sentAt)
	case e.awaited > 0 || wait == never:
		return never
	case time.Since(e.sentAt) < wait:
		return wait - time.Since(e.sentAt)
	}
	e.awaited, e.sentAt, e.acked, e.telling = c.ping(), time.Now(), a.last, e.every > 0 && a.owed == 0
	return e.patience()
}

// patience is how long an answer may take before the broker is no longer taken to be there.
func (e *echo) patience() time.Duration { return max(e.every, 3*e.roundTrip, time.Millisecond) }

func (e *echo) disturb() { e.telling, e.shown = false, false }

// receive returns the last message that the broker has now shown to be acknowledged, or 0.
func (e *echo) receive(pongs int) int64 {
	switch {
	case e.awaited == 0:
	case pongs >= e.awaited:
		e.awaited, e.shown, e.roundTrip = 0, e.telling, time.Since(e.sentAt)
		return e.acked
	case time.Since(e.sentAt) >= e.patience():
		e.shown = false
	}
	return 0
}

func (e *echo) silent() bool { return e.shown }
