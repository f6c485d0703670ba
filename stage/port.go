package stage

import (
	"math"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage/internal/weight"
)

// port is one output of a stage. It fans that out to the readers.
type port struct {
	node   *node
	typ    *untyped.Type
	place  int // among the outputs of its stage
	edges  []*edge
	handle handle // on its stream

	known atomic.Pointer[knowledge]
	sent  atomic.Int64 // events
	mark  atomic.Int64 // the last watermark sent

	pulls  bool         // it feeds a join, of which another input may be idle
	latest atomic.Int64 // the index of its last event, if it does

	// Only the writer uses these.
	indexes, values *pool
	batch           int  // the size that suits the readers, as of the last send
	full            bool // it has yet to wait for room here
	scale           weight.Scale
	weight          weight.Weight // of its recent events
	counted         int64         // what had been sent when downstream last looked
	recent          float64       // a count in which earlier events fade
}

// knowledge is an Info, and whether it is final.
type knowledge struct {
	Info
	settled bool
}

// newPort adds an output to a stage.
func newPort(n *node, typ *untyped.Type) *port {
	p := &port{node: n, typ: typ, place: len(n.outputs)}
	p.handle.port = p
	p.known.Store(new(knowledge))
	p.mark.Store(int64(nothing))
	p.latest.Store(int64(nothing))
	n.outputs = append(n.outputs, p)
	return p
}

// open readies the port, once its edges have their sizes.
func (p *port) open() {
	p.batch, p.indexes, p.values = p.node.p.settings.batch, poolOf(indexType), poolOf(p.typ)
	if len(p.edges) > 0 {
		p.batch = math.MaxInt
	}
	for _, e := range p.edges {
		p.batch = min(p.batch, e.size.Batch)
	}
}

func (p *port) info() Info             { return p.known.Load().Info }
func (p *port) watermark() event.Index { return event.Index(p.mark.Load()) }

// announce makes info final, and wakes the readers that were waiting for it.
func (p *port) announce(info Info) {
	p.known.Store(&knowledge{info, true})
	for _, e := range p.edges {
		e.nudge()
	}
}

// fresh returns an empty parcel with room for n events.
func (p *port) fresh(n int) parcel { return parcel{index: p.indexes.get(n), values: p.values.get(n)} }

// copyOf returns a parcel that owns a copy of b.
func (p *port) copyOf(b *untyped.Batch) parcel {
	own := p.fresh(b.Len())
	own.private = true
	own.extend(b)
	return own
}

// send queues a parcel for every reader without blocking, and reports whether that
// filled an edge. The caller keeps its own hold on the parcel.
func (p *port) send(next *parcel) (full bool) {
	mark := p.watermark()
	if next.Len() == 0 && next.Watermark <= mark {
		return false
	}
	next.Watermark = max(next.Watermark, mark)
	p.mark.Store(int64(next.Watermark))
	p.sent.Add(int64(next.Len()))
	p.weight = p.scale.Weigh(next.Values)
	p.markLight(next)
	if p.pulls {
		defer p.pull(next.Index)
	}
	for i, e := range p.edges {
		filled, batch := e.send(next)
		full = full || filled
		if i == 0 || batch < p.batch {
			p.batch = batch
		}
	}
	return full
}

// markLight notes, in a parcel that only the writer holds, whether its values reach little beyond themselves.
func (p *port) markLight(next *parcel) {
	const little = 512
	if next.values != nil {
		next.values.light = p.scale.Shallow() && p.weight.Reached <= int(p.typ.Size)+little
	}
}

// awaitRoom blocks until no edge out of the port holds its stage back. It reports whether one
// is still full, because a cut has ended the wait.
func (p *port) awaitRoom() (yielded bool) {
	for _, e := range p.edges {
		yielded = e.awaitRoom() || yielded
	}
	return yielded
}

// number gives the events of a parcel their row numbers.
func (p *port) number(next *parcel) {
	row := event.Index(p.sent.Load())
	for i := range next.Index {
		next.Index[i] = row + event.Index(i)
	}
	next.Watermark = row + event.Index(len(next.Index))
}
