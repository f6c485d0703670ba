package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// The types of this file are the format of a checkpoint: their field names are
// saved, and a change to one needs a new vault.Version and a migration.

// image is a pipeline's state at one moment.
type image struct {
	taken    event.Index // when
	floor    event.Index // the arrival clock's
	draining bool
	stages   []record // in the order of wiring, and then the guests
}

// record is one stage of an image.
type record struct {
	name, given, params string
	layout              string // of its state
	guest               bool
	inputs              []inputRecord
	outputs             []outputRecord

	ending        ending  // of its outputs; flowing until it is over
	closure       closure `checkpoint:",added"`
	late, dropped int64
	own           []byte // what the runtime remembers for it
	state         []byte `checkpoint:"-"` // in a section of its own, as it may be large
}

type inputRecord struct {
	writer, output int
	layout         string
	events         []byte // a consignment

	taken                  int64
	readMark, sentMark     event.Index
	readEnding, sentEnding ending
}

type outputRecord struct {
	typ, layout string
	sent        int64
	mark        event.Index

	settled      bool
	kind         event.Kind
	columns      []string
	bars         string
	startStamped bool
}

// sections lays the image out for its file: itself, and then each stage's state.
func (m *image) sections() ([][]byte, error) {
	head, err := codec.Marshal(m)
	sections := [][]byte{head}
	for i := range m.stages {
		sections = append(sections, m.stages[i].state)
	}
	return sections, err
}

var errMalformed = errors.New("it is damaged: its parts do not fit together")

func readImage(sections [][]byte) (*image, error) {
	m := new(image)
	if len(sections) == 0 {
		return nil, errMalformed
	}
	if err := codec.Unmarshal(sections[0], m); err != nil {
		return nil, err
	}
	if len(sections) != 1+len(m.stages) {
		return nil, errMalformed
	}
	for i := range m.stages {
		r := &m.stages[i]
		r.state = sections[1+i]
		if r.closure > flushed {
			return nil, errMalformed
		}
		for _, in := range r.inputs {
			linked := in.writer >= 0 && in.writer < i && in.output >= 0 && in.output < len(m.stages[in.writer].outputs)
			if !linked || max(in.readEnding, in.sentEnding) > cutShort {
				return nil, errMalformed
			}
		}
	}
	return m, nil
}

// checkMemory reports why a checkpoint could not hold the stage.
func (n *node) checkMemory() error {
	if !n.spec.State.declared {
		if n.emitter != nil {
			return errors.New("a checkpoint cannot tell where it is to go on: make it with stage.Resumable, " +
				"or set its config's State to stage.Stateless() if each run brings new events")
		}
		return errors.New("a checkpoint cannot tell what it remembers: set its Spec.State to stage.Remember(&state), or to stage.Stateless()")
	}
	if err := n.spec.State.verify(); err != nil {
		return fmt.Errorf("a checkpoint cannot hold it: %w", err)
	}
	for _, o := range n.outputs {
		if err := o.checkValues(); err != nil && (len(o.links) > 0 || n.own.declared) {
			return fmt.Errorf("a checkpoint cannot hold its events, of type %v: %w", o.typ, err)
		}
	}
	return nil
}

// outline returns the part of the stage's record that says which stage it is.
func (n *node) outline() record {
	r := record{name: n.spec.Name, params: n.spec.Params, guest: !n.wired}
	if name := n.name.Load(); name != nil {
		r.given = *name
	}
	if n.spec.State.layout != nil {
		r.layout = n.spec.State.layout()
	}
	for _, l := range n.inputs {
		r.inputs = append(r.inputs, inputRecord{writer: l.from.node.id, output: l.from.place, layout: l.from.layout()})
	}
	for _, o := range n.outputs {
		r.outputs = append(r.outputs, outputRecord{typ: o.typ.String(), layout: o.layout()})
	}
	return r
}

// copy returns the image of a world that stands still.
func (k *keeper) copy(ctx context.Context) (*image, error) {
	p := k.p
	if err := k.call(ctx, "preparing for", func(n *node) hook { return n.spec.Commit.Prepare }); err != nil {
		return nil, err
	}
	defer k.freezeSources()()
	m := &image{taken: p.clock.now(), floor: p.clock.floor, draining: p.draining.Load()}
	for _, n := range k.members {
		r := n.outline()
		if err := try(func() error { return n.save(&r) }); err != nil {
			return nil, n.wrap(fmt.Errorf("saving it in a checkpoint: %w", err))
		}
		m.stages = append(m.stages, r)
	}
	return m, nil
}

// freezeSources keeps producers and heartbeats from sending, and returns the
// function that lets them go on. Until then, live sources have run freely.
func (k *keeper) freezeSources() (thaw func()) {
	locks := []*sync.Mutex{&k.p.clock.mu}
	for _, n := range k.p.nodes {
		if n.emitter != nil && n.emitter.mutex() != locks[0] {
			locks = append(locks, n.emitter.mutex())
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
func (n *node) save(r *record) (err error) {
	r.late, r.dropped = n.late.Load(), n.dropped.Load()
	for i, o := range n.outputs {
		out, known := &r.outputs[i], o.known.Load()
		out.sent, out.mark, out.settled = o.sent.Load(), o.watermark(), known.settled
		out.kind, out.columns, out.bars, out.startStamped = known.Kind, known.Columns, known.Bars, known.StartStamped
	}
	for i, l := range n.inputs {
		if err := l.cargo.save(&r.inputs[i]); err != nil {
			return fmt.Errorf("the events of input %d: %w", i, err)
		}
	}
	// Stopping empties a stage's edges, and can come at any time. So ask after they
	// were saved.
	r.ending, r.closure = n.ending, n.closure
	if r.ending == flowing && n.stopped.Load() {
		r.ending, r.closure = cutShort, early
	}
	if n.own.save != nil && (r.ending == flowing || n.emitter != nil) {
		if r.own, err = n.own.save(nil); err != nil {
			return err
		}
	}
	if n.spec.State.save != nil {
		n.buffer, err = n.spec.State.save(n.buffer[:0])
		r.state = n.buffer
	}
	return err
}
