package sink

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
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
	spec := stage.Spec{Name: format.Name + "To", Err: errors.Join(t.err, err)}
	if t.path != "" {
		spec.Name = format.Name + "(" + filepath.Base(t.path) + ")"
	}
	if err == nil {
		spec.Describe = func(_ *stage.Info, in []stage.Info) error {
			_, err := encoder.Begin(in[0].Kind, in[0].Columns, nil)
			return err
		}
	}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		w := &lineWriter[T]{ctx: ctx, in: in, encoder: encoder}
		switch {
		case t.writer != nil:
			return w.copyTo(t.writer)
		case t.appends:
			return w.appendTo(t.path)
		}
		return atomicfile.WriteIf(t.path, func(file io.Writer) error {
			if !t.gzips() {
				return w.copyTo(file)
			}
			z := gzip.NewWriter(file)
			if err := w.copyTo(z); err != nil {
				return err
			}
			return z.Close()
		}, in.AwaitRun)
	})
}

// lineWriter writes a stream as lines.
type lineWriter[T any] struct {
	ctx     context.Context
	in      *stage.Reader[T]
	encoder *export.Encoder[T]
	// opening, if set, gives what to write in place of the header.
	opening func(header []byte) ([]byte, error)

	out   io.Writer
	begun bool
	buf   []byte
}

func (w *lineWriter[T]) copyTo(out io.Writer) error {
	if out, ok := out.(interface{ SetWriteDeadline(time.Time) error }); ok {
		defer context.AfterFunc(w.ctx, func() { _ = out.SetWriteDeadline(time.Now()) })()
	}
	w.out = out
	if err := eachBatch(w.in, w.write); err != nil || w.begun {
		return err
	}
	if err := w.begin(nil); err != nil {
		return err
	}
	return w.flush()
}

func (w *lineWriter[T]) begin(first []T) error {
	info := w.in.Info()
	names, err := w.encoder.Begin(info.Kind, info.Columns, first)
	if err != nil {
		return err
	}
	if w.begun, w.buf = true, w.encoder.Header(names); w.opening != nil {
		w.buf, err = w.opening(w.buf)
	}
	return err
}

func (w *lineWriter[T]) write(b event.Batch[T]) (err error) {
	if !w.begun && b.Len() > 0 {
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
