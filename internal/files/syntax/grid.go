package syntax

import "strings"

// Grid says where the cells of the ordinary rows in a run of lines are. A row is
// ordinary if it is one line, for which [Format.Read] would find the same cells and no
// fault. Any other is left out, for Read to judge.
//
// A line within a quoted cell may look like a row too. So a reader takes a row from the
// grid only if it begins where the row before it ended.
type Grid struct {
	Text  string
	Rows  []Span // without their line endings
	Cells []Span // Width for each row
	Width int

	json bool
}

// Span is a part of a grid's text. That of a cell leaves out its quotes.
type Span struct{ from, to uint32 }

// Flags in the high bits of a span's end.
const (
	spanQuoted  = 1 << 31
	spanEscaped = 1 << 30
)

// From returns where the span begins.
func (s Span) From() int { return int(s.from) }

// To returns where it ends.
func (s Span) To() int { return int(s.to &^ (spanQuoted | spanEscaped)) }

// Quoted reports whether the cell stands in quotes.
func (s Span) Quoted() bool { return s.to&spanQuoted != 0 }

// Escaped reports whether the cell's text differs from what stands in its quotes.
func (s Span) Escaped() bool { return s.to&spanEscaped != 0 }

// Has is false for a field that a JSON line lacks.
func (g *Grid) Has(s Span) bool { return s.to != 0 || !g.json }

// Cell returns the cell at s.
func (g *Grid) Cell(s Span) Cell {
	if s.Escaped() {
		return g.unescape(s)
	}
	return Cell{g.Text[s.from:s.To()], s.Quoted()}
}

func (g *Grid) unescape(s Span) Cell {
	if g.json {
		return Cell{unquoteJSON(g.Written(s)), true}
	}
	return Cell{strings.ReplaceAll(g.Text[s.from:s.To()], `""`, `"`), true}
}

// Written returns the cell at s as it is written, with any quotes.
func (g *Grid) Written(s Span) string {
	if s.Quoted() {
		return g.Text[s.from-1 : s.To()+1]
	}
	return g.Text[s.from:s.to]
}

// Fill gives r, which has the text of row i, all that f would have read.
func (g *Grid) Fill(f Format, r *Row, i int) {
	if json, ok := f.(*JSON); ok {
		json.scan(r, r.Text)
		return
	}
	r.Cells, r.quoted = r.Cells[:0], r.quoted[:0]
	for _, s := range g.Cells[i*g.Width:][:g.Width] {
		r.Cells, r.quoted = append(r.Cells, g.Cell(s).Text), append(r.quoted, s.Quoted())
	}
}

func (g *Grid) reset(text string, width int, json bool) {
	*g = Grid{Text: text, Rows: g.Rows[:0], Cells: g.Cells[:0], Width: width, json: json}
	if cap(g.Rows) == 0 { // room for this text, and for others like it
		rows := strings.Count(text, "\n") * 9 / 8
		g.Rows, g.Cells = make([]Span, 0, rows), make([]Span, 0, min(rows*width, len(text)))
	}
}
