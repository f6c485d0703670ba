package stage

import (
	"fmt"
	"slices"

	"github.com/braid/braid/internal/checkpoints/image"
)

// A sink that commits needs a checkpoint before its first event, or it could not take back what
// it wrote before a kill. But a changed program must leave the newest checkpoint to the program
// before it. So its new sinks are saved apart, in an opening, which holds nothing else and lasts
// until the next checkpoint.

// resumeOpening finds the newcomers, and loads those that an earlier start has saved.
func (k *keeper) resumeOpening(r *resumption) error {
	for _, n := range k.members {
		if !n.restored && n.source == nil && n.commits() {
			r.newcomers = append(r.newcomers, n)
		}
	}
	if r.newcomers == nil {
		return nil
	}
	opening, err := k.read(k.vault.Opening)
	if opening == nil {
		return err
	}
	for i, n := range k.members {
		h := heir{Heir: &opening.Heirs[i], node: n, place: i, from: opening, with: &k.p.settings.changes.Evolution}
		if !slices.Contains(r.newcomers, n) || !h.KeepsState || !h.Opened {
			continue
		}
		if err := try(h.loadState); err != nil {
			return fmt.Errorf("%s: %w", opening.file.Path, n.wrap(err))
		}
		n.restored = true
	}
	return nil
}

// saveOpening saves the newcomers, unless they all have been.
func (k *keeper) saveOpening(newcomers []*node) error {
	if !slices.ContainsFunc(newcomers, func(n *node) bool { return !n.restored }) {
		return nil
	}
	if err := callHooks(k.p.ctx, newcomers, "preparing for", func(n *node) hook { return n.spec.Commit.Prepare }); err != nil {
		return err
	}
	m := new(image.Image)
	for _, n := range k.members {
		r := n.outline()
		if r.Opened = slices.Contains(newcomers, n); r.Opened {
			if err := try(func() error { return n.saveState(&r) }); err != nil {
				return n.wrap(fmt.Errorf("saving it in a checkpoint: %w", err))
			}
		}
		m.Stages = append(m.Stages, r)
	}
	return k.commit(k.p.ctx, newcomers, m, k.vault.WriteOpening)
}
