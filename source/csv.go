package source

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// CSV emits one column of numbers from a file, which may be gzipped. It streams,
// so memory does not grow with the file.
//
// A path that names no file is a pattern for [path/filepath.Glob], as in
// "days/*.csv". The files that match are read as one stream in the order of their
// names, in which a number counts by its value. See also [FromFiles] and [Follow].
//
// A column is named as in the header, in any letter case, or by its number from
// "1". The empty name stands for the only column of numbers. Empty cells and
// words such as null, NA and NaN give NaN.
//
// CSV finds the separator, the header, the decimal mark and the column that is
// plainly the time; a file with no such column is positional. Where the file
// could be read in two ways, the run fails with a [*FileError] that names the
// [FileOption] to give.
func CSV(p *stage.Pipeline, path, column string, opts ...FileOption) stage.Stream[float64] {
	return readColumn(p, newFile("CSV", path, opts), column)
}

// CSVRows is [CSV] for several columns, in the order asked. With none, it takes
// every column of numbers but the index.
func CSVRows(p *stage.Pipeline, path string, columns []string, opts ...FileOption) stage.Stream[event.Row] {
	return readRows(p, newFile("CSV", path, opts), columns)
}

// CSVStructs is [CSV] for a struct, each of whose exported fields is read from the
// column of its name, or of the name in a tag such as `csv:"order_id"`. The tag
// `csv:"-"` skips a field. Nested structs and arrays are flattened as the sinks write
// them. A column that the file lacks fails the run, and other columns are passed over.
//
// A field may be a string, a number, a bool, a [time.Time], a [time.Duration], an error
// or an [encoding.TextUnmarshaler]. An empty cell gives a nil pointer, NaN or the zero
// time. For an integer or a bool it makes a bad row, unless the tag has the option
// omitempty. So does a number that does not fit its field.
//
// The index is found as for [CSVFunc], and its column may be a field too.
func CSVStructs[T any](p *stage.Pipeline, path string, opts ...FileOption) stage.Stream[T] {
	return readStructs[T](p, newFile("CSV", path, opts))
}

// CSVFunc is [CSV] for a type of your own, which decode makes from each row. An
// error from decode makes the row a bad one (see [OnBadRow]), except [SkipRow].
func CSVFunc[T any](p *stage.Pipeline, path string, decode func(*Record) (T, error), opts ...FileOption) stage.Stream[T] {
	return readRecords(p, newFile("CSV", path, opts), decode)
}
