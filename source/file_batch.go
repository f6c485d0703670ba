package source

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// A file's rows are emitted once they are this many, or took this many bytes.
const batchRows, batchBytes = 4096, 1 << 20

// fileBatch gathers the events of one file for the emitter.
type fileBatch struct {
	file    *file
	emitter emitter
	path    string    // of the file being read
	rows    rowReader // and its reader

	described bool // the emitter knows the stream
	checked   bool // a row has shown the index's kind

	events untyped.Buffer
	lines  []int
	bytes  int
	wanted int // the size of this batch
	sent   int64
	failed error

	sorting sorting
}

// describe gives the emitter what the first row has shown.
func (b *fileBatch) describe(kind event.Kind) error {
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
func (b *fileBatch) announce(kind event.Kind) error {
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
func (b *fileBatch) add(at event.Index, v unsafe.Pointer, line, size int) {
	if b.file.sort {
		b.sorting.add(at, b.emitter.typ, v, b.path, line)
	} else {
		b.push(at, v, line, size)
	}
}

func (b *fileBatch) push(at event.Index, v unsafe.Pointer, line, size int) {
	if b.events.Len() == 0 {
		b.wanted = min(b.emitter.BatchSize(), batchRows)
	}
	if v == b.events.Spare() {
		b.events.Keep(at)
	} else {
		b.events.Push(at, v)
	}
	b.lines = append(b.lines, line)
	b.bytes += size
}

func (b *fileBatch) full() bool {
	return b.events.Len() >= max(b.wanted, 1) || b.bytes >= batchBytes
}

// flush emits what has been gathered. Once it fails, it keeps failing.
func (b *fileBatch) flush() error {
	if b.failed != nil || b.events.Len() == 0 {
		return b.failed
	}
	b.failed = b.emitter.emitBatch(b.events.Index, b.events.Batch().Values)
	if order, ok := errors.AsType[*stage.OrderError](b.failed); ok {
		cause := unsorted{order, b.file.follow, b.rows.ClockChange(order.Highest, order.Index)}
		b.failed = &FileError{Path: b.path, Line: b.lines[order.Row-b.sent], Err: cause}
	}
	b.sent += int64(b.events.Len())
	b.events.Reset()
	b.lines, b.bytes = b.lines[:0], 0
	return b.failed
}
