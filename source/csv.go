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

// CSVFunc is [CSV] for a type of your own, which decode makes from each row. An
// error from decode makes the row a bad one (see [OnBadRow]), except [SkipRow].
func CSVFunc[T any](p *stage.Pipeline, path string, decode func(*Record) (T, error), opts ...FileOption) stage.Stream[T] {
	return readRecords(p, newFile("CSV", path, opts), decode)
}
