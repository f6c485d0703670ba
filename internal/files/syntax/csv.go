package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/braid/braid/internal/files/lines"
)

// CSV is the [Format] of one CSV file.
type CSV struct {
	Layout
	splitter *Splitter
	plain    bool             // one byte parts the cells, and every line is a row
	numbered bool             // some name begins with a digit
	places   map[string][]int // of each folded name
}

// NewCSV returns the format of a file that is laid out so.
func NewCSV(l Layout) *CSV {
	if l.Directives && l.Separator == '\t' && l.Quotes == CheckedQuotes {
		l.Quotes = NoQuotes // such logs escape a tab, and leave a quote as it is
	}
	return &CSV{
		Layout: l, splitter: NewSplitter(l.Separator, l.Gap, l.Quotes),
		plain:    l.Gap == 0 && l.Separator < utf8.RuneSelf && !l.Directives,
		numbered: slices.ContainsFunc(l.Names, startsWithDigit),
	}
}

// Read implements [Format].
func (f *CSV) Read(cur *lines.Cursor, r *Row) error {
	line, err := cur.Next()
	r.begin(cur, line)
	if err != nil {
		return err
	}
	if f.plain && len(line) < MaxColumns && !cur.MayHaveQuote() && !cur.MayHaveNUL() {
		r.Cells = cutAt(r.Cells, line, byte(f.Separator)) // all that split would do
	} else if err := f.split(cur, r); err != nil {
		return err
	}
	// A row that begins with a digit is neither empty nor the header.
	if !startsWithDigit(r.Cells[0]) {
		if err := f.checkWords(r); err != nil {
			return err
		}
	}
	if n := len(r.Cells); !f.Fits(n) || f.Names != nil && n > len(f.Names) && !Blank(r.Cells[len(f.Names):]) {
		return BadRow{f.widthError(r)}
	}
	return nil
}

// split cuts a line into cells, unless it is a comment or is torn.
func (f *CSV) split(cur *lines.Cursor, r *Row) error {
	if f.Directives && strings.HasPrefix(r.Text, "#") {
		return f.directive(r.Text)
	}
	if cur.MayHaveNUL() {
		if err := cutTorn(cur, r, f.isWholeRow); err != nil {
			return err
		}
	}
	return f.splitter.split(cur, r, f)
}

// checkWords says what a row is, if it is empty or the header.
func (f *CSV) checkWords(r *Row) error {
	r.Wordy = !slices.ContainsFunc(r.Cells[1:], startsWithDigit)
	if !r.Wordy && !f.numbered {
		return nil
	}
	switch empty := Blank(r.Cells); {
	case empty && r.IsNil() && f.Width == 1:
	case empty && r.IsNil() && len(r.Cells) == f.Width:
		return ErrNilRow
	case empty:
		return ErrEmptyRow
	case f.isHeader(r):
		return ErrSameHeader
	}
	return nil
}

func startsWithDigit(s string) bool { return s != "" && s[0]-'0' < 10 }

// directive says what a line that begins with # is.
func (f *CSV) directive(line string) error {
	switch names, _ := DeclaredNames(line); {
	case names == nil:
		return ErrComment
	case slices.Equal(names, f.Names):
		return ErrSameHeader
	}
	return ErrOtherHeader
}

// IsNil reports whether a blank row is one of missing values. The sinks tell such
// a row from an empty one by quoting its first cell and no other.
func (r *Row) IsNil() bool {
	return len(r.quoted) > 0 && r.quoted[0] && !slices.Contains(r.quoted[1:], true)
}

func (f *CSV) isHeader(r *Row) bool {
	return len(f.Names) > 1 && slices.EqualFunc(r.Cells, f.Names, func(cell, name string) bool {
		return strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")) == name
	})
}

func (f *CSV) widthError(r *Row) error {
	model := fmt.Sprintf("line %d has %d", f.FirstLine, f.Width)
	if len(f.Names) == f.Width || f.Names != nil && len(r.Cells) == f.Width {
		model = fmt.Sprintf("the header on line %d has %d", f.HeaderLine, len(f.Names))
	}
	cause := "it may be cut off"
	if f.Gap > 0 {
		cause = "a cell may be empty or hold a space, which columns parted by spaces cannot show"
	} else if len(r.Cells) >= f.Width {
		cause = fmt.Sprintf("a cell may hold a %q without quotes", f.Separator)
	}
	cells := "cells"
	if len(r.Cells) == 1 {
		cells = "cell"
	}
	return fmt.Errorf("%s has %d %s, but %s: %s", Quote(r.Text), len(r.Cells), cells, model, cause)
}

// Cell implements [Format].
func (f *CSV) Cell(r *Row, c *Column) (Cell, error) {
	if at := uint(c.at); c.file == f && c.absent == nil && at < uint(len(r.Cells)) {
		return Cell{r.Cells[at], at < uint(len(r.quoted)) && r.quoted[at]}, nil
	}
	return f.findCell(r, c)
}

// findCell is Cell for a column that has not been found in this file, or in r.
func (f *CSV) findCell(r *Row, c *Column) (Cell, error) {
	if err := f.Find(c); err != nil {
		return Cell{}, err
	}
	if c.at >= len(r.Cells) {
		return Cell{}, BadRow{fmt.Errorf("%s lacks the last column, %s", Quote(r.Text), Quote(c.Name))}
	}
	return f.Cell(r, c)
}

// Text implements [Format].
func (*CSV) Text(c Cell) string {
	if !c.Quoted {
		c.Text = strings.TrimSpace(c.Text)
	}
	if strings.HasPrefix(c.Text, "'") && IsFormula(c.Text) {
		return c.Text[1:]
	}
	return c.Text
}

// IsFormula reports whether text needs an apostrophe in front so that a
// spreadsheet does not run it. Text that has one already needs another, as
// reading takes one away.
func IsFormula(s string) bool {
	s = strings.TrimLeft(s, "' \n")
	return s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0
}

// Columns implements [Format]. It leaves out a last column that rows may lack.
func (f *CSV) Columns(*Row) []Column {
	columns := f.allColumns()
	if f.Short {
		return columns[:len(columns)-1]
	}
	return columns
}

func (f *CSV) allColumns() []Column {
	columns := make([]Column, f.Width)
	if f.Names != nil {
		columns = columns[:min(f.Width, len(f.Names))]
	}
	for i := range columns {
		columns[i] = f.ColumnAt(f.nameAt(i), i+1)
	}
	return columns
}

func (f *CSV) nameAt(i int) string {
	if i < len(f.Names) {
		return f.Names[i]
	}
	return strconv.Itoa(i + 1)
}

// Blank reports whether the cells hold nothing but spaces.
func Blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(s string) bool { return strings.TrimSpace(s) != "" })
}
