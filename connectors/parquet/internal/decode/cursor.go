package decode

import (
	"fmt"
	"math"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/braid/braid/connectors/parquet/internal/records"
)

// A cursor decodes at least minStep rows at a time, so that each call does some
// work however wide the table is, and at most maxStep.
const minStep, maxStep = 128, 4096

// cursor reads one column of a file from top to bottom, a step at a time.
type cursor[V any] struct {
	decode decoder[V] // nil if every row is null
	pages  pages
	scratch
	dictionary []V // of the current row group

	page  page // its rows are those not yet decoded
	nulls runs
	more  pageValues[V] // nil until the page has a row that is not null

	values  []V     // of the current step, without its nulls
	levels  []int32 // one for each of its rows, 0 for a null; empty if none is null
	rows    int
	row     int // the next of rows
	nextVal int // the next of values
}

// pageValues appends the next n values of a page to dst.
type pageValues[V any] func(dst []V, n int) ([]V, error)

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
// file must have rows left, and the caller would like want of them.
func (c *cursor[V]) ready(want int) (_ int, err error) {
	if c.row < c.rows {
		return c.rows - c.row, nil
	}
	defer asDamage(&err)
	for c.page.rows == 0 {
		if err := c.nextPage(); err != nil {
			return 0, err
		}
	}
	for c.pages.skip > 0 {
		if err := c.step(int(min(c.pages.skip, maxStep))); err != nil {
			return 0, err
		}
		c.pages.skip -= int64(c.rows)
	}
	if err := c.step(min(max(want, minStep), maxStep, c.page.rows)); err != nil {
		return 0, err
	}
	return c.rows, nil
}

func (c *cursor[V]) nextPage() error {
	p, err := c.pages.next()
	if err != nil {
		return err
	}
	if !p.dictionary {
		c.page, c.nulls, c.more = p, runs{data: p.levels, width: 1}, nil
		return nil
	}
	c.dictionary = c.dictionary[:0]
	if p.rows == 0 || c.decode == nil {
		return nil
	}
	entries, err := c.open(p)
	for left := p.rows; left > 0 && err == nil; left -= maxStep {
		c.dictionary, err = entries(c.dictionary, min(left, maxStep))
	}
	return err
}

// step decodes the page's next n rows.
func (c *cursor[V]) step(n int) (err error) {
	c.page.rows -= n
	c.rows, c.row, c.nextVal = n, 0, 0
	c.values = c.values[:0]
	present, err := c.readLevels(n)
	if err != nil || present == 0 {
		return err
	}
	if c.more == nil { // not before now, since a page of only nulls may have no values to open
		if c.more, err = c.open(c.page); err != nil {
			return err
		}
	}
	c.values, err = c.more(c.values, present)
	return err
}

// readLevels finds the nulls among the next n rows, and counts the other rows.
func (c *cursor[V]) readLevels(n int) (present int, err error) {
	c.levels = c.levels[:0]
	if c.decode == nil {
		clear(records.Resize(&c.levels, n))
		return 0, nil
	}
	if c.pages.column.MaxDefinitionLevel() == 0 || c.nulls.skipOnes(n) {
		return n, nil
	}
	err = c.nulls.read(records.Resize(&c.levels, n))
	for _, level := range c.levels {
		if level != 0 {
			present++
		}
	}
	if present == n {
		c.levels = c.levels[:0]
	}
	return present, err
}

// open returns the function that reads the values of p.
func (c *cursor[V]) open(p page) (pageValues[V], error) {
	t := c.pages.column.Type()
	if p.encoding == format.RLEDictionary || p.encoding == format.PlainDictionary { //nolint:staticcheck // old files have it
		width, err := take(&p.values, 1)
		if err != nil {
			return nil, err
		}
		if width[0] == 0 { // every place is 0, and some writers do not trouble to say so
			return c.lookUp(c.dictionary, runs{left: math.MaxInt64, repeats: true}), nil
		}
		return c.lookUp(c.dictionary, runs{data: p.values, width: uint(width[0])}), nil
	}
	if t.Kind() == pq.Boolean {
		return c.openBooleans(p)
	}
	next, err := c.scratch.open(t, p)
	return func(dst []V, n int) ([]V, error) {
		values, err := next(n)
		if err != nil {
			return dst, err
		}
		return c.decode(dst, values), nil
	}, err
}

// openBooleans reads booleans as places in the dictionary of false and true.
func (c *cursor[V]) openBooleans(p page) (pageValues[V], error) {
	both := c.decode(nil, encoding.BooleanValues([]byte{0b10}))[:2]
	switch p.encoding {
	case format.Plain:
		return c.lookUp(both, runs{left: 8 * int64(len(p.values)), packed: packed{data: p.values, width: 1}}), nil
	case format.RLE:
		data, err := takePrefixed(&p.values)
		return c.lookUp(both, runs{data: data, width: 1}), err
	}
	return nil, unsupportedEncoding(c.pages.column.Type(), p)
}

func (c *cursor[V]) lookUp(dictionary []V, places runs) pageValues[V] {
	return func(dst []V, n int) ([]V, error) {
		if err := places.read(records.Resize(&c.int32s, n)); err != nil {
			return dst, err
		}
		for _, i := range c.int32s {
			if uint(i) >= uint(len(dictionary)) {
				return dst, fmt.Errorf("a page asks for value %d of a dictionary of %d", i, len(dictionary))
			}
			dst = append(dst, dictionary[i])
		}
		return dst, nil
	}
}
