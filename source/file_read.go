package source

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/internal/files/table"
	"github.com/braid/braid/stage"
)

// rowReader reads the rows of one format. A [table.Reader] documents the methods.
type rowReader interface {
	Start(lines.Cursor) error
	Continue(lines.Cursor)
	Cursor() lines.Cursor
	Memory() table.Memory
	Restore(table.Memory)

	Next() error
	Line() int
	Raw() string
	Index() (event.Index, error)
	Kind() event.Kind
	Names() []string

	Explain(error) error
	ClockChange(from, to event.Index) table.ClockChange
	Finish() error
}

// decoder is a rowReader, with the function that stores the value of its row.
type decoder struct {
	rowReader
	value func(into unsafe.Pointer) error
}

// readFile makes the source that emits value for each row of a table.
func readFile[T any](p *stage.Pipeline, f *file, value func(*table.Reader) (T, error)) stage.Stream[T] {
	return fileSource[T](p, f, func() decoder {
		rows := table.NewReader(f.table)
		return decoder{rows, func(into unsafe.Pointer) (err error) {
			*(*T)(into), err = value(rows)
			return err
		}}
	})
}

// fileSource makes the source that reads f with decoders from newDecoder, each of
// which stores a T.
func fileSource[T any](p *stage.Pipeline, f *file, newDecoder func() decoder) stage.Stream[T] {
	config, resumable := f.sourceConfig()
	if !resumable {
		return stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[T]) error {
			return f.run(ctx, p, emitterOf(e), newDecoder, nil)
		})
	}
	return stage.Resumable(p, config, func(ctx context.Context, e *stage.Emitter[T], place *stage.Place[filePlace]) error {
		return f.run(ctx, p, emitterOf(e), newDecoder, place)
	})
}

// sourceConfig completes the configuration, and reports whether the source has a place.
func (f *file) sourceConfig() (_ stage.SourceConfig, resumable bool) {
	if f.source.Columns == nil && !f.findsColumns {
		f.source.Columns = []string{}
	}
	f.source.Params = f.params()
	if !f.isStream() {
		return f.source, true
	}
	f.source.State = stage.CannotResume("a reader or a pipe cannot be read again from a place: " +
		"read a file instead, with source.Follow if it grows, or pass the events to source.Push, which goes on without a place")
	return f.source, false
}

// isStream reports whether the input can be read only once.
func (f *file) isStream() bool {
	return f.reader != nil || f.list == nil && isSpecial(f.path)
}

// isSpecial reports whether there is something at path other than a regular file.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// fileReader turns the rows of files into events.
type fileReader struct {
	fileBatch
	pipeline   *stage.Pipeline
	newDecoder func() decoder
	// value is that of the current row. It is made behind the batch's last, and has to be
	// copied only if the batch is flushed meanwhile, as when the row's index waits for the next.
	value unsafe.Pointer
	place *stage.Place[filePlace] // nil without checkpoints
	// locate fills in where the reading stands, for a checkpoint.
	locate func(*filePlace)
	// replaying says that the rows were read before, and their faults reported.
	replaying bool
}

// run is one run of the source.
func (f *file) run(ctx context.Context, p *stage.Pipeline, e emitter, newDecoder func() decoder, place *stage.Place[filePlace]) error {
	r := &fileReader{
		fileBatch: fileBatch{file: f, emitter: e, path: f.path, events: untyped.NewBuffer(e.typ)},
		pipeline:  p, newDecoder: newDecoder,
	}
	var from filePlace
	if place != nil && place.Checkpointed() {
		r.place = place
		from, _ = place.Restored()
		r.sent, r.described, r.file.found = from.Sent, from.Described, from.Columns
	}
	var err error
	if r.file.follow && !r.file.isStream() {
		err = r.followFiles(ctx, from)
	} else {
		err = r.readStored(ctx, from)
	}
	// The rows in front of a fault go first, and may hold an earlier one.
	if earlier := r.flush(); earlier != nil {
		err = earlier
	}
	return inFile(r.path, err)
}

// pause emits what has been gathered, and says where that leaves the source. It
// is called between rows, and is where a checkpoint or a drain takes effect.
func (r *fileReader) pause(ctx context.Context) error {
	if err := r.flush(); err != nil {
		return err
	}
	if r.value != nil { // so that it keeps nothing alive
		r.emitter.typ.Zero(r.value)
	}
	if r.place != nil {
		at := filePlace{Sent: r.sent, Described: r.described, Columns: r.file.found}
		r.locate(&at)
		r.place.Set(at)
	}
	return context.Cause(ctx)
}

// readRows reads d's rows as far as they go, or have arrived.
func (r *fileReader) readRows(ctx context.Context, d decoder) error {
	r.rows = d.rowReader
	for passed := 1; ; passed++ {
		var before lines.Cursor
		if !r.checked {
			before = d.Cursor()
		}
		err := d.Next()
		inRow := err == nil
		if inRow {
			err = r.row(d)
		}
		if err != nil {
			if inRow && !r.checked && errors.Is(err, lines.ErrWouldWait) {
				d.Continue(before) // the first row takes its index from one yet to come
				return nil
			}
			if !inRow && (errors.Is(err, io.EOF) || errors.Is(err, lines.ErrWouldWait)) {
				return nil
			}
			if err := r.fault(ctx, d, err, inRow); err != nil {
				return err
			}
		}
		if r.full() || passed == batchRows {
			passed = 0
			if err := r.pause(ctx); err != nil {
				return err
			}
		}
	}
}

func (r *fileReader) row(d decoder) error {
	r.value = r.events.Spare()
	if err := d.value(r.value); err != nil {
		return err
	}
	at, err := d.Index()
	if err != nil {
		return err
	}
	if !r.checked {
		if err := r.describe(d.Kind()); err != nil {
			return err
		}
	}
	r.add(at, r.value, d.Line(), len(d.Raw()))
	return nil
}

// fault returns the error with which err ends the run, or nil if reading goes on.
func (r *fileReader) fault(ctx context.Context, d decoder, err error, inRow bool) error {
	if inRow && errors.Is(err, SkipRow) {
		return nil
	}
	placed := func(err error) *FileError {
		return &FileError{Path: r.path, Line: d.Line(), Text: strings.Clone(d.Raw()), Err: err}
	}
	bad, isBad := errors.AsType[syntax.BadRow](err)
	switch {
	case r.failed != nil:
		return r.failed
	case isBad && r.file.onBadRow != nil:
		r.skip(placed(bad.Err))
		if ctx.Err() != nil && r.file.source.Stored {
			return stage.ErrStopped
		}
		return nil
	case isBad:
		return placed(d.Explain(bad.Err))
	case inRow:
		return placed(err)
	default:
		return err
	}
}

// skip reports a bad row.
func (r *fileReader) skip(bad *FileError) {
	if !r.replaying {
		r.emitter.CountDropped(1)
		r.file.onBadRow(bad)
	}
}
