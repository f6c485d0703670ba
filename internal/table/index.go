package table

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/stamp"
)

// index reads the index of each row.
type index struct {
	indexState
	columns []Column // none, one, or the parts of a time
	parser  *stamp.Parser
	cells   []string // scratch space for the parts
}

// indexState is the part of an index that a checkpoint holds as it is.
type indexState struct {
	chosen  bool        // the columns have been chosen
	checked bool        // they have given an index, and its kind is right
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
	case r.choice.made:
		i, err = r.chosenIndex()
	case !x.checked:
		i, err = r.firstIndex()
	case len(x.columns) == 1:
		// The usual case skips two calls, which are a thirtieth of reading a row.
		var c cell
		c, err = r.format.cell(&r.row, &x.columns[0])
		if err == nil {
			i, err = x.parser.Parse(c.text)
		}
		if err != nil || x.parser.InNewRepeat() {
			i, err = r.lookCloser(i, err)
		}
	default:
		i, err = r.readIndex()
	}
	if err == nil {
		x.last = i
	}
	return i, err
}

// firstIndex chooses the columns, learns how they are spelled and reads them.
func (r *Reader) firstIndex() (event.Index, error) {
	x := &r.index
	if err := r.chooseIndex(); err != nil {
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
		return r.readIndex()
	}
	r.preview(x.parser, &x.columns[len(x.columns)-1])
	i, err := r.readIndex()
	if err != nil {
		return 0, err
	}
	kind, first := x.parser.Kind(), &x.columns[0]
	if kind == event.Ticks && !r.config.Stamp.Ticks && fold(first.Name) == "date" {
		return 0, r.timeError(first, r.indexText(), errNotDate)
	}
	x.checked = true
	return i, r.setKind(kind)
}

const errNotDate = stamp.Doubt("is a number that could stand for a date in several ways: give the option source.TimeLayout, source.EpochUnit, source.SerialDates or source.Ticks")

func (r *Reader) setKind(kind event.Kind) error {
	if was := r.index.kind; was != event.Unknown && was != kind {
		return fmt.Errorf("the index is of the kind %q here, but was of the kind %q in the rows before", kind, was)
	}
	r.index.kind = kind
	return nil
}

func (r *Reader) readIndex() (event.Index, error) {
	x := &r.index
	if x.columns == nil {
		return x.last + 1, r.checkNoTime()
	}
	return r.lookCloser(r.parseIndex(x.parser, &r.row))
}

// lookCloser takes what parsing the row's index gave. It settles a doubt from the
// rows ahead, and words an error.
func (r *Reader) lookCloser(i event.Index, err error) (event.Index, error) {
	x := &r.index
	if err != nil && r.settleOrder(x.parser, &x.columns[0], err) {
		i, err = r.parseIndex(x.parser, &r.row)
	}
	// Rows that a decode function passes over must not count, so then only the
	// parser's own check at the end of the hour is left.
	if err == nil && x.parser.InNewRepeat() && !r.selective {
		err = x.parser.Foresee(r.indexesAhead)
	}
	if err == nil {
		return i, nil
	}
	for k := range x.columns {
		if _, absent := r.cell(&x.columns[k]); absent != nil {
			return 0, absent
		}
	}
	return 0, r.timeError(&x.columns[0], r.indexText(), err)
}

func (r *Reader) parseIndex(p *stamp.Parser, row *row) (event.Index, error) {
	x := &r.index
	if len(x.columns) == 1 {
		cell, err := r.format.cell(row, &x.columns[0])
		if err != nil {
			return 0, err
		}
		return p.Parse(cell.text)
	}
	x.cells = x.cells[:0]
	for k := range x.columns {
		cell, err := r.format.cell(row, &x.columns[k])
		if err != nil {
			return 0, err
		}
		x.cells = append(x.cells, cell.text)
	}
	return p.ParseCells(x.cells)
}

// indexesAhead reads with p the indexes of the rows that have arrived.
func (r *Reader) indexesAhead(p *stamp.Parser) iter.Seq[error] {
	return func(yield func(error) bool) {
		for row := range r.ahead(false) {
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

// indexText shows the row's index cells in a message.
func (r *Reader) indexText() string {
	var texts []string
	for k := range r.index.columns {
		cell, _ := r.cell(&r.index.columns[k])
		texts = append(texts, cell.text)
	}
	return strings.Join(texts, " ")
}

// checkNoTime refuses a JSON line with a time in a stream that began with none.
func (r *Reader) checkNoTime() error {
	if !r.config.JSON || r.config.NoIndex {
		return nil
	}
	at := slices.IndexFunc(r.row.keys, func(key string) bool {
		return key == "time" || key == "timestamp" || key == "ts" || key == "date"
	})
	if at < 0 || slices.Contains(r.config.Want, r.row.keys[at]) {
		return nil
	}
	return fmt.Errorf("the field %s appears here, but the opening lines had no time: give the option source.Where, source.IndexColumn or source.NoIndex, or call Record.CarryIndex for them in a decode function", quote(r.row.keys[at]))
}

func (r *Reader) chooseIndex() error {
	x := &r.index
	if x.chosen {
		return nil
	}
	x.columns = nil
	for _, name := range r.config.Index {
		x.columns = append(x.columns, Column{Name: name})
	}
	if x.columns == nil && !r.config.NoIndex {
		found, err := r.findIndex()
		if err != nil {
			return err
		}
		x.columns = found
	}
	x.parser, x.chosen = r.indexParser(), true
	return nil
}

// indexParser makes the parser for the columns that were chosen.
func (r *Reader) indexParser() *stamp.Parser {
	c, columns := r.config.Stamp, r.index.columns
	// The sinks call their index tick so that no number of digits makes it a time.
	if len(columns) == 1 && fold(columns[0].Name) == "tick" && !c.SaysTimes() {
		c.Ticks = true
	}
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	p := stamp.New(c)
	p.SetName(strings.Join(names, " "))
	return p
}

// forgetLostIndex lets the index be found again if the header of a new file
// lacks the columns of the last, as when their name states another UTC offset.
func (r *Reader) forgetLostIndex() {
	x := &r.index
	if !r.config.JSON && r.config.Index == nil && slices.ContainsFunc(x.columns, func(c Column) bool { return r.layout().find(&c) != nil }) {
		x.chosen, x.checked = false, false
	}
}

// identity is equal for two names that lead to one column.
type identity struct {
	name string
	at   int
}

func (r *Reader) identify(c Column) identity {
	if !r.config.JSON && r.Has(&c) {
		return identity{at: c.at + 1}
	}
	return identity{name: c.Name}
}
