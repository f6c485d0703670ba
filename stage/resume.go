package stage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// resumption is how a pipeline goes on from a checkpoint.
type resumption struct {
	*image.Match
	file    *vault.File
	image   *image.Image
	differs bool // the program is not quite the one that wrote it

	converted []bool  // for each member: a type of its has changed
	afresh    []bool  // likewise: its watermarks begin anew
	renewed   []bool  // likewise: it has events to come that the saved stages did not expect
	newcomers []*node // the sinks and guests that commit, and that the checkpoint does not hold
	faults    []image.Refusal
}

// resume loads the store's checkpoint into the stages. It returns nil if there is none, and
// with an error it may return how far it came.
func (k *keeper) resume() (*resumption, error) {
	r, err := k.read(k.vault.Newest)
	if r == nil {
		return nil, err
	}
	if err := k.follow(r.image.Lineage); err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", r.file.Path, err)
	}
	r.differs = r.differs || k.lineage.Version != r.image.Lineage.Version
	if err := k.restore(r); err != nil {
		return r, fmt.Errorf("checkpoint %s: %w", r.file.Path, err)
	}
	return r, k.resumeOpening(r)
}

// read matches the pipeline with a file, if there is one.
func (k *keeper) read(open func() (*vault.File, error)) (*resumption, error) {
	file, err := open()
	if file == nil {
		return nil, err
	}
	m, err := image.Read(file)
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", file.Path, err)
	}
	now := k.candidates()
	r := &resumption{file: file, image: m, converted: make([]bool, len(now)), afresh: make([]bool, len(now)), renewed: make([]bool, len(now))}
	r.differs = file.Version != vault.Version || !slices.EqualFunc(now, m.Stages, func(c image.Candidate, s image.Stage) bool {
		return c.Label == s.Label && c.Params == s.Params && slices.EqualFunc(c.Outputs, s.Outputs, func(a, b image.Output) bool { return a.Layout == b.Layout })
	})
	k.p.settings.changes.Evolution.Applied = m.Converted
	r.Match = m.Match(now, &k.p.settings.changes)
	return r, nil
}

// restore loads the stages. It loads them all, so that a refusal can list every difference.
func (k *keeper) restore(r *resumption) error {
	p, m := k.p, r.image
	k.vault.Needs(m.Files())
	p.clock.floor, p.resumedFrom = m.Floor, m.Taken.Time()
	var errs []error
	for i, n := range k.members {
		h := heir{Heir: &r.Heirs[i], node: n, place: i, from: r, with: &p.settings.changes.Evolution}
		if err := try(h.inherit); err != nil {
			errs = append(errs, n.wrap(err))
			r.faults = append(r.faults, image.Refusal{Stage: n.label(), Reason: err.Error()})
		}
	}
	if err := errors.Join(append(errs, r.Refusal())...); err != nil {
		return err
	}
	r.differs = r.differs || r.Changed || slices.Contains(r.converted, true)
	for _, n := range p.nodes {
		if n.source != nil && !r.afresh[n.id] {
			n.source.resume() // it may send, so its readers come first
		}
	}
	k.note(m, r.file.Size, 0)
	k.complete = !slices.ContainsFunc(p.nodes, func(n *node) bool { return !n.over() })
	if m.Draining && !k.complete && !r.Changed {
		k.finishDrain()
		return nil
	}
	return k.planReopening(m.Draining)
}
