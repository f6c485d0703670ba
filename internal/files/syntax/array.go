package syntax

import (
	"fmt"
	"strconv"
	"strings"
)

// Element is the element of a JSON array that [JSON.Walk] has come to.
type Element struct {
	row   Row
	array *Column
	at    int
}

// Text returns the element as it stands in the file.
func (e *Element) Text() string { return e.row.Text }

// Walk moves e over the elements of array, the cell in column c, and calls each for
// every one until that returns false. A null has none.
func (f *JSON) Walk(c *Column, array Cell, e *Element, each func() bool) (err error) {
	switch {
	case !array.Quoted && array.Text == "null":
		return nil
	case array.Quoted || array.Text[0] != '[':
		return BadRow{fmt.Errorf("field %s: %s is not an array", Quote(c.Path(true)), Quote(array.Text))}
	}
	e.array, e.at = c, -1
	s := scanner{text: array.Text}
	s.elements(func(value string) bool {
		e.at++
		e.row.Text = value
		if value[0] != '{' && value[0] != '[' {
			f.reshape(&e.row, 0)
		} else if _, ok := f.scan(&e.row, value); !ok {
			err = BadRow{fmt.Errorf("element %d of %s: %w", e.at, Quote(c.Path(true)), ErrTooWide)}
			return false
		}
		return each()
	})
	return err
}

// Path names the column from the top of its line, as in "bids.3.0". Unless
// placed is set, it leaves out the positions of elements.
func (c *Column) Path(placed bool) string {
	if c.In == nil {
		return c.Name
	}
	place := "*"
	if placed {
		place = strconv.Itoa(c.In.at)
	}
	return strings.Trim(c.In.array.Path(placed)+"."+place+"."+c.Name, ".")
}
