package sink

import (
	"io"

	"github.com/braid/braid/internal/files/export"
	"github.com/braid/braid/stage"
)

// CSV writes s to a file, gzipped if path ends in .gz. It replaces what was there
// only once the whole run has ended cleanly or been drained; for a live run, or one
// with checkpoints, see [Append] and [RollHourly]. The file keeps its mode, owner and
// group, and one that cannot be replaced so fails the run before it starts.
//
// The first column is the index: "time" in RFC 3339 and UTC, or "tick". A
// positional stream has none. The value gives the other columns:
//
//   - A number, bool, string, time.Time or [encoding.TextMarshaler] is the column
//     "value", as is the text of an error. Nil and the zero time are empty.
//   - An [event.Index] is a time on a stream of times, unless its field is a distance
//     and has the tag `index:"span"`.
//   - An [event.Row] has the names of its stream, or else c0, c1 and so on.
//   - A struct has a column for each exported field, named in lower case or by a
//     tag such as `csv:"bid"`; `csv:"-"` skips it. Nested structs and arrays are
//     flattened, and fields that would share a name get their parent's in front.
//
// Numbers read back to the same bits, with NaN, Inf and -Inf. Text that a
// spreadsheet would run as a formula gets an apostrophe in front, which the CSV
// sources take away.
//
// A row inside a pair or a match keeps its names, unless the other side holds a row with
// different ones.
//
// # Reading back
//
// Text reads back unchanged, except that a CR becomes LF. A row with nothing in any cell is
// written as `"",,`, so that it is not skipped as an empty one. Read a positional stream
// back with source.NoIndex if one of its columns could pass for a time.
//
// # Replacing
//
// Every sink of a run finishes and syncs its temporary file before any sink renames one. So
// a sink that cannot write leaves every target as it was. The renames are separate steps: a
// kill between two leaves some files new and some old, each whole. If the system refuses a
// rename, the new file stays under its temporary name, which the error gives. The folder is
// synced after the rename.
//
//   - A symbolic link keeps pointing to the file.
//   - A device or pipe, such as /dev/stdout, is written directly.
//   - Only root can replace another user's file. A group that you are not in is given up
//     only if it has the same rights as everyone else.
//   - Two sinks that would replace one file are a wiring error, however the path is spelt.
//     So is replacing a file that a sink of the same process appends to.
func CSV[T any](s stage.Stream[T], path string, opts ...FileOption) {
	writeLines(s, export.CSV, toPath(path, opts))
}

// CSVTo is [CSV] for a writer, which it neither closes nor buffers: it writes
// whole lines, as soon as it has them. A run restored from a checkpoint writes no
// second header, and repeats the lines written since that checkpoint.
func CSVTo[T any](s stage.Stream[T], w io.Writer, opts ...FileOption) {
	writeLines(s, export.CSV, toWriter(w, opts))
}
