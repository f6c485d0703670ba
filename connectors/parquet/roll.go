package parquet

import (
	"bufio"
	"errors"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/files/rolling"
	"github.com/braid/braid/stage"
)

// RollHourly is [RollBy] for each hour on the clocks of a zone. The file is named by the
// hour's start, in a layout of [time.Time.Format] such as "date=2006-01-02/hour=15/trades.parquet".
// An hour that the clocks repeat has two files.
func RollHourly(zone *time.Location, layout string) WriteOption {
	return WriteOption{func(o *options) { o.roll.ByClock("parquet.RollHourly", time.Hour, zone, layout) }}
}

// RollDaily is [RollHourly] for each calendar day, however the clocks change.
func RollDaily(zone *time.Location, layout string) WriteOption {
	return WriteOption{func(o *options) { o.roll.ByClock("parquet.RollDaily", 24*time.Hour, zone, layout) }}
}

// RollBy makes the sink's path a folder, with a file for each period that has events, as its
// namesake in package sink does. period gets the index of a file's first row. It returns the
// file's name, and the index at which the next period begins.
//
// With checkpoints each event is in exactly one file, and neither a checkpoint nor a restart
// ends a file. For that, the rows of the open one are also kept in a hidden journal.
func RollBy(period func(at event.Index) (name string, end event.Index)) WriteOption {
	return WriteOption{func(o *options) { o.roll.By("parquet.RollBy", period) }}
}

// RollAtSize ends a file once it has about so many bytes, which is checked every 1,024 rows. Files
// are numbered and get their names as with [RollBy]. With no option for periods, the
// sink's path is that of the first file.
//
// The size leaves out the footer, and counts the last page and the dictionary of each
// column before compression. So a small file can be well under it.
func RollAtSize(bytes int64) WriteOption {
	return WriteOption{func(o *options) { o.roll.AtSize("parquet.RollAtSize", bytes) }}
}

// pageRows is how many rows make a page of a file that rolls. The library would end a page
// after the write that fills it, so a file's size would depend on how its rows were batched.
// No column fills a page with this many.
const pageRows = 16 * stepRows

// rolled is the [rolling.Format] of Parquet.
type rolled struct {
	*writer
	in     input
	shapes []shape // of the run's columns

	size    int64    // at the end of the last whole step
	journal *journal // nil without checkpoints
	broken  bool     // a step has reached only some of the columns
}

// roll makes w a sink that rolls, and returns its function.
func (w *writer) roll(spec *stage.Spec, path string, rule rolling.Rule, checkpointed bool) runFunc {
	r := &rolled{writer: w}
	files := rolling.New(rolling.Config{Path: path, Rule: rule, Format: r, Journal: true, Checkpointed: checkpointed})
	spec.State, spec.Close = stage.Remember(&files.State), files.Close
	spec.Commit = stage.Commit{Prepare: files.Prepare, Sync: files.Sync, Done: files.Done, Rollback: files.Rollback}
	return func(in input, next func() (untyped.Batch, error)) error {
		r.in = in
		return files.Run(next, func() event.Kind { return in.Info().Kind })
	}
}

func (r *rolled) Settle(first untyped.Slice) (string, error) {
	if err := r.settle(r.in.Info(), first); err != nil {
		return "", err
	}
	var err error
	r.shapes, err = shapesOf(r.columns)
	return string(appendShapes(nil, r.shapes)), err
}

func (r *rolled) Begin(d rolling.Draft) error {
	r.size = 0
	if d.Journal != nil {
		if r.journal == nil {
			r.journal = new(journal)
			r.tee = r.journal.addColumn
		}
		r.journal.out, r.journal.buf = d.Journal, r.journal.buf[:0]
	}
	if d.Replay != nil {
		return r.replay(d)
	}
	r.open(d.Out, r.columns)
	if r.journal != nil {
		r.journal.buf = appendShapes(r.journal.buf, r.shapes)
	}
	return nil
}

// replay writes the rows of a journal again, in the same steps and with the columns that they had.
func (r *rolled) replay(d rolling.Draft) error {
	in := &journalReader{in: bufio.NewReaderSize(d.Replay, journalBuffer)}
	shapes := in.shapes()
	if in.err != nil {
		return in.err
	}
	r.open(d.Out, columnsOf(shapes))
	for in.more() {
		rows, text := in.step()
		for i, out := range r.file.ColumnWriters() {
			values := r.values[:rows]
			if in.column(values, shapes[i], i); in.err != nil {
				return in.err
			}
			if _, err := out.WriteRowValues(values); err != nil {
				return err
			}
		}
		r.group.text = text
		if err := r.afterStep(rows); err != nil {
			return err
		}
	}
	return in.err
}

func (r *rolled) Write(b untyped.Batch) (rows int, size int64, _ error) {
	head, _ := b.Cut(r.fitStep(b))
	if r.journal != nil {
		r.journal.beginStep(head.Len(), r.group.text)
	}
	if err := r.write(head); err != nil {
		r.broken = true
		return 0, r.size, err
	}
	err := r.afterStep(head.Len())
	return head.Len(), r.size, err
}

// afterStep ends a row group or a page that is full, and takes the size where batches have no say in it.
func (r *rolled) afterStep(rows int) error {
	if err := r.endStep(rows); err != nil || r.group.rows%stepRows != 0 {
		return err
	}
	if r.group.rows > 0 && r.group.rows%pageRows == 0 {
		for _, column := range r.file.ColumnWriters() {
			if err := column.Flush(); err != nil {
				return err
			}
		}
	}
	r.size = r.file.Size()
	return nil
}

func (r *rolled) Flush() error { return r.journal.flush() }

func (r *rolled) End() error {
	if r.broken {
		return errors.New("a row could not be written")
	}
	return r.file.Close()
}
