package stage

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/stage/internal/sizing"
)

// crossing is what an edge knows of a cut. The edge's lock guards it.
type crossing struct {
	markedBy int64 // the number of the last cut that has passed the writer
	marked   sent  // at that moment

	// From when a rolling cut passes the reader until it passes the writer, what is sent is
	// added to the reader's record.
	recording *cut
	record    *image.Input
	unwanted  bool // the reader was over by then
}

// sent is how far a writer has come on an edge.
type sent struct {
	events int64
	mark   event.Index
	ending ending
}

func (e *edge) sentSoFar() sent { return sent{e.taken + int64(e.events), e.mark, e.ending} }

// putMarker says that a cut has passed the writer.
func (e *edge) putMarker(c *cut) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.markedBy, e.marked = c.number, e.sentSoFar()
	if e.recording == c {
		e.record.SentMark, e.record.SentEnding = e.mark, e.ending
	}
	e.recording, e.record = nil, nil
	switch last := e.lastParcel(); {
	case e.left || e.ending != flowing || e.to.hasArrived(c):
	case last != nil && last.Len() == 0: // or a stopped reader's queue would grow with each cut
		last.marker = c.number
	default:
		marker := watermarkOnly(e.mark)
		marker.marker = c.number
		e.push(marker)
	}
}

// endsInMarker reports whether what is sent now must not be joined to the last parcel.
func (e *edge) endsInMarker(last *parcel) bool { return last.marker > e.to.arrived.Load() }

// save records the reader's place, and the events in hand and on the edge. For a rolling cut
// those are the ones before its marker, and otherwise c is nil.
func (c *cursor) save(r *image.Input, at *cut) error {
	e := c.edge
	e.mu.Lock()
	defer e.mu.Unlock()
	until := e.sentSoFar()
	switch {
	case at == nil:
	case e.markedBy == at.number:
		until = e.marked
	default:
		e.recording, e.record, e.unwanted = at, r, e.left
	}
	r.Taken, r.ReadMark, r.SentMark = e.taken, c.mark, until.mark
	r.ReadEnding, r.SentEnding = c.ending, until.ending
	count := len(c.index) + int(until.events-e.taken)
	if e.left || count == 0 {
		return nil
	}
	all := untyped.NewBuffer(e.from.typ)
	all.Extend(c.inHand())
	all.Extend(e.head.Batch)
	for i := 0; i < e.backlog.Len() && all.Len() < count; i++ {
		all.Extend(e.backlog.At(i).Batch)
	}
	events := all.Batch()
	events, _ = events.Cut(count)
	return r.PutEvents(events, len(c.index))
}

// recordLater saves events that come before a cut, for a reader that it has passed. That
// happens now, as the reader may change them. The caller holds e.mu.
func (e *edge) recordLater(events untyped.Batch) {
	c, writer := e.recording, e.from.node
	if c != writer.p.cut.Load() { // it was given up
		e.recording, e.record = nil, nil
		return
	}
	if e.unwanted {
		return
	}
	err := try(func() error { return e.record.PutLater(events) })
	if limit := max(writer.p.settings.limit, defaultLimit); err == nil && e.record.Count > int64(limit) {
		err = fmt.Errorf("it has sent more than %d events in one step: have it call Stage.Pause, or set its place more often", limit)
	}
	if err != nil {
		writer.fail(fmt.Errorf("saving its events in a checkpoint: %w", err))
	}
	if e.record.Count > int64(e.overrun()) {
		c.hurry()
	}
}

// overrun is how many events a full edge may be sent for the sake of a cut: as many as edges
// hold at most by default. The caller holds e.mu.
func (e *edge) overrun() int {
	return min(sizing.BatchesPerEdge*maxBatch, pathBytes/max(e.size.weight.Own, 1))
}

// isEmptyBefore reports whether a cut has passed the writer, and the reader has used every event
// that came before it.
func (e *edge) isEmptyBefore(c *cut) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.markedBy == c.number && e.marked.events == e.taken && len(e.cursor.index) == 0
}

// yieldsToCut reports whether a cut ends the writer's wait for room, which it does if room
// may be long in coming. A writer between two steps is then passed early. One in mid-step
// may overrun the edge a little, to end its step. The caller holds e.mu.
func (e *edge) yieldsToCut() bool {
	writer := e.from.node
	c, limit := writer.pendingCut(), writer.p.settings.limit
	switch {
	case c == nil:
		return false
	case writer.fit.Load():
		return c.urgent.Load() || e.to.hasArrived(c) || writer.hasReached(c)
	case !c.urgent.Load() && !e.to.parked.Load():
		return false
	case writer.p.suspending.Load(): // the room may never come
		return e.events < limit || e.to.parked.Load() && e.refuseToOverrun()
	}
	return e.events < min(e.size.Capacity+e.overrun(), limit)
}

// refuseToOverrun fails a suspend that cannot go on, and returns true.
func (e *edge) refuseToOverrun() bool {
	e.from.node.fail(fmt.Errorf("a suspend waits for the end of its step, and the edge to %s holds %d events: "+
		"have it call Stage.Pause, or raise stage.QueueLimit", e.to.label(), e.events))
	return true
}

// takeOverQueues makes room before a stage that a suspend has passed, for the events still on
// their way to it. The stages above are then saved empty, so a deploy can change them.
func (e *edge) takeOverQueues() {
	e.mu.Lock()
	capacity := e.size.Capacity + e.overrun()
	e.mu.Unlock()
	e.need(min(capacity, e.to.p.settings.limit))
}
