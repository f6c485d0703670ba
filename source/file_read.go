package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/table"
	"github.com/braid/braid/stage"
)

// readFile makes the source that emits value for each row of f.
func readFile[T any](p *stage.Pipeline, f *file, value func(*table.Reader) (T, error)) stage.Stream[T] {
	return stage.Source(p, f.source, func(ctx context.Context, e *stage.Emitter[T]) error {
		r := &fileReader[T]{value: value, fileBatch: fileBatch[T]{file: f, emitter: e, table: table.NewReader(f.table)}}
		input := f.input
		input.Progress, input.BeforeWait = e.Progress, r.flush
		err := input.Read(ctx, func(cur lines.Cursor) error { return r.rows(ctx, cur) })
		if err == nil {
			err = r.table.Finish()
		}
		if err == nil && f.sort {
			err = r.emitSorted()
		}
		// The rows in front of a fault go first, and may hold an earlier one.
		if earlier := r.flush(); earlier != nil {
			err = earlier
		}
		if _, placed := errors.AsType[*FileError](err); err == nil || placed {
			return err
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == input.Path {
			err = pathErr.Err
		}
		return &FileError{Path: input.Path, Err: err}
	})
}

// fileReader turns the rows of a file into events.
type fileReader[T any] struct {
	fileBatch[T]
	value     func(*table.Reader) (T, error)
	described bool
}

// rows reads one file, of several if it is followed through rotations.
func (r *fileReader[T]) rows(ctx context.Context, cur lines.Cursor) error {
	switch err := r.table.Start(cur); {
	case errors.Is(err, io.EOF) && r.file.input.Follow:
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty")
	case err != nil:
		return err
	}
	for {
		err := r.table.Next()
		inRow := err == nil
		if inRow {
			if err = r.row(); err == nil || errors.Is(err, SkipRow) {
				continue
			}
		}
		bad, isBad := errors.AsType[table.BadRow](err)
		switch {
		case r.failed != nil:
			return r.failed
		case isBad && r.file.onBadRow != nil:
			r.emitter.CountDropped(1)
			if r.file.onBadRow(r.rowError(bad.Err)); ctx.Err() != nil && r.file.source.Stored {
				return stage.ErrStopped
			}
		case isBad:
			return r.rowError(r.table.Explain(bad.Err))
		case inRow:
			return r.rowError(err)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}

func (r *fileReader[T]) row() error {
	v, err := r.value(r.table)
	if err != nil {
		return err
	}
	at, err := r.table.Index()
	if err != nil {
		return err
	}
	if !r.described {
		if err := r.describe(r.table.Kind()); err != nil {
			return err
		}
		r.described = true
	}
	return r.add(at, v, r.table.Line(), len(r.table.Raw()))
}

func (r *fileReader[T]) rowError(err error) *FileError {
	return &FileError{Path: r.file.input.Path, Line: r.table.Line(), Text: strings.Clone(r.table.Raw()), Err: err}
}
