// Package vault keeps checkpoints in a folder, safe from a kill, a full disk and a
// second process.
//
// Each is a file named checkpoint-N.braid, and the highest N is the newest. It is
// written under another name, synced and renamed, and the one before it is kept.
package vault

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/braid/braid/internal/files/atomicfile"
)

const (
	namePattern = "checkpoint-%012d.braid"
	tempName    = "checkpoint.tmp"
	lockName    = "lock"
)

// Folder is a folder of checkpoints that this process has to itself.
type Folder struct {
	dir     string
	lock    io.Closer
	numbers []int64 // of its checkpoints, in order
}

var errInUse = errors.New("another run is using it")

// Open makes the folder if need be, and locks it until Close or the end of the
// process.
func Open(dir string) (*Folder, error) {
	f := &Folder{dir: dir}
	if err := f.open(); err != nil {
		f.Close()
		return nil, fmt.Errorf("the checkpoint folder %s: %w", dir, err)
	}
	return f, nil
}

func (f *Folder) open() (err error) {
	if err := atomicfile.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	if f.lock, err = lock(filepath.Join(f.dir, lockName)); err != nil {
		return err
	}
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		var number int64
		_, err := fmt.Sscanf(entry.Name(), namePattern, &number)
		if err == nil && entry.Name() == fmt.Sprintf(namePattern, number) {
			f.numbers = append(f.numbers, number)
		}
	}
	slices.Sort(f.numbers)
	return nil
}

// Close unlocks the folder.
func (f *Folder) Close() {
	if f.lock != nil {
		_ = f.lock.Close() // nothing was written to it
	}
}

func (f *Folder) path(number int64) string {
	return filepath.Join(f.dir, fmt.Sprintf(namePattern, number))
}

// File is a checkpoint that has been read and found whole.
type File struct {
	Path     string
	Size     int64
	Sections [][]byte
}

// Newest reads the newest checkpoint, and returns nil if there is none.
//
// It does not fall back on the one before by itself: messages that were
// acknowledged since that one would be lost without a word.
func (f *Folder) Newest() (*File, error) {
	if len(f.numbers) == 0 {
		return nil, nil
	}
	path := f.path(f.numbers[len(f.numbers)-1])
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sections, err := Decode(data)
	if errors.Is(err, errDamaged) && len(f.numbers) > 1 {
		return nil, fmt.Errorf("checkpoint %s: %w: remove it to go on from the one before, "+
			"if the sources can give again what came after that", path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", path, err)
	}
	return &File{path, int64(len(data)), sections}, nil
}

// Write adds a checkpoint, and returns its size. After an error the folder holds
// what it held before.
func (f *Folder) Write(sections [][]byte) (size int64, err error) {
	number := int64(1)
	if len(f.numbers) > 0 {
		number = f.numbers[len(f.numbers)-1] + 1
	}
	path, temp := f.path(number), filepath.Join(f.dir, tempName)
	size, err = writeSynced(temp, sections)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err == nil {
		err = atomicfile.SyncFolder(f.dir)
	}
	if err != nil {
		_ = os.Remove(temp) // to give a full disk its room back
		return 0, fmt.Errorf("writing checkpoint %s: %w", path, err)
	}
	f.numbers = append(f.numbers, number)
	for len(f.numbers) > 2 {
		_ = os.Remove(f.path(f.numbers[0])) // one that stays does no harm, and the next run tries again
		f.numbers = f.numbers[1:]
	}
	return size, nil
}

func writeSynced(path string, sections [][]byte) (size int64, err error) {
	// The state may hold anything that the streams do, so only its owner may read it.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	size, err = Encode(file, sections)
	if err == nil {
		err = file.Sync()
	}
	return size, errors.Join(err, file.Close())
}
