package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/syntax"
)

// A second table below the first is never read under the first one's names. If it has
// another width, its rows are bad by themselves. If not, its header ends the table, and
// all rows are bad until the first header comes again.

var errOtherTable = errors.New("the row is in a second table, with other columns")

// beginsOtherTable reports whether the row, which is as wide as the table, is another
// header: it has only words where the table has values, and either follows an empty line
// or names the time.
func (r *Reader) beginsOtherTable() bool {
	cells, names := r.rows.Row.Cells, r.dialect.Layout.Names
	hasValues := len(r.index.columns) > 0 || len(r.config.Want) > 0 || r.dialect.Numeric != nil
	if !r.index.checked || !hasValues || len(cells) < 2 || dialect.HasValue(cells) {
		return false
	}
	if slices.EqualFunc(cells, names, sameName) {
		return false
	}
	has := func(name string) bool {
		return name != "" && slices.ContainsFunc(cells, func(cell string) bool { return sameName(cell, name) })
	}
	switch {
	case r.followsEmptyLine():
		return !slices.ContainsFunc(cells[1:], func(cell string) bool { return !strings.ContainsFunc(cell, unicode.IsLetter) })
	case r.index.columns != nil:
		return has(r.index.columns[0].Name)
	}
	return slices.ContainsFunc(r.config.Want, has)
}

func sameName(a, b string) bool { return syntax.Fold(a) == syntax.Fold(b) }

func (r *Reader) followsEmptyLine() bool { return r.emptyLine > 0 && r.emptyLine == r.Line()-1 }

// blameOtherTable returns the error for a bad row that belongs to a second table, or nil.
func (r *Reader) blameOtherTable() error {
	switch row := &r.rows.Row; {
	case r.otherTable != 0:
		return fmt.Errorf("a second table, with other columns, begins on line %d; the option source.OnBadRow skips its rows, "+
			"and source.HeaderLine(%[1]d) reads it in place of the first", r.otherTable)
	case r.index.checked && row.Wordy && r.followsEmptyLine() && !dialect.HasValue(row.Cells):
		return fmt.Errorf("%s is no row of the table, and may begin a second table; the option source.OnBadRow skips its rows, "+
			"and source.HeaderLine reads it in place of the first", syntax.Quote(row.Text))
	}
	return nil
}
