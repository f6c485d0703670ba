package dialect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/syntax"
)

// Missing lists the texts that give NaN besides the usual ones.
func Missing(c *Config, l syntax.Layout) []string {
	if l.Directives {
		return append(slices.Clone(c.Numbers.Missing), "-")
	}
	return c.Numbers.Missing
}

// isMissing returns a test for cells that stand for no number.
func (h Head) isMissing() func(string) bool {
	missing := Missing(h.Config, h.layout())
	return func(s string) bool { return number.IsMissing(s) || slices.Contains(missing, s) }
}

// Currencies finds the columns whose first number, other than 0, has the code of a
// currency beside it. One with no number yet may have the code of the first that does.
func (h Head) Currencies() map[string]string {
	columns := h.firstColumns()
	for _, name := range h.Config.Want {
		columns = append(columns, syntax.Column{Name: name})
	}
	missing := h.isMissing()
	texts := h.firstTexts(columns, func(s string) bool { return missing(s) || strings.Trim(s, "0.,") == "" })

	codes := map[string]string{}
	var first string
	for i, text := range texts {
		if _, code := number.CutCode(text); code != "" {
			code = strings.Clone(code)
			codes[strings.Clone(h.Rows.Format.Key(&columns[i]))] = code
			if first == "" {
				first = code
			}
		}
	}
	for i, text := range texts {
		if text == "" && first != "" {
			codes[strings.Clone(h.Rows.Format.Key(&columns[i]))] = first
		}
	}
	return codes
}

// Numeric lists the columns, other than the time, that hold numbers in the opening
// rows. One that mixes numbers with text is listed, so that reading it reports the
// text. Amounts with a currency's code count only if nothing else does.
func (h Head) Numeric() ([]Column, error) {
	times, _, err := h.timeColumns()
	if err != nil {
		return nil, err
	}
	all := h.columns()
	columns := slices.DeleteFunc(slices.Clone(all), func(c syntax.Column) bool {
		return c.Name == "" || slices.ContainsFunc(times, func(t candidate) bool { return h.identity(t.Column) == h.identity(c) })
	})

	type seen struct{ number, amount, text bool }
	cells, missing := make([]seen, len(columns)), h.isMissing()
	for row := range h.Sample() {
		for i := range columns {
			switch s := h.text(row, &columns[i]); {
			case missing(s):
			case number.Is(s):
				cells[i].number = true
			default:
				_, code := number.CutCode(s)
				cells[i].text, cells[i].amount = true, cells[i].amount || code != ""
			}
		}
	}
	var numeric, amounts []Column
	for i, c := range columns {
		if cells[i].number || !cells[i].text {
			numeric = append(numeric, h.describe(c))
		} else if cells[i].amount {
			amounts = append(amounts, h.describe(c))
		}
	}
	switch {
	case numeric != nil:
		return numeric, nil
	case amounts != nil:
		return amounts, nil
	}
	return nil, fmt.Errorf("no column but the index holds numbers; the columns are %s", syntax.List(all))
}

// HeaderValues lists the columns of a header, other than those that are named as the
// time is. It stands in for [Head.Numeric] in a file that has no row yet.
func HeaderValues(c *Config, l syntax.Layout) []string {
	return slices.DeleteFunc(slices.Clone(l.Names), func(name string) bool {
		if c.Index != nil {
			return name == "" || slices.ContainsFunc(c.Index, func(index string) bool { return syntax.Fold(index) == syntax.Fold(name) })
		}
		return name == "" || rankName(name) >= weakName
	})
}

// openingMark settles the decimal mark for the first number that depends on it, in the
// columns that are known to be read. It returns 0 rather than wait for more rows.
func (h Head) openingMark(d *Dialect) byte {
	values := Bind(d.Numeric, h.Rows.Format)
	for _, name := range h.Config.Want {
		if !slices.Contains(h.Config.Index, name) {
			values = append(values, syntax.Column{Name: name})
		}
	}
	missing := h.isMissing()
	at := *h.Rows // a copy, which moves on from row to row
	at.Cursor.NoWait = true
	markAt := func() (mark byte, needed bool) {
		for i := range values {
			cell, _ := at.Cell(&values[i])
			amount, _ := number.CutCode(cell.Text)
			// JSON's own numbers have a point, whatever its strings have.
			if missing(amount) || h.Config.JSON && !cell.Quoted {
				continue
			}
			if own, err := number.Mark(amount); own != 0 || errors.Is(err, number.ErrAmbiguous) {
				mark = Head{&at, h.Config}.DecimalMark(&values[i])
				if own == 0 && at.Interrupted != nil {
					mark = 0
				}
				return mark, true
			}
		}
		return 0, false
	}
	mark, needed := markAt()
	if needed || values == nil {
		return mark
	}
	for row, cur := range h.Rows.Ahead(false) {
		if row == nil || row.Line > h.Rows.Row.Line+sampleRows {
			break
		}
		at.Row, at.Cursor = *row, cur
		if mark, needed = markAt(); needed {
			break
		}
	}
	return mark
}

var dottedDate = regexp.MustCompile(`^\s*\d\d?\.\d\d?\.\d\d`)

// DecimalMark settles the mark for this row's number in column c, or returns 0. The
// number itself counts first, then the column's later ones, then the other columns.
func (h Head) DecimalMark(c *syntax.Column) byte {
	s, _ := number.CutCode(h.text(h.Rows.RowOf(c), c))
	if mark, _ := number.Mark(s); mark != 0 {
		return mark
	}
	separator := h.layout().Separator
	commaParts := separator == ',' || h.Config.JSON
	point := strings.Contains(s, ".")
	if point && commaParts {
		return '.'
	}
	// Where the mark is a comma, spreadsheets write semicolons and dotted dates.
	usual := point && separator != ';' && !slices.ContainsFunc(h.Rows.Row.Cells, dottedDate.MatchString)
	var points, commas, bare bool
	for row := range h.opening(!usual) {
		own, _ := number.CutCode(h.text(row, c))
		mark, err := number.Mark(own)
		if mark != 0 {
			return mark
		}
		bare = bare || err == nil && own != "0"
		for _, text := range row.Cells {
			text, _ = number.CutCode(text)
			if mark, _ := number.Mark(text); mark != 0 && strings.IndexByte(text, mark) >= 0 {
				points, commas = points || mark == '.', commas || mark == ','
			}
		}
		if !usual && points != commas && row.Line > h.Rows.Row.Line+sampleRows {
			break
		}
	}
	switch {
	case commas && !points && !commaParts:
		return ','
	case points && !commas, usual && !bare && !commas:
		return '.'
	}
	return 0
}
