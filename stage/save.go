package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
)

// checkMemory reports why a checkpoint could not hold the stage.
func (n *node) checkMemory() error {
	if !n.spec.State.declared {
		if n.source != nil {
			return errors.New("a checkpoint cannot tell where it is to go on: make it with stage.Resumable, " +
				"or set its config's State to stage.Stateless() if each run brings new events")
		}
		return errors.New("a checkpoint cannot tell what it remembers: set its Spec.State to stage.Remember(&state), or to stage.Stateless()")
	}
	if err := n.spec.State.verify(); err != nil {
		return fmt.Errorf("a checkpoint cannot hold it: %w", err)
	}
	for _, o := range n.outputs {
		if err := codec.CheckType(o.typ.Reflect); err != nil && (len(o.edges) > 0 || n.source != nil || n.crew != nil) {
			return fmt.Errorf("a checkpoint cannot hold its events, of type %v: %w", o.typ.Reflect, err)
		}
	}
	return nil
}

// outline returns the part of the stage's record that says which stage it is.
func (n *node) outline() image.Stage {
	r := image.Stage{Name: n.spec.Name, Params: n.spec.Params, Guest: n.phase() == wiring, Variable: n.spec.State.state}
	if name := n.name.Load(); name != nil {
		r.Given = *name
	}
	if r.Variable != nil {
		r.Layout = r.Variable.Layout()
	}
	for _, e := range n.inputs {
		r.Inputs = append(r.Inputs, image.Input{Writer: e.from.node.id, Output: e.from.place, Layout: codec.Layout(e.from.typ.Reflect)})
	}
	for _, o := range n.outputs {
		r.Outputs = append(r.Outputs, image.Output{Type: o.typ.Reflect.String(), Layout: codec.Layout(o.typ.Reflect)})
	}
	return r
}

// copy returns the image of a world that stands still.
func (k *keeper) copy(ctx context.Context) (*image.Image, error) {
	p := k.p
	if err := k.call(ctx, "preparing for", func(n *node) hook { return n.spec.Commit.Prepare }); err != nil {
		return nil, err
	}
	defer k.freezeSources()()
	m := &image.Image{Taken: p.clock.now(), Floor: p.clock.floor, Draining: p.draining.Load()}
	for _, n := range k.members {
		r := n.outline()
		if err := try(func() error { return n.save(&r) }); err != nil {
			return nil, n.wrap(fmt.Errorf("saving it in a checkpoint: %w", err))
		}
		m.Stages = append(m.Stages, r)
	}
	return m, nil
}

// freezeSources keeps producers and heartbeats from sending, and returns the
// function that lets them go on. Until then, live sources have run freely.
func (k *keeper) freezeSources() (thaw func()) {
	locks := []*sync.Mutex{&k.p.clock.mu}
	for _, n := range k.p.nodes {
		if n.source != nil && n.source.mu != locks[0] {
			locks = append(locks, n.source.mu)
		}
	}
	for _, mu := range locks {
		mu.Lock()
	}
	return func() {
		for _, mu := range slices.Backward(locks) {
			mu.Unlock()
		}
	}
}

// save completes the stage's record.
func (n *node) save(r *image.Stage) (err error) {
	for i, o := range n.outputs {
		out, known := &r.Outputs[i], o.known.Load()
		out.Sent, out.Mark, out.Settled = o.sent.Load(), o.watermark(), known.settled
		out.Kind, out.Columns, out.Bars, out.StartStamped = known.Kind, known.Columns, known.Bars, known.StartStamped
	}
	for i, e := range n.inputs {
		if err := e.cursor.save(&r.Inputs[i]); err != nil {
			return fmt.Errorf("the events of input %d: %w", i, err)
		}
	}
	// Stopping empties a stage's edges, and can come at any time. So ask after they
	// were saved.
	switch n.phase() {
	case spent, finished:
		r.Ending, r.Closure = n.ending, n.closure
	case stopping:
		r.Ending, r.Closure = cutShort, early
	}
	switch {
	case n.source != nil:
		r.Late, r.Dropped = n.source.lateCount.Load(), n.source.dropped.Load()
		r.Own, err = n.source.save()
	case n.crew != nil && r.Ending == flowing:
		r.Own, err = n.crew.save()
	}
	if err == nil && r.Variable != nil {
		n.buffer, err = r.Variable.Append(n.buffer[:0])
		r.State = n.buffer
	}
	return err
}

// save records the events in hand and on the edge.
func (c *cursor) save(r *image.Input) error {
	e := c.edge
	e.mu.Lock()
	defer e.mu.Unlock()
	r.Taken, r.ReadMark, r.SentMark = e.taken, c.mark, e.mark
	r.ReadEnding, r.SentEnding = c.ending, e.ending
	if e.left {
		return nil
	}
	all := untyped.NewBuffer(e.from.typ)
	all.Extend(c.inHand())
	all.Extend(e.head)
	for i := range e.backlog.Len() {
		all.Extend(e.backlog.At(i).Batch)
	}
	return r.PutEvents(all.Batch(), len(c.index))
}
