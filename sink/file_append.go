package sink

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/braid/braid/internal/atomicfile"
)

// sampleSize is how many bytes at each end of a file tell it from another. All of
// it would make a restart take longer the more has been written.
const sampleSize = 64 << 10

// fileMark is what a checkpoint holds of a file that is appended to.
type fileMark struct {
	Marked bool
	Length int64
	Sum    uint32 // of the samples of those bytes
	// PathSum, of the file's full path, stands in for Sum until the sink has
	// written something. Any file would pass for an empty one, and be emptied.
	PathSum uint32
}

// appendedFile is the file of a sink with the option [Append]. The sink's function
// or a checkpoint opens it, whichever comes first.
type appendedFile struct {
	path  string
	state *lineState

	opening sync.Once
	err     error // of the opening
	out     *os.File
	in      *os.File // the same file, or nil if it is a device or a pipe
	length  int64    // what it had when opened, plus what has been written
}

func (a *appendedFile) open() error {
	a.opening.Do(func() {
		if a.state.File.Marked {
			a.err = a.cutBack(a.state.File)
		}
		if a.err == nil {
			a.err = a.openFiles()
		}
	})
	return a.err
}

func (a *appendedFile) openFiles() (err error) {
	if a.out, err = os.OpenFile(a.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	info, err := a.out.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	a.length = info.Size()
	if a.in, err = os.Open(a.path); err != nil || a.length > 0 {
		return err
	}
	return atomicfile.SyncFolder(filepath.Dir(atomicfile.Target(a.path))) // the file may be new
}

// cutBack removes what was written after a checkpoint, since it will be written
// again. It leaves alone a file that is not the one marked.
func (a *appendedFile) cutBack(mark fileMark) error {
	const remedy = "put it back, or start afresh with an empty checkpoint folder"
	f, err := os.Open(a.path)
	if errors.Is(err, fs.ErrNotExist) && mark.Length == 0 {
		return nil
	}
	if err != nil {
		return fmt.Errorf("the checkpoint holds %d bytes of this file: %w: %s", mark.Length, err, remedy)
	}
	defer func() { _ = f.Close() }() // it is only read
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() < mark.Length {
		return fmt.Errorf("%s has %d bytes, but had %d at the checkpoint: %s", a.path, info.Size(), mark.Length, remedy)
	}
	sum, err := sampleSum(f, mark.Length)
	switch {
	case err != nil:
		return err
	case sum != mark.Sum:
		return fmt.Errorf("%s has changed since the checkpoint: %s", a.path, remedy)
	case info.Size() == mark.Length:
		return nil
	case !a.state.Begun && mark.PathSum != a.pathSum():
		return fmt.Errorf("%s is not the file that the checkpoint was taken with: %s", a.path, remedy)
	}
	return os.Truncate(a.path, mark.Length)
}

func sampleSum(f io.ReaderAt, length int64) (uint32, error) {
	head := min(length, sampleSize)
	tail := min(length-head, sampleSize)
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.MultiReader(io.NewSectionReader(f, 0, head), io.NewSectionReader(f, length-tail, tail)))
	return sum.Sum32(), err
}

func (a *appendedFile) pathSum() uint32 { return crc32.ChecksumIEEE([]byte(atomicfile.Target(a.path))) }

// mark notes the file's length for a checkpoint. The sink is paused between
// batches, and has nothing buffered.
func (a *appendedFile) mark(context.Context) error {
	if err := a.open(); err != nil || a.in == nil {
		return err
	}
	info, err := a.in.Stat()
	if err != nil {
		return err
	}
	if info.Size() != a.length {
		return fmt.Errorf("%s has %d bytes, not the %d that this sink left it with: with checkpoints, nothing else may write to it or cut it",
			a.path, info.Size(), a.length)
	}
	mark := fileMark{Marked: true, Length: a.length}
	if !a.state.Begun {
		mark.PathSum = a.pathSum()
	}
	if mark.Sum, err = sampleSum(a.in, a.length); err != nil {
		return err
	}
	a.state.File = mark
	return nil
}

func (a *appendedFile) sync(context.Context) error {
	if err := a.open(); err != nil || a.in == nil {
		return err
	}
	return atomicfile.Sync(a.out)
}

// close has no error to report, since all that counts has been synced.
func (a *appendedFile) close(error) {
	for _, f := range []*os.File{a.in, a.out} {
		if f != nil {
			_ = f.Close()
		}
	}
}

// Write takes back a write that got only part of the way, as on a full disk,
// since a number that is cut short would read as another.
func (a *appendedFile) Write(p []byte) (int, error) {
	n, err := a.out.Write(p)
	if err != nil && n > 0 {
		end, seekErr := a.out.Seek(0, io.SeekCurrent)
		if seekErr == nil && a.out.Truncate(end-int64(n)) == nil {
			n = 0
		}
	}
	a.length += int64(n)
	return n, err
}

// continuation is the function of that name for the file as it stands.
func (a *appendedFile) continuation(header []byte, columns int) ([]byte, error) {
	info, err := a.in.Stat()
	if err != nil {
		return nil, err
	}
	return continuation(a.path, io.NewSectionReader(a.in, 0, info.Size()), header, columns)
}
