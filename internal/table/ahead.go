package table

import (
	"errors"
	"io"
	"iter"

	"github.com/braid/braid/internal/lines"
)

// lookAhead is how many bytes of rows may be read to settle a guess.
const lookAhead = 4 << 20

// sampleRows is how many rows show what a column holds.
const sampleRows = 100

// ahead iterates over the good rows after this one, each with the cursor behind
// it, without moving. Unless wait is set, it stops at the last that has arrived.
// At the end of the file it yields a nil row.
func (r *Reader) ahead(wait bool) iter.Seq2[*row, lines.Cursor] {
	return func(yield func(*row, lines.Cursor) bool) {
		cur := r.cursor
		cur.NoWait, r.interrupted = cur.NoWait || !wait, nil
		var next row
		for size := 0; size < lookAhead; size += len(next.text) + 1 {
			err := r.format.read(&cur, &next)
			_, bad := errors.AsType[BadRow](err)
			switch {
			case bad, errors.Is(err, errEmptyRow), errors.Is(err, errNilRow):
				continue
			case errors.Is(err, io.EOF):
				yield(nil, cur)
				return
			case err != nil:
				r.interrupted = err
				return
			}
			if keep, _ := r.matches(&next); keep && !yield(&next, cur) {
				return
			}
		}
	}
}

// opening iterates over this row and those ahead. It never waits on a live file.
func (r *Reader) opening(wait bool) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		if !yield(&r.row) {
			return
		}
		for row := range r.ahead(wait && !r.config.Live) {
			if row == nil || !yield(row) {
				return
			}
		}
	}
}

// sample iterates over the opening rows that have arrived.
func (r *Reader) sample() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		n := 0
		for row := range r.opening(false) {
			if n++; n > sampleRows || !yield(row) {
				return
			}
		}
	}
}
