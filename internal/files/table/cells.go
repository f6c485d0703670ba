package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/syntax"
)

// Columns lists those of the row, or of a CSV file's header.
func (r *Reader) Columns() []syntax.Column {
	if r.rows.Format == nil {
		return nil
	}
	r.fill()
	return r.rows.Format.Columns(&r.rows.Row)
}

// Has reports whether the row has the column.
func (r *Reader) Has(c *syntax.Column) bool {
	if s, ok := r.span(c); ok {
		return r.block.Has(s)
	}
	r.fillFor(c)
	if json, ok := r.rows.Format.(*syntax.JSON); ok {
		return json.Value(r.rows.RowOf(c), c) != ""
	}
	_, err := r.rows.Cell(c)
	return err == nil
}

// Cell returns a cell as it stands, and the text that it stands for. Both share
// memory with the rows around them, so neither is to be kept.
func (r *Reader) Cell(c *syntax.Column) (cell syntax.Cell, text string, err error) {
	cell, err = r.cell(c)
	return cell, r.rows.Format.Text(cell), err
}

// JSON returns a value of a JSON line as it is written, or "" if there is none. It is not to be kept.
func (r *Reader) JSON(c *syntax.Column) string {
	if s, ok := r.span(c); ok {
		return r.block.Written(s)
	}
	r.fill()
	return r.rows.Format.(*syntax.JSON).Value(r.rows.RowOf(c), c)
}

// IsMissing reports whether text stands for no value where a number or a time belongs.
func (r *Reader) IsMissing(text string) bool {
	text = strings.TrimSpace(text)
	return number.IsMissing(text) || number.IsPlaceholder(text) || slices.Contains(r.numbers.Missing, text)
}

// BadCell makes a bad row of err, which completes a sentence that begins with the cell.
func (r *Reader) BadCell(c *syntax.Column, err error) error {
	cell, _, _ := r.Cell(c)
	return syntax.BadRow{Err: r.cellError(cell.Text, err, *c)}
}

// Text returns a cell as text.
func (r *Reader) Text(c *syntax.Column) (string, error) {
	f := r.field(c)
	f.uses[ahead.Text]++
	if r.row < uint(len(f.Texts)) && f.Texts[r.row] != "" {
		return f.Texts[r.row], nil
	}
	cell, err := r.cell(c)
	return r.texts.Clone(r.rows.Format.Text(cell)), err
}

// Float returns a cell as a number.
func (r *Reader) Float(c *syntax.Column) (float64, error) {
	if bits := r.field(c).number(ahead.Float, r.row); bits != ahead.None {
		return math.Float64frombits(uint64(bits)), nil
	}
	return parse(r, c, (*number.Parser).Float)
}

// Int returns a cell as an integer.
func (r *Reader) Int(c *syntax.Column) (int64, error) {
	if n := r.field(c).number(ahead.Int, r.row); n != ahead.None {
		return n, nil
	}
	return parse(r, c, (*number.Parser).Int)
}

func parse[T any](r *Reader, c *syntax.Column, read func(*number.Parser, string) (T, error)) (v T, err error) {
	cell, err := r.cell(c)
	if err != nil {
		return v, err
	}
	if r.config.JSON && !cell.Quoted {
		// JSON's own numbers have a point, whatever its strings have.
		r.numbers.Decimal = '.'
		v, err = read(&r.numbers, cell.Text)
		r.numbers.Decimal = r.dialect.Decimal
	} else {
		v, err = read(&r.numbers, cell.Text)
	}
	if err == nil {
		return v, nil
	}

	amount, code := number.CutCode(cell.Text)
	if code != "" && code == r.Currency(c) {
		v, err = read(&r.numbers, amount)
	}
	if errors.Is(err, number.ErrAmbiguous) && r.dialect.Decimal == 0 && r.settleDecimal(c) {
		v, err = read(&r.numbers, amount)
	}
	if err != nil {
		err = r.numberError(c, cell.Text, err)
	}
	return v, err
}

// Currency returns the code that stands beside each number of a column, or "".
func (r *Reader) Currency(c *syntax.Column) string {
	if len(r.dialect.Currencies) == 0 {
		return ""
	}
	return r.dialect.Currencies[r.rows.Format.Key(c)]
}

// numberError makes a bad row of any error that skipping the row would not hide.
func (r *Reader) numberError(c *syntax.Column, text string, err error) error {
	if _, code := number.CutCode(text); code != "" && r.Currency(c) != "" && code != r.Currency(c) {
		return syntax.BadRow{Err: r.cellError(text, fmt.Errorf("is not in %s, as the opening rows are: "+
			"read a column of several currencies with Record.Text", r.Currency(c)), *c)}
	}
	err = r.cellError(text, err, *c)
	switch {
	case errors.Is(err, number.ErrSyntax):
		return syntax.BadRow{Err: fmt.Errorf("%w (if it stands for no value, give the option source.Missing)", err)}
	case errors.Is(err, number.ErrAmbiguous), errors.Is(err, number.ErrOtherMark) && r.config.Numbers.Decimal == 0:
		return err // the dialect may be wrong
	}
	return syntax.BadRow{Err: err}
}

// cellError says of the text in some columns what err does.
func (r *Reader) cellError(text string, err error, columns ...syntax.Column) error {
	noun := "column"
	if r.config.JSON {
		noun = "field"
	}
	if len(columns) > 1 {
		return fmt.Errorf("%ss %s: %s %w", noun, syntax.List(columns), syntax.Quote(text), err)
	}
	return fmt.Errorf("%s %s: %s %w", noun, syntax.Quote(columns[0].Path(true)), syntax.Quote(text), err)
}

// Walk moves e over the elements of the array in column c, and calls each for
// every one until that returns false. A null has none.
func (r *Reader) Walk(c *syntax.Column, e *syntax.Element, each func() bool) error {
	json, ok := r.rows.Format.(*syntax.JSON)
	if !ok {
		return errors.New("a CSV file has no arrays: Record.Elements needs JSON Lines")
	}
	array, err := r.cell(c)
	if err != nil {
		return err
	}
	r.chunk.Pin() // e keeps the keys of its last element
	return json.Walk(c, array, e, each)
}
