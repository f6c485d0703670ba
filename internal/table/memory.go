package table

import (
	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/stamp"
)

// Memory is all that a [Reader] has learnt and remembers. It is plain data, which
// a checkpoint can hold, and the names of its fields are part of that format.
type Memory struct {
	shape        shape // of a CSV file; zero before its header has been found
	decimal      byte
	index        indexState
	indexColumns []savedColumn
	indexTimes   stamp.Memory
	times        map[string]stamp.Memory // of the columns that Time has read
	numeric      []savedColumn
	found        []bool // for each filter
	skipped      bool
	selective    bool
}

// savedColumn keeps the position too, as two columns may have one name.
type savedColumn struct {
	name  string
	place int // from 1; 0 to look the name up
}

// Memory returns a copy of what the reader knows. It goes with the place behind
// the last row that was finished, also while the reader waits for input.
func (r *Reader) Memory() Memory {
	m := Memory{
		decimal: r.numbers.Decimal, skipped: r.skipped, selective: r.selective,
		index: r.index.indexState, indexColumns: r.save(r.index.columns), indexTimes: r.index.parser.Memory,
		numeric: r.save(r.numeric), times: make(map[string]stamp.Memory, len(r.times)),
	}
	if l := r.layout(); l != nil {
		m.shape = l.shape
	}
	for name, p := range r.times {
		m.times[name] = p.Memory
	}
	for _, f := range r.where {
		m.found = append(m.found, f.found)
	}
	return m
}

// Restore gives a new reader the memory of one that had the same [Config]. Call
// [Reader.Continue] or [Reader.Start] next.
func (r *Reader) Restore(m Memory) {
	if f, ok := r.format.(*csvFormat); ok && m.shape.separator != 0 {
		f.layout = &layout{shape: m.shape, splitter: newSplitter(m.shape.separator, m.shape.gap)}
		if len(m.shape.names) == 0 {
			f.layout.names = nil
		}
	}
	r.skipped, r.selective = m.skipped, m.selective
	if m.decimal != 0 {
		r.numbers.Decimal = m.decimal
	}
	r.numeric = r.load(m.numeric)
	r.index = index{indexState: m.index, columns: r.load(m.indexColumns)}
	r.index.parser = r.indexParser()
	r.index.parser.Memory = m.indexTimes
	for name, learnt := range m.times {
		r.timeParser(name).Memory = learnt
	}
	for i := range min(len(r.where), len(m.found)) {
		r.where[i].found = m.found[i]
	}
}

// Cursor returns the place behind the row or, after Start, in front of the first.
func (r *Reader) Cursor() lines.Cursor { return r.cursor }

// Continue goes on in the middle of the file that a restored reader was reading.
func (r *Reader) Continue(cur lines.Cursor) { r.cursor, r.row = cur, row{} }

func (r *Reader) save(columns []Column) []savedColumn {
	saved := make([]savedColumn, len(columns))
	l := r.layout()
	for i, c := range columns {
		saved[i].name = c.Name
		if l != nil && c.layout == l && c.absent == nil {
			saved[i].place = c.at + 1
		}
	}
	return saved
}

func (r *Reader) load(saved []savedColumn) []Column {
	var columns []Column
	for _, s := range saved {
		c := Column{Name: s.name}
		if s.place > 0 {
			c.at, c.layout = s.place-1, r.layout()
		}
		columns = append(columns, c)
	}
	return columns
}
