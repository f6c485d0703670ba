package dialect

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/syntax"
)

// The search for the header ends after this many records, bytes, or rows of
// one width in a run.
const maxOpening, maxOpeningBytes, steadyRows = 500, 256 << 10, 64

// opening is the start of a file, read with one separator.
type opening struct {
	config    *Config
	separator rune
	gap       int // as in a Layout
	splitter  *syntax.Splitter
	records   []record // not the empty ones
	after     lines.Cursor
	waiting   bool // the next line has not arrived
	binary    bool

	size, emptySize int // in bytes, of the records and of the empty rows
	run             int // the last so many records hold values and have one width

	last    guess
	guessed int // how many records there were when last was made
}

// bestGuess reads on in each opening, and returns the best of their guesses.
func bestGuess(openings []*opening, need int, old *syntax.Layout) (guess, error) {
	var best guess
	for _, o := range openings {
		if err := o.read(need); err != nil {
			return best, err
		}
		if o.last.opening == nil || o.guessed != len(o.records) {
			o.last, o.guessed = o.guess(old), len(o.records)
			o.last.rank = o.last.score()
		}
		if slices.Compare(o.last.rank, best.rank) > 0 {
			best = o.last
		}
	}
	return best, nil
}

// full reports whether the opening has reached a limit. Text in front of the
// first values may be longer, as the header of a wide table is.
func (o *opening) full() bool {
	return len(o.records) >= maxOpening || o.run >= steadyRows || o.emptySize > maxOpeningBytes ||
		o.size > maxOpeningBytes && (o.run > 0 || o.size > lines.MaxLength)
}

// read adds the records that have arrived, waiting for lines up to need.
func (o *opening) read(need int) error {
	var r syntax.Row
	o.waiting = false
	for !o.full() || o.after.Line < o.config.DataLine {
		cur := o.after
		cur.NoWait = cur.Line >= need
		err := o.splitter.Next(&cur, &r)
		cur.NoWait = false
		switch {
		case errors.Is(err, syntax.ErrTooWide) && len(o.records) == 0:
			return fmt.Errorf("line %d: %w", r.Line, syntax.ErrTooWide)
		case syntax.IsBadRow(err):
			r.Cells = append(r.Cells[:0], r.Text)
			o.add(&r, true)
		case err != nil:
			// Any other error comes again when the rows are read.
			o.waiting = errors.Is(err, lines.ErrWouldWait)
			if o.waiting || errors.Is(err, io.EOF) || o.run > 0 {
				return nil
			}
			return err
		case syntax.Blank(r.Cells) && !r.IsNil():
			o.emptySize += len(r.Text) + 1
		default:
			o.add(&r, false)
		}
		o.after = cur
	}
	return nil
}

func (o *opening) add(r *syntax.Row, bad bool) {
	if len(o.records) == 0 {
		o.binary = strings.Count(strings.TrimRight(r.Text, "\x00"), "\x00") > 1
	}
	rec := o.newRecord(r, bad)
	if n := len(o.records); rec.values == 0 || n > 0 && len(o.records[n-1].cells) != len(rec.cells) {
		o.run = 0
	}
	o.run += min(rec.values, 1)
	o.size += len(r.Text) + 1
	o.records = append(o.records, rec)
}
