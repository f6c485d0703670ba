package dialect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// record is one of the opening records of a file. On a pipe the search for the
// header runs again for each new line, so what it asks of a record's cells is
// worked out once, here.
type record struct {
	line    int
	before  lines.Cursor
	cells   []string // trimmed
	classes []stamp.Class

	values   int  // cells that hold a number or a time
	named    int  // cells up to the last that is not empty
	distinct int  // different texts in the cells
	timeCell int  // the position of the first cell that may be a time, or -1
	timeName int  // the position of the first cell that names a time, or -1
	timed    bool // a cell can be nothing but a time
	wanted   bool // it has all the names that were asked for
	units    bool // it looks like a row of units
	numbered numbering
}

func (o *opening) newRecord(r *syntax.Row, bad bool) record {
	rec := record{line: r.Line, before: o.after, timeName: -1}
	for i, s := range r.Cells {
		s = strings.TrimSpace(s)
		class := stamp.Classify(s)
		rec.cells, rec.classes = append(rec.cells, s), append(rec.classes, class)
		rec.values += count(class > stamp.Text)
		if s != "" {
			rec.named = i + 1
		}
	}
	// A header that is written as a comment begins with a mark that names no column.
	// A bare # may also head the row numbers, unless spaces part the columns.
	if rec.values == 0 && len(rec.cells) > 1 && (o.gap > 0 && rec.cells[0] == "#" || commentLabel.MatchString(rec.cells[0])) {
		rec.cells, rec.classes, rec.named = rec.cells[1:], rec.classes[1:], rec.named-1
	}
	// A broken row of numbers must be reported, not taken for a title.
	if bad && leadingDigit(r.Text) {
		rec.values = 1
	}
	for i, s := range rec.cells {
		if rec.classes[i] == stamp.Text && plainRank(s) != otherName {
			rec.timeName = i
			break
		}
	}
	names := slices.DeleteFunc(slices.Clone(rec.cells), func(s string) bool { return s == "" })
	slices.Sort(names)
	rec.distinct = len(slices.Compact(names))
	rec.timeCell = slices.IndexFunc(rec.classes, func(c stamp.Class) bool { return c > stamp.Number })
	rec.timed = slices.ContainsFunc(rec.classes, stamp.Class.IsTime)
	rec.wanted = o.hasWanted(rec.cells)
	rec.units = rec.values == 0 && slices.ContainsFunc(rec.cells, unit.MatchString)
	rec.numbered = o.numbering(&rec)
	return rec
}

var commentLabel = regexp.MustCompile(`^# ?\pL+:$`)

func leadingDigit(s string) bool {
	s = strings.TrimLeft(s, `" -+`)
	return s != "" && s[0]-'0' < 10
}

// heads reports whether r has the width to be the header of data.
func (r *record) heads(data *record) bool {
	return len(data.cells) >= r.named && data.named <= len(r.cells)
}

func (o *opening) wantsNames() bool {
	return slices.ContainsFunc(o.config.Want, func(name string) bool { return syntax.Position(name) == 0 })
}

// hasWanted reports whether cells hold every name that was asked for. A number
// may be a position, so it is not looked for.
func (o *opening) hasWanted(cells []string) bool {
	if !o.wantsNames() {
		return false
	}
	has := make(map[string]bool, len(cells))
	for _, s := range cells {
		has[syntax.Fold(s)] = true
	}
	return !slices.ContainsFunc(o.config.Want, func(name string) bool { return !has[syntax.Fold(name)] && syntax.Position(name) == 0 })
}
