package source

import (
	"errors"
	"strings"
	"time"

	"github.com/braid/braid/internal/table"
	"github.com/braid/braid/stage"
)

// SkipRow is what a decode function returns to pass over a row, as
// [io/fs.SkipDir] does a folder. The row needs no index, and is not counted.
var SkipRow = errors.New("skip this row") //nolint:staticcheck // it is no error, like fs.SkipDir

// Record is the row that a decode function is given, and is good until that
// returns. Its methods take names as [CSV] and [JSONL] do.
//
// A method that cannot read its cell returns the zero value, and the first such
// fault becomes the row's error, so decode need not check each call.
type Record struct {
	reader  *table.Reader
	columns map[string]*table.Column
	err     error
}

// Float returns a cell as a number, or NaN if it is empty or null. The words
// true and false give 1 and 0.
func (r *Record) Float(name string) float64 { return cellOf(r, name, (*table.Reader).Float) }

// Int returns a cell as a whole number, with no digit lost.
func (r *Record) Int(name string) int64 { return cellOf(r, name, (*table.Reader).Int) }

// Text returns a cell as text. A JSON null is empty, and an object or an array
// is given as written.
func (r *Record) Text(name string) string { return cellOf(r, name, (*table.Reader).Text) }

// Time returns a cell as a time in UTC, or the zero time if it is empty or null.
// The options that describe the index's times apply to it too.
func (r *Record) Time(name string) time.Time { return cellOf(r, name, (*table.Reader).Time) }

// Has reports whether the row has the column or field.
func (r *Record) Has(name string) bool { return r.reader.Has(r.column(name)) }

// Line returns the number, from 1, of the line where the row begins.
func (r *Record) Line() int { return r.reader.Line() }

// Raw returns the row as it stands in the file.
func (r *Record) Raw() string { return strings.Clone(r.reader.Raw()) }

// maxNames bounds the names that a record remembers, as they may come from data.
const maxNames = 2 * table.MaxColumns

func (r *Record) column(name string) *table.Column {
	c := r.columns[name]
	if c == nil {
		if c = (&table.Column{Name: name}); len(r.columns) < maxNames {
			r.columns[name] = c
		}
	}
	return c
}

func cellOf[T any](r *Record, name string, read func(*table.Reader, *table.Column) (T, error)) T {
	v, err := read(r.reader, r.column(name))
	if r.err == nil {
		r.err = err
	}
	return v
}

func readRecords[T any](p *stage.Pipeline, f *file, decode func(*Record) (T, error)) stage.Stream[T] {
	if decode == nil {
		refuse(&f.source, "its function is nil")
	}
	record := &Record{columns: map[string]*table.Column{}}
	return readFile(p, f, func(r *table.Reader) (T, error) {
		record.reader, record.err = r, nil
		v, err := decode(record)
		// A JSON message of another type may lack the field that tells so. But a
		// column that the whole file lacks must not pass for rows to skip.
		_, rowOnly := errors.AsType[table.BadRow](record.err)
		switch {
		case record.err != nil && (!rowOnly || !errors.Is(err, SkipRow)):
			err = record.err
		case err != nil && !errors.Is(err, SkipRow) && !errors.Is(err, stage.ErrStopped):
			err = table.BadRow{Err: err}
		}
		return v, err
	})
}
