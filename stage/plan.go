package stage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/braid/braid/stage/internal/sizing"
)

// plan settles the sizes, and what each stage must know of the graph.
func (p *Pipeline) plan() {
	p.settings.complete(p.nodes)
	p.clock.period, p.clock.poll = p.settings.heartbeat, p.settings.heartbeat
	p.findRoles()
	markLoops(p.nodes)
	sheds := make([]bool, len(p.nodes)) // it is, or reads from, a source that drops load
	for _, n := range p.nodes {
		n.ctx, n.cancel = context.WithCancel(n.labelled(p.ctx))
		sheds[n.id] = n.source != nil && n.source.config.DropOldest > 0
		for _, e := range n.inputs {
			sheds[n.id] = sheds[n.id] || sheds[e.from.node.id]
			e.planSize(sheds[e.from.node.id])
		}
		if p.checkpointed() && n.wake == nil {
			n.wake = make(chan struct{}, 1)
		}
		if n.spec.Order == OneByOne && n.role != idleJoin { // one that does not run gives no turns
			n.planTurns()
		}
	}
	for _, n := range p.nodes {
		for _, out := range n.outputs {
			out.open()
		}
		if n.source != nil {
			n.source.prepare()
		}
	}
	p.planIdleWatches()
}

// complete fills in the defaults, which depend on the size of the graph.
func (s *settings) complete(nodes []*node) {
	edges, deepest := 1, 1
	depth := make([]int, len(nodes))
	for _, n := range nodes {
		edges += len(n.inputs)
		for _, e := range n.inputs {
			depth[n.id] = max(depth[n.id], depth[e.from.node.id]+1)
		}
		deepest = max(deepest, depth[n.id])
	}
	s.sizedByHand = s.batch > 0 || s.capacity > 0
	s.batch = cmp.Or(s.batch, min(max(eventBudget/sizing.BatchesPerEdge/edges, minBatch), maxBatch))
	s.limit = cmp.Or(s.limit, defaultLimit)
	s.capacity = min(cmp.Or(s.capacity, sizing.BatchesPerEdge*s.batch), s.limit)
	s.heartbeat = cmp.Or(s.heartbeat, defaultHeartbeat)

	s.everyEdge = sizing.Policy{
		Time: max(pathTime/time.Duration(deepest), minEdgeTime), Bytes: max(pathBytes/deepest, 1),
		MaxBatch: s.batch, MaxCapacity: s.capacity, QueueLimit: s.limit,
		// News of a quick reader climbs one edge for each batch. In a very large graph
		// that would take long, so batches start larger and edges grow independently.
		MinBatch: min(max(edges/64, 1), s.batch, minBatch), HoldsBack: deepest <= 32,
	}
}

// planSize gives an edge its policy and its first size. Shed says that its events come
// from a source that drops load.
func (e *edge) planSize(shed bool) {
	settings, reader := &e.to.p.settings, e.to
	policy := settings.everyEdge
	policy.Reader = reader.kindOfReader()
	switch outputs := len(reader.outputs); {
	case e.policy.Fixed > 0:
		policy.Fixed = min(e.policy.Fixed, settings.limit)
		policy.MaxBatch = min(policy.MaxBatch, max(policy.Fixed/sizing.BatchesPerEdge, 1))
		policy.MinBatch = policy.MaxBatch
	case shed:
		// A deep queue would only hold the stale events that the source was asked to drop.
		policy.Fixed, policy.MinBatch = 1, policy.MaxBatch
	case settings.sizedByHand:
		policy.Fixed, policy.MinBatch = settings.capacity, policy.MaxBatch
	case outputs > minBatch:
		// Each step sends a watermark to every output, so it must be worth that.
		policy.MinBatch, policy.MaxBatch = outputs, max(policy.MaxBatch, 8*outputs)
		policy.MaxCapacity = min(sizing.BatchesPerEdge*policy.MaxBatch, settings.limit)
	}
	if size := int(e.from.typ.Size); size > wideValue && policy.Fixed == 0 && policy.MinBatch < minBatch {
		policy.MaxBatch = min(policy.MaxBatch, max(batchBytes/size, minBatch))
		policy.MaxCapacity = min(policy.MaxCapacity, sizing.BatchesPerEdge*policy.MaxBatch)
	}
	e.policy, e.watch.next, e.size.measured = policy, policy.First(), policy.First()
	awaitsTurn := reader.spec.Order.takesTurns() && e.input > 0
	if awaitsTurn || policy.Reader == sizing.SideJoin && shed {
		e.size.needed = settings.limit
	}
	e.resize()
}

func (n *node) kindOfReader() sizing.Reader {
	switch {
	case n.role == sideJoin || n.role == idleJoin:
		return sizing.SideJoin
	case len(n.inputs) > 1:
		return sizing.Join
	case len(n.outputs) > 0:
		return sizing.Operator
	case n.crew != nil:
		return sizing.SinkWorkers
	}
	return sizing.Sink
}

// findRoles works out which stages lead to a sink, and what follows from that.
func (p *Pipeline) findRoles() {
	matters := make([]bool, len(p.nodes)) // it, or a stage that it feeds, has an effect
	for _, n := range slices.Backward(p.nodes) {
		if len(n.outputs) == 0 {
			p.sinks.Add(1)
			n.role = feedsSink
		}
		matters[n.id] = n.role == feedsSink || !n.spec.Pure
		n.eachOutEdge(func(e *edge) {
			if e.to.role == feedsSink {
				n.role = feedsSink
			}
			matters[n.id] = matters[n.id] || matters[e.to.id]
		})
		n.eachOutEdge(func(e *edge) {
			if e.sustains() {
				n.readers.Add(1)
			}
		})
	}
	aside := make([]bool, len(p.nodes)) // it lies below a stage that feeds a sink
	for _, n := range p.nodes {
		for _, e := range n.inputs {
			writer := e.from.node
			aside[n.id] = aside[n.id] || writer.role == feedsSink || aside[writer.id]
		}
		switch {
		case len(n.inputs) < 2 || n.role == feedsSink || !aside[n.id]:
		case matters[n.id]:
			n.role = sideJoin
		default:
			n.role = idleJoin
		}
	}
}

// sustains reports whether the reader keeps the writer running. One that leads to
// no sink does so only if no other reader leads to one.
func (e *edge) sustains() bool { return e.to.role == feedsSink || e.from.node.role != feedsSink }

// planTurns makes the sources of each later input wait for that input's turn, if
// nothing else depends on them.
func (n *node) planTurns() {
	for _, e := range n.inputs[1:] {
		e.turn = make(chan struct{})
		for _, source := range e.privateSources() {
			source.startsAfter = append(source.startsAfter, e.turn)
		}
	}
}

// privateSources returns the sources above an edge, unless a stage above it also
// feeds something else. That reader would wait for them, perhaps for ever.
func (e *edge) privateSources() (sources []*emitter) {
	above := map[*node]bool{e.from.node: true}
	for todo := []*node{e.from.node}; len(todo) > 0; todo = todo[1:] {
		for _, in := range todo[0].inputs {
			if writer := in.from.node; !above[writer] {
				above[writer] = true
				todo = append(todo, writer)
			}
		}
	}
	shared := false
	for n := range above {
		n.eachOutEdge(func(out *edge) { shared = shared || out != e && !above[out.to] })
		if n.source != nil {
			sources = append(sources, n.source)
		}
	}
	if shared {
		return nil
	}
	return sources
}
