package stage

import "fmt"

// beginWait records that n is about to block on l, to read or to write. If that
// closes a loop of waits, it enlarges the smallest full edge on the loop: Parks'
// rule, which keeps queues as short as the data allows.
//
// Waits on looped links begin only under p.waits. So a stage that is found
// blocked has been blocked since the search began, and a loop found is real.
func (n *node) beginWait(l *link) {
	if !l.looped {
		n.waitsOn.Store(l)
		return
	}
	n.p.waits.Lock()
	defer n.p.waits.Unlock()
	n.waitsOn.Store(l)

	var smallest, starved *link // a full edge, and the empty one that a join waits on
	var size, queued int
	at := n
	for range n.p.nodes {
		l := at.waitsOn.Load()
		if l == nil || !l.looped {
			return
		}
		l.mu.Lock()
		blocked := l.blocks(at)
		if blocked && at != l.to && (smallest == nil || l.size.capacity < size) {
			smallest, size, queued = l, l.size.capacity, l.events
		}
		l.mu.Unlock()
		if !blocked {
			return
		}
		if at == l.to && len(at.inputs) > 1 {
			starved = l
		}
		at = l.across(at)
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

// blocks reports whether n waits on l and cannot go on. The caller holds l.mu.
func (l *link) blocks(n *node) bool {
	switch {
	case n.waitsOn.Load() != l:
		return false
	case n == l.to:
		return l.parcels == 0 && l.ending == flowing && !l.left
	default:
		return l.holdsBack()
	}
}

// across returns the stage at the other end of l.
func (l *link) across(n *node) *node {
	if n == l.to {
		return l.from.node
	}
	return l.to
}

// grow makes room on an edge that holds queued events, or fails the run.
func (l *link) grow(queued int, starved *link) {
	if limit := l.to.p.settings.limit; queued < limit {
		l.need(queued + min(queued, limit-queued))
		return
	}
	starved.to.fail(fmt.Errorf("while it waits for input %d, the edge from %s to input %d of %s holds %d events, "+
		"and must hold more to avoid a deadlock: bring its inputs closer together, or raise stage.QueueLimit",
		starved.input, l.from.node.label(), l.input, l.to.label(), queued))
}

// markLoops finds the links that lie on a loop when direction is ignored. Only
// they can be part of a deadlock, so waits on the others need no search.
func markLoops(nodes []*node) {
	depth := make([]int, len(nodes)) // from 1; 0 is unvisited
	// visit returns the least depth that can be reached from n without via.
	var visit func(n *node, via *link, d int) int
	visit = func(n *node, via *link, d int) int {
		depth[n.id] = d
		low := d
		follow := func(l *link) {
			other := l.across(n)
			switch {
			case l == via:
			case depth[other.id] > 0:
				l.looped, low = true, min(low, depth[other.id])
			default:
				reach := visit(other, l, d+1)
				l.looped, low = reach <= d, min(low, reach)
			}
		}
		for _, l := range n.inputs {
			follow(l)
		}
		n.eachOutlink(follow)
		return low
	}
	for _, n := range nodes {
		if depth[n.id] == 0 {
			visit(n, nil, 1)
		}
	}
}
