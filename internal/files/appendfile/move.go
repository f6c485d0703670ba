package appendfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/braid/braid/internal/files/atomicfile"
)

// move is the rewriting of a file's end without one sink's rows. It is done in place,
// because a program that has the file open would go on adding to a replaced one.
//
// The rows that stay are first copied aside, so that each step can be repeated after a
// kill. They are then written back, and line endings fill the room that is left. That
// room is cut off last, unless a program that takes no lock has added rows behind it.
type move struct {
	Over   span   // the end of the file that is rewritten
	Kept   int64  // how many of its bytes stay
	Before uint32 // the checksum of the sample before it
	Copied bool   // only the cutting is left to do
}

func (m *move) sample() span { return span{max(0, m.Over.Start-sampleSize), m.Over.Start} }
func (m *move) room() span   { return span{m.Over.Start + m.Kept, m.Over.End} }

// takeBack removes spans from a file of that size.
func (f *File) takeBack(mine []span, size int64) error {
	if len(mine) == 0 {
		return nil
	}
	if mine[0].End == size {
		done, err := f.shorten(size, mine[0].Start)
		if err != nil {
			return err
		}
		if done {
			return atomicfile.Sync(f.out)
		}
	}
	list, err := f.beginMove(mine)
	if err != nil {
		return fmt.Errorf("taking this sink's rows back from among others: %w", err)
	}
	if err := f.finishMove(list); err != nil {
		return err
	}
	return f.followCuts()
}

// beginMove copies aside what stays after the first of the spans, and lists them as
// cut. The file itself is not changed yet.
func (f *File) beginMove(mine []span) (*cutList, error) {
	info, err := f.out.Stat()
	if err != nil {
		return nil, err
	}
	m := &move{Over: span{mine[0].Start, info.Size()}}
	if m.Before, err = checksum(f.in, m.sample()); err != nil {
		return nil, err
	}
	kept := make([]span, len(mine))
	for i, s := range mine {
		kept[i] = span{s.End, m.Over.End}
		if i+1 < len(mine) {
			kept[i].End = mine[i+1].Start
		}
	}
	aside, err := os.OpenFile(f.beside(movingName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return nil, err
	}
	m.Kept, err = io.Copy(aside, read(f.in, kept...))
	if err := errors.Join(err, atomicfile.Sync(aside), aside.Close(), atomicfile.SyncFolder(filepath.Dir(f.path))); err != nil {
		return nil, errors.Join(err, os.Remove(aside.Name()))
	}

	list, err := f.readCuts()
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Backward(mine) { // so that no cut shifts the next
		list.Cuts = append(list.Cuts, s)
	}
	list.Move = m
	return list, f.writeCuts(list)
}

// finishMove completes the list's move. If rows have come behind its room meanwhile, it
// moves those up as well. It gives that up for a writer so busy that cutting the file
// would put a row at risk.
func (f *File) finishMove(list *cutList) error {
	const tries = 3
	for try := 1; ; try++ {
		room := list.Move.room()
		stays, err := f.moveOnce(list)
		if err != nil || !stays || try == tries {
			return err
		}
		next, err := f.beginMove([]span{room})
		if err != nil {
			return err
		}
		*list = *next
	}
}

// moveOnce reports whether the move's room stays in the file.
func (f *File) moveOnce(list *cutList) (stays bool, err error) {
	m := list.Move
	if !m.Copied {
		if err := f.copyBack(m); err != nil {
			return false, err
		}
		m.Copied = true
		if err := f.writeCuts(list); err != nil {
			return false, err
		}
	}
	if stays, err = f.cutRoom(m.room()); err != nil {
		return false, err
	}
	if err := os.Remove(f.beside(movingName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	list.Move = nil
	return stays, f.writeCuts(list)
}

// copyBack writes the rows that stay in their new place, and fills the room.
func (f *File) copyBack(m *move) error {
	size, err := f.size()
	if err != nil {
		return err
	}
	before, err := checksum(f.in, m.sample())
	if err != nil {
		return err
	}
	if size < m.Over.End || before != m.Before {
		return fmt.Errorf("%s has changed since a run died while it moved the rows that are in %s: put it back, or remove %s",
			f.path, f.beside(movingName), f.beside(cutsName))
	}
	aside, err := os.Open(f.beside(movingName))
	if err != nil {
		return err
	}
	defer func() { _ = aside.Close() }() // it is only read
	return f.edit(func(file *os.File) error {
		to := io.NewOffsetWriter(file, m.Over.Start)
		if _, err := io.CopyN(to, aside, m.Kept); err != nil {
			return err
		}
		if _, err := io.CopyN(to, lineEndings{}, m.room().len()); err != nil {
			return err
		}
		return atomicfile.Sync(file)
	})
}

// cutRoom cuts off the line endings that fill room, and reports if they stay because
// the file does not end with them.
func (f *File) cutRoom(room span) (stays bool, err error) {
	buf := make([]byte, pageSize)
	for page := range room.pages() {
		n, err := f.in.ReadAt(buf[:page.len()], page.Start)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if int64(bytes.Count(buf[:n], []byte("\n"))) != page.len() {
			return false, nil // an earlier run has cut it off
		}
	}
	done, err := f.shorten(room.End, room.Start)
	if err != nil {
		return false, err
	}
	return !done, atomicfile.Sync(f.out)
}

// lineEndings reads as an endless run of them.
type lineEndings struct{}

func (lineEndings) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = '\n'
	}
	return len(p), nil
}
