// Package parquet reads and writes Parquet files, the way to and from pandas
// and polars.
//
// [ReadColumn], [ReadRows] and [ReadStructs] decode only the columns they need,
// a few rows at a time, so memory does not grow with the file. They read one file
// or many as a stream, and go on from a checkpoint without reading the earlier
// rows. [Write] writes any of those streams back.
//
// # Structs
//
// Each exported field of a struct is one column. Its name is the field's in
// lower case, or the one in a tag such as `parquet:"trade_id"`; the tag
// `parquet:"-"` skips the field. A field is a number, a bool, a string, a
// [time.Time], or a pointer to one of those, which is nil for a null. An error is
// written as its text, and read as a plain error with that text. Nested
// structs are flattened, so an event.Keyed[string, event.Bar] has the columns
// key, open, high, low, close and volume. Fields that would share a name get
// their parent's in front, as in a_open and b_open.
package parquet
