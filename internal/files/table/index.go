package table

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// index reads the index of each row.
type index struct {
	columns []syntax.Column // those of the dialect
	parser  *stamp.Parser
	cells   []string // scratch space for a time in several columns

	checked bool        // the columns have given an index, and its kind is right
	kind    event.Kind  // Unknown until a row has had an index
	last    event.Index // of the row before
}

// Kind returns the kind of the indexes, once [Reader.Index] has given one.
func (r *Reader) Kind() event.Kind { return r.index.kind }

// Index returns the row's index. Call it once for each row, after the cells.
func (r *Reader) Index() (event.Index, error) {
	var i event.Index
	var err error
	x := &r.index
	switch {
	case r.otherTable != 0:
		err = syntax.BadRow{Err: errOtherTable}
	case r.choice.made:
		i, err = r.chosenIndex()
	case !x.checked:
		i, err = r.firstIndex()
	case len(x.columns) == 1:
		if x.parser.ReadsRFC3339() {
			if n := r.field(&x.columns[0]).number(ahead.Time, r.row); n != ahead.None {
				i = event.Index(n)
				break
			}
		}
		// The usual case skips two calls, which are a thirtieth of reading a row.
		var c syntax.Cell
		c, err = r.cell(&x.columns[0])
		if err == nil {
			i, err = x.parser.Parse(c.Text)
		}
		if err != nil || x.parser.InNewRepeat() {
			i, err = r.lookCloser(i, err)
		}
	case x.columns == nil:
		i, err = x.last+1, r.checkNoTime()
	default:
		i, err = r.lookCloser(r.parseIndex(x.parser, nil))
	}
	if err == nil {
		x.last = i
	}
	return i, err
}

// firstIndex reads the first index that the columns give, and checks its kind.
func (r *Reader) firstIndex() (event.Index, error) {
	x := &r.index
	r.fill()
	if err := r.describeIndex(); err != nil {
		return 0, err
	}
	if x.columns == nil {
		if x.kind == event.Unknown {
			x.last = -1
		}
		if err := r.setKind(event.Positional); err != nil {
			return 0, err
		}
		x.checked = true
		return x.last + 1, r.checkNoTime()
	}
	i, err := r.lookCloser(r.parseIndex(x.parser, &r.rows.Row))
	if err != nil {
		x.parser.Follow(r.statedNotation(x.parser.Notation().Extras)) // a cell that cannot be read says nothing of the others
		return 0, err
	}
	kind := x.parser.Notation().Kind()
	if kind == event.Ticks && !r.config.Stamp.Ticks && syntax.Fold(x.columns[0].Name) == "date" {
		return 0, r.indexError(errNotDate)
	}
	x.checked = true
	return i, r.setKind(kind)
}

const errNotDate = stamp.Doubt("is a number that could stand for a date in several ways: give the option source.TimeLayout, source.EpochUnit, source.SerialDates or source.Ticks")

// statedNotation returns the notation of the index before any cell has been seen.
func (r *Reader) statedNotation(extras []stamp.Extra) stamp.Notation {
	columns := r.dialect.Index.Columns
	n := dialect.StatedNotation(r.config.Stamp, columns[:len(columns)-len(extras)])
	n.Extras = extras
	return n
}

func (r *Reader) setKind(kind event.Kind) error {
	if was := r.index.kind; was != event.Unknown && was != kind {
		return fmt.Errorf("the index is of the kind %q here, but was of the kind %q in the rows before", kind, was)
	}
	r.index.kind = kind
	return nil
}

// lookCloser takes what parsing the row's index gave. It has a doubt settled from the
// rows ahead, and words an error.
func (r *Reader) lookCloser(i event.Index, err error) (event.Index, error) {
	x := &r.index
	if err != nil && isDoubt(err) {
		if err = r.settleNotation(x.parser, r.config.Stamp, x.columns); err == nil {
			i, err = r.parseIndex(x.parser, nil)
		}
	}
	// Rows that a decode function passes over must not count, so then only the
	// parser's own check at the end of the hour is left.
	if err == nil && x.parser.InNewRepeat() && !r.selective {
		err = x.parser.Foresee(r.indexesAhead)
	}
	if err != nil {
		return 0, r.indexError(err)
	}
	return i, nil
}

// indexError says what err does of the row's index. If a column is absent or its cell
// is empty, it says that instead.
func (r *Reader) indexError(err error) error {
	r.fill()
	var texts []string
	for k := range r.index.columns {
		c := &r.index.columns[k]
		cell, absent := r.rows.Cell(c)
		if absent != nil {
			return absent
		}
		if strings.TrimSpace(cell.Text) == "" {
			return r.timeError("", stamp.ErrEmpty, *c)
		}
		texts = append(texts, cell.Text)
	}
	return r.timeError(strings.Join(texts, " "), err, r.index.columns...)
}

// parseIndex reads the index of a row with p. A nil row stands for the current one.
func (r *Reader) parseIndex(p *stamp.Parser, row *syntax.Row) (_ event.Index, err error) {
	x := &r.index
	x.cells = x.cells[:0]
	for k := range x.columns {
		var cell syntax.Cell
		if row == nil {
			cell, err = r.cell(&x.columns[k])
		} else {
			cell, err = r.rows.Format.Cell(row, &x.columns[k])
		}
		if err != nil {
			return 0, err
		}
		x.cells = append(x.cells, cell.Text)
	}
	if len(x.cells) == 1 {
		return p.Parse(x.cells[0])
	}
	return p.ParseCells(x.cells)
}

// indexesAhead reads with p the indexes of the rows that have arrived.
func (r *Reader) indexesAhead(p *stamp.Parser) iter.Seq[error] {
	return func(yield func(error) bool) {
		for row := range r.rows.Ahead(false) {
			err := stamp.ErrEnd
			if row != nil {
				_, err = r.parseIndex(p, row)
			}
			if !yield(err) {
				return
			}
		}
	}
}

// checkNoTime refuses a JSON line with a time in a stream that began with none.
func (r *Reader) checkNoTime() error {
	if !r.config.JSON || r.config.NoIndex || r.bare && r.block.Plan.Refuse != nil {
		return nil
	}
	r.fill()
	key := timeKey(r.rows.Row.Keys, r.config.Want)
	if key == "" {
		return nil
	}
	return fmt.Errorf("the field %s appears here, but the opening lines had no time: give the option source.Where, source.IndexColumn or source.NoIndex, or call Record.CarryIndex for them in a decode function", syntax.Quote(key))
}

// needsNoTime reports whether [Reader.checkNoTime] looks at the keys of each line.
func (r *Reader) needsNoTime() bool {
	return r.config.JSON && !r.config.NoIndex && r.index.checked && r.index.columns == nil
}

// timeKey returns the first key that is named as a time is, unless it is wanted as a value.
func timeKey(keys, want []string) string {
	at := slices.IndexFunc(keys, func(key string) bool {
		return key == "time" || key == "timestamp" || key == "ts" || key == "date"
	})
	if at < 0 || slices.Contains(want, keys[at]) {
		return ""
	}
	return keys[at]
}
