package source

import (
	"fmt"
	"path/filepath"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/table"
	"github.com/braid/braid/stage"
)

// file is a file source with its options applied.
type file struct {
	source   stage.SourceConfig
	input    lines.Input
	table    table.Config
	sort     bool
	onBadRow func(*FileError)
	found    []string // the columns of rows, if the file had to name them
}

func newFile(format, path string, opts []FileOption) *file {
	f := &file{input: lines.Input{Path: path}, table: table.Config{JSON: format == jsonLines}}
	f.source.Name = fmt.Sprintf("%s(%s)", format, filepath.Base(path))
	for _, o := range opts {
		if o != nil {
			o.applyTo(f)
		}
	}
	c, t := &f.source, &f.table
	c.Stored, c.AcceptAfterDrain, t.Live = !f.input.Follow, f.input.Follow, f.input.Follow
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
	case t.Stamp.SaysTimes():
		c.Kind = event.Times
	case t.Stamp.Ticks:
		c.Kind = event.Ticks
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
	case f.input.Path == "" && f.input.Reader == nil:
		problem = "the path is empty"
	case spellings > 1:
		problem = "give only one of source.TimeLayout, source.EpochUnit, source.SerialDates and source.Ticks"
	case s.Ticks && s.SaysTimes():
		problem = "source.Ticks cannot go with an option that describes times"
	case t.NoIndex && (t.Index != nil || s.Ticks || s.Times || f.sort):
		problem = "source.NoIndex cannot go with an option that needs an index"
	case f.sort && (f.input.Follow || f.source.OnArrival):
		problem = "source.Sort needs the whole file and its own index, so it cannot go with source.Follow or source.OnArrival"
	case t.JSON && (t.Separator != 0 || t.HeaderLine != 0 || t.DataLine != 0):
		problem = "JSON Lines has no separator or header to set"
	case t.DataLine > 0 && t.DataLine <= t.HeaderLine:
		problem = "source.DataLine must come after source.HeaderLine"
	default:
		return
	}
	refuse(&f.source, "%s", problem)
}
