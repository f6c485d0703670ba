package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
)

// Two kinds of damage join rows that were written apart. Each is made a bad row that
// ends where the next good one begins.

// hole is the shortest run of zero bytes that is taken for data that never reached the disk.
const hole = "\x00\x00\x00\x00"

// cutTorn refuses the start of a line if that ends in zero bytes, and a whole row
// follows them. A power cut leaves that. The cursor is put back in front of the whole row.
func cutTorn(cur *lines.Cursor, r *Row, isWhole func(string) bool) error {
	at := strings.LastIndex(r.Text, hole)
	if at < 0 || !isWhole(r.Text[at+len(hole):]) {
		return nil
	}
	cur.Unread(r.Text[at+len(hole):])
	r.Text = strings.TrimRight(r.Text[:at], "\x00")
	return BadRow{fmt.Errorf("%s is cut off by zero bytes, as a power cut leaves them", Quote(r.Text))}
}

// isWholeRow reports whether text could be a row, and not the end of one.
func (f *CSV) isWholeRow(text string) bool {
	cells, err := f.splitter.cut(nil, text)
	return err == nil && strings.Trim(cells[0], `" `) != "" && f.Fits(len(cells))
}

var errSwallows = errors.New("a quote opens a cell that would take in the rows below it: " +
	"give the option source.Quotes(false) if quotes are ordinary text, or source.Quotes(true) if the cell is right")

// swallows reports whether the first and the last line of a record are each a row of
// their own, with values in the same columns. Then its quotes are stray ones.
func (f *CSV) swallows(first, last string) bool {
	a, errA := f.splitter.cut(nil, first)
	b, errB := f.splitter.cut(nil, last)
	if errA != nil || errB != nil || !f.Fits(len(a)) || !f.Fits(len(b)) {
		return false
	}
	var numbers, times int
	for i := range min(len(a), len(b)) {
		class := stamp.Classify(strings.TrimSpace(a[i]))
		switch {
		case class != stamp.Classify(strings.TrimSpace(b[i])):
		case class == stamp.Number:
			numbers++
		case class > stamp.Number:
			times++
		}
	}
	// Text holds commas and numbers often enough, but hardly tabs.
	return times > 0 || numbers > 1 || numbers > 0 && f.Separator == '\t'
}
