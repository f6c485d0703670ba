package stage

import (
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
	started := p.started
	if !started {
		if p.named == nil {
			p.named = map[string]int{}
		}
		p.named[n.spec.Name]++
		n.p, n.id, n.twin = p, len(p.nodes), p.named[n.spec.Name]
		p.nodes = append(p.nodes, n)
		for _, e := range n.inputs {
			if e.from.node.p == p {
				e.from.edges = append(e.from.edges, e)
			}
		}
	}
	p.mu.Unlock()
	if started {
		err := n.wrap(errors.New("it was wired after Run had started"))
		p.misuse(err)
		n.close(err)
	}
}

// misuse fails the run, whether or not it has started.
func (p *Pipeline) misuse(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.started:
		p.errs = append(p.errs, err)
	case p.cancel == nil:
		p.tooLate = err
	default:
		p.cancel(err)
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

const noCycles = ": a graph cannot have a cycle, so for feedback use operators.Loop"

var errReadEarly = errors.New("its output was read before Stage.Do was called" + noCycles)

// refuseEarlyRead records that a stage which is still being wired has a reader.
func (n *node) refuseEarlyRead() {
	if n.phase() == wiring && !errors.Is(n.spec.Err, errReadEarly) {
		n.refuse(errReadEarly)
	}
}

// join adds a stage to the pipeline of its inputs.
func (n *node) join() {
	if n.phase() != wiring {
		n.refuse(errors.New("Stage.Do was called twice"))
		return
	}
	n.move(wiring, ready)
	var p *Pipeline
	for i, e := range n.inputs {
		switch from := e.from.node.p; {
		case from == nil:
			e.from.node.refuseEarlyRead()
			n.refuse(fmt.Errorf("input %d is not a stream of any pipeline: it is the zero Stream, or was made from no inputs"+noCycles, i))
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

// check returns every fault of the wiring. It holds no lock while it calls a
// Describe, which may ask for Stats.
func (p *Pipeline) check() error {
	p.mu.Lock()
	errs := slices.Clone(p.errs)
	p.mu.Unlock()
	errs = append(errs, p.settings.check())
	for _, n := range p.begun {
		if n.phase() == wiring {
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
		if err == nil && p.checkpointed() {
			err = n.checkMemory()
		}
		if err != nil {
			errs = append(errs, n.wrap(err))
		}
	}
	if p.checkpointed() {
		errs = append(errs, p.keeper.check())
	}
	return errors.Join(errs...)
}
