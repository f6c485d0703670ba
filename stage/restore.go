package stage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// restore loads a checkpoint into the stages, and reports whether the pipeline
// has changed since.
func (k *keeper) restore(file *vault.File) (changed bool, err error) {
	p := k.p
	m, err := readImage(file.Sections)
	if err != nil {
		return false, err
	}
	heirs := make([]heir, len(k.members))
	difference := k.firstDifference(m)
	switch {
	case difference == nil:
		for i := range heirs {
			heirs[i] = heir{record: &m.stages[i], keeps: true}
		}
	case p.settings.allowChanges:
		if heirs, err = k.findHeirs(m); err != nil {
			return false, err
		}
	default:
		return false, fmt.Errorf("it is of a different pipeline: %w: undo the change, "+
			"keep the named stages with stage.AllowChanges, or remove the folder to start afresh", difference)
	}

	p.clock.floor, p.resumedFrom = m.floor, m.taken.Time()
	for i, n := range k.members {
		if err := try(func() error { return n.inherit(heirs[i], difference != nil, m.draining) }); err != nil {
			return false, n.wrap(err)
		}
	}
	for _, n := range p.nodes {
		if n.emitter != nil && n.restored {
			n.emitter.resume() // it may send, so its readers come first
		}
	}
	k.note(m, file.Size, 0)
	if m.draining && !k.complete && difference == nil {
		k.finishDrain()
		return false, nil
	}
	return difference != nil, k.planReopening(m.draining)
}

// heir says what a stage takes from a checkpoint: nothing if the record is nil, and
// otherwise its queues and watermarks.
type heir struct {
	*record
	keeps bool // and its state too
}

// inherit loads what the stage takes from a checkpoint. Its writers have had their
// turn.
func (n *node) inherit(h heir, changed, drained bool) error {
	// Its sources may have learnt their kind from the checkpoint. But a description may
	// also rest on the stage's own state, so the saved one stands, and a stage that had
	// none yet makes it when it begins.
	asSaved := n.provisional && !changed
	if n.provisional && (!asSaved || len(h.outputs) == 0 || h.outputs[0].settled) {
		if err := n.describe(); err != nil {
			return err
		}
	}
	if h.record == nil {
		return nil
	}
	if err := n.loadOwn(h.record); err != nil {
		return err
	}
	if h.keeps {
		if err := n.loadState(h.record); err != nil {
			return err
		}
		n.over = h.ending != flowing
	}
	for i, l := range n.inputs {
		writer := l.from.node
		if changed && !writer.over {
			n.over = false // there is more for it to do
		}
		if err := l.cargo.load(&h.inputs[i], writer.over); err != nil {
			return fmt.Errorf("the events of input %d: %w", i, err)
		}
	}
	if n.over {
		n.ending, n.cut, n.closure = h.ending, h.ending == cutShort, h.closure
		if n.closure == unknownClosure && n.cut && !drained { // only its readers can have cut it short
			n.closure = early
		}
	}
	for i, o := range n.outputs {
		o.restore(&h.outputs[i], asSaved)
	}
	return nil
}

// loadOwn loads what the runtime remembered for the stage. For a crew that is its
// jobs, which are events on their way, so even one that starts empty takes them over.
func (n *node) loadOwn(r *record) error {
	if len(r.own) == 0 {
		return nil
	}
	operator, _, _ := strings.Cut(n.spec.Name, "(")
	saved, _, _ := strings.Cut(r.name, "(")
	if n.own.load == nil || operator != saved {
		return fmt.Errorf("it stands in the place of %s, whose unfinished calls it cannot take over: "+
			"suspend the old pipeline when that stage is idle", r.name)
	}
	return n.own.load(r.own)
}

func (n *node) loadState(r *record) error {
	n.restored = true
	n.late.Store(r.late)
	n.dropped.Store(r.dropped)
	if n.spec.State.load != nil {
		return n.spec.State.load(r.state)
	}
	return nil
}

func (p *port) restore(r *outputRecord, asSaved bool) {
	p.sent.Store(r.sent)
	p.mark.Store(int64(r.mark))
	if r.settled && (asSaved || !p.known.Load().settled) {
		p.known.Store(&knowledge{Info{Kind: r.kind, Columns: r.columns, Bars: r.bars, StartStamped: r.startStamped}, true})
	}
}

// firstDifference compares the pipeline with the one in an image.
func (k *keeper) firstDifference(m *image) error {
	for i, n := range k.members {
		if i == len(m.stages) {
			return fmt.Errorf("stage %d, %s, is new", i+1, n.label())
		}
		now, saved := n.outline(), &m.stages[i]
		err := now.differsFrom(saved)
		if err == nil && !slices.EqualFunc(now.inputs, saved.inputs, sameWriter) {
			err = errors.New("it reads other streams than it did")
		}
		if err != nil {
			return fmt.Errorf("stage %d, %s: %w", i+1, n.label(), err)
		}
	}
	if n := len(k.members); n < len(m.stages) {
		return fmt.Errorf("stage %d, %s, is gone", n+1, m.stages[n].name)
	}
	return nil
}

func sameWriter(a, b inputRecord) bool { return a.writer == b.writer && a.output == b.output }

// differsFrom compares two stages, but not what they read from. A stage may gain or
// lose its name, so that it can be named ahead of a change.
func (r *record) differsFrom(saved *record) error {
	switch {
	case r.name != saved.name || r.guest != saved.guest:
		return fmt.Errorf("it was %s", saved.name)
	case r.given != saved.given && r.given != "" && saved.given != "":
		return fmt.Errorf("it was named %q", saved.given)
	case r.params != saved.params:
		return fmt.Errorf("its parameters are %.200q, and were %.200q", r.params, saved.params)
	case !codec.Fits(saved.layout, r.layout):
		return fmt.Errorf("its state is %.200s, and was %.200s", cmp.Or(r.layout, "nothing"), cmp.Or(saved.layout, "nothing"))
	}
	return r.typesDifferFrom(saved)
}

func (r *record) typesDifferFrom(saved *record) error {
	if len(r.inputs) != len(saved.inputs) || len(r.outputs) != len(saved.outputs) {
		return fmt.Errorf("it had %d inputs and %d outputs", len(saved.inputs), len(saved.outputs))
	}
	for i, in := range r.inputs {
		if was := saved.inputs[i]; !codec.Fits(was.layout, in.layout) {
			return fmt.Errorf("the values of input %d are %.200s, and were %.200s", i, in.layout, was.layout)
		}
	}
	for i, out := range r.outputs {
		if was := saved.outputs[i]; !codec.Fits(was.layout, out.layout) {
			return fmt.Errorf("it gives a %s, saved as %.200s, and gave a %s, saved as %.200s", out.typ, out.layout, was.typ, was.layout)
		}
	}
	return nil
}
