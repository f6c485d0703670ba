package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/number"
)

// Has reports whether the row has the column.
func (r *Reader) Has(c *Column) bool {
	_, err := r.cell(c)
	return err == nil
}

// Text returns a cell as text.
func (r *Reader) Text(c *Column) (string, error) {
	cell, err := r.cell(c)
	return strings.Clone(r.text(cell)), err
}

func (r *Reader) text(c cell) string {
	switch {
	case r.config.JSON && !c.quoted && c.text == "null":
		return ""
	case r.config.JSON:
		return c.text
	case !c.quoted:
		c.text = strings.TrimSpace(c.text)
	}
	if strings.HasPrefix(c.text, "'") && IsFormula(c.text) {
		return c.text[1:]
	}
	return c.text
}

// IsFormula reports whether text needs an apostrophe in front so that a
// spreadsheet does not run it. Text that has one already needs another, as
// reading takes one away.
func IsFormula(s string) bool {
	s = strings.TrimLeft(s, "' \n")
	return s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0
}

// Float returns a cell as a number.
func (r *Reader) Float(c *Column) (float64, error) {
	return parse(r, c, (*number.Parser).Float)
}

// Int returns a cell as an integer.
func (r *Reader) Int(c *Column) (int64, error) {
	return parse(r, c, (*number.Parser).Int)
}

func parse[T any](r *Reader, c *Column, read func(*number.Parser, string) (T, error)) (v T, err error) {
	cell, err := r.format.cell(r.rowOf(c), c)
	if err != nil {
		return v, err
	}
	if r.config.JSON && !cell.quoted {
		// JSON's own numbers have a point, whatever its strings have.
		mark := r.numbers.Decimal
		r.numbers.Decimal = '.'
		v, err = read(&r.numbers, cell.text)
		r.numbers.Decimal = mark
	} else if v, err = read(&r.numbers, cell.text); err != nil && r.numbers.Decimal == 0 && errors.Is(err, number.ErrAmbiguous) {
		if r.numbers.Decimal = r.decimalMark(c, cell.text); r.numbers.Decimal != 0 {
			v, err = read(&r.numbers, cell.text)
		}
	}
	if err == nil {
		return v, nil
	}
	err = r.cellError(c, cell.text, err)
	if errors.Is(err, number.ErrSyntax) {
		return v, BadRow{fmt.Errorf("%w (if it stands for no value, give the option source.Missing)", err)}
	}
	if errors.Is(err, number.ErrAmbiguous) || errors.Is(err, number.ErrOtherMark) && r.config.Numbers.Decimal == 0 {
		return v, err // skipping the row would hide a wrong guess
	}
	return v, BadRow{err}
}

func (r *Reader) cellError(c *Column, text string, err error) error {
	noun := "column"
	if r.config.JSON {
		noun = "field"
	}
	return fmt.Errorf("%s %s: %s %w", noun, quote(c.path(true)), quote(text), err)
}

var dottedDate = regexp.MustCompile(`^\s*\d\d?\.\d\d?\.\d\d`)

// decimalMark settles the mark for s, a number such as 1.234 in column c, or
// returns 0. The column's later cells count first, then the other columns.
func (r *Reader) decimalMark(c *Column, s string) byte {
	separator := ','
	if l := r.layout(); l != nil {
		separator = l.separator
	}
	point := strings.Contains(s, ".")
	if point && separator == ',' {
		return '.'
	}
	// Where the mark is a comma, spreadsheets write semicolons and dotted dates.
	usual := point && separator != ';' && !slices.ContainsFunc(r.row.cells, dottedDate.MatchString)
	var points, commas, bare bool
	for row := range r.opening(!usual) {
		own, _ := r.format.cell(row, c)
		text := strings.TrimSpace(own.text)
		mark, err := number.Mark(text)
		if mark != 0 {
			return mark
		}
		bare = bare || err == nil && text != "0"
		for _, text := range row.cells {
			if mark, _ := number.Mark(strings.TrimSpace(text)); mark != 0 && strings.IndexByte(text, mark) >= 0 {
				points, commas = points || mark == '.', commas || mark == ','
			}
		}
		if !usual && points != commas && row.line > r.row.line+sampleRows {
			break
		}
	}
	switch {
	case commas && !points && separator != ',':
		return ','
	case points && !commas, usual && !bare && !commas:
		return '.'
	}
	return 0
}

// Numeric lists the columns, other than the index, that hold numbers in the
// opening rows. One that mixes numbers with text is listed, so that reading it
// reports the text.
func (r *Reader) Numeric() ([]Column, error) {
	if r.numeric != nil {
		return r.numeric, nil
	}
	if err := r.chooseIndex(); err != nil {
		return nil, err
	}
	all := r.format.columns(&r.row)
	columns := slices.DeleteFunc(slices.Clone(all), func(c Column) bool {
		return c.Name == "" || slices.ContainsFunc(r.index.columns, func(i Column) bool { return r.identify(i) == r.identify(c) })
	})
	numbers, texts := make([]bool, len(columns)), make([]bool, len(columns))
	for row := range r.sample() {
		for i := range columns {
			cell, _ := r.format.cell(row, &columns[i])
			if s := strings.TrimSpace(cell.text); !number.IsMissing(s) && !slices.Contains(r.numbers.Missing, s) {
				is := number.Is(s)
				numbers[i], texts[i] = numbers[i] || is, texts[i] || !is
			}
		}
	}
	var numeric []Column
	for i, c := range columns {
		if numbers[i] || !texts[i] {
			numeric = append(numeric, c)
		}
	}
	if numeric == nil {
		return nil, fmt.Errorf("no column but the index holds numbers; the columns are %s", List(all))
	}
	r.numeric = numeric
	return numeric, nil
}
