package vault

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/braid/braid/internal/files/atomicfile"
)

// A large state is saved in parts, so that a checkpoint can refer to those that have not
// changed. The parts that one stage writes for one checkpoint lie end to end in a file,
// which is never changed afterwards, and is removed once no checkpoint needs it.

const (
	partPattern = "keys-%012d.part"
	// smallPart is the most bytes that are not worth a file.
	smallPart = 16 << 10
)

// Part says where some saved bytes are.
type Part struct {
	File   int64  `checkpoint:"file"` // 0 if they are Data
	Offset int64  `checkpoint:"offset"`
	Size   int64  `checkpoint:"size"`
	Sum    uint32 `checkpoint:"sum"` // their CRC-32C
	Data   []byte `checkpoint:"data"`
}

// parts is what a folder knows of its files of parts.
type parts struct {
	mu       sync.Mutex // held by the stages that add files, which they may do at once
	files    []int64
	lastFile int64
	unsynced []*PartWriter
	spare    [][]byte // their buffers, to be used again
	needed   []int64  // by the newest checkpoint

	pinnedFile *File // see Pin
	pinned     map[int64]*os.File
}

func (f *Folder) partPath(number int64) string {
	return filepath.Join(f.dir, fmt.Sprintf(partPattern, number))
}

// PartWriter writes one stage's parts for the next checkpoint. A stage stands still meanwhile, so
// the last few megabytes stay in memory until the checkpoint is written.
type PartWriter struct {
	folder  *Folder
	number  int64 // of its file; 0 until it needs one
	file    *os.File
	size    int64
	pending []byte
}

const mostPending = 6 << 20

// NewParts returns a PartWriter.
func (f *Folder) NewParts() *PartWriter { return &PartWriter{folder: f} }

// Add writes a part, which may be the last. It keeps no hold on data.
func (w *PartWriter) Add(data []byte, last bool) (Part, error) {
	if last && w.number == 0 && len(data) <= smallPart {
		return Part{Size: int64(len(data)), Data: slices.Clone(data)}, nil
	}
	if w.number == 0 {
		w.begin()
	}
	part := Part{File: w.number, Offset: w.size, Size: int64(len(data)), Sum: crc32.Checksum(data, castagnoli)}
	w.size += part.Size
	if w.size > mostPending {
		return part, w.flush(data)
	}
	if cap(w.pending) < int(w.size) {
		w.pending = slices.Grow(w.pending, min(int(w.size), mostPending-len(w.pending)))
	}
	w.pending = append(w.pending, data...)
	return part, nil
}

func (w *PartWriter) begin() {
	f := w.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastFile++
	w.number, f.files, f.unsynced = f.lastFile, append(f.files, f.lastFile), append(f.unsynced, w)
	if last := len(f.spare) - 1; last >= 0 {
		w.pending, f.spare = f.spare[last], f.spare[:last]
	}
}

// flush writes what is pending, and then more.
func (w *PartWriter) flush(more []byte) (err error) {
	if w.file == nil {
		if w.file, err = os.OpenFile(w.folder.partPath(w.number), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return err
		}
	}
	if _, err := w.file.Write(w.pending); err != nil {
		return err
	}
	w.pending = w.pending[:0]
	_, err = w.file.Write(more)
	return err
}

// syncParts makes the new files durable, and returns their size.
func (f *Folder) syncParts() (size int64, err error) {
	for _, w := range f.unsynced {
		if err := w.flush(nil); err != nil {
			return 0, err
		}
		if err := errors.Join(w.file.Sync(), w.file.Close()); err != nil {
			return 0, err
		}
		size, f.spare = size+w.size, append(f.spare, w.pending)
	}
	if len(f.unsynced) > 0 {
		err = atomicfile.SyncFolder(f.dir)
	}
	return size, err
}

// discardUnsynced removes the files of a checkpoint that was never written.
func (f *Folder) discardUnsynced() {
	for _, w := range f.unsynced {
		_ = w.file.Close() // which may be nil
		_ = os.Remove(f.partPath(w.number))
	}
	f.unsynced = nil
}

// Needs notes the files that the newest checkpoint needs, once it has been read.
func (f *Folder) Needs(files []int64) { f.needed = files }

// Pin keeps the newest checkpoint and its files of parts readable until Close, even if the
// run that owns the folder removes them.
func (f *Folder) Pin(newest *File, files []int64) error {
	f.pinnedFile, f.pinned = newest, map[int64]*os.File{}
	for _, number := range files {
		file, err := f.openPart(number)
		if err != nil {
			return err
		}
		f.pinned[number] = file
	}
	return nil
}

func (f *Folder) openPart(number int64) (*os.File, error) {
	file, err := os.Open(f.partPath(number))
	if err != nil {
		return nil, fmt.Errorf("it needs a file that cannot be read: %w", err)
	}
	return file, nil
}

// keepOnly removes the files that neither a new checkpoint nor the one before it needs.
func (f *Folder) keepOnly(needs []int64) {
	f.files = slices.DeleteFunc(f.files, func(number int64) bool {
		unneeded := !slices.Contains(needs, number) && !slices.Contains(f.needed, number)
		return unneeded && os.Remove(f.partPath(number)) == nil
	})
	f.needed = needs
}

// ReadPart returns the bytes of a part, in buf if they fit there.
func (f *Folder) ReadPart(p Part, buf []byte) ([]byte, error) {
	if p.File == 0 {
		return append(buf[:0], p.Data...), nil
	}
	path, file := f.partPath(p.File), f.pinned[p.File]
	if file == nil {
		opened, err := f.openPart(p.File)
		if err != nil {
			return nil, err
		}
		defer func() { _ = opened.Close() }() // nothing was written to it
		file = opened
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if p.Offset < 0 || p.Size < 0 || p.Size > size-p.Offset {
		return nil, fmt.Errorf("%s: %w: it has only %d bytes", path, errDamaged, size)
	}
	buf = slices.Grow(buf[:0], int(p.Size))[:p.Size]
	if _, err := file.ReadAt(buf, p.Offset); err != nil {
		return nil, err
	}
	if crc32.Checksum(buf, castagnoli) != p.Sum {
		return nil, fmt.Errorf("%s: %w: a checksum is wrong", path, errDamaged)
	}
	return buf, nil
}
