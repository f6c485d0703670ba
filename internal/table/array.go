package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Element is the element of a JSON array that [Reader.Walk] has come to.
type Element struct {
	row   row
	array *Column
	at    int
}

// Text returns the element as it stands in the file.
func (e *Element) Text() string { return e.row.text }

// Walk moves e over the elements of the array in column c, and calls each for
// every one until that returns false. A null has none.
func (r *Reader) Walk(c *Column, e *Element, each func() bool) error {
	f, ok := r.format.(*jsonFormat)
	if !ok {
		return errors.New("a CSV file has no arrays: Record.Elements needs JSON Lines")
	}
	array, err := r.cell(c)
	switch {
	case err != nil:
		return err
	case !array.quoted && array.text == "null":
		return nil
	case array.quoted || array.text[0] != '[':
		return BadRow{r.cellError(c, array.text, errors.New("is not an array"))}
	}
	e.array, e.at = c, -1
	s := scanner{text: array.text}
	s.elements(func(value string) bool {
		e.at++
		e.row.text = value
		if value[0] != '{' && value[0] != '[' {
			f.reshape(&e.row, 0)
		} else if _, ok := f.scan(&e.row, value); !ok {
			err = BadRow{fmt.Errorf("element %d of %s: %w", e.at, quote(c.path(true)), errTooWide)}
			return false
		}
		return each()
	})
	return err
}

// path names the column from the top of its line, as in "bids.3.0". Unless
// placed is set, it leaves out the positions of elements.
func (c *Column) path(placed bool) string {
	if c.In == nil {
		return c.Name
	}
	place := "*"
	if placed {
		place = strconv.Itoa(c.In.at)
	}
	return strings.Trim(c.In.array.path(placed)+"."+place+"."+c.Name, ".")
}
