package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/braid/braid/internal/lines"
)

// The search for the header ends after this many records, bytes, or rows of
// one width in a run.
const maxOpening, maxOpeningBytes, steadyRows = 500, 256 << 10, 64

var (
	errNotText   = errors.New("the file is not text that can be read: save it as CSV in UTF-8, plain or with gzip")
	errOnlyEmpty = fmt.Errorf("the first %d KiB hold only empty rows, which is the limit of the search for a header: give the option source.HeaderLine or source.DataLine", maxOpeningBytes>>10)
)

// opening is the start of a file, read with one separator.
type opening struct {
	config   *Config
	splitter *splitter
	records  []record // not the empty ones
	after    lines.Cursor
	waiting  bool // the next line has not arrived
	binary   bool

	size, emptySize int // in bytes, of the records and of the empty rows
	run             int // the last so many records hold values and have one width

	last    guess
	guessed int // how many records there were when last was made
}

// findLayout reads the top of a file and leaves cur at its first row. It waits
// for no more lines than it needs. old is the layout of the file before.
func findLayout(cur *lines.Cursor, c *Config, old *layout) (*layout, error) {
	for cur.Line < c.HeaderLine-1 || c.HeaderLine < 0 && cur.Line < c.DataLine-1 {
		if _, err := cur.Next(); err != nil {
			return nil, err
		}
	}
	open := func(separator rune, gap int) *opening {
		return &opening{config: c, splitter: newSplitter(separator, gap), after: *cur}
	}
	separators := []rune{',', '\t', ';', '|'}
	if c.Separator != 0 {
		separators = []rune{c.Separator}
	}
	var separated, aligned []*opening
	for _, separator := range separators {
		separated = append(separated, open(separator, 0))
	}
	if c.Separator == 0 || c.Separator == ' ' {
		aligned = []*opening{open(' ', 1), open(' ', 2)}
	}

	for need := max(cur.Line+1, c.DataLine); ; {
		best, err := bestGuess(separated, need, old)
		if err != nil {
			return nil, err
		}
		if aligned != nil && best.mayBeAligned() {
			// An error here says only that spaces do not part the columns.
			if g, err := bestGuess(aligned, need, old); err == nil && g.isAligned(best) {
				best = g
			}
		}
		switch {
		case best.waiting && !best.settled:
			need = max(need, best.after.Line) + 1
		case best.binary:
			return nil, errNotText
		case len(best.records) == 0 && best.emptySize > maxOpeningBytes:
			return nil, errOnlyEmpty
		case len(best.records) == 0:
			return nil, io.EOF
		default:
			*cur = best.start()
			return best.layout(old), nil
		}
	}
}

// bestGuess reads on in each opening, and returns the best of their guesses.
func bestGuess(openings []*opening, need int, old *layout) (guess, error) {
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
	var r row
	o.waiting = false
	for !o.full() || o.after.Line < o.config.DataLine {
		cur := o.after
		cur.NoWait = cur.Line >= need
		err := o.splitter.next(&cur, &r)
		cur.NoWait = false
		_, bad := errors.AsType[BadRow](err)
		switch {
		case errors.Is(err, errTooWide) && len(o.records) == 0:
			return fmt.Errorf("line %d: %w", r.line, errTooWide)
		case bad:
			r.cells = append(r.cells[:0], r.text)
			o.add(&r, true)
		case err != nil:
			// Any other error comes again when the rows are read.
			o.waiting = errors.Is(err, lines.ErrWouldWait)
			if o.waiting || errors.Is(err, io.EOF) || o.run > 0 {
				return nil
			}
			return err
		case blank(r.cells) && !r.isNil():
			o.emptySize += len(r.text) + 1
		default:
			o.add(&r, false)
		}
		o.after = cur
	}
	return nil
}

func (o *opening) add(r *row, bad bool) {
	if len(o.records) == 0 {
		o.binary = strings.Count(strings.TrimRight(r.text, "\x00"), "\x00") > 1
	}
	rec := o.newRecord(r, bad)
	if n := len(o.records); rec.values == 0 || n > 0 && len(o.records[n-1].cells) != len(rec.cells) {
		o.run = 0
	}
	o.run += min(rec.values, 1)
	o.size += len(r.text) + 1
	o.records = append(o.records, rec)
}
