package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/stage"
)

// Multiline makes [Lines] and [LinesFunc] read a record of several lines, such as a
// message with its stack trace, as one event. A record begins at the top of a file and
// at each line for which starts returns true. Its lines are joined by "\n", without
// any empty ones at its end.
//
// A record is emitted when the next begins or the file ends. In a followed file, it is
// also emitted once the file has been rotated, or has been silent for a second after a
// whole line. With an [IdleTimeout], that wait is at most half the [Lateness].
func Multiline(starts func(line string) bool) FileOption {
	return checked(starts != nil, func(f *file) { f.startsRecord = starts }, "source.Multiline: its function is nil")
}

// recordPatience is how long a followed file must be silent before its last record
// counts as whole.
const recordPatience = time.Second

// joiner is the rowReader of records of several lines. Its cursor stays in front of the
// record until that is whole, so a checkpoint needs nothing of it.
type joiner struct {
	*lineReader
	starts   func(string) bool
	patience time.Duration
	// onePass says that the input cannot be read again, so an error ends the record.
	onePass bool
	// replaced, if set, reports whether a followed file has been rotated.
	replaced func() bool

	held     bool // a record has begun
	text     []byte
	behind   lines.Cursor // its last line
	silence  time.Time    // since when no line has come, or zero
	skipping bool         // the record was too long, and its rest is being passed over
	stopped  bool         // no more lines are to be read
}

// joined returns the reader of the source's records, which are r's lines without [Multiline].
func (f *file) joined(r *lineReader) rowReader {
	if f.startsRecord == nil {
		return r
	}
	j := &joiner{lineReader: r, starts: f.startsRecord, patience: recordPatience, onePass: f.isStream()}
	if f.source.IdleTimeout > 0 {
		// The watermark moves on meanwhile, and must not pass the record.
		j.patience = min(j.patience, time.Duration(f.source.Lateness)/2)
	}
	return j
}

var errLongRecord = fmt.Errorf("its record is %w: check the function of source.Multiline", lines.ErrTooLong)

func (j *joiner) Start(cur lines.Cursor) error {
	j.Continue(cur)
	return nil
}

func (j *joiner) Continue(cur lines.Cursor) { j.cursor, j.held, j.skipping = cur, false, false }

func (j *joiner) Next() error {
	if !j.held {
		if err := j.beginRecord(); err != nil {
			return err
		}
	}
	err := j.gather()
	if err != nil && !errors.Is(err, errLongRecord) {
		return err
	}
	j.number, j.cursor, j.held = j.cursor.Line+1, j.behind, false
	if err != nil {
		j.line, j.skipping = string(j.text[:min(len(j.text), 1024)]), true
		return syntax.BadRow{Err: err}
	}
	j.line = strings.TrimRight(string(j.text), "\n")
	return nil
}

// beginRecord takes in the first line of a record.
func (j *joiner) beginRecord() error {
	for !j.stopped {
		before := j.cursor
		if err := j.lineReader.Next(); err != nil {
			return err
		}
		if j.skipping && !j.starts(j.line) {
			continue
		}
		j.behind, j.cursor = j.cursor, before
		j.held, j.skipping, j.silence = true, false, time.Time{}
		j.text = append(j.text[:0], j.line...)
		return nil
	}
	return lines.ErrWouldWait
}

// gather adds lines to the record, and returns nil once it is whole.
func (j *joiner) gather() error {
	for !j.stopped {
		next := j.behind
		line, err := next.Next()
		switch {
		case errors.Is(err, lines.ErrWouldWait) && !j.waitedEnough():
			return err
		case errors.Is(err, lines.ErrWouldWait), errors.Is(err, io.EOF), errors.Is(err, lines.ErrTooLong), err != nil && j.onePass:
			return nil // the next record meets the error again
		case err != nil:
			return err
		case j.starts(line):
			return nil
		case len(j.text)+len(line) >= lines.MaxLength:
			return errLongRecord
		}
		j.text = append(append(j.text, '\n'), line...)
		j.behind, j.silence = next, time.Time{}
	}
	return nil
}

// waitedEnough reports whether the last record of a followed file counts as whole.
func (j *joiner) waitedEnough() bool {
	if j.silence.IsZero() || j.behind.InLine() {
		j.silence = time.Now()
	}
	return j.replaced != nil && j.replaced() || !j.behind.InLine() && time.Since(j.silence) >= j.patience
}

// emitHeld emits the records that were waiting for more lines, as a source stops for good.
func (f *follower) emitHeld(ctx context.Context) error {
	for _, p := range f.parts {
		j, joins := p.decoder.rowReader.(*joiner)
		if !joins || !j.held || j.silence.IsZero() {
			continue
		}
		j.stopped = true
		if err := f.readRows(ctx, p.decoder); err != nil && !errors.Is(err, stage.ErrStopped) {
			return err
		}
	}
	return nil
}
