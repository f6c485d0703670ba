package sink

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/files/appendfile"
)

// Under checkpoints each write waits for a sync of the sink's journal. So the sink then
// gathers rows for restFactor times as long as the last write took, or up to
// gatherSize bytes, and a busy feed does not keep the disk syncing.
const (
	restFactor = 4
	gatherSize = 4 << 20
)

// appender is a sink with the option [Append].
type appender struct {
	*lineWriter
	path string
	file *appendfile.File
	due  time.Time // of the next write, under checkpoints
}

func (a *appender) run() error {
	if err := a.file.Open(a.ctx); err != nil {
		return err
	}
	if device := a.file.Device(); device != nil {
		return a.copyTo(device)
	}
	for {
		b, err := a.next()
		if errors.Is(err, io.EOF) {
			return a.end()
		}
		if err != nil {
			return err
		}
		if err := a.add(b); err != nil {
			return err
		}
	}
}

// next waits for a batch, but not past the time when the gathered rows are due.
func (a *appender) next() (untyped.Batch, error) {
	if len(a.buf) == 0 {
		return a.in.next(forever)
	}
	return a.in.next(time.Until(a.due))
}

func (a *appender) add(b untyped.Batch) error {
	if !a.settled && b.Len() > 0 {
		if err := a.beginFile(b.Values); err != nil {
			return err
		}
	}
	full := writeSize
	if a.state.File.Marked {
		full = gatherSize
	}
	values := reflected(b.Values)
	for i := range b.Len() {
		err := a.encode(b.Index[i], values.Index(i))
		switch {
		case err != nil:
			return err
		case a.file.InDoubt():
			err = a.dropIfPresent()
		case len(a.buf) >= full:
			err = a.addRows(a.ctx)
		}
		if err != nil {
			return err
		}
	}
	if time.Now().Before(a.due) {
		return nil
	}
	return a.addRows(a.ctx)
}

// beginFile settles the columns, and has the file go on as it has begun.
func (a *appender) beginFile(first untyped.Slice) error {
	begins, err := a.settle(first)
	if err != nil || !a.settled {
		return err
	}
	names := a.state.Columns
	header := a.encoder.Header(names)
	a.file.Lead = func(file *io.SectionReader) ([]byte, error) { return continuation(a.path, file, header, len(names)) }
	if !begins {
		return nil
	}
	contents, err := a.file.Contents()
	if err != nil {
		return err
	}
	a.state.Spelt = !a.encoder.HasNumbers(contents, names)
	a.encoder.KeepNumbers(!a.state.Spelt)
	return a.file.Add(a.ctx, nil)
}

// dropIfPresent drops the one row in the buffer, if a run that died has written it.
func (a *appender) dropIfPresent() error {
	present, err := a.file.Adopt(a.ctx, a.buf)
	if present {
		a.buf = a.buf[:0]
	}
	return err
}

// addRows writes the rows that have been gathered.
func (a *appender) addRows(ctx context.Context) error {
	if len(a.buf) == 0 {
		return nil
	}
	began := time.Now()
	err := a.file.Add(ctx, a.buf)
	a.buf = a.buf[:0]
	if a.state.File.Marked {
		a.due = time.Now().Add(restFactor * time.Since(began))
	}
	return err
}

func (a *appender) end() error {
	if !a.state.Begun {
		if err := a.beginFile(untyped.Slice{}); err != nil {
			return err
		}
	}
	if err := a.addRows(a.ctx); err != nil {
		return err
	}
	return a.file.End(a.ctx)
}

// prepare makes the file hold every event that the sink has taken, for a checkpoint.
func (a *appender) prepare(ctx context.Context) error {
	if err := a.addRows(ctx); err != nil {
		return err
	}
	return a.file.Prepare(ctx)
}
