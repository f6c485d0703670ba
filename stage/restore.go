package stage

import (
	"fmt"
	"strings"

	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// restore loads a checkpoint into the stages, and reports whether the pipeline
// has changed since.
func (k *keeper) restore(file *vault.File) (changed bool, err error) {
	p := k.p
	m, err := image.Read(file.Sections)
	if err != nil {
		return false, err
	}
	heirs, changed, err := k.match(m)
	if err != nil {
		return false, err
	}
	p.clock.floor, p.resumedFrom = m.Floor, m.Taken.Time()
	for i, n := range k.members {
		if err := try(func() error { return n.inherit(heirs[i], changed, m.Draining) }); err != nil {
			return false, n.wrap(err)
		}
	}
	for _, n := range p.nodes {
		if n.source != nil && n.restored {
			n.source.resume() // it may send, so its readers come first
		}
	}
	k.note(m, file.Size, 0)
	if m.Draining && !k.complete && !changed {
		k.finishDrain()
		return false, nil
	}
	return changed, k.planReopening(m.Draining)
}

// match says what each stage takes from an image.
func (k *keeper) match(m *image.Image) (heirs []image.Heir, changed bool, err error) {
	var outlines []image.Stage
	for _, n := range k.members {
		outlines = append(outlines, n.outline())
	}
	difference := m.Difference(outlines, func(i int) string { return k.members[i].label() })
	switch {
	case difference == nil:
		for i := range m.Stages {
			heirs = append(heirs, image.Heir{Stage: &m.Stages[i], Keeps: true})
		}
		return heirs, false, nil
	case k.p.settings.allowChanges:
		heirs, err = m.Heirs(outlines)
		return heirs, true, err
	}
	return nil, true, fmt.Errorf("it is of a different pipeline: %w: undo the change, "+
		"keep the named stages with stage.AllowChanges, or remove the folder to start afresh", difference)
}

// inherit loads what the stage takes from a checkpoint. Its writers have had their
// turn.
func (n *node) inherit(h image.Heir, changed, drained bool) error {
	// Its sources may have learnt their kind from the checkpoint. But a description may
	// also rest on the stage's own state, so the saved one stands, and a stage that had
	// none yet makes it when it begins.
	asSaved := n.provisional && !changed
	if n.provisional && (!asSaved || len(h.Outputs) == 0 || h.Outputs[0].Settled) {
		if err := n.describe(); err != nil {
			return err
		}
	}
	if h.Stage == nil {
		return nil
	}
	if err := n.loadOwn(h.Stage); err != nil {
		return err
	}
	if h.Keeps {
		if err := n.loadState(h.Stage); err != nil {
			return err
		}
	}
	over := h.Keeps && h.Ending != flowing
	for i, e := range n.inputs {
		writer := e.from.node
		if changed && !writer.over() {
			over = false // there is more for it to do
		}
		if err := e.cursor.load(&h.Inputs[i], writer.over()); err != nil {
			return fmt.Errorf("the events of input %d: %w", i, err)
		}
	}
	if over {
		n.move(ready, spent)
		n.ending, n.closure = h.Ending, h.Closure
		if n.closure == unknownClosure && n.ending == cutShort && !drained { // only its readers can have cut it short
			n.closure = early
		}
	}
	for i, o := range n.outputs {
		o.restore(&h.Outputs[i], asSaved)
	}
	return nil
}

// loadOwn loads what the runtime remembered for the stage. For a crew that is its
// jobs, which are events on their way, so even one that starts empty takes them over.
func (n *node) loadOwn(r *image.Stage) error {
	operator, _, _ := strings.Cut(n.spec.Name, "(")
	saved, _, _ := strings.Cut(r.Name, "(")
	switch {
	case len(r.Own) == 0:
		return nil
	case operator == saved && n.source != nil:
		return n.source.load(r.Own)
	case operator == saved && n.crew != nil:
		return n.crew.load(r.Own)
	}
	return fmt.Errorf("it stands in the place of %s, whose unfinished calls it cannot take over: "+
		"suspend the old pipeline when that stage is idle", r.Name)
}

func (n *node) loadState(r *image.Stage) error {
	n.restored = true
	if n.source != nil {
		n.source.lateCount.Store(r.Late)
		n.source.dropped.Store(r.Dropped)
	}
	if state := n.spec.State.state; state != nil {
		return state.Load(r.Layout, r.State)
	}
	return nil
}

// load puts the saved events in hand and on the edge.
func (c *cursor) load(r *image.Input, writerIsOver bool) error {
	hand, queued, err := r.GetEvents(c.from.typ)
	if err != nil {
		return err
	}
	c.held, c.index, c.mark = parcel{Batch: hand}, hand.Index, r.ReadMark

	e := c.edge
	e.mu.Lock()
	defer e.mu.Unlock()
	e.taken, e.events, e.mark = r.Taken, queued.Len(), r.SentMark
	for more := queued.Len() > 0 || r.SentMark > r.ReadMark; more; more = queued.Len() > 0 {
		var p parcel
		p.Batch, queued = queued.Cut(min(queued.Len(), e.policy.MaxBatch))
		e.push(p)
	}
	if writerIsOver {
		c.ending, e.ending = r.ReadEnding, r.SentEnding
		e.refill()
	}
	return nil
}

func (p *port) restore(r *image.Output, asSaved bool) {
	p.sent.Store(r.Sent)
	p.mark.Store(int64(r.Mark))
	if r.Settled && (asSaved || !p.known.Load().settled) {
		p.known.Store(&knowledge{Info{Kind: r.Kind, Columns: r.Columns, Bars: r.Bars, StartStamped: r.StartStamped}, true})
	}
}
