package parquet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// File is the Parquet data to read, and the place of its index.
//
// A run that goes on from a checkpoint does not read the earlier pages. It refuses the
// input if a file up to the current one has another name, size or footer, or if the current
// one has another first 64 KiB. Later files may be added.
type File struct {
	// Path is a file, a pattern such as "days/*.parquet", a folder of parts, or a
	// list made by [FromFiles]. Several files are one stream: they are read one at a
	// time in name order, with part-2 before part-10, and each has its own schema.
	// A folder gives every file below it whose name does not begin with . or _.
	Path string
	// Index names the index column. Timestamps in any unit and dates give a
	// stream of times, read as UTC if they have no zone; integers give ticks.
	// With no Index the stream is positional.
	Index string
	// Unit, if set, reads an index of plain integers as times since 1970, such
	// as [time.Millisecond]. Timestamps and dates keep their own unit.
	Unit time.Duration
}

// ReadColumn emits one column of numbers. Integers, floats and decimals give
// the nearest float64, booleans 1 and 0, and a null gives NaN.
//
// A column is found by its exact name or, failing that, by the only name that
// differs from it in case.
func ReadColumn(p *stage.Pipeline, file File, column string, opts ...source.Option) stage.Stream[float64] {
	values := &valueRoom{typ: untyped.TypeOf[float64]()}
	return read[float64](p, file, layouts{usual: numberMembers([]string{column})}, stage.SourceConfig{}, opts, values)
}

// ReadRows is [ReadColumn] for several columns, in the order asked.
func ReadRows(p *stage.Pipeline, file File, columns []string, opts ...source.Option) stage.Stream[event.Row] {
	var config stage.SourceConfig
	if len(columns) == 0 {
		config.Err = errors.New("name at least one column")
	}
	config.Columns = slices.Clone(columns)
	return read[event.Row](p, file, layouts{usual: numberMembers(columns)}, config, opts, &rowRoom{width: len(columns)})
}

// ReadStructs emits a T for each row, with each field read from the column of
// its name; see the package overview. Float fields read as in [ReadColumn]. A
// null in any other field that is not a pointer fails the run, as does an
// integer that does not fit. If a T holds an [event.Row], name its columns with
// [source.Columns].
func ReadStructs[T any](p *stage.Pipeline, file File, opts ...source.Option) stage.Stream[T] {
	typ := untyped.TypeOf[T]()
	l, err := structLayouts(typ.Reflect, opts)
	return read[T](p, file, l, stage.SourceConfig{Err: err}, opts, &valueRoom{typ: typ})
}

func structLayouts(t reflect.Type, opts []source.Option) (layouts, error) {
	var given stage.SourceConfig
	apply(opts, &given)
	return layoutsOf(t, given.Columns)
}

// read wires a source whose room holds values of type T.
func read[T any](p *stage.Pipeline, file File, l layouts, config stage.SourceConfig, opts []source.Option, values room) stage.Stream[T] {
	configureSource(&config, file, l, opts)
	return stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[T], place *stage.Place[position]) error {
		s := scan{file: file, layouts: l, values: values, emitter: e, place: place}
		s.send = func(index []event.Index, values untyped.Slice) error {
			return e.EmitBatch(index, untyped.Values[T](values))
		}
		return s.run()
	})
}

func configureSource(config *stage.SourceConfig, file File, l layouts, opts []source.Option) {
	config.Name, config.Stored = "ReadParquet("+label(file.Path)+")", true
	config.Params = fmt.Sprintf("index=%q unit=%v", file.Index, file.Unit)
	for _, m := range l.preferred() {
		config.Params += fmt.Sprintf(" %q", m.name)
	}
	switch {
	case file.Path == "":
		config.Err = errors.Join(config.Err, fmt.Errorf("the path is empty: %w", fs.ErrNotExist))
	case file.Unit < 0 || file.Unit > 0 && file.Index == "":
		config.Err = errors.Join(config.Err, errors.New("a Unit must be positive, and needs an Index"))
	case file.Index == "":
		config.Kind = event.Positional
	}
	apply(opts, config)
}

func apply(opts []source.Option, config *stage.SourceConfig) {
	for _, opt := range opts {
		if opt != nil {
			opt(config)
		}
	}
}
