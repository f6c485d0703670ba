package appendfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/braid/braid/internal/files/atomicfile"
)

// File is the file of one sink. The sink's function or a checkpoint opens it,
// whichever comes first.
type File struct {
	// Lead returns what must be added to the file as it stands before a row can be,
	// such as a header. That is never taken back, since others' rows may depend on it.
	Lead func(*io.SectionReader) ([]byte, error)

	path string // as given, and once it is open, without links
	mark *Mark

	opening sync.Once
	err     error // of the opening
	out     *os.File
	in      *os.File // the same file, or nil if it is a device or a pipe

	mu      sync.Mutex // a checkpoint is committed while the sink goes on
	left    int64      // the file's size after this sink's last write, or -1
	journal *journal   // nil while there is none
	doubt   *doubt     // nil unless there are rows in doubt

	prepared *own  // as the checkpoint that is being written has it
	saved    int64 // how much had been written by the last checkpoint on disk
}

// New returns the file at path, and keeps in mark what a checkpoint must hold of it.
func New(path string, mark *Mark) *File { return &File{path: path, mark: mark, left: -1} }

// Open opens or creates the file. After a restore, it checks the file against the
// mark and takes back what came after that. Later calls return the same error.
func (f *File) Open(ctx context.Context) error {
	f.opening.Do(func() { f.err = f.open(ctx) })
	return f.err
}

func (f *File) open(ctx context.Context) (err error) {
	f.mark.migrate()
	flags := os.O_WRONLY | os.O_APPEND
	if f.mark.Own.Tail.End == 0 {
		flags |= os.O_CREATE
	}
	f.out, err = os.OpenFile(f.path, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) && f.mark.Own.Tail.End > 0 {
		return fmt.Errorf("the checkpoint holds %d bytes of this file: %w: %s", f.mark.Own.Tail.End, err, putItBack)
	}
	if err != nil {
		return err
	}
	info, err := f.out.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if f.in, err = os.Open(f.path); err != nil {
		return err
	}
	f.path = realPath(f.path)
	if info.Size() == 0 { // it may be new
		if err := atomicfile.SyncFolder(filepath.Dir(f.path)); err != nil {
			return err
		}
	}
	if !f.mark.Marked {
		return nil
	}
	return f.locked(ctx, f.restore)
}

// realPath returns the absolute path of a regular file, without links.
func realPath(path string) string {
	if target := atomicfile.Target(path); target != "" {
		return target
	}
	// It is an open descriptor, such as /dev/stdout.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Device returns the open file if it is a device or a pipe, and otherwise nil. Such
// a file is written directly, and nothing is ever taken back from it.
func (f *File) Device() *os.File {
	if f.in != nil {
		return nil
	}
	return f.out
}

// Contents returns the file as it stands.
func (f *File) Contents() (*io.SectionReader, error) {
	size, err := f.size()
	return io.NewSectionReader(f.in, 0, size), err
}

func (f *File) size() (int64, error) {
	info, err := f.out.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Add adds whole rows, after the lead if the file needs one. With no rows, it adds
// only that.
func (f *File) Add(ctx context.Context, rows []byte) error {
	if f.doubt != nil {
		return nil // there are no rows, since one that is not found ends the doubt
	}
	return f.locked(ctx, func(size int64) (err error) {
		if size != f.left {
			if size, err = f.addLead(size); err != nil {
				return err
			}
		}
		switch {
		case len(rows) == 0:
			return nil
		case f.mark.Marked:
			return f.addRecorded(rows, size)
		}
		_, err = f.write(rows, size)
		return err
	})
}

// addLead returns the file's new size.
func (f *File) addLead(size int64) (int64, error) {
	size, err := f.awaitLineEnd(size)
	if err != nil {
		return 0, err
	}
	lead, err := f.Lead(io.NewSectionReader(f.in, 0, size))
	if err != nil || len(lead) == 0 {
		return size, err
	}
	if _, err := f.write(lead, size); err != nil {
		return 0, err
	}
	if f.mark.Marked { // no journal could mend it after a power cut
		err = atomicfile.Sync(f.out)
	}
	return f.left, err
}

// awaitLineEnd waits while the file grows without ending in a line ending, as it does
// during another program's write. It returns the size at which that stopped.
func (f *File) awaitLineEnd(size int64) (int64, error) {
	const patience, tries = 50 * time.Millisecond, 20
	for range tries {
		last, err := f.byteAt(size - 1)
		if err != nil || last == '\n' {
			return size, err
		}
		time.Sleep(patience)
		now, err := f.size()
		if err != nil || now == size {
			return size, err
		}
		size = now
	}
	return size, nil
}

// byteAt returns a byte of the file. Before the first stands a line ending.
func (f *File) byteAt(offset int64) (byte, error) {
	if offset < 0 {
		return '\n', nil
	}
	var b [1]byte
	_, err := f.in.ReadAt(b[:], offset)
	return b[0], err
}

// write appends p to a file of that size, and returns where it went. It takes back
// a write that got only part of the way, as on a full disk, since a number that is
// cut short would read as another.
func (f *File) write(p []byte, size int64) (at int64, err error) {
	n, writeErr := f.out.Write(p)
	now, err := f.size()
	if err != nil {
		return 0, errors.Join(writeErr, err)
	}
	end := size + int64(n)
	if now != end { // another program wrote just before or after
		if end, err = f.out.Seek(0, io.SeekCurrent); err != nil {
			return 0, errors.Join(writeErr, err)
		}
	}
	at, f.left = end-int64(n), end
	if writeErr != nil && n > 0 {
		_, err = f.shorten(end, at)
	}
	return at, errors.Join(writeErr, err)
}

// shorten cuts the file from one size to another, unless it has grown meanwhile.
func (f *File) shorten(from, to int64) (done bool, err error) {
	err = f.edit(func(file *os.File) error {
		size, err := f.size()
		if err != nil || size != from {
			return err
		}
		done = true
		return file.Truncate(to)
	})
	return done, err
}

// edit calls change with the file opened again, not for appending. Windows denies
// a handle that appends the right to shorten the file, and no system lets one write
// in the middle.
func (f *File) edit(change func(*os.File) error) error {
	if !f.isAtPath() {
		return change(f.out) // only Unix renames an open file, and there this can shorten it
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(change(file), file.Close())
}

// isAtPath reports whether the path still leads to the open file.
func (f *File) isAtPath() bool {
	open, err := f.out.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(f.path)
	return err == nil && os.SameFile(open, named)
}

// locked calls step, with the file's size, while no other sink may change the file.
func (f *File) locked(ctx context.Context, step func(size int64) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.tryLock() {
		select {
		case <-time.After(time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	defer f.unlock()
	if f.mark.Marked {
		if err := f.followCuts(); err != nil {
			return err
		}
	}
	info, err := f.out.Stat()
	if err != nil {
		return err
	}
	if err := f.checkInPlace(info); err != nil {
		return err
	}
	return step(info.Size())
}

// checkInPlace fails if rows would go where nobody can read them, or where a restored
// run would not find them.
func (f *File) checkInPlace(info fs.FileInfo) error {
	switch {
	case isRemoved(info) && !f.isAtPath():
		return fmt.Errorf("%s was removed or replaced while this sink appended to it", f.path)
	case f.mark.Marked && !f.isAtPath():
		return fmt.Errorf("%s was moved while this sink appended to it: %s", f.path, putItBack)
	case info.Size() < f.mark.Own.Tail.End:
		return fmt.Errorf("%s has %d bytes, but this sink had written up to byte %d: %s", f.path, info.Size(), f.mark.Own.Tail.End, putItBack)
	}
	return nil
}

// End notes that the sink's input has ended, and syncs the file.
func (f *File) End(ctx context.Context) error {
	err := f.locked(ctx, func(int64) error {
		o := &f.mark.Own
		o.Ended = f.doubt == nil && !o.Reopened
		return nil
	})
	if err != nil {
		return err
	}
	return f.Sync(ctx)
}

// Sync makes the rows so far survive a power cut.
func (f *File) Sync(ctx context.Context) error {
	if err := f.Open(ctx); err != nil || f.in == nil {
		return err
	}
	return atomicfile.Sync(f.out)
}

// Close has no error to report, since all that counts has been synced.
func (f *File) Close() {
	for _, file := range []*os.File{f.in, f.out} {
		if file != nil {
			_ = file.Close()
		}
	}
	if f.journal != nil {
		_ = f.journal.file.Close()
	}
}
