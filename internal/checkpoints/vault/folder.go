// Package vault keeps checkpoints in a folder, safe from a kill, a full disk and a
// second process.
//
// Each is a file named checkpoint-N.braid, and the highest N is the newest. It is
// written under another name, synced and renamed, and the one before it is kept. The keys of
// large states lie in files beside it; see parts.go.
package vault

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/braid/braid/internal/files/atomicfile"
)

const (
	namePattern = "checkpoint-%012d.braid"
	// An opening follows checkpoint N; see [Folder.WriteOpening].
	openingPattern = "opening-%012d.braid"
	tempName       = "checkpoint.tmp"
	lockName       = "lock"
)

// Folder is a folder of checkpoints that this process has to itself.
type Folder struct {
	dir     string
	lock    io.Closer
	numbers []int64 // of its checkpoints, in order
	parts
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

// Look opens a folder only to read it, without the lock. One that does not exist is empty.
func Look(dir string) (*Folder, error) {
	f := &Folder{dir: dir}
	if err := f.list(); err != nil && !errors.Is(err, fs.ErrNotExist) {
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
	return f.list()
}

func (f *Folder) list() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if number, is := numberIn(entry.Name(), namePattern); is {
			f.numbers = append(f.numbers, number)
		}
		if number, is := numberIn(entry.Name(), partPattern); is {
			f.files, f.lastFile = append(f.files, number), max(f.lastFile, number)
		}
	}
	slices.Sort(f.numbers)
	return nil
}

func numberIn(name, pattern string) (number int64, is bool) {
	_, err := fmt.Sscanf(name, pattern, &number)
	return number, err == nil && name == fmt.Sprintf(pattern, number)
}

// Close unlocks the folder.
func (f *Folder) Close() {
	f.discardUnsynced()
	for _, file := range f.pinned {
		_ = file.Close() // nothing was written to it
	}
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
	Version  int
	Sections [][]byte
}

// Newest reads the newest checkpoint, and returns nil if there is none.
//
// It does not fall back on the one before by itself: messages that were
// acknowledged since that one would be lost without a word.
func (f *Folder) Newest() (*File, error) {
	if len(f.numbers) == 0 || f.pinnedFile != nil {
		return f.pinnedFile, nil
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
	return &File{path, int64(len(data)), versionOf(data), sections}, nil
}

// Write adds a checkpoint that needs some files of parts, and returns how many bytes were
// written for it. After an error the folder holds what it held before.
func (f *Folder) Write(sections [][]byte, needs []int64) (size int64, err error) {
	number := f.newest() + 1
	size, err = f.write(f.path(number), sections)
	if err != nil {
		return 0, err
	}
	// A file that cannot be removed does no harm, and the next run tries again.
	_ = os.Remove(f.openingPath())
	f.numbers = append(f.numbers, number)
	for len(f.numbers) > 2 {
		_ = os.Remove(f.path(f.numbers[0]))
		f.numbers = f.numbers[1:]
	}
	f.keepOnly(needs)
	return size, nil
}

func (f *Folder) newest() int64 {
	if len(f.numbers) == 0 {
		return 0
	}
	return f.numbers[len(f.numbers)-1]
}

func (f *Folder) openingPath() string {
	return filepath.Join(f.dir, fmt.Sprintf(openingPattern, f.newest()))
}

// WriteOpening is Write for what a changed program adds to the newest checkpoint. That keeps its
// place, so the program before can still go on from there.
func (f *Folder) WriteOpening(sections [][]byte) error {
	_, err := f.write(f.openingPath(), sections)
	return err
}

// Opening reads what WriteOpening has written since the newest checkpoint, or returns nil.
func (f *Folder) Opening() (*File, error) {
	path := f.openingPath()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	sections, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", path, err)
	}
	return &File{path, int64(len(data)), versionOf(data), sections}, nil
}

func (f *Folder) write(path string, sections [][]byte) (size int64, err error) {
	temp := filepath.Join(f.dir, tempName)
	inParts, err := f.syncParts()
	if err == nil {
		size, err = writeSynced(temp, sections)
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err == nil {
		f.unsynced = nil // a checkpoint may now need them
		err = atomicfile.SyncFolder(f.dir)
	}
	if err != nil {
		_ = os.Remove(temp) // to give a full disk its room back
		f.discardUnsynced()
		return 0, fmt.Errorf("writing checkpoint %s: %w", path, err)
	}
	return size + inParts, nil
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
