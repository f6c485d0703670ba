package sink

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/files/export"
	"github.com/braid/braid/internal/files/rolling"
	"github.com/braid/braid/stage"
)

// RollHourly is [RollBy] for each hour on the clocks of a zone. The file is named by the
// hour's start, in a layout of [time.Time.Format] such as "date=2006-01-02/hour=15/trades.csv".
// An hour that the clocks repeat has two files.
func RollHourly(zone *time.Location, layout string) FileOption {
	return FileOption{func(t *target) { t.roll.ByClock("sink.RollHourly", time.Hour, zone, layout) }}
}

// RollDaily is [RollHourly] for each calendar day, however the clocks change.
func RollDaily(zone *time.Location, layout string) FileOption {
	return FileOption{func(t *target) { t.roll.ByClock("sink.RollDaily", 24*time.Hour, zone, layout) }}
}

// RollBy makes the sink's path a folder, with a file for each period that has events. period
// gets the index of a file's first row. It returns the file's name, which may have folders in
// it, and the index at which the next period begins. A name that ends in .gz is gzipped. One
// that leads out of the folder, or has a part that begins with a dot, fails the run.
//
// A file gets its name only when it is whole: once the watermark has reached the end of its
// period, or the stream has ended. No file is replaced. If the name is taken, the new
// one gets a number, as in trades_0001.csv.
//
// With checkpoints each event is in exactly one file, and a whole file gets its name at
// the next checkpoint. A restart goes on with the file that was open.
//
// A restart is refused if the hidden folder of drafts is missing, if the open draft has
// changed, or if a later checkpoint than its own has named files. After a restart, a new
// size applies at once, and a new period or name from the next file. If the columns have
// changed, the open file is ended with the old ones. A gzipped file gets a new member at
// each checkpoint, which gzip and DuckDB read as one text.
//
// A name must not be absolute, or lead out of the folder through a link. Folders within the
// sink's must be on its file system. Several sinks and programs may share a folder. Only on
// a file system with no hard links and no exclusive rename can two of them take one name in
// the same instant.
func RollBy(period func(at event.Index) (name string, end event.Index)) FileOption {
	return FileOption{func(t *target) { t.roll.By("sink.RollBy", period) }}
}

// RollAtSize ends a file with the row that brings it to so many bytes, before any compression.
// Files are numbered and get their names as with [RollBy]. With no option for
// periods, the sink's path is that of the first file.
func RollAtSize(bytes int64) FileOption {
	return FileOption{func(t *target) { t.roll.AtSize("sink.RollAtSize", bytes) }}
}

// rollingSink completes the spec of a sink of lines that rolls.
func rollingSink(spec stage.Spec, encoder *export.Encoder, t *target, checkpointed bool) (stage.Spec, func(context.Context, input) error) {
	lines := &rolledLines{encoder: encoder}
	w := rolling.New(rolling.Config{Path: t.path, Rule: t.roll, Format: lines, Checkpointed: checkpointed})
	spec.Params += " rolls"
	spec.State, spec.Close = stage.Remember(&w.State), w.Close
	spec.Commit = stage.Commit{Prepare: w.Prepare, Sync: w.Sync, Done: w.Done, Rollback: w.Rollback}
	if spec.Err == nil {
		spec.Describe = func(_ *stage.Info, in []stage.Info) error {
			if _, err := beginLines(encoder, in[0], untyped.Slice{}); err != nil {
				return err
			}
			return t.roll.Check(in[0].Kind)
		}
	}
	return spec, func(_ context.Context, in input) error {
		lines.in = in
		return w.Run(func() (untyped.Batch, error) { return in.next(forever) }, func() event.Kind { return in.Info().Kind })
	}
}

// rolledLines is the [rolling.Format] of CSV and JSON Lines.
type rolledLines struct {
	in      input
	encoder *export.Encoder
	header  []byte

	draft rolling.Draft
	buf   []byte
	zip   *gzip.Writer
	// A checkpoint ends a gzip member, since a restored run can only add another.
	inMember bool
}

func (l *rolledLines) Settle(first untyped.Slice) (string, error) {
	names, err := beginLines(l.encoder, l.in.Info(), first)
	if err != nil {
		return "", err
	}
	l.header = l.encoder.Header(names)
	return fmt.Sprintf("%q", names), nil
}

func (l *rolledLines) Begin(d rolling.Draft) error {
	if l.draft = d; d.Size == 0 {
		l.buf, l.draft.Size = append(l.buf, l.header...), int64(len(l.header))
	}
	return nil
}

func (l *rolledLines) Write(b untyped.Batch) (rows int, size int64, _ error) {
	values, d := reflected(b.Values), &l.draft
	for rows < b.Len() {
		buf, err := l.encoder.Append(l.buf, b.Index[rows], values.Index(rows))
		if err != nil {
			return rows, d.Size, l.in.failedAt(b.Index[rows], err)
		}
		d.Size += int64(len(buf) - len(l.buf))
		l.buf = buf
		if rows++; d.Size >= d.Limit {
			break
		}
		if len(buf) < writeSize {
			continue
		}
		if err := l.writeOut(); err != nil {
			return rows, d.Size, err
		}
	}
	return rows, d.Size, nil
}

func (l *rolledLines) writeOut() error {
	if len(l.buf) == 0 {
		return nil
	}
	_, err := l.out().Write(l.buf)
	l.buf = l.buf[:0]
	return err
}

func (l *rolledLines) out() io.Writer {
	if !isGzip(l.draft.Name) {
		return l.draft.Out
	}
	if l.zip == nil {
		l.zip = gzip.NewWriter(nil)
	}
	if !l.inMember {
		l.zip.Reset(l.draft.Out)
		l.inMember = true
	}
	return l.zip
}

func (l *rolledLines) Flush() error {
	if err := l.writeOut(); err != nil || !l.inMember {
		return err
	}
	l.inMember = false
	return l.zip.Close()
}

func (l *rolledLines) End() error { return l.Flush() }
