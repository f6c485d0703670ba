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
//
// # Headers
//
// Empty rows and repeats of the header are skipped. So are up to four rows below the header
// that hold no number or time, such as units, if the table has a time or has numbers for
// names. A header of numbers is found if a row of units follows it, or if it begins with a
// name, as "x-axis,1,2" does. Otherwise give [HeaderLine]. With such a header, a column
// cannot be named by its number. Rows may lack the header's last column, if all the opening
// rows do and it is not asked for.
//
// The logs of IIS and Zeek name their columns in a line that begins with "#Fields:" or
// "#fields". In such a file, every line that begins with # is skipped, and "-" gives NaN.
// If tabs part its cells, quotes are ordinary text.
//
// # Numbers
//
// "1,234" can be read in two ways, so other numbers in the file must show the decimal mark.
// The same goes for "1.234", except in a file with commas between its cells, or with tabs
// and no sign of a decimal comma.
//
// A currency's code is three or four capital letters, with a space between it and the
// number. A column may have one code, which its first number must show. Such a column is
// read when it is asked for, or when no other holds numbers.
//
// # Times
//
// In "12:00:01:250" and "12:0:1:11" the last part counts milliseconds, so ":11" is 11 ms.
// With six or nine digits it counts µs or ns. It is refused if the opening rows are padded
// to two digits.
//
// Numbers with fractions under a name such as "Time (s)" or "time [ms]" count that unit
// since 1970. With [Times], whole numbers there do too. Integers in a column named "tick"
// are always ticks.
//
// "01:00-02:00" could be a range, or one o'clock at two hours behind UTC. The next rows
// settle that, since an offset stays while a range's end moves on. If they do not, up to an
// hour is a range, and anything else an offset.
//
// # How far it looks
//
//   - For the header: the first 500 rows that are not empty, or about 256 KiB of rows or of
//     empty lines.
//   - For the index, a currency's code and the columns of numbers: the first 100 rows, or
//     those that have arrived.
//   - For the order of day and month, the decimal mark, and an index to carry: 4 MiB of
//     rows.
//   - In JSON Lines, for a currency's code or the columns beside an [IndexColumn]: the
//     first 128 fields, and those asked for.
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
//
// # Fields
//
// A json tag serves as a csv tag does. In a name, letter case and _ count only where two
// names differ in nothing else. In JSON Lines, nested structs and arrays may also be
// objects and arrays, as encoding/json writes them.
//
//	field                      reads                              an empty cell or null gives
//	string                     the text                           ""
//	float                      a number                           NaN
//	integer                    a whole number that fits           a bad row
//	bool                       true, yes, t, y, 1, in any case,   a bad row
//	                           and their opposites
//	time.Time                  a time, in UTC                     the zero time
//	time.Duration              nanoseconds, or a text as 1m30s    a bad row
//	event.Index                a whole number or a time           a bad row
//	error                      its text                           nil
//	encoding.TextUnmarshaler   the text                           what it makes of ""; zero for null
//	pointer                    what it points to                  nil
//
// In JSON Lines, a slice, a map, an any and a json.Unmarshaler are read as encoding/json
// does. A field of any other type fails the run before it starts.
func CSVStructs[T any](p *stage.Pipeline, path string, opts ...FileOption) stage.Stream[T] {
	return readStructs[T](p, newFile("CSV", path, opts))
}

// CSVFunc is [CSV] for a type of your own, which decode makes from each row. An
// error from decode makes the row a bad one (see [OnBadRow]), except [SkipRow].
func CSVFunc[T any](p *stage.Pipeline, path string, decode func(*Record) (T, error), opts ...FileOption) stage.Stream[T] {
	return readRecords(p, newFile("CSV", path, opts), decode)
}
