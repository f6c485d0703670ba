package appendfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
)

// doubt is the rows past the mark that may be this sink's or another's, since no
// journal covers them. None is removed. A restored run gives its rows again in their
// order, so the sink looks for each, and the first that is missing ends the doubt.
type doubt struct {
	rest  span // what has not been looked through
	lines *bufio.Reader
}

func (f *File) beginDoubt() error {
	size, err := f.size()
	if err != nil {
		return err
	}
	if size <= f.mark.Length {
		return f.needJournal()
	}
	f.doubt = &doubt{rest: span{f.mark.Length, size}}
	return nil
}

// InDoubt reports whether the next row must be offered to [File.Adopt] before it is
// added.
func (f *File) InDoubt() bool { return f.doubt != nil }

// Adopt looks for the sink's next row among those in doubt, and reports whether the
// file now holds it. If the file ends with the start of the row, it adds the rest.
func (f *File) Adopt(ctx context.Context, row []byte) (adopted bool, err error) {
	d := f.doubt
	found, err := d.seek(f.in, row)
	if err != nil {
		return false, err
	}
	adopted = found.len() == int64(len(row))
	if adopted && d.rest.len() > 0 {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.mark.note(found)
		return true, nil
	}
	err = f.locked(ctx, func(size int64) error {
		if !adopted && found.len() > 0 && size == found.End {
			if _, err := f.write(row[found.len():], size); err != nil {
				return err
			}
			adopted, found.End = true, f.left
		}
		if adopted {
			f.mark.note(found)
		}
		f.doubt = nil
		return f.needJournal()
	})
	return adopted, err
}

// seek passes over lines until it has passed row, and returns where that stands. It
// returns less if the rows in doubt end with only the row's start, or do not have it.
func (d *doubt) seek(file io.ReaderAt, row []byte) (span, error) {
	if d.lines == nil || d.lines.Size() < len(row) {
		d.lines = bufio.NewReaderSize(read(file, d.rest), max(2*len(row), 64<<10))
	}
	for {
		next, err := d.lines.Peek(len(row))
		if err != nil && !errors.Is(err, io.EOF) {
			return span{}, err
		}
		if bytes.HasPrefix(row, next) {
			found := span{d.rest.Start, d.rest.Start + int64(len(next))}
			d.rest.Start = found.End
			_, err := d.lines.Discard(len(next))
			return found, err
		}
		if err := d.skipLine(); err != nil {
			return span{}, err
		}
	}
}

func (d *doubt) skipLine() error {
	for {
		part, err := d.lines.ReadSlice('\n')
		d.rest.Start += int64(len(part))
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
