package sink

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/braid/braid/internal/files/export"
	"github.com/braid/braid/internal/files/rolling"
)

// FileOption configures a CSV or JSON Lines sink.
type FileOption struct{ set func(*target) }

// Columns names the columns that follow the index.
func Columns(names ...string) FileOption {
	names = append([]string{}, names...)
	return FileOption{func(t *target) { t.names.Columns = names }}
}

// IndexColumn names the column of the index. With it, a positional stream's row
// numbers are written too.
func IndexColumn(name string) FileOption {
	return FileOption{func(t *target) {
		t.names.Index = name
		t.require(name != "", "sink.IndexColumn: the name is empty; sink.NoIndex leaves the column out")
	}}
}

// NoIndex leaves the index out.
func NoIndex() FileOption { return FileOption{func(t *target) { t.names.NoIndex = true }} }

// Append adds to the end of the file, and creates it if need be. Whole lines are
// written as soon as they are ready, and other sinks and programs may append too. A
// CSV file that has a header must have the one that the sink would write, and a last
// line that is plainly cut off fails the run.
//
// With checkpoints each event is written exactly once: a restored run first takes
// back the rows that it wrote after the checkpoint, and no others. To know them it
// keeps a hidden journal beside the file, until the job has ended. It refuses a file
// in which its earlier rows are missing or have changed.
//
// # The file
//
// A write that fails part of the way is taken back, and the file is synced at the end of
// the stream. On Unix, the run fails if the file is removed or replaced meanwhile. A run
// with no events writes the header only if it knows the columns. If the file has numbers in
// the column of an index or of an error code, the new rows have numbers there too.
//
// A missing last line ending is added, unless the line is plainly cut off: it has too few
// cells, an open quote, broken JSON, or a zero byte at its end. A cut inside a CSV row's
// last cell, or just after a line break in quotes, cannot be told from a row that was typed
// without an ending. With checkpoints, the sink knows its own lines that were cut off.
//
// # The journal
//
// The journal is synced before each write, so it is right after a power cut too. To spare
// the disk, the rows of a busy feed wait for about four syncs' time and are written
// together. These files stand beside out.csv, and a new job that finds out.csv empty clears
// them away:
//
//   - .out.csv.braid-*.journal has the places and checksums of one sink's writes, since the
//     checkpoint before the last. It stays until the job has ended, or for good if the job
//     goes on after that.
//   - .out.csv.braid-cuts says where rows were taken back from in front of others, so that
//     every job finds its own again. It stays for good.
//   - .out.csv.braid-moving holds those other rows while they are moved up.
//
// A file that is moved, or cut to less than the sink has written, fails the run. A restart
// also compares the sink's first and last rows up to the checkpoint, up to 64 KiB of each.
//
// A sink that has lost its journal removes nothing. It looks for its next rows among those
// after the checkpoint, and leaves out the ones that it finds. That gives each row once if
// the job gives the same rows again, and no other writer's equal them.
//
// Sinks lock the file while they write or take back, and other programs do not. So a
// restored sink shortens the file only if it has not grown meanwhile. If a program keeps
// appending through three tries, the sink leaves empty lines in place of its own rows. No
// system makes that check and the shortening one step, so a line written in the instant
// between them is lost.
func Append() FileOption { return FileOption{func(t *target) { t.appends = true }} }

// StandardJSON makes a JSON Lines sink write each value exactly as
// [encoding/json.Marshal] does for a pointer to it: nested, with Go's field names,
// omitempty and MarshalJSON methods, and with NaN as an error.
//
// The index, if it is written, goes in front of an object's own members. Beside
// an index, a value that is no object has the key "value". With one name in
// [Columns], every value stands whole under that key.
func StandardJSON() FileOption { return FileOption{func(t *target) { t.names.Standard = true }} }

// target is where lines go, with the sink's options applied.
type target struct {
	path    string
	writer  io.Writer
	appends bool
	names   export.Options
	roll    rolling.Rule
	err     error
}

func toPath(path string, opts []FileOption) *target {
	t := newTarget(opts)
	t.path = path
	t.require(path != "", "the path is empty")
	t.require(!t.appends || !t.gzips(), "sink.Append cannot add to a gzipped file")
	return t
}

func toWriter(w io.Writer, opts []FileOption) *target {
	t := newTarget(opts)
	t.writer = w
	t.require(w != nil, "the writer is nil")
	t.require(!t.appends, "sink.Append needs a path, not a writer")
	t.require(!t.roll.Rolls(), "a sink that rolls needs a path, not a writer")
	return t
}

func newTarget(opts []FileOption) *target {
	t := new(target)
	for _, o := range opts {
		if o.set != nil {
			o.set(t)
		}
	}
	t.require(!t.names.NoIndex || t.names.Index == "", "give only one of sink.IndexColumn and sink.NoIndex")
	t.require(!t.appends || !t.roll.Rolls(), "a sink that rolls adds files, not lines: leave out sink.Append")
	t.err = errors.Join(t.err, t.roll.Err())
	return t
}

// params lists the options that shape the lines, for a checkpoint to compare.
func (t *target) params() string {
	n := t.names
	return fmt.Sprintf("append=%t index=%q noindex=%t columns=%q standard=%t", t.appends, n.Index, n.NoIndex, n.Columns, n.Standard)
}

func (t *target) require(ok bool, problem string) {
	if !ok {
		t.err = errors.Join(t.err, errors.New(problem))
	}
}

func (t *target) gzips() bool { return isGzip(t.path) }

func isGzip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }
