package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// merge is the goroutine of a source with partitions.
type merge struct {
	*partitions
	ranks tournament     // of each partition's next event, or of its watermark if that is not known
	late  untyped.Buffer // of this turn, for OnLate
	// Of the turn under way.
	now     time.Duration
	idleAt  time.Duration // when the next partition falls idle; 0 if none will
	full    bool
	heard   bool
	closing bool // no partition gets more records
}

// run calls the user's function beside the merge.
func (m *partitions) run(ctx context.Context, produce func(context.Context) error) error {
	e := m.e
	m.restored = m.positions()
	e.caughtUp(false)
	reading, stop := context.WithCancelCause(ctx)
	var producer sync.WaitGroup
	returned, result := make(chan struct{}), errGoexit
	producer.Go(func() {
		defer close(returned)
		if result = try(func() error { return produce(reading) }); result != nil && reading.Err() == nil {
			e.node.unblock() // so that a full edge does not keep the error waiting
		}
	})
	g := merge{partitions: m, late: untyped.NewBuffer(e.out.typ)}
	err := g.follow(ctx, returned, &result)
	stop(cmp.Or(err, ErrStopped))
	producer.Wait()
	if ctx.Err() != nil || err != nil { // what it returned may be an echo of that
		if only(result, ErrStopped, context.Canceled, err) {
			result = nil
		}
	}
	if err = errors.Join(err, result); err != nil || e.node.ctx.Err() != nil {
		return err
	}
	// What a drain leaves is read again after a restart. With no checkpoints it would be lost.
	if drained := ctx.Err() != nil; drained && (e.config.Stored || e.node.p.checkpointed()) {
		return nil
	}
	g.closing = true
	for more := true; more && err == nil; {
		more, err = g.turn()
	}
	return err
}

// follow merges until the user's function has returned, or the source is to stop.
func (g *merge) follow(ctx context.Context, returned <-chan struct{}, result *error) error {
	alarm := time.NewTimer(forever)
	defer alarm.Stop()
	for ctx.Err() == nil {
		select {
		case <-returned:
			if *result != nil {
				return nil
			}
		default:
		}
		more, err := g.turn()
		if err != nil {
			return err
		}
		if more {
			continue
		}
		if g.idleAt > 0 {
			alarm.Reset(g.idleAt - g.now)
		}
		select {
		case <-g.wake:
		case <-alarm.C:
		case <-returned:
			return nil
		case <-ctx.Done():
		}
	}
	return nil
}

// turn sends up to a batch of events, and reports whether there may be more to send at once.
func (g *merge) turn() (more bool, err error) {
	e := g.e
	e.mu.Lock()
	e.node.stir()
	if e.node.ctx.Err() != nil {
		err = ErrStopped
	} else {
		more, err = g.step()
	}
	full := e.publish() || g.full
	e.node.touch()
	e.stopWaiting()
	e.mu.Unlock()

	for i, at := range g.late.Index {
		e.late.callback(at, g.late.Batch().Values.At(i))
	}
	g.late.Reset()
	if err == nil && e.node.p.checkpointed() {
		e.setPlace(func() {})
	} else if err == nil && full {
		e.awaitRoom()
	}
	e.leave()
	return more, err
}

// step is the part of a turn that holds the locks.
func (g *merge) step() (more bool, err error) {
	e := g.e
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.begun && !g.closing {
		return false, nil
	}
	if !e.settled {
		if err := e.settle(); err != nil {
			return false, err
		}
	}
	g.now, g.idleAt, g.full, g.heard = e.node.p.clock.elapsed(), 0, false, false
	if e.config.OnArrival || e.config.Kind == event.Positional {
		return g.takeAsTheyCome()
	}
	limit := g.rankAll()
	const recordsPerEvent = 4 // so that a turn ends even if they have no events
	for work := recordsPerEvent * e.out.batch; e.ready.Len() < e.out.batch && work > 0 && !g.full; work-- {
		next := g.ranks.lowest()
		if next == last || next.at > limit {
			g.rest(limit, "")
			return false, nil
		}
		p := g.inOrder[next.input]
		switch lane := p.lane; {
		case lane.waiting.Len() > 0:
			e.release(next.at, lane.waiting.Value(0))
			lane.waiting.Drop()
			e.mark = next.at
		case p.records.Len() > 0:
			if err := g.take(p); err != nil {
				return false, p.explain(err)
			}
		case g.passesOver(p):
			p.raise(next.at)
		default:
			g.rest(next.at, p.name)
			return false, nil
		}
		g.ranks.set(next.input, g.rankOf(next.input))
		if p.records.Len() == 0 && g.passesOver(p) && limit == math.MaxInt64 && !g.closing {
			limit = g.limit()
		}
	}
	g.noteEvents()
	return true, nil
}

// rankAll ranks the partitions, and returns the highest index that may be sent.
func (g *merge) rankAll() event.Index {
	if len(g.ranks) < 2*len(g.inOrder) || g.ranks == nil {
		g.ranks = newTournament(len(g.inOrder))
	}
	for i, p := range g.inOrder {
		if p.heard {
			p.heard, p.quietSince = false, g.now
		}
		for p.records.Len() > 0 && p.records.At(0).events == 0 { // it need not wait for its turn
			p.dropRecord()
		}
		g.ranks.set(i, g.rankOf(i))
	}
	return g.limit()
}

// limit is unbounded as long as some partition holds the merge back, or all have ended. If they
// are only idle, the source is, and moves on as any idle source does.
func (g *merge) limit() event.Index {
	idle := false
	for _, p := range g.inOrder {
		if p.records.Len() > 0 || !g.passesOver(p) {
			return math.MaxInt64
		}
		idle = idle || !g.isOver(p)
	}
	if !idle {
		return math.MaxInt64
	}
	limit := g.floor
	for _, p := range g.inOrder {
		limit = max(limit, p.lane.mark)
	}
	return limit
}

func (g *merge) isOver(p *partition) bool { return p.ended || !p.opened || g.closing }

// passesOver reports whether the merge does not wait for more records of a partition.
func (g *merge) passesOver(p *partition) bool {
	timeout := g.e.config.IdleTimeout
	if g.isOver(p) || timeout == 0 || !p.caughtUp {
		return g.isOver(p)
	}
	due := p.quietSince + min(timeout, forever-p.quietSince)
	if due > g.now && (g.idleAt == 0 || due < g.idleAt) {
		g.idleAt = due
	}
	return due <= g.now
}

func (g *merge) rankOf(i int) rank {
	p := g.inOrder[i]
	switch lane := p.lane; {
	case lane.waiting.Len() > 0:
		return rank{lane.waiting.Index(0), i}
	case p.records.Len() > 0 || !g.passesOver(p):
		return rank{lane.mark, i}
	case lane.held.Len() > 0:
		at, _ := lane.held.First()
		return rank{at, i}
	}
	return last
}

// rest ends a turn in which nothing more can be sent before an index, because of a partition or
// of none.
func (g *merge) rest(before event.Index, waitsFor string) {
	e, caughtUp := g.e, true
	g.noteEvents()
	for _, p := range g.inOrder {
		caughtUp = caughtUp && p.records.Len() == 0 && (p.caughtUp || g.isOver(p))
	}
	if before != math.MaxInt64 {
		e.mark = max(e.mark, before)
	}
	if e.timed {
		e.setCaughtUp(caughtUp)
	}
	e.waitsFor.Store(&waitsFor)
}

// noteEvents ends the source's silence, if the turn has taken an event.
func (g *merge) noteEvents() {
	if e := g.e; g.heard && e.timed {
		e.setCaughtUp(false)
	}
}

// take moves a partition's first record into its lane.
func (g *merge) take(p *partition) error {
	e, lane := g.e, p.lane
	p.raise(e.mark) // it may have been idle, or be new
	for range p.records.At(0).events {
		at, v := p.events.Index(0), p.events.Value(0)
		late, err := lane.admit(at, v)
		if err != nil {
			return err
		}
		if late {
			g.setAside(at, p)
		} else if !e.seen || at > e.high {
			e.seen, e.high, e.waited = true, at, 0
		}
		p.events.Drop()
		e.offered++
		g.heard = true
	}
	p.raise(lane.mark)
	p.dropRecord()
	return nil
}

// explain names the partition in an error of its lane.
func (p *partition) explain(err error) error {
	if order, ok := errors.AsType[*OrderError](err); ok && p.addedLater && order.Row == 0 {
		order.idled = false
		return fmt.Errorf("partition %s was added after the stream had gone past its first event: %w", p.name, err)
	}
	return fmt.Errorf("partition %s: %w", p.name, err)
}

// setAside gives the first event of an inbox to the late policy.
func (g *merge) setAside(at event.Index, p *partition) {
	e := g.e
	e.lateCount.Add(1)
	if e.late.callback != nil {
		g.late.Push(at, p.events.Value(0))
	}
	if e.late.port != nil {
		e.publish() // the late event is stamped at a watermark that has been sent
		g.full = e.sendLate(at, p.events.Value(0)) || g.full
	}
}

// raise moves the watermark of a partition up, and queues the events that are then ready.
func (p *partition) raise(mark event.Index) {
	lane := p.lane
	lane.raise(mark)
	if ready := lane.ready.Batch(); ready.Len() > 0 {
		for i, at := range ready.Index {
			lane.waiting.Push(at, ready.Values.At(i))
		}
		lane.ready.Reset()
	}
}

// dropRecord moves the position past the first record, whose events have been taken.
func (p *partition) dropRecord() {
	if p.position.Len() == 0 {
		p.position = p.m.position.Make(1)
	}
	p.m.position.Copy(p.position.At(0), p.after.Value(0))
	p.after.Drop()
	p.bytes -= p.records.Pop().bytes
	p.offerRoom()
}

// takeAsTheyCome is a step for events that have no index of their own.
func (g *merge) takeAsTheyCome() (more bool, err error) {
	e := g.e
	share := max(e.out.batch/max(len(g.inOrder), 1), 1)
	for _, p := range g.inOrder {
		for range min(share, p.records.Len()) {
			for range p.records.At(0).events {
				if _, err := e.admit(0, p.events.Value(0)); err != nil {
					return false, err
				}
				p.events.Drop()
			}
			p.dropRecord()
		}
		more = more || p.records.Len() > 0
	}
	return more, nil
}
