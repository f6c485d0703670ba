package sink

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/atomicfile"
	"github.com/braid/braid/internal/export"
	"github.com/braid/braid/stage"
)

// writeSize is how many bytes of lines are worth a write in the middle of a batch.
const writeSize = 128 << 10

func writeLines[T any](s stage.Stream[T], format *export.Format, t *target) {
	encoder, err := export.NewEncoder[T](format, t.names)
	w := &lineWriter[T]{encoder: encoder}
	spec := stage.Spec{
		Name: format.Name + "To", Params: t.params(), Err: errors.Join(t.err, err),
		State: stage.Remember(&w.state),
	}
	if t.path != "" {
		spec.Name = format.Name + "(" + filepath.Base(t.path) + ")"
	}
	if err == nil {
		spec.Describe = func(_ *stage.Info, in []stage.Info) error {
			_, err := encoder.Begin(in[0].Kind, in[0].Columns, nil)
			return err
		}
	}
	var run func() error
	switch {
	case t.writer != nil:
		run = func() error { return w.copyTo(t.writer) }
	case t.appends:
		file := &appendedFile{path: t.path, state: &w.state}
		spec.Commit, spec.Close = stage.Commit{Prepare: file.mark, Sync: file.sync}, file.close
		run = func() error { return w.appendTo(file) }
	default:
		spec.Claims = atomicfile.Target(t.path)
		if spec.Claims != "" || t.gzips() { // a device such as /dev/stdout goes on as a writer does
			spec.State = stage.CannotResume("it writes its file anew in each run: give it sink.Append, and a name that does not end in .gz")
		}
		run = func() error { return w.replace(t) }
	}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		w.ctx, w.in = ctx, in
		return run()
	})
}

// lineState is what a checkpoint holds of a sink of lines.
type lineState struct {
	Begun   bool // the header has been dealt with
	Columns []string
	File    fileMark
}

// lineWriter writes a stream as lines.
type lineWriter[T any] struct {
	state   lineState
	ctx     context.Context
	in      *stage.Reader[T]
	encoder *export.Encoder[T]
	// opening, if set, gives what to write in place of the header.
	opening func(header []byte, columns int) ([]byte, error)

	out     io.Writer
	settled bool // the encoder knows its columns
	buf     []byte
}

func (w *lineWriter[T]) replace(t *target) error {
	return atomicfile.WriteIf(t.path, func(file io.Writer) error {
		if !t.gzips() {
			return w.copyTo(file)
		}
		z := gzip.NewWriter(file)
		if err := w.copyTo(z); err != nil {
			return err
		}
		return z.Close()
	}, w.in.AwaitRun)
}

func (w *lineWriter[T]) appendTo(file *appendedFile) error {
	if err := file.open(); err != nil {
		return err
	}
	if file.in == nil {
		return w.copyTo(file.out)
	}
	w.opening = file.continuation
	if err := w.copyTo(file); err != nil {
		return err
	}
	return file.sync(w.ctx)
}

func (w *lineWriter[T]) copyTo(out io.Writer) error {
	if out, ok := out.(interface{ SetWriteDeadline(time.Time) error }); ok {
		defer context.AfterFunc(w.ctx, func() { _ = out.SetWriteDeadline(time.Now()) })()
	}
	w.out = out
	if err := eachBatch(w.in, w.write); err != nil || w.state.Begun {
		return err
	}
	if err := w.begin(nil); err != nil {
		return err
	}
	return w.flush()
}

// begin settles the columns, and buffers the header unless an earlier run has
// written it.
func (w *lineWriter[T]) begin(first []T) error {
	info := w.in.Info()
	names, err := w.encoder.Begin(info.Kind, info.Columns, first)
	if err != nil {
		return err
	}
	w.settled = true
	if w.state.Begun {
		if !slices.Equal(names, w.state.Columns) {
			return fmt.Errorf("the columns are %q, but were %q before the checkpoint", names, w.state.Columns)
		}
		return nil
	}
	w.state.Begun, w.state.Columns = true, names
	w.buf = w.encoder.Header(names)
	if w.opening != nil {
		w.buf, err = w.opening(w.buf, len(names))
	}
	return err
}

func (w *lineWriter[T]) write(b event.Batch[T]) (err error) {
	if !w.settled && b.Len() > 0 {
		err = w.begin(b.Values)
	}
	for i := 0; i < b.Len() && err == nil; i++ {
		if w.buf, err = w.encoder.Append(w.buf, b.Index[i], &b.Values[i]); err != nil {
			return fmt.Errorf("at index %s: %w", w.in.Info().Kind.Format(b.Index[i]), err)
		}
		if len(w.buf) >= writeSize {
			err = w.flush()
		}
	}
	if err != nil {
		return err
	}
	return w.flush()
}

func (w *lineWriter[T]) flush() error {
	if len(w.buf) == 0 {
		return nil
	}
	n, err := w.out.Write(w.buf)
	if err == nil && n < len(w.buf) {
		err = io.ErrShortWrite
	}
	w.buf = w.buf[:0]
	return err
}
