package dialect

import (
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
)

// Spaces also stand in titles, names, times and numbers, so they are taken to
// part the columns only where no separator does.

// mayBeAligned reports whether the separator has failed to make a table.
func (g guess) mayBeAligned() bool {
	switch data := g.nextData(g.first); {
	case g.config.Separator == ' ':
		return !g.steady() || g.header >= 0 && slices.Contains(g.records[g.header].cells[1:], "")
	case g.wantsNames():
		return g.header < 0 || !g.records[g.header].wanted
	default:
		return data == len(g.records) || len(g.records[data].cells) == 1
	}
}

// isAligned reports whether g, which cuts at runs of spaces, has found the table
// that the separator of other did not.
func (g *guess) isAligned(other guess) bool {
	data := g.nextData(g.first)
	if data == len(g.records) {
		return false
	}
	if g.config.Separator == ' ' {
		return g.steady()
	}
	// One line alone may belong to a title.
	row, next := &g.records[data], g.nextData(data+1)
	g.settled = g.settled && next < len(g.records)
	if len(row.cells) == 1 || next < len(g.records) && len(g.records[next].cells) != len(row.cells) {
		return false
	}
	if g.header >= 0 && len(g.records[g.header].cells) == len(row.cells) && g.records[g.header].wanted {
		return true
	}
	whole := strings.Join(row.cells, " ")
	_, err := stamp.GlanceAt(lenient(stamp.Config{}, stamp.DayFirst), "", whole)
	if err == nil || number.Is(whole) || row.values < 2 || !slices.Contains(row.classes, stamp.Number) {
		return false
	}
	if other.header >= 0 && len(other.records[other.header].cells) > 1 {
		return false
	}
	return g.header >= 0 || row.values == len(row.cells)
}

// steady reports whether the header and the rows all have one width.
func (g guess) steady() bool {
	rows := g.records[g.first:]
	if len(rows) == 0 {
		return true
	}
	if g.header >= 0 && !g.records[g.header].heads(&rows[0]) {
		return false
	}
	return !slices.ContainsFunc(rows, func(r record) bool { return len(r.cells) != len(rows[0].cells) })
}
