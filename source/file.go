package source

import (
	"fmt"
	"io"
	"path/filepath"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/follow"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/stage"
)

// file is a file source with its options applied.
type file struct {
	source stage.SourceConfig
	table  dialect.Config

	path   string
	list   []string  // read in place of path
	reader io.Reader // likewise

	plain                 bool // it is lines of text, and no table
	sort, follow, fromEnd bool
	rotation              follow.Config
	onBadRow, onGap       func(*FileError)
	startsRecord          func(line string) bool

	findsColumns bool     // the file has to name the columns of rows
	found        []string // and has done so
}

func newFile(format, path string, opts []FileOption) *file {
	f := &file{path: path, plain: format == plainLines, table: dialect.Config{JSON: format == jsonLines}}
	f.source.Name = fmt.Sprintf("%s(%s)", format, filepath.Base(path))
	for _, o := range opts {
		if o != nil {
			o.applyTo(f)
		}
	}
	c, t := &f.source, &f.table
	c.Stored, c.AcceptAfterDrain, t.Live = !f.follow, f.follow, f.follow
	t.Want = append(t.Want, t.Index...)
	t.Stamp.Times = c.Kind == event.Times
	t.Stamp.Unsorted = f.sort || c.Lateness > 0
	f.check()

	// What the options say of the index lets Run check the wiring before it starts.
	switch {
	case c.OnArrival:
		t.NoIndex = true
	case t.NoIndex:
		c.Kind = event.Positional
	case t.Stamp.Ticks:
		c.Kind = event.Ticks
	case t.Stamp.SaysTimes() || f.plain || c.IdleTimeout > 0:
		// An idle timeout works only on times, and must work before the first row.
		c.Kind = event.Times
	}
	return f
}

// check reports options that contradict each other.
func (f *file) check() {
	t, s := &f.table, f.table.Stamp
	spellings := 0
	for _, given := range []bool{s.Layout != "", s.Unit != 0, s.Serial, s.Ticks} {
		if given {
			spellings++
		}
	}
	var problem string
	switch {
	case f.path == "" && f.reader == nil && f.list == nil:
		problem = "the path is empty"
	case f.list != nil && (f.reader != nil || f.follow):
		problem = "source.FromFiles cannot go with source.FromReader or source.Follow"
	case (f.fromEnd || f.onGap != nil) && !f.follow:
		problem = "source.FromEnd and source.OnGap need source.Follow"
	case (f.rotation.Folders != nil || f.rotation.Decompressors != nil) && !f.follow:
		problem = "source.RotatedTo and source.Decompress need source.Follow"
	case f.fromEnd && f.isStream():
		problem = "source.FromEnd needs a file, since a reader or a pipe has no end to start at"
	case f.plain && f.describesTable():
		problem = "lines of text have no columns, header or spelling of times to set: do that in the function of source.LinesFunc"
	case !f.plain && f.startsRecord != nil:
		problem = "source.Multiline is for source.Lines and source.LinesFunc"
	case spellings > 1:
		problem = "give only one of source.TimeLayout, source.EpochUnit, source.SerialDates and source.Ticks"
	case s.Ticks && s.SaysTimes():
		problem = "source.Ticks cannot go with an option that describes times"
	case f.plain && t.NoIndex && (s.Times || f.sort):
		problem = "source.Sort and source.Times need the times of the lines: read them with source.LinesFunc, and without source.NoIndex"
	case t.NoIndex && (t.Index != nil || s.Ticks || s.Times || f.sort):
		problem = "source.NoIndex cannot go with an option that needs an index"
	case f.sort && (f.follow || f.source.OnArrival):
		problem = "source.Sort needs the whole file and its own index, so it cannot go with source.Follow or source.OnArrival"
	case t.JSON && (t.Separator != 0 || t.HeaderLine != 0 || t.DataLine != 0 || t.Quotes != syntax.CheckedQuotes):
		problem = "JSON Lines has no separator or header, nor quotes, to set"
	case t.DataLine > 0 && t.DataLine <= t.HeaderLine:
		problem = "source.DataLine must come after source.HeaderLine"
	default:
		return
	}
	refuse(&f.source, "%s", problem)
}

// paths returns the paths and patterns to read.
func (f *file) paths() []string {
	if f.list != nil {
		return f.list
	}
	return []string{f.path}
}

// describesTable reports whether an option was given that only a table can use.
func (f *file) describesTable() bool {
	t := f.table
	t.Live, t.NoIndex, t.Stamp.Times, t.Stamp.Unsorted = false, false, false, false
	return !reflect.ValueOf(t).IsZero()
}
