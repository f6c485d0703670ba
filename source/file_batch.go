package source

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// A file's rows are emitted once they are this many, or took this many bytes.
const batchRows, batchBytes = 4096, 1 << 20

// fileBatch gathers the events of one file for the emitter.
type fileBatch[T any] struct {
	file    *file
	emitter *stage.Emitter[T]
	path    string    // of the file being read
	rows    rowReader // and its reader

	described bool // the emitter knows the stream
	checked   bool // a row has shown the index's kind

	index  []event.Index
	values []T
	lines  []int
	bytes  int
	wanted int // the size of this batch
	sent   int64
	failed error

	sorting sorting[T]
}

// describe gives the emitter what the first row has shown.
func (b *fileBatch[T]) describe(kind event.Kind) error {
	c := &b.file.source
	switch {
	case b.file.sort && kind == event.Positional:
		return errors.New("source.Sort needs an index, but no column is plainly the time: name it with the option source.IndexColumn")
	case c.IdleTimeout > 0 && kind == event.Positional:
		return errors.New("source.IdleTimeout needs an index, but no column is plainly the time: name it with the option source.IndexColumn")
	case c.IdleTimeout > 0 && kind == event.Ticks:
		return errors.New("source.IdleTimeout needs a stream of times, but this one has ticks: give their unit with the option source.EpochUnit")
	}
	b.checked = true
	return b.announce(kind)
}

// announce describes the stream, unless that has been done.
func (b *fileBatch[T]) announce(kind event.Kind) error {
	if b.described {
		return nil
	}
	if named, found := len(b.file.source.Columns), len(b.file.found); named > 0 && found > 0 && named != found {
		return fmt.Errorf("source.Columns gives %d names for %d columns", named, found)
	}
	b.described = true
	return b.emitter.Describe(kind, b.file.found)
}

// add takes the event of a row that has size bytes.
func (b *fileBatch[T]) add(at event.Index, v T, line, size int) {
	if b.file.sort {
		b.sorting.add(at, v, b.path, line)
	} else {
		b.push(at, v, line, size)
	}
}

func (b *fileBatch[T]) push(at event.Index, v T, line, size int) {
	if len(b.index) == 0 {
		b.wanted = min(b.emitter.BatchSize(), batchRows)
	}
	b.index, b.values, b.lines = append(b.index, at), append(b.values, v), append(b.lines, line)
	b.bytes += size
}

func (b *fileBatch[T]) full() bool {
	return len(b.index) >= max(b.wanted, 1) || b.bytes >= batchBytes
}

// flush emits what has been gathered. Once it fails, it keeps failing.
func (b *fileBatch[T]) flush() error {
	if b.failed != nil || len(b.index) == 0 {
		return b.failed
	}
	b.failed = b.emitter.EmitBatch(b.index, b.values)
	if order, ok := errors.AsType[*stage.OrderError](b.failed); ok {
		cause := unsorted{order, b.file.follow, b.rows.ClockChange(order.Highest, order.Index)}
		b.failed = &FileError{Path: b.path, Line: b.lines[order.Row-b.sent], Err: cause}
	}
	b.sent += int64(len(b.index))
	clear(b.values)
	b.index, b.values, b.lines, b.bytes = b.index[:0], b.values[:0], b.lines[:0], 0
	return b.failed
}
