package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/listing"
	"github.com/braid/braid/internal/files/table"
)

// FromFiles reads several files as one stream, in the order given, and the
// source's own path then only names the stream. Each may be a pattern, as that
// path may: see [CSV]. One file is open at a time, and each has its own header.
func FromFiles(paths ...string) FileOption {
	paths = slices.Clone(paths)
	return checked(len(paths) > 0, func(f *file) { f.list = paths }, "source.FromFiles: the list is empty")
}

// storedReader reads files that are complete, one after another.
type storedReader struct {
	*fileReader
	decoder decoder
	paths   []string

	done    []storedFile
	current *storedFile // nil between files
	// before is the bytes in the files that are done, and total those in all.
	before, total int64
}

// readStored reads the input from a place to its end.
func (r *fileReader) readStored(ctx context.Context, from filePlace) error {
	s := &storedReader{fileReader: r, decoder: r.newDecoder()}
	r.rows, r.locate = s.decoder, s.locate
	if err := s.list(); err != nil {
		return err
	}
	if err := s.checkEarlier(ctx, from); err != nil {
		return err
	}
	if r.file.sort {
		// The sorted rows are in no file, so all are read again, and the place is the
		// count of those that were emitted.
		r.replaying, r.locate = from.Done != nil, func(at *filePlace) { at.Done = from.Done }
	} else {
		s.done = slices.Clone(from.Done)
		s.decoder.Restore(from.Memory)
	}
	for _, f := range s.done {
		s.before += f.Size
	}
	for resume := from.Current; len(s.done) < len(s.paths); resume = nil {
		if err := s.read(ctx, resume); err != nil {
			return err
		}
	}
	if err := s.decoder.Finish(); err != nil || !r.file.sort {
		return err
	}
	r.locate = func(at *filePlace) { at.Done = s.done }
	return r.emitSorted(ctx)
}

func (s *storedReader) locate(at *filePlace) {
	at.Memory, at.Done = s.decoder.Memory(), slices.Clip(s.done)
	if s.current != nil {
		current := *s.current
		current.At = s.decoder.Cursor().Place()
		at.Current = &current
	}
}

// list finds the files to read.
func (s *storedReader) list() (err error) {
	s.paths = s.file.paths()
	if s.file.reader != nil {
		return nil
	}
	s.paths, err = listing.Expand(s.paths...)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &FileError{Path: pathErr.Path, Err: pathErr.Err}
	}
	for _, path := range s.paths {
		if s.place != nil && isSpecial(path) {
			return &FileError{Path: path, Err: errors.New("it is no regular file, so it cannot be read again from a checkpoint: copy it to one")}
		}
		s.total += s.stat(path).Size
	}
	return err
}

// stat describes a file as it is now. If it cannot, opening it will say why.
func (s *storedReader) stat(path string) storedFile {
	f := storedFile{Name: filepath.Base(path)}
	if info, err := os.Stat(path); err == nil && s.file.reader == nil {
		f.Size, f.Modified = info.Size(), info.ModTime().UnixNano()
	}
	return f
}

func (f storedFile) unchanged(now storedFile) bool {
	return f.Size == now.Size && f.Modified == now.Modified
}

// read reads the next file, from its start or from where a checkpoint left it.
func (s *storedReader) read(ctx context.Context, resume *storedFile) error {
	s.path = s.paths[len(s.done)]
	file := s.stat(s.path)
	input := lines.Input{Path: s.path, Reader: s.file.reader, BeforeWait: s.flush, Progress: func(done, size int64) {
		s.emitter.Progress(s.before+done, max(s.total, s.before+size))
	}}
	if resume != nil {
		input.From, input.Unchanged = resume.At, resume.unchanged(file)
	}
	err := input.Read(ctx, func(cur lines.Cursor) (err error) {
		if resume != nil {
			s.decoder.Continue(cur)
		} else if err = s.decoder.Start(cur); errors.Is(err, io.EOF) {
			file.At, err = s.passEmpty(cur)
			return err
		} else if err != nil {
			return err
		}
		s.current = &file
		if rows, ok := s.decoder.rowReader.(*table.Reader); ok {
			defer rows.UseWorkers()()
		}
		err = s.readRows(ctx, s.decoder)
		file.At = s.decoder.Cursor().Place()
		return err
	})
	if errors.Is(err, lines.ErrChanged) && resume != nil {
		return notTheSame(s.path, err)
	} else if err != nil {
		return err
	}
	s.done, s.current = append(s.done, file), nil
	s.before += file.Size
	return s.pause(ctx)
}

var errEmptyFile = errors.New("the file is empty")

// passEmpty returns the end of a file that has nothing but empty lines. Among
// several files, that is a day without data and no fault.
func (s *storedReader) passEmpty(cur lines.Cursor) (lines.Place, error) {
	if len(s.paths) == 1 && !s.file.follow {
		return lines.Place{}, errEmptyFile
	}
	for {
		if _, err := cur.Next(); err != nil {
			return cur.Place(), nil
		}
	}
}

// checkEarlier refuses an input that differs from what a checkpoint had read. A
// file is read again for that only if its size or its time has changed.
func (s *storedReader) checkEarlier(ctx context.Context, from filePlace) error {
	earlier := slices.Clone(from.Done)
	if from.Current != nil {
		earlier = append(earlier, *from.Current)
	}
	for i, was := range earlier {
		if i == len(s.paths) {
			return notTheSame(s.file.path, fmt.Errorf("%s is missing from its files", was.Name))
		}
		path := s.paths[i]
		now := s.stat(path)
		switch {
		case now.Name != was.Name:
			return notTheSame(path, fmt.Errorf("file %d of the list was %s", i+1, was.Name))
		case was.unchanged(now):
		case i < len(from.Done):
			if err := checkWhole(ctx, path, was.At); err != nil {
				return err
			}
		case now.Size < was.Size:
			return notTheSame(path, fmt.Errorf("it has shrunk from %d bytes to %d", was.Size, now.Size))
		}
	}
	if s.file.sort && len(earlier) > 0 && len(earlier) < len(s.paths) {
		return notTheSame(s.paths[len(earlier)], errors.New("it was not among the files that were sorted"))
	}
	return nil
}

// checkWhole checks that a file is the text that ended at end.
func checkWhole(ctx context.Context, path string, end lines.Place) error {
	err := lines.Input{Path: path, From: end}.Read(ctx, func(cur lines.Cursor) error {
		if _, err := cur.Next(); err != nil {
			return err
		}
		return errors.New("it has grown since it was read")
	})
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case ctx.Err() != nil:
		return err
	}
	return notTheSame(path, err)
}

func notTheSame(path string, cause error) error {
	return &FileError{Path: path, Err: fmt.Errorf("it is not the input that the checkpoint was reading: %w; "+
		"put that back, or remove the checkpoints to start afresh", cause)}
}
