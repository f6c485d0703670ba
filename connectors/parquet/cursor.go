package parquet

import (
	"errors"
	"fmt"
	"io"

	pq "github.com/parquet-go/parquet-go"
)

// cursor reads one column of a file from top to bottom, a page at a time.
type cursor[V any] struct {
	decode decoder[V]
	column *pq.Column
	groups []pq.RowGroup // not yet begun

	pages      pq.Pages // of the current row group
	left       int64    // its rows not yet decoded
	dictionary []V

	values  []V    // of the current page, without its nulls
	levels  []byte // one for each of its rows, 0 for a null; empty if none is null
	rows    int
	row     int // the next of rows
	nextVal int // the next of values
}

// next returns the next value, or false for a null.
func (c *cursor[V]) next() (v V, present bool) {
	c.row++
	if len(c.levels) > 0 && c.levels[c.row-1] == 0 {
		return v, false
	}
	c.nextVal++
	return c.values[c.nextVal-1], true
}

// ready returns how many times next may be called, which is at least once. The
// file must have rows left.
func (c *cursor[V]) ready() (_ int, err error) {
	if c.row < c.rows {
		return c.rows - c.row, nil
	}
	defer asDamage(&err)
	for c.row == c.rows {
		for c.left == 0 {
			c.close()
			c.pages, c.left = c.groups[0].ColumnChunks()[c.column.Index()].Pages(), c.groups[0].NumRows()
			c.groups, c.dictionary = c.groups[1:], c.dictionary[:0]
		}
		if err := c.load(); err != nil {
			return 0, err
		}
	}
	return c.rows, nil
}

func (c *cursor[V]) load() error {
	page, err := c.pages.ReadPage()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("its row group lacks %d rows", c.left)
	} else if err != nil {
		return err
	}
	defer pq.Release(page)
	rows, nulls := page.NumValues(), page.NumNulls()
	if c.left -= rows; c.left < 0 {
		return fmt.Errorf("its row group has %d rows too many", -c.left)
	}
	c.rows, c.row, c.nextVal = int(rows), 0, 0
	c.values, c.levels = c.values[:0], c.levels[:0]
	if nulls > 0 {
		c.levels = append(c.levels, page.DefinitionLevels()...)
	}
	switch data, dictionary := page.Data(), page.Dictionary(); {
	case nulls == rows:
	case dictionary == nil:
		c.values = c.decode(c.values, data)
	default:
		if len(c.dictionary) == 0 {
			c.dictionary = c.decode(c.dictionary, dictionary.Page().Data())
		}
		for _, i := range data.Int32() {
			c.values = append(c.values, c.dictionary[i])
		}
	}
	present := c.rows
	for _, level := range c.levels {
		if level == 0 {
			present--
		}
	}
	if len(c.values) < present {
		return fmt.Errorf("a page holds %d of its %d values", len(c.values), present)
	}
	return nil
}

func (c *cursor[V]) close() {
	if c.pages != nil {
		_ = c.pages.Close() // only returns buffers to their pools
		c.pages = nil
	}
}

// asDamage, deferred, blames the file for an error or a panic. The decoders
// trust the sizes and offsets that a file states, and panic on some wrong ones.
func asDamage(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
	if *err != nil {
		*err = fmt.Errorf("the file is damaged or is not Parquet: %w", *err)
	}
}
