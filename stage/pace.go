package stage

import (
	"math"
	"sync/atomic"
	"time"
)

// All edges along the longest path together hold about this much work, and this
// many bytes. Each gets an equal share as its budget.
const (
	pathTime    = 200 * time.Millisecond
	pathBytes   = 64 << 20
	minEdgeTime = 2 * time.Millisecond
)

// growth returns how many times its last batch an edge may grow to hold, so that a
// few quick events do not pass for a quick reader. A sink gets the least at first,
// since it may only be filling a buffer of its own. An operator can have more,
// because the edges below it bound its own.
func (l *link) growth() int {
	switch {
	case len(l.to.outputs) > 0 && l.to.p.settings.cautious:
		return 64 * batchesPerEdge
	case l.pace.seen > 256:
		return 8 * batchesPerEdge
	}
	return 2 * batchesPerEdge
}

// strain is what an edge tells the edges upstream. Both parts are shares of a
// budget that one event takes up, and 1 until they are known.
type strain struct {
	load  float64 // as measured
	doubt float64 // 1/capacity while the edge is still growing, and then 0
}

func (s strain) worst(other strain) strain {
	return strain{max(s.load, other.load), max(s.doubt, other.doubt)}
}

func (s strain) times(x float64) strain { return strain{s.load * x, s.doubt * x} }

// pace sizes an edge to its reader. It measures the load of one event: the share
// of the edge's budget that the event takes up, in time or in bytes, in the reader
// or in whatever the reader feeds. The edge then holds 1/load events.
//
// Only the reader's goroutine uses it, except for load and doubt.
type pace struct {
	load, doubt atomicFloat // the strain, for the stages upstream
	seen        int64       // events

	// The last parcel that had events.
	inHand int
	weight int           // bytes for each of them
	busyAt time.Duration // the reader's busy time when it took them
	sentAt int64         // what the reader had sent before it took them

	// Totals in which each parcel counts twice as much as the one before.
	events, busy, sent float64

	overhead  time.Duration // what a batch costs however small it is
	amortised int           // the batch that is worth that overhead

	news            bool // the fields below have yet to reach the edge
	measured        strain
	capacity, batch int
}

type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) get() float64  { return math.Float64frombits(f.bits.Load()) }
func (f *atomicFloat) set(x float64) { f.bits.Store(math.Float64bits(x)) }

func (p *pace) publish(s strain) {
	p.load.set(s.load)
	p.doubt.set(s.doubt)
}

// took notes a parcel that the reader is about to work on.
func (p *pace) took(events, weight int, busy time.Duration) {
	if events > 0 {
		p.inHand, p.weight, p.busyAt = events, weight, busy
	}
}

// slow reports whether the parcel in hand should take the reader over a second.
func (p *pace) slow() bool { return float64(p.inHand)*p.busy > p.events*float64(time.Second) }

// measure works out the edge's size, now that the reader is through with the
// parcel that it took.
func (l *link) measure(now time.Duration) {
	p, reader := &l.pace, l.to
	settings := &reader.p.settings
	n := p.inHand
	if n == 0 || settings.sizedByHand {
		return
	}
	spent := reader.busy(now) - p.busyAt
	sent, below := reader.downstream()
	p.events = p.events/2 + float64(n)
	p.busy = p.busy/2 + float64(spent)
	p.sent = p.sent/2 + float64(sent-p.sentAt)
	p.inHand, p.sentAt = 0, sent
	p.seen += int64(n)

	perEvent := p.busy / p.events
	if reader.callTime != nil {
		perEvent = reader.callTime.get()
	} else {
		p.amortise(n, spent)
	}
	byTime := perEvent / float64(settings.edgeTime)
	yield := p.sent / p.events
	byRest := max(float64(p.weight)/float64(settings.edgeBytes), below.load*yield)
	p.measured = strain{load: min(max(byTime, byRest), 1)}

	// An edge does not grow ahead of those below it, except to feed them through a filter.
	most := l.size.maxCapacity
	doubt := below.doubt * min(yield, 1)
	proven := min(max(p.capacity, l.growth()*min(n, maxBatch)), fitting(doubt, most))
	capacity := min(fitting(p.measured.load, most), proven)
	p.batch = max(capacity/batchesPerEdge, min(p.amortised, fitting(2*max(byRest, doubt), most/2)))
	p.capacity = max(capacity, 2*p.batch)
	if proven < most && l.size.fixed == 0 && settings.cautious {
		p.measured.doubt = 1 / float64(proven)
	}
	p.news = true
}

// fitting returns how many events of a load fit in the budget: at least 1, and at
// most limit.
func fitting(load float64, limit int) int { return max(int(min(1/load, float64(limit))), 1) }

// amortise looks after a reader that is slow for each batch, not for each event,
// as one that makes a round trip to a database is. Small batches would only make
// it slower, so they grow for as long as a larger one takes no longer.
func (p *pace) amortise(n int, spent time.Duration) {
	if n == 1 || spent < p.overhead {
		p.overhead = spent
	}
	switch {
	case spent == 0: // the clock is too coarse to tell
	case n == 1:
		p.amortised = max(p.amortised, 2)
	case spent < p.overhead+p.overhead/2:
		p.amortised = max(p.amortised, min(n, maxBatch)*4)
	default:
		p.amortised = max(2, int(2*float64(n)*float64(p.overhead)/float64(spent)))
	}
}

// follow gives the edge the size that was last measured. The caller holds l.mu.
func (l *link) follow() {
	p, s := &l.pace, &l.size
	if !p.news && s.lent == 0 {
		return
	}
	if p.news {
		s.paced = min(max(p.capacity, s.minCapacity), s.maxCapacity)
		s.pacedBatch, s.strain = p.batch, p.measured
	}
	p.news, s.lent = false, 0
	l.resize()
}

// downstream returns how many events the stage has sent, and the strain of one of
// them on its slowest reader. With several outputs, each counts by its share of
// the recent events.
func (n *node) downstream() (sent int64, worst strain) {
	if len(n.outputs) == 1 {
		return n.outputs[0].sent.Load(), n.outputs[0].strain()
	}
	var recent float64
	for _, o := range n.outputs {
		total := o.sent.Load()
		o.recent = o.recent/2 + float64(total-o.counted)
		o.counted = total
		sent += total
		recent += o.recent
		worst = worst.worst(o.strain().times(o.recent))
	}
	if recent < 1e-100 { // too small to divide by
		return sent, strain{}
	}
	return sent, worst.times(1 / recent)
}

func (p *port) strain() (worst strain) {
	for _, l := range p.links {
		worst = worst.worst(strain{l.pace.load.get(), l.pace.doubt.get()})
	}
	return worst
}

// busy returns the time up to now in which the stage was not waiting for others.
func (n *node) busy(now time.Duration) time.Duration { return now - time.Duration(n.waited.Load()) }

// endWait accounts for a wait, and returns the time.
func (n *node) endWait(began time.Duration) time.Duration {
	now := n.touch()
	n.waited.Add(int64(now - began))
	return now
}
