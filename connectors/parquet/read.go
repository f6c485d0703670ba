package parquet

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// File is a Parquet file to read, and the place of its index.
type File struct {
	Path string
	// Index names the index column. Timestamps in any unit and dates give a
	// stream of times, read as UTC if they have no zone; integers give ticks.
	// With no Index the stream is positional.
	Index string
	// Unit, if set, reads an index of plain integers as times since 1970, such
	// as [time.Millisecond]. Timestamps and dates keep their own unit.
	Unit time.Duration
}

// chunkCells is about how many values are read in one go.
const chunkCells = 8192

// ReadColumn emits one column of numbers. Integers, floats and decimals give
// the nearest float64, booleans 1 and 0, and a null gives NaN.
//
// A column is found by its exact name or, failing that, by the only name that
// differs from it in case.
func ReadColumn(p *stage.Pipeline, file File, column string, opts ...source.Option) stage.Stream[float64] {
	return read(p, file, rowFields([]string{column}), stage.SourceConfig{}, opts, reusing[float64]())
}

// ReadRows is [ReadColumn] for several columns, in the order asked.
func ReadRows(p *stage.Pipeline, file File, columns []string, opts ...source.Option) stage.Stream[event.Row] {
	var config stage.SourceConfig
	if len(columns) == 0 {
		config.Err = errors.New("name at least one column")
	}
	config.Columns = slices.Clone(columns)
	width := len(columns)
	var rows []event.Row
	return read(p, file, rowFields(columns), config, opts, func(n int) ([]event.Row, records) {
		cells := make([]float64, n*width) // never reused, since readers may keep a row
		rows = slices.AppendSeq(rows[:0], slices.Chunk(event.Row(cells), width))
		return rows, recordsOf(cells, width)
	})
}

// ReadStructs emits a T for each row, with each field read from the column of
// its name; see the package overview. Float fields read as in [ReadColumn]. A
// null in any other field that is not a pointer fails the run, as does an
// integer that does not fit.
func ReadStructs[T any](p *stage.Pipeline, file File, opts ...source.Option) stage.Stream[T] {
	fields, err := fieldsOf(reflect.TypeFor[T]())
	return read(p, file, fields, stage.SourceConfig{Err: err}, opts, reusing[T]())
}

// room returns n values, and the records through which to fill them.
type room[T any] func(n int) ([]T, records)

func reusing[T any]() room[T] {
	var values []T
	return func(n int) ([]T, records) {
		values = slices.Grow(values[:0], n)[:n]
		return values, recordsOf(values, 1)
	}
}

func read[T any](p *stage.Pipeline, file File, fields []field, config stage.SourceConfig, opts []source.Option, values room[T]) stage.Stream[T] {
	config.Name, config.Stored = "ReadParquet("+filepath.Base(file.Path)+")", true
	switch {
	case file.Unit < 0 || file.Unit > 0 && file.Index == "":
		config.Err = errors.Join(config.Err, errors.New("a Unit must be positive, and needs an Index"))
	case file.Index == "":
		config.Kind = event.Positional
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&config)
		}
	}
	return stage.Source(p, config, func(_ context.Context, e *stage.Emitter[T]) error {
		t, err := openTable(file, fields)
		if err != nil {
			return err
		}
		defer t.close()
		if err := e.Describe(t.kind, nil); err != nil {
			return err
		}
		indexes := reusing[event.Index]()
		chunk := int64(max(1, chunkCells/(len(fields)+1)))
		for done := int64(0); done < t.rows; {
			e.Progress(int64(float64(done)/float64(t.rows)*float64(t.size)), t.size)
			n := min(chunk, t.rows-done)
			index, indexRecords := indexes(int(n))
			batch, valueRecords := values(int(n))
			for _, c := range t.columns {
				dst := valueRecords
				if c.isIndex {
					dst = indexRecords
				}
				if at, err := c.read(dst); err != nil {
					return fmt.Errorf("row %d, column %q: %w", done+int64(at), c.name, err)
				}
			}
			if err := e.EmitBatch(index, batch); err != nil {
				return err
			}
			done += n
		}
		e.Progress(t.size, t.size)
		return nil
	})
}
