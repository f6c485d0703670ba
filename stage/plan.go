package stage

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// plan settles the sizes, and what each stage must know of the graph.
func (p *Pipeline) plan() {
	p.settings.complete(p.nodes)
	p.clock.period, p.clock.poll = p.settings.heartbeat, p.settings.heartbeat
	p.findSinks()
	markLoops(p.nodes)
	for _, n := range p.nodes {
		n.ctx, n.cancel = context.WithCancel(p.ctx)
		for _, l := range n.inputs {
			n.sheds = n.sheds || l.from.node.sheds
			l.planSize()
		}
		if p.checkpointed() && n.wake == nil {
			n.wake = make(chan struct{}, 1)
		}
		if n.spec.Order == OneByOne && !n.skipped { // one that does not run gives no turns
			n.planTurns()
		}
	}
	for _, n := range p.nodes {
		for _, out := range n.outputs {
			out.open()
		}
		if n.prepare != nil {
			n.prepare()
		}
	}
}

// complete fills in the defaults, which depend on the size of the graph.
func (s *settings) complete(nodes []*node) {
	edges, deepest := 1, 1
	depth := make([]int, len(nodes))
	for _, n := range nodes {
		edges += len(n.inputs)
		for _, l := range n.inputs {
			depth[n.id] = max(depth[n.id], depth[l.from.node.id]+1)
		}
		deepest = max(deepest, depth[n.id])
	}
	s.sizedByHand = s.batch > 0 || s.capacity > 0
	s.batch = cmp.Or(s.batch, min(max(eventBudget/batchesPerEdge/edges, minBatch), maxBatch))
	s.limit = cmp.Or(s.limit, defaultLimit)
	s.capacity = min(cmp.Or(s.capacity, batchesPerEdge*s.batch), s.limit)
	s.heartbeat = cmp.Or(s.heartbeat, defaultHeartbeat)

	s.edgeTime = max(pathTime/time.Duration(deepest), minEdgeTime)
	s.edgeBytes = max(pathBytes/deepest, 1)
	// News of a quick reader climbs one edge for each batch. In a very large graph
	// that would take long, so batches start larger and edges grow independently.
	s.firstBatch = min(max(edges/64, 1), s.batch, minBatch)
	s.cautious = deepest <= 32
}

// planSize gives an edge its bounds and its first size.
func (l *link) planSize() {
	settings, s, reader := &l.to.p.settings, &l.size, l.to
	s.maxCapacity, s.minBatch, s.maxBatch = settings.capacity, settings.firstBatch, settings.batch
	switch outputs := len(reader.outputs); {
	case s.fixed > 0:
		s.fixed = min(s.fixed, settings.limit)
		s.maxBatch = min(s.maxBatch, max(s.fixed/batchesPerEdge, 1))
		s.minBatch = s.maxBatch
	case l.from.node.sheds:
		// A deep queue would only hold the stale events that the source was asked to drop.
		s.fixed, s.minBatch = 1, s.maxBatch
	case settings.sizedByHand:
		s.fixed, s.minBatch = settings.capacity, s.maxBatch
	case outputs > minBatch:
		// Each step sends a watermark to every output, so it must be worth that.
		s.minBatch, s.maxBatch = outputs, max(s.maxBatch, 8*outputs)
		s.maxCapacity = min(batchesPerEdge*s.maxBatch, settings.limit)
	}
	s.minCapacity = min(2*s.minBatch-1, s.maxCapacity)
	s.paced, s.strain = s.minCapacity, strain{load: 1}
	awaitsTurn := reader.spec.Order.takesTurns() && l.input > 0
	if awaitsTurn || reader.aside && l.from.node.sheds {
		s.needed = settings.limit
	}
	l.resize()
}

// findSinks works out which stages lead to a sink, and what follows from that.
func (p *Pipeline) findSinks() {
	matters := make([]bool, len(p.nodes)) // it, or a stage that it feeds, has an effect
	for _, n := range slices.Backward(p.nodes) {
		if len(n.outputs) == 0 {
			p.sinks.Add(1)
		}
		n.wanted = len(n.outputs) == 0
		matters[n.id] = n.wanted || !n.spec.Pure
		n.eachOutlink(func(l *link) {
			n.wanted = n.wanted || l.to.wanted
			matters[n.id] = matters[n.id] || matters[l.to.id]
		})
		n.eachOutlink(func(l *link) {
			if l.sustains() {
				n.readers.Add(1)
			}
		})
	}
	belowWanted := make([]bool, len(p.nodes))
	for _, n := range p.nodes {
		for _, l := range n.inputs {
			writer := l.from.node
			belowWanted[n.id] = belowWanted[n.id] || writer.wanted || belowWanted[writer.id]
		}
		n.aside = len(n.inputs) > 1 && !n.wanted && belowWanted[n.id]
		n.skipped = n.aside && !matters[n.id]
	}
}

// sustains reports whether the reader keeps the writer running. One that leads to
// no sink does so only if no other reader leads to one.
func (l *link) sustains() bool { return l.to.wanted || !l.from.node.wanted }

// planTurns makes the sources of each later input wait for that input's turn, if
// nothing else depends on them.
func (n *node) planTurns() {
	n.turns = make([]chan struct{}, len(n.inputs))
	for _, l := range n.inputs[1:] {
		n.turns[l.input] = make(chan struct{})
		for _, source := range l.privateSources() {
			source.startsAfter = append(source.startsAfter, n.turns[l.input])
		}
	}
}

// privateSources returns the sources above an edge, unless a stage above it also
// feeds something else. That reader would wait for them, perhaps for ever.
func (l *link) privateSources() (sources []*node) {
	above := map[*node]bool{l.from.node: true}
	for todo := []*node{l.from.node}; len(todo) > 0; todo = todo[1:] {
		for _, in := range todo[0].inputs {
			if writer := in.from.node; !above[writer] {
				above[writer] = true
				todo = append(todo, writer)
			}
		}
	}
	shared := false
	for n := range above {
		n.eachOutlink(func(out *link) { shared = shared || out != l && !above[out.to] })
		if len(n.inputs) == 0 {
			sources = append(sources, n)
		}
	}
	if shared {
		return nil
	}
	return sources
}
