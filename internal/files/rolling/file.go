package rolling

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/braid/braid/internal/files/atomicfile"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Write counts p.
func (e *extent) Write(p []byte) (int, error) {
	e.Length, e.CRC = e.Length+int64(len(p)), crc32.Update(e.CRC, castagnoli, p)
	return len(p), nil
}

// file is a draft or a journal.
type file struct {
	os      *os.File
	written extent
}

func create(root *os.Root, name string) (*file, error) {
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	return &file{os: f}, nil
}

// reopen cuts a file back to what a checkpoint holds of it, if it still begins with that.
func reopen(root *os.Root, name string, kept extent) (*file, error) {
	f, err := root.OpenFile(name, os.O_RDWR, 0) // Windows cannot cut a file that is opened to append
	if err != nil {
		return nil, err
	}
	var found extent
	if _, err = io.Copy(&found, io.LimitReader(f, kept.Length)); err == nil && found != kept {
		err = fmt.Errorf("%s has been cut short or changed", f.Name())
	}
	if err == nil {
		err = f.Truncate(kept.Length)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	if f, err = root.OpenFile(name, os.O_RDWR|os.O_APPEND, 0); err != nil {
		return nil, err
	}
	return &file{f, kept}, nil
}

func (f *file) Write(p []byte) (int, error) {
	n, err := f.os.Write(p)
	_, _ = f.written.Write(p[:n])
	return n, err
}

// finish syncs and closes the file.
func (f *file) finish() error {
	info, err := f.os.Stat()
	if err == nil && info.Size() != f.written.Length {
		err = fmt.Errorf("%s has %d bytes, but the sink wrote %d: something else writes to it, such as a run from a copy of the checkpoints",
			f.os.Name(), info.Size(), f.written.Length)
	}
	return errors.Join(err, atomicfile.Sync(f.os), f.os.Close())
}

// drop closes a file whose latest bytes no longer count. f may be nil.
func (f *file) drop() {
	if f != nil {
		_ = f.os.Close()
	}
}
