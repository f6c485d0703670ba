package stage

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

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

// parted returns the stage's state if that saves only what has changed, and otherwise nil.
func (n *node) parted() image.Parted {
	if state := n.spec.State.state; state != nil {
		parted, _ := state.Pointer().(image.Parted)
		return parted
	}
	return nil
}

// sharesState reports whether the stage's state has a lock, which shows that others use it.
func (n *node) sharesState() bool {
	if parted := n.parted(); parted != nil {
		return parted.HasLock()
	}
	state := n.spec.State.state
	return state != nil && codec.HasLock(reflect.TypeOf(state.Pointer()).Elem())
}

// outline returns the part of the stage's record that says which stage it is.
func (n *node) outline() image.Stage {
	r := image.Stage{Name: n.spec.Name, Params: n.spec.Params, Label: n.label(), Guest: n.phase() == wiring}
	if name := n.name.Load(); name != nil {
		r.Given = *name
	}
	if state := n.spec.State.state; state != nil {
		r.Layout = state.Layout()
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
	if err := callHooks(ctx, k.members, "preparing for", func(n *node) hook { return n.spec.Commit.Prepare }); err != nil {
		return nil, err
	}
	m := &image.Image{Taken: k.p.clock.now(), Stages: make([]image.Stage, len(k.members))}
	defer k.finishImage(m)
	defer k.freezeSources()()
	for i, n := range k.members {
		if err := n.save(&m.Stages[i], nil); err != nil {
			return nil, n.wrap(err)
		}
	}
	return m, nil
}

// finishImage adds what stages learn other than through their edges. No stage can have known
// more of that when it was saved.
func (k *keeper) finishImage(m *image.Image) {
	p := k.p
	p.clock.mu.Lock()
	m.Floor, m.Draining = p.clock.floor, p.draining.Load()
	p.clock.mu.Unlock()
	m.Converted, m.Lineage = p.settings.changes.Evolution.Layouts(), k.lineage
	for _, n := range slices.Backward(p.nodes) { // a stage is described after its writers
		for i := range m.Stages[n.id].Outputs {
			out, known := &m.Stages[n.id].Outputs[i], n.outputs[i].known.Load()
			out.Settled, out.Kind, out.Columns, out.Bars, out.StartStamped = known.settled, known.Kind, known.Columns, known.Bars, known.StartStamped
		}
	}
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

// save makes the stage's record, for a rolling cut or, with nil, in a world that stands still.
func (n *node) save(r *image.Stage, at *cut) error {
	*r = n.outline()
	err := try(func() error {
		if err := n.savePlace(r, at); err != nil {
			return err
		}
		if err := n.saveOwn(r); err != nil {
			return err
		}
		return n.saveState(r)
	})
	if err != nil {
		return fmt.Errorf("saving it in a checkpoint: %w", err)
	}
	return nil
}

// savePlace records how far the stage has come.
func (n *node) savePlace(r *image.Stage, at *cut) error {
	for i, o := range n.outputs {
		r.Outputs[i].Sent, r.Outputs[i].Mark = o.sent.Load(), o.watermark()
	}
	for i, e := range n.inputs {
		if err := e.cursor.save(&r.Inputs[i], at); err != nil {
			return fmt.Errorf("the events of input %d: %w", i, err)
		}
	}
	r.Idle = n.role == idleJoin
	// Stopping empties a stage's edges, and can come at any time. So ask after they
	// were saved.
	switch n.phase() {
	case spent, finished:
		r.Ending, r.Closure = n.ending, n.closure
	case stopping:
		r.Ending, r.Closure = cutShort, early
	}
	return nil
}

// saveOwn records what the runtime remembers for the stage.
func (n *node) saveOwn(r *image.Stage) (err error) {
	switch e := n.source; {
	case e != nil:
		r.Late, r.Dropped, r.Held = e.lateCount.Load(), e.dropped.Load(), int64(e.held.Len()+e.waiting.Len())
		if e.partitions != nil {
			r.Held = int64(e.partitions.held())
		}
		if e.placed {
			r.Position = image.Describe(e.position())
		}
		r.Own, err = codec.AppendShared(nil, &e.ordering)
	case n.crew != nil && r.Ending == flowing:
		err = n.crew.save(r)
	}
	return err
}

func (n *node) saveState(r *image.Stage) (err error) {
	state := n.spec.State.state
	if state == nil {
		return nil
	}
	if parted := n.parted(); parted != nil {
		if r.Parts, r.Keys, err = parted.SaveParts(n.p.keeper.vault); err != nil {
			return err
		}
	}
	n.buffer, err = state.Append(n.buffer[:0])
	r.State = n.buffer
	return err
}
