package rolling

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"sort"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Config describes a sink.
type Config struct {
	Path   string
	Rule   Rule
	Format Format
	// Journal says that the format needs one to go on after a restart.
	Journal      bool
	Checkpointed bool
}

// Writer is a sink that rolls. The sink remembers its State, and gives the stage its
// Prepare, Sync, Done, Rollback and Close.
type Writer struct {
	State State

	config  Config
	periods Periods
	folder  folder
	commit  commit

	// These are the sink's own, and Prepare's while the sink is paused.
	draft, journal *file // nil if there is none
	prepared       bool  // a checkpoint may hold the open draft
	columns        string
	settled        bool
}

// New returns a writer, and touches no file.
func New(c Config) *Writer {
	w := &Writer{config: c}
	w.folder.path, w.periods = c.Rule.at(c.Path)
	w.config.Journal = c.Journal && c.Checkpointed
	return w
}

// Run writes the batches that next returns, up to [io.EOF]. kind is asked only for errors.
func (w *Writer) Run(next func() (untyped.Batch, error), kind func() event.Kind) error {
	if err := w.start(); err != nil {
		return err
	}
	for {
		b, err := next()
		if errors.Is(err, io.EOF) {
			w.State.Running = false
			return w.end()
		}
		if err == nil {
			err = w.add(b, kind)
		}
		if err != nil {
			return err
		}
	}
}

func (w *Writer) start() error {
	w.identify()
	if err := w.folder.make(); err != nil {
		return err
	}
	w.State.Running = true
	if w.State.Open.Name == "" {
		return nil
	}
	return w.resume()
}

// identify names the hidden folder, unless a checkpoint has.
func (w *Writer) identify() {
	if w.State.ID == "" {
		w.State.ID = rand.Text()[:12]
	}
	if w.folder.hidden == "" {
		w.folder.hidden = ".braid-" + w.State.ID
	}
}

func (w *Writer) add(b untyped.Batch, kind func() event.Kind) (err error) {
	o, watermark := &w.State.Open, b.Watermark
	if !w.settled && b.Len() > 0 {
		if w.columns, err = w.config.Format.Settle(b.Values); err != nil {
			return err
		}
		w.settled = true
	}
	for b.Len() > 0 {
		if b.Index[0] > o.Through || o.Columns != w.columns {
			if err := w.end(); err != nil {
				return err
			}
		}
		if w.draft == nil {
			if err := w.begin(b.Index[0]); err != nil {
				return fmt.Errorf("at index %s: %w", kind().Format(b.Index[0]), err)
			}
		}
		inPeriod, _ := b.Cut(sort.Search(b.Len(), func(i int) bool { return b.Index[i] > o.Through }))
		var rows int
		if rows, o.Size, err = w.config.Format.Write(inPeriod); err != nil {
			return err
		}
		if _, b = b.Cut(rows); o.Size < w.limit() {
			continue
		}
		if err := w.end(); err != nil {
			return err
		}
	}
	if watermark > o.Through {
		return w.end()
	}
	return nil
}

func (w *Writer) limit() int64 { return cmp.Or(w.config.Rule.size, math.MaxInt64) }

// begin opens the draft whose first row is at an index.
func (w *Writer) begin(at event.Index) (err error) {
	name, through := w.periods(at)
	if through != math.MaxInt64 {
		if through <= at {
			return fmt.Errorf("the period of %.300q ends at %d, which is not after the index, %d", name, through, at)
		}
		through--
	}
	if err := w.folder.admit(name); err != nil {
		return err
	}
	w.State.Open, w.prepared = open{Name: filepath.FromSlash(name), Through: through, Columns: w.columns}, false
	if w.config.Journal {
		if w.journal, err = create(w.folder.root, w.folder.journal(w.State.Ended)); err != nil {
			return err
		}
	}
	if w.draft, err = create(w.folder.root, w.folder.draft(w.State.Ended)); err != nil {
		return err
	}
	return w.beginFormat(nil)
}

// resume opens the draft that a checkpoint holds.
func (w *Writer) resume() error {
	kept, err := reopen(w.folder.root, w.keptName(w.State.Ended), w.State.Open.Kept)
	if err != nil {
		return w.folder.lost(err)
	}
	w.prepared = true
	if !w.config.Journal {
		w.draft = kept
		return w.beginFormat(nil)
	}
	w.journal = kept
	if w.draft, err = create(w.folder.root, w.folder.draft(w.State.Ended)); err != nil {
		return err
	}
	return w.beginFormat(io.NewSectionReader(kept.os, 0, kept.written.Length))
}

// keptName returns the file that a restored run goes on from.
func (w *Writer) keptName(serial int64) string {
	if w.config.Journal {
		return w.folder.journal(serial)
	}
	return w.folder.draft(serial)
}

func (w *Writer) beginFormat(replay io.Reader) error {
	d := Draft{Name: w.State.Open.Name, Out: w.draft, Limit: w.limit(), Size: w.State.Open.Size, Replay: replay}
	if w.journal != nil {
		d.Journal = w.journal
	}
	return w.config.Format.Begin(d)
}

// end completes the open draft, if there is one.
func (w *Writer) end() error {
	if w.draft == nil {
		return nil
	}
	s, draft, journal := &w.State, w.draft, w.journal
	w.draft, w.journal = nil, nil
	err := errors.Join(w.config.Format.End(), draft.finish())
	if journal.drop(); err != nil {
		return err
	}
	ended := whole{Serial: s.Ended, Name: s.Open.Name}
	if ended.Name == s.Last.Name {
		ended.Number = s.Last.Number + 1
	}
	s.Ended, s.Last, s.Open = s.Ended+1, ended, open{}
	if !w.config.Checkpointed {
		return w.folder.publish([]whole{ended})
	}
	s.Whole = append(s.Whole, ended)
	if journal != nil && !w.prepared {
		return w.folder.root.Remove(w.folder.journal(ended.Serial))
	}
	return nil
}

// Close ends the writer's use of the folder. Rows that are in no published file stay in
// the hidden one: for the next run, or without checkpoints for their owner.
func (w *Writer) Close(error) {
	if w.draft != nil && !w.config.Checkpointed {
		_ = w.config.Format.End() // the run has failed already
	}
	w.draft.drop()
	w.journal.drop()
	w.folder.close(!w.config.Checkpointed, w.commit.over)
}
