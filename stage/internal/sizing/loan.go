package sizing

import "time"

// A reader that takes nothing because it waits for something else is not slow. So its
// edge is lent the room of a fast one, until the reader takes again.

// Reader is the kind of stage that reads an edge.
type Reader uint8

const (
	// Operator has one input, and so nothing else to wait for.
	Operator Reader = iota
	// Join may be waiting for another of its inputs.
	Join
	// SideJoin is a join that leads to no sink, and must hold nobody back.
	SideJoin
	// Sink may be waiting for a goroutine of the user's that first serves another channel.
	Sink
	// SinkWorkers is a sink whose calls are timed, so it is known to be slow.
	SinkWorkers
)

func (r Reader) isSink() bool { return r == Sink || r == SinkWorkers }

// Patience returns how long a reader must take nothing before it gets a loan. What a
// join waits for can be seen, but of a sink it can only be guessed.
func (r Reader) Patience() time.Duration {
	switch r {
	case SideJoin:
		return time.Millisecond
	case Join:
		return 100 * time.Millisecond
	}
	return 5 * time.Second
}

// Backlog is what a loan depends on.
type Backlog struct {
	Events int  // queued
	Bytes  int  // that one of them keeps alive
	Closed bool // it keeps more alive, which could not be weighed
	Slow   bool // the reader should take over a second on what it has in hand
}

// closedBytes is what a waiting join takes a closed value to weigh.
const closedBytes = 256 << 10

// Loan returns the capacity that the edge may have while its reader waits, or 0.
func (p *Policy) Loan(b Backlog) int {
	switch {
	case p.Reader == SideJoin:
		return min(max(2*b.Events, p.MaxCapacity), p.QueueLimit)
	case p.Fixed > 0:
	case p.Reader == Join && b.Closed:
		return min(p.MaxCapacity, p.Bytes/max(b.Bytes, closedBytes))
	case p.Reader == Join, p.Reader == Sink && !b.Slow:
		return min(p.MaxCapacity, p.Bytes/max(b.Bytes, 1))
	}
	return 0
}
