package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// add makes n a stage of p. Without a pipeline there is no Run to tell, so the
// stage is closed at once.
func (p *Pipeline) add(n *node) {
	if p == nil {
		n.close(n.wrap(errors.New("it belongs to no pipeline")))
		return
	}
	p.mu.Lock()
	started, cancel := p.started, p.cancel
	if !started {
		if p.named == nil {
			p.named = map[string]int{}
		}
		p.named[n.spec.Name]++
		n.p, n.id, n.twin = p, len(p.nodes), p.named[n.spec.Name]
		p.nodes = append(p.nodes, n)
		for _, l := range n.inputs {
			if l.from.node.p == p {
				l.from.links = append(l.from.links, l)
			}
		}
	}
	p.mu.Unlock()
	if started {
		err := n.wrap(errors.New("it was wired after Run had started"))
		if cancel != nil {
			cancel(err)
		}
		n.close(err)
	}
}

// refuse records a fault of the stage's wiring.
func (n *node) refuse(err error) { n.spec.Err = errors.Join(n.spec.Err, err) }

// expect notes that n was given an input of p, so that Run can tell if its
// wiring was never finished.
func (p *Pipeline) expect(n *node) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.started {
		p.begun = append(p.begun, n)
	}
}

// join adds a stage to the pipeline of its inputs.
func (n *node) join() {
	if n.wired {
		n.refuse(errors.New("Stage.Do was called twice"))
		return
	}
	if n.wired = true; n.readEarly {
		n.refuse(errors.New("its output was read before Stage.Do was called"))
	}
	var p *Pipeline
	for i, l := range n.inputs {
		switch from := l.from.node.p; {
		case from == nil:
			l.from.node.readEarly = true
			n.refuse(fmt.Errorf("input %d is not a stream of any pipeline: it is the zero Stream, or was made from no inputs", i))
		case p == nil:
			p = from
		case from != p:
			err := fmt.Errorf("input %d belongs to another pipeline than the inputs before it", i)
			n.refuse(err)
			from.mu.Lock()
			from.errs = append(from.errs, n.wrap(err))
			from.mu.Unlock()
		}
	}
	p.add(n)
}

// check returns every fault of the wiring.
func (p *Pipeline) check() error {
	errs := p.errs
	for _, n := range p.begun {
		if !n.wired {
			errs = append(errs, n.wrap(errors.New("it has an input, but Stage.Do was never called")))
		}
	}
	claimed := map[string]*node{}
	for _, n := range p.nodes {
		if first := claimed[n.spec.Claims]; first != nil {
			n.refuse(fmt.Errorf("%s uses %q already, and one would undo the other's work", first.label(), n.spec.Claims))
		} else if n.spec.Claims != "" {
			claimed[n.spec.Claims] = n
		}
		err := n.spec.Err
		if err == nil {
			err = try(n.describe)
		}
		if err != nil {
			errs = append(errs, n.wrap(err))
		}
	}
	return errors.Join(errs...)
}

// plan settles the sizes, and what each stage must know of the graph.
func (p *Pipeline) plan() {
	edges := 1
	for _, n := range p.nodes {
		edges += len(n.inputs)
	}
	s := &p.settings
	s.batch = cmp.Or(s.batch, min(max(eventBudget/batchesPerEdge/edges, minBatch), maxBatch))
	s.limit = cmp.Or(s.limit, defaultLimit)
	s.capacity = min(cmp.Or(s.capacity, batchesPerEdge*s.batch), s.limit)
	s.heartbeat = cmp.Or(s.heartbeat, defaultHeartbeat)
	p.clock.period, p.clock.poll = s.heartbeat, s.heartbeat

	for _, n := range p.nodes {
		n.ctx, n.cancel = context.WithCancel(p.ctx)
		n.sheds = n.sheds || slices.ContainsFunc(n.inputs, func(l *link) bool { return l.from.node.sheds })
		for i, l := range n.inputs {
			l.capacity = l.usualCapacity()
			if n.spec.Order >= InTurn && i > 0 {
				l.capacity = s.limit
			}
		}
		for _, out := range n.outputs {
			out.open()
		}
		if n.prepare != nil {
			n.prepare()
		}
	}
	for _, n := range slices.Backward(p.nodes) {
		if len(n.outputs) == 0 {
			p.sinks.Add(1)
		}
		n.wanted = len(n.outputs) == 0
		n.eachOutlink(func(l *link) { n.wanted = n.wanted || l.to.wanted })
		n.eachOutlink(func(l *link) {
			if l.sustains() {
				n.readers.Add(1)
			}
		})
	}
	markLoops(p.nodes)
}

// sustains reports whether the reader keeps the writer running. One that leads to
// no sink does so only if no other reader leads to one.
func (l *link) sustains() bool { return l.to.wanted || !l.from.node.wanted }

// usualCapacity is small below a source that sheds load, where a deep queue
// would only hold the stale events that the source was asked to drop.
func (l *link) usualCapacity() int {
	if l.from.node.sheds {
		return 1
	}
	return l.to.p.settings.capacity
}
