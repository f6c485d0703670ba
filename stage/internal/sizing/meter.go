package sizing

import "time"

// Measure is what has been seen of an edge's reader.
type Measure struct {
	Batch int   // events in the last one
	Seen  int64 // events in all

	// For each event:
	Nanoseconds float64 // that the reader works
	Bytes       int     // that it keeps alive
	Yield       float64 // events that the reader sends

	// RoomBelow is the least Room of the edges that the reader sends on.
	RoomBelow float64
	// WorthABatch is how many events make up for what a batch costs however small it is.
	WorthABatch int
}

// Meter averages what a reader does with its batches. Each counts twice as much as the
// one before.
type Meter struct {
	events, busy, sent float64
	seen               int64
	overhead           time.Duration // what a batch costs however small it is
	worth              int
}

// Add takes a batch that the reader is through with, and returns all of the Measure but
// Bytes and RoomBelow.
func (m *Meter) Add(events int, busy time.Duration, sent int64) Measure {
	m.events = m.events/2 + float64(events)
	m.busy = m.busy/2 + float64(busy)
	m.sent = m.sent/2 + float64(sent)
	m.seen += int64(events)
	m.amortise(events, busy)
	return Measure{Batch: events, Seen: m.seen, Nanoseconds: m.busy / m.events, Yield: m.sent / m.events, WorthABatch: m.worth}
}

// Slow reports whether so many events should take the reader over a second.
func (m *Meter) Slow(events int) bool { return float64(events)*m.busy > m.events*float64(time.Second) }

// amortise looks after a reader that is slow for each batch, not for each event,
// as one that makes a round trip to a database is. Small batches would only make
// it slower, so they grow for as long as a larger one takes no longer.
func (m *Meter) amortise(events int, busy time.Duration) {
	const most = 1 << 15 // larger than any batch
	if events == 1 || busy < m.overhead {
		m.overhead = busy
	}
	switch {
	case busy == 0: // the clock is too coarse to tell
	case events == 1:
		m.worth = max(m.worth, 2)
	case busy < m.overhead+m.overhead/2:
		m.worth = max(m.worth, min(4*events, most))
	default:
		m.worth = max(2, int(2*float64(events)*float64(m.overhead)/float64(busy)))
	}
}
