package rolling

import (
	"cmp"
	"context"
	"slices"
)

// commit is what the steps of a checkpoint pass to each other. They run one at a time, and
// all but Prepare may run beside the sink.
type commit struct {
	saved     *State // by the last Prepare; nil before the first
	synced    *State
	published int64 // the drafts below this serial have been
	over      bool  // no checkpoint needs the hidden folder
}

func (c *commit) unpublished(drafts []whole) []whole {
	return slices.DeleteFunc(drafts, func(d whole) bool { return d.Serial < c.published })
}

// Prepare writes out the open draft, and notes how far it has come.
func (w *Writer) Prepare(context.Context) error {
	s, c := &w.State, &w.commit
	if w.draft != nil {
		if err := w.config.Format.Flush(); err != nil {
			return err
		}
		s.Open.Kept, w.prepared = cmp.Or(w.journal, w.draft).written, true
	}
	s.Whole = c.unpublished(s.Whole)
	saved := *s
	saved.Whole = slices.Clone(s.Whole)
	c.saved, c.over = &saved, false
	return nil
}

// Sync makes durable what Prepare has noted. Whole drafts were synced when they ended.
func (w *Writer) Sync(context.Context) error {
	now, before := w.commit.saved, cmp.Or(w.commit.synced, new(State))
	if now == nil {
		return nil
	}
	isOpen := now.Open.Name != ""
	otherFiles := now.Ended != before.Ended || now.Open.Name != before.Open.Name
	if isOpen && (otherFiles || now.Open.Kept != before.Open.Kept) {
		if err := w.folder.syncFile(w.keptName(now.Ended)); err != nil {
			return err
		}
	}
	if otherFiles && (isOpen || len(now.Whole) > 0) {
		if err := w.folder.sync(w.folder.hidden); err != nil {
			return err
		}
	}
	w.commit.synced = now
	return nil
}

// Done publishes the whole drafts of the checkpoint that is on disk.
func (w *Writer) Done(context.Context) error {
	c := &w.commit
	s := cmp.Or(c.saved, &w.State)
	drafts := c.unpublished(slices.Clone(s.Whole))
	if c.saved == nil { // the run resumes from it
		w.identify()
		var err error
		if drafts, err = w.folder.restore(s); err != nil {
			return err
		}
	}
	if len(drafts) > 0 {
		if err := w.folder.noteCommitted(s.Ended); err != nil {
			return err
		}
		if err := w.folder.publish(drafts); err != nil {
			return err
		}
	}
	c.published, c.over = s.Ended, !s.Running
	return nil
}

// Rollback removes the drafts that belong to no checkpoint. In a new job it chooses the
// hidden folder, so that the first checkpoint knows it before it exists.
func (w *Writer) Rollback(context.Context) error {
	w.identify()
	if w.State.Open.Name == "" {
		return w.folder.sweep("")
	}
	return w.folder.sweep(w.keptName(w.State.Ended))
}
