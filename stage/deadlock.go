package stage

import "fmt"

// beginWait records that n is about to block on e, to read or to write. If that
// closes a loop of waits, it enlarges the smallest full edge on the loop: Parks'
// rule, which keeps queues as short as the data allows.
//
// Waits on looped edges begin only under p.waits. So a stage that is found
// blocked has been blocked since the search began, and a loop found is real.
func (n *node) beginWait(e *edge) {
	if !e.looped {
		n.waitsOn.Store(e)
		return
	}
	n.p.waits.Lock()
	defer n.p.waits.Unlock()
	n.waitsOn.Store(e)

	var smallest, starved *edge // a full edge, and the empty one that a join waits on
	var size, queued int
	at := n
	for range n.p.nodes {
		e := at.waitsOn.Load()
		if e == nil || !e.looped {
			return
		}
		e.mu.Lock()
		blocked := e.blocks(at)
		if blocked && at != e.to && (smallest == nil || e.size.Capacity < size) {
			smallest, size, queued = e, e.size.Capacity, e.events
		}
		e.mu.Unlock()
		if !blocked {
			return
		}
		if at == e.to && len(at.inputs) > 1 {
			starved = e
		}
		at = e.across(at)
		if at != n {
			continue
		}
		// Every real loop has a starved join. Without one, this was a single edge
		// that was seen empty and, a moment later, full.
		if starved != nil {
			smallest.grow(queued, starved)
		}
		return
	}
}

// blocks reports whether n waits on e and cannot go on. The caller holds e.mu.
func (e *edge) blocks(n *node) bool {
	switch {
	case n.waitsOn.Load() != e:
		return false
	case n == e.to:
		return e.parcels == 0 && e.ending == flowing && !e.left
	default:
		return e.holdsBack()
	}
}

// across returns the stage at the other end of e.
func (e *edge) across(n *node) *node {
	if n == e.to {
		return e.from.node
	}
	return e.to
}

// grow makes room on an edge that holds queued events, or fails the run.
func (e *edge) grow(queued int, starved *edge) {
	if limit := e.to.p.settings.limit; queued < limit {
		e.need(queued + min(queued, limit-queued))
		return
	}
	starved.to.fail(fmt.Errorf("while it waits for input %d, the edge from %s to input %d of %s holds %d events, "+
		"and must hold more to avoid a deadlock: bring its inputs closer together, or raise stage.QueueLimit",
		starved.input, e.from.node.label(), e.input, e.to.label(), queued))
}

// markLoops finds the edges that lie on a loop when direction is ignored. Only
// they can be part of a deadlock, so waits on the others need no search.
func markLoops(nodes []*node) {
	depth := make([]int, len(nodes)) // from 1; 0 is unvisited
	// visit returns the least depth that can be reached from n without via.
	var visit func(n *node, via *edge, d int) int
	visit = func(n *node, via *edge, d int) int {
		depth[n.id] = d
		low := d
		follow := func(e *edge) {
			other := e.across(n)
			switch {
			case e == via:
			case depth[other.id] > 0:
				e.looped, low = true, min(low, depth[other.id])
			default:
				reach := visit(other, e, d+1)
				e.looped, low = reach <= d, min(low, reach)
			}
		}
		for _, e := range n.inputs {
			follow(e)
		}
		n.eachOutEdge(follow)
		return low
	}
	for _, n := range nodes {
		if depth[n.id] == 0 {
			visit(n, nil, 1)
		}
	}
}
