// Package parquet reads and writes Parquet files, the way to and from pandas
// and polars.
//
// [ReadColumn], [ReadRows] and [ReadStructs] decode only the columns they need,
// a few rows at a time, so memory does not grow with the file. They read one file
// or many as a stream, and go on from a checkpoint without reading the earlier
// rows. [Write] writes any of those streams back.
//
// # Columns
//
// A value is named and flattened as in a CSV file. A number, a bool, a string, a
// [time.Time], an error or an [encoding.TextMarshaler] is the column "value". An
// [event.Row] has the names of its stream, or else c0, c1 and so on.
//
// A struct has a column for each exported field. Its name is the field's in
// lower case, or the one in a tag such as `parquet:"trade_id"`; the tag
// `parquet:"-"` skips the field. Nested structs, arrays and rows are flattened, so
// an event.Keyed[string, event.Bar] has the columns key, open, high, low, close
// and volume. Fields that would share a name get their parent's in front, as in
// a_open and b_open.
//
// All that lies behind a nil pointer is null. An error is written as its text, and
// read as a plain error with that text. On a stream of times, an [event.Index] is a
// timestamp. A number keeps its type even if it has a MarshalText method.
package parquet
