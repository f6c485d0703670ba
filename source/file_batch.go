package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/table"
	"github.com/braid/braid/stage"
)

// A file's rows are emitted once they are this many, or took this many bytes.
const batchRows, batchBytes = 4096, 1 << 20

// fileBatch gathers the events of a file for the emitter.
type fileBatch[T any] struct {
	file    *file
	emitter *stage.Emitter[T]
	table   *table.Reader

	index  []event.Index
	values []T
	lines  []int
	bytes  int
	sent   int64
	failed error

	unsorted []placed // the whole file, if it is to be sorted
	held     []T
}

// placed is where a row stands in the index, the file and the held values.
type placed struct {
	at         event.Index
	line, held int
}

func (b *fileBatch[T]) describe(kind event.Kind) error {
	if b.file.sort && kind == event.Positional {
		return errors.New("source.Sort needs an index, but no column is plainly the time: name it with the option source.IndexColumn")
	}
	if named, found := len(b.file.source.Columns), len(b.file.found); named > 0 && found > 0 && named != found {
		return fmt.Errorf("source.Columns gives %d names for %d columns", named, found)
	}
	return b.emitter.Describe(kind, b.file.found)
}

func (b *fileBatch[T]) add(at event.Index, v T, line, size int) error {
	if b.file.sort {
		b.unsorted, b.held = append(b.unsorted, placed{at, line, len(b.held)}), append(b.held, v)
		return nil
	}
	return b.push(at, v, line, size)
}

func (b *fileBatch[T]) push(at event.Index, v T, line, size int) error {
	b.index, b.values, b.lines = append(b.index, at), append(b.values, v), append(b.lines, line)
	if b.bytes += size; len(b.index) < batchRows && b.bytes < batchBytes {
		return nil
	}
	return b.flush()
}

// flush emits what has been gathered. Once it fails, it keeps failing.
func (b *fileBatch[T]) flush() error {
	if b.failed != nil || len(b.index) == 0 {
		return b.failed
	}
	b.failed = b.emitter.EmitBatch(b.index, b.values)
	if order, ok := errors.AsType[*stage.OrderError](b.failed); ok {
		b.failed = &FileError{Path: b.file.input.Path, Line: b.lines[order.Row-b.sent], Err: unsorted{order, b.file.input.Follow, b.table.ClockChange(order.Highest, order.Index)}}
	}
	b.sent += int64(len(b.index))
	b.index, b.values, b.lines, b.bytes = b.index[:0], b.values[:0], b.lines[:0], 0
	return b.failed
}

func (b *fileBatch[T]) emitSorted() error {
	rows := b.unsorted
	newestFirst := slices.IsSortedFunc(rows, func(x, y placed) int { return cmp.Compare(y.at, x.at) })
	if newestFirst && len(rows) > 0 && rows[0].at != rows[len(rows)-1].at {
		slices.Reverse(rows)
	} else {
		slices.SortFunc(rows, func(x, y placed) int { return cmp.Or(cmp.Compare(x.at, y.at), x.held-y.held) })
	}
	for _, row := range rows {
		if err := b.push(row.at, b.held[row.held], row.line, 0); err != nil {
			return err
		}
	}
	return nil
}
