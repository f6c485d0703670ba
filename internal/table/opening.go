package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/stamp"
)

// The search for the header ends after this many records, bytes, or rows of
// one width in a run.
const maxOpening, maxOpeningBytes, steadyRows = 500, 256 << 10, 64

var errNotText = errors.New("the file is not text that can be read: save it as CSV in UTF-8, plain or with gzip")

// record is one of the opening records of a file.
type record struct {
	line    int
	before  lines.Cursor
	cells   []string // trimmed
	classes []stamp.Class
	values  int // cells that hold a number or a time
}

// opening is the start of a file, read with one separator.
type opening struct {
	config   *Config
	splitter *splitter
	records  []record // not the empty ones
	after    lines.Cursor
	waiting  bool // the next line has not arrived
	binary   bool
}

// findLayout reads the top of a file and leaves cur at its first row. It waits
// for no more lines than it needs. old is the layout before a rotation.
func findLayout(cur *lines.Cursor, c *Config, old *layout) (*layout, error) {
	for cur.Line < c.HeaderLine-1 || c.HeaderLine < 0 && cur.Line < c.DataLine-1 {
		if _, err := cur.Next(); err != nil {
			return nil, err
		}
	}
	separators := []rune{',', '\t', ';', '|'}
	if c.Separator != 0 {
		separators = []rune{c.Separator}
	}
	for need := max(cur.Line+1, c.DataLine); ; {
		var best guess
		for _, separator := range separators {
			o := &opening{config: c, splitter: newSplitter(separator)}
			if err := o.read(*cur, need); err != nil {
				return nil, err
			}
			if g := o.guess(old); best.opening == nil || slices.Compare(g.score(), best.score()) > 0 {
				best = g
			}
		}
		switch {
		case best.waiting && !best.settled:
			need = max(need, best.after.Line) + 1
		case best.binary:
			return nil, errNotText
		case len(best.records) == 0:
			return nil, io.EOF
		default:
			*cur = best.start()
			return best.layout(old), nil
		}
	}
}

// read collects the opening records, waiting for lines up to need.
func (o *opening) read(cur lines.Cursor, need int) error {
	var r row
	for size, run := 0, 0; len(o.records) < maxOpening && run < steadyRows || cur.Line < need; size += len(r.text) + 1 {
		o.after = cur
		if size > maxOpeningBytes && (run > 0 || size > lines.MaxLength) && cur.Line >= need {
			return nil
		}
		cur.NoWait = cur.Line >= need
		err := o.splitter.next(&cur, &r)
		cur.NoWait = false
		_, bad := errors.AsType[BadRow](err)
		switch {
		case errors.Is(err, errTooWide) && len(o.records) == 0:
			return fmt.Errorf("line %d: %w", r.line, errTooWide)
		case bad:
			r.cells = append(r.cells[:0], r.text)
		case err != nil:
			// Any other error comes again when the rows are read.
			if o.waiting = errors.Is(err, lines.ErrWouldWait); o.waiting || errors.Is(err, io.EOF) || run > 0 {
				return nil
			}
			return err
		case blank(r.cells) && (len(r.cells) > 1 || len(r.quoted) == 0):
			continue
		}
		if len(o.records) == 0 {
			o.binary = strings.Count(strings.TrimRight(r.text, "\x00"), "\x00") > 1
		}
		rec := newRecord(&r, o.after, bad)
		if n := len(o.records); rec.values == 0 || n > 0 && len(o.records[n-1].cells) != len(rec.cells) {
			run = 0
		}
		run += min(rec.values, 1)
		o.records = append(o.records, rec)
	}
	o.after = cur
	return nil
}

func newRecord(r *row, before lines.Cursor, bad bool) record {
	rec := record{line: r.line, before: before, cells: make([]string, len(r.cells)), classes: make([]stamp.Class, len(r.cells))}
	for i, s := range r.cells {
		rec.cells[i] = strings.TrimSpace(s)
		if rec.classes[i] = stamp.Classify(rec.cells[i]); rec.classes[i] > stamp.Text {
			rec.values++
		}
	}
	// A broken row of numbers must be reported, not taken for a title.
	if bad && leadingDigit(r.text) {
		rec.values = 1
	}
	return rec
}

func leadingDigit(s string) bool {
	s = strings.TrimLeft(s, `" -+`)
	return s != "" && s[0]-'0' < 10
}

// timeCell returns the position of the record's first time, or -1.
func (r *record) timeCell() int {
	return slices.IndexFunc(r.classes, func(c stamp.Class) bool { return c > stamp.Number })
}

// timeName returns the position of the first cell that names a time, or -1.
func (r *record) timeName() int {
	return slices.IndexFunc(r.cells, func(s string) bool { return rankName(s) >= weakName })
}

// named counts the cells up to the last that is not empty.
func (r *record) named() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// heads reports whether r has the width to be the header of data.
func (r *record) heads(data *record) bool {
	return len(data.cells) >= r.named() && data.named() <= len(r.cells)
}
