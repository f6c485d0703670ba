package stage

import (
	"fmt"
	"strconv"
	"time"

	"github.com/braid/braid/event"
)

// Explain says in one sentence what the pipeline is waiting for, such as
//
//	CombineLatest waits for input 1 (source "eth"), silent for 12s at 09:30:01
//
// It follows the waits from every stage to the one that waits for no other, and
// reports the most telling: a stage that holds others back, else a source that
// a join waits for, else any source; among equals, the one stuck longest.
func (p *Pipeline) Explain() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx == nil {
		return "the pipeline has not started"
	}
	best, stats, pausing := p.mostTelling()
	if best == nil && pausing {
		return "the pipeline is paused for a checkpoint"
	}
	if best == nil {
		return "the pipeline has finished"
	}
	return best.sentence(stats[best.root.id])
}

// Bottleneck returns the place in a [Snapshot] of the stage that [Pipeline.Explain] names, if that stage
// holds others back at this moment. It is a source if a join waits for it while another input is full.
func (p *Pipeline) Bottleneck() (place int, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	best, _, _ := p.mostTelling()
	if best == nil || !best.holding {
		return 0, false
	}
	return best.root.id, true
}

// mostTelling returns the chain of waits to report, or nil, and whether a stage waits for a checkpoint.
// The caller holds p.mu.
func (p *Pipeline) mostTelling() (best *stall, stats []Stats, pausing bool) {
	stats, waits := make([]Stats, len(p.nodes)), make([]*edge, len(p.nodes))
	for i, n := range p.nodes {
		stats[i], waits[i] = n.stats()
	}
	for _, n := range p.nodes {
		if stats[n.id].State == Finished {
			continue
		}
		s := trace(n, waits)
		if root := stats[s.root.id]; root.State == Waiting && root.Peer == "" { // a checkpoint, which waits for another stage
			pausing = true
			continue
		}
		s.stuck = stats[s.root.id].For
		if best == nil || s.weight() > best.weight() || s.weight() == best.weight() && s.stuck > best.stuck {
			best = &s
		}
	}
	return best, stats, pausing
}

// stall is a chain of waits.
type stall struct {
	from, root *node
	holding    bool  // the chain passes a full edge
	join, last *edge // the last input of a join that it waits for, and the last of any stage
	stuck      time.Duration
}

func trace(from *node, waits []*edge) stall {
	s := stall{from: from, root: from}
	for range waits { // waits seen at different moments may form a loop
		e := waits[s.root.id]
		if e == nil {
			break
		}
		if e.to != s.root {
			s.holding = true
		} else if s.last = e; len(e.to.inputs) > 1 {
			s.join = e
		}
		s.root = e.across(s.root)
	}
	return s
}

func (s *stall) weight() int {
	switch {
	case s.holding:
		return 3
	case s.join != nil || len(s.root.inputs) > 0 && s.stuck >= time.Second:
		return 2
	case s.last != nil:
		return 1
	}
	return 0
}

func (s *stall) sentence(root Stats) string {
	stuck := root.For.Round(time.Millisecond)
	if stuck >= 10*time.Second {
		stuck = stuck.Round(time.Second)
	}
	if len(s.root.inputs) > 0 {
		text := fmt.Sprintf("%s has been busy for %v with %d events queued", s.root.title(), stuck, root.Queued)
		if s.holding {
			text += ", and holds back " + s.from.title()
		}
		return text
	}
	silent := fmt.Sprintf("silent for %v%s", stuck, place(root))
	if name := s.root.source.waitsFor.Load(); name != nil && *name != "" {
		silent += " for want of partition " + *name
	}
	if root.Late > 0 {
		silent += fmt.Sprintf(" (late events: %d)", root.Late)
	}
	switch {
	case s.join != nil:
		return fmt.Sprintf("%s waits for input %d (%s), %s", s.join.to.title(), s.join.input, s.root.title(), silent)
	case s.last != nil:
		return fmt.Sprintf("%s waits for %s, %s", s.last.to.title(), s.root.title(), silent)
	}
	return s.root.title() + " has been " + silent
}

// place says how far a source has come.
func place(s Stats) string {
	switch {
	case s.Watermark == nothing:
		return " with no event yet"
	case s.Kind == event.Times:
		return " at " + s.Watermark.Time().Format(time.TimeOnly)
	case s.Kind == event.Positional:
		return " at row " + s.Kind.Format(s.Watermark)
	}
	return " at index " + s.Kind.Format(s.Watermark)
}

// title is the stage's label for use in a sentence.
func (n *node) title() string {
	role := "source "
	if len(n.inputs) > 0 {
		if role = "sink "; len(n.outputs) > 0 {
			return n.label()
		}
	}
	if name := n.name.Load(); name != nil {
		return role + strconv.Quote(*name)
	}
	return role + n.label()
}
