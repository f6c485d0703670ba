package dialect

import (
	"strings"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// guess places the header and the first row among the opening records.
type guess struct {
	*opening
	header  int   // -1 for none
	first   int   // may be len(records)
	settled bool  // more lines would not change it
	rank    []int // its score
}

func (o *opening) guess(old *syntax.Layout) guess {
	g := o.place(old)
	// Only a second row shows whether the first lacks a column or was cut off.
	if g.first == len(o.records)-1 && g.first > 0 {
		header := &o.records[g.first-1]
		if g.header >= 0 {
			header = &o.records[g.header]
		}
		if (g.header >= 0 || header.timeName >= 0) && o.mayLackLast(header, g.first) {
			g.settled = false
		}
	}
	return g
}

func (o *opening) place(old *syntax.Layout) guess {
	g := guess{opening: o, header: -1, first: o.nextData(0)}
	switch c := o.config; {
	case len(o.records) == 0:
		return g
	case c.DataLine > 0:
		g.first = 0
		for g.first < len(o.records) && o.records[g.first].line < c.DataLine {
			g.first++
		}
		if g.header = o.bestHeader(0, g.first, nil); c.HeaderLine > 0 {
			g.header = 0
		}
	case c.HeaderLine < 0:
		g.first = 0
	case c.HeaderLine > 0:
		g.header, g.first = 0, o.firstRow(0)
		g.settled = o.nextData(1) < len(o.records)
		return g
	default:
		g.search(old)
		return g
	}
	g.settled = g.first < len(o.records)
	return g
}

// score ranks the guesses made with different separators.
func (g guess) score() []int {
	var wanted, headed, wide bool
	fit := 0 // values less texts
	data := g.nextData(g.first)
	if g.header >= 0 {
		header := &g.records[g.header]
		wanted, wide = header.wanted, len(header.cells) > 1
		if headed = wide; data < len(g.records) {
			// Any title fits a table that the wrong separator leaves whole.
			row := &g.records[data]
			headed = (header.heads(row) || len(row.cells) > 1 && g.lacksLast(header, data)) && (wide || len(row.cells) == 1 && row.classes[0] == stamp.Number)
		} else {
			fit = len(header.cells) - syntax.MaxColumns
		}
	}
	if data < len(g.records) {
		row := &g.records[data]
		wide = len(row.cells) > 1
		for _, class := range row.classes {
			fit += count(class > stamp.Text) - count(class == stamp.Text)
		}
	}
	// On a tie, a comma is more likely to be a decimal mark.
	return []int{count(wanted), count(headed), count(wide), fit, count(wide && g.separator != ',')}
}

// start returns a cursor in front of the first row.
func (g guess) start() lines.Cursor {
	if g.first < len(g.records) {
		return g.records[g.first].before
	}
	return g.after
}

// layout describes the file as the guess has it. A file with no header takes that of
// the file before, if it fits.
func (g guess) layout(old *syntax.Layout) syntax.Layout {
	l := syntax.Layout{Separator: g.separator, Gap: g.gap, Quotes: g.config.Quotes, FirstLine: g.start().Line + 1}
	var row *record
	if g.first < len(g.records) {
		row = &g.records[g.first]
		l.Width, l.FirstLine = len(row.cells), row.line
	}
	if g.header < 0 {
		if old != nil && old.Fits(l.Width) {
			l.Names, l.HeaderLine, l.Width, l.Short, l.Directives = old.Names, old.HeaderLine, old.Width, old.Short, old.Directives
		}
		return l
	}
	header := &g.records[g.header]
	l.HeaderLine = header.line
	for _, name := range header.cells {
		l.Names = append(l.Names, strings.Clone(name))
	}
	if row == nil || !header.heads(row) {
		l.Width, l.Short = len(l.Names), g.lacksLast(header, g.first)
	}
	if l.Short && l.Names[0] == "#" {
		// The name that has no cell is the mark of a comment, not the last one.
		l.Names, l.Width, l.Short = l.Names[1:], l.Width-1, false
	}
	return l
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
