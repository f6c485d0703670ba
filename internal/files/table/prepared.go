package table

import (
	"slices"

	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/syntax"
)

// The reader counts how its columns are read, and has the next chunks prepared for the same.
// A row that it takes from a block has only its Line and Text, so whatever needs the rest of
// r.rows.Row calls fill first. The memory of a chunk is used again once its rows are done,
// unless it was pinned. So whatever may keep a part of a row pins the chunk, as fill does.

// prepared is the reader's place among the blocks of package ahead.
type prepared struct {
	queue *ahead.Queue
	chunk lines.Chunk
	block *ahead.Block // of that chunk, or nil
	next  int          // the first of its rows that may lie ahead
	row   uint         // the current one, or noRow
	bare  bool         // it has not been filled

	fields []field // by the Slot of their column
	slots  map[*syntax.Column]int
	other  field // stands for the columns that have none

	planning
}

const noRow = ^uint(0)

// maxFields bounds the columns whose values are prepared.
const maxFields = 256

// field is a column that has been read.
type field struct {
	column *syntax.Column
	cell   int // its position in a row of the block, or -1
	ahead.Values

	// How often it was read since the last plan, as each kind and as it stands.
	uses  [ahead.Kinds]int
	looks int
}

// UseWorkers lets the reader prepare the rows of a stored file on other goroutines, until stop is called.
func (r *Reader) UseWorkers() (stop func()) {
	r.queue.UseWorkers()
	return func() {
		r.fill()
		r.bind(nil)
		r.queue.Stop()
	}
}

// restart forgets the blocks and columns of the text that was being read.
func (p *prepared) restart(cur *lines.Cursor) {
	p.queue.Drop()
	*p = prepared{queue: p.queue, chunk: cur.Chunk(), row: noRow, other: field{cell: -1}}
}

// takePrepared moves to the next row, if that has been prepared.
func (r *Reader) takePrepared() bool {
	cur := &r.rows.Cursor
	r.row, r.bare = noRow, false
	if cur.Enter(); cur.Chunk() != r.chunk {
		left, hadBlock := r.chunk, r.block != nil
		r.chunk = cur.Chunk()
		if r.bind(r.queue.Block(cur, r.revisePlan())); hadBlock {
			cur.Recycle(left)
		}
	}
	r.seen++
	if r.block == nil {
		return false
	}
	for at, rows := cur.Offset(), r.block.Rows; r.next < len(rows); r.next++ {
		s := rows[r.next]
		if s.From() > at {
			break
		}
		if s.From() == at {
			row := &r.rows.Row
			row.Text = cur.Take(s.To() - at)
			row.Line, row.Wordy = cur.Line, false
			r.row, r.bare = uint(r.next), true
			r.next++
			r.saved++
			return true
		}
	}
	return false
}

// bind gives the fields their values in a block, which may be nil.
func (p *prepared) bind(b *ahead.Block) {
	p.block, p.next, p.row = b, 0, noRow
	for i := range p.fields {
		p.fields[i].cell, p.fields[i].Values = -1, ahead.Values{}
	}
	if b != nil {
		for i, f := range b.Plan.Fields {
			p.fields[f.Slot].cell, p.fields[f.Slot].Values = f.Cell, b.Values[i]
		}
	}
}

// fill completes a row that was taken from a block.
func (r *Reader) fill() {
	if r.bare {
		r.bare = false
		r.chunk.Pin()
		r.block.Fill(r.rows.Format, &r.rows.Row, int(r.row))
		if r.config.JSON { // the line was scanned twice
			r.saved--
		}
	}
}

// fillFor is fill, unless c looks in an element of an array and not in the row.
func (r *Reader) fillFor(c *syntax.Column) {
	if c.In == nil {
		r.fill()
	}
}

func (p *prepared) field(c *syntax.Column) *field {
	if slot := uint(c.Slot); slot < uint(len(p.fields)) && p.fields[slot].column == c {
		return &p.fields[slot]
	}
	return p.newField(c)
}

// newField is field for a column that is new, or that another reader has used since.
func (p *prepared) newField(c *syntax.Column) *field {
	if c.In != nil || c.Slot < 0 {
		return &p.other
	}
	slot, known := p.slots[c]
	if !known {
		if slot = len(p.fields); slot == maxFields {
			c.Slot = -1
			return &p.other
		}
		if p.slots == nil {
			p.slots = map[*syntax.Column]int{}
		}
		p.slots[c], p.fields = slot, append(p.fields, field{column: c, cell: -1})
	}
	c.Slot = slot
	return &p.fields[slot]
}

// PreparedNumber returns the row's value in column c if that is at hand, or else [ahead.None].
// It is small enough to be inlined, for a caller that tries it before Float, Int or Time.
func (p *prepared) PreparedNumber(c *syntax.Column, kind ahead.Kind) int64 {
	if slot := uint(c.Slot); slot < uint(len(p.fields)) {
		if f := &p.fields[slot]; f.column == c && p.row < uint(len(f.Numbers[kind])) {
			f.uses[kind]++
			return f.Numbers[kind][p.row]
		}
	}
	return ahead.None
}

// PreparedText is PreparedNumber for Text. It returns "" for a text that is not at hand.
func (p *prepared) PreparedText(c *syntax.Column) string {
	if slot := uint(c.Slot); slot < uint(len(p.fields)) {
		if f := &p.fields[slot]; f.column == c && p.row < uint(len(f.Texts)) {
			f.uses[ahead.Text]++
			return f.Texts[p.row]
		}
	}
	return ""
}

// number returns the field's value in a row, or [ahead.None].
func (f *field) number(kind ahead.Kind, row uint) int64 {
	f.uses[kind]++
	if numbers := f.Numbers[kind]; row < uint(len(numbers)) {
		return numbers[row]
	}
	return ahead.None
}

// span returns where the block has the row's cell in column c, if it does.
func (p *prepared) span(c *syntax.Column) (_ syntax.Span, ok bool) {
	f := p.field(c)
	f.looks++
	if p.row == noRow || f.cell < 0 {
		return syntax.Span{}, false
	}
	return p.block.Cells[int(p.row)*p.block.Width+f.cell], true
}

// cell returns the row's cell in column c.
func (r *Reader) cell(c *syntax.Column) (syntax.Cell, error) {
	if s, ok := r.span(c); ok && r.block.Has(s) {
		return r.block.Cell(s), nil
	}
	r.fillFor(c)
	return r.rows.Cell(c)
}

// keeps reports whether the row passes the filters.
func (r *Reader) keeps() (bool, error) {
	keep := true
	for i := range r.rows.Filters {
		f := &r.rows.Filters[i]
		s, ok := r.span(&f.Column)
		if !ok {
			for k := range r.rows.Filters[i+1:] {
				r.field(&r.rows.Filters[i+1+k].Column).looks++
			}
			r.fill()
			return r.rows.Keeps(&r.rows.Row)
		}
		f.Found = f.Found || r.block.Has(s)
		keep = keep && r.block.Has(s) && slices.Contains(f.Values, r.rows.Format.Text(r.block.Cell(s)))
	}
	return keep, nil
}
