package vault

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/braid/braid/internal/files/atomicfile"
)

const (
	runLockName   = "lock"       // held for a whole run; see OpenAlone
	writeLockName = "write.lock" // held while a write tests its condition
	tempSuffix    = ".tmp"
)

// Folder is a [Store] on a disk.
type Folder string

var (
	errInUse    = errors.New("another run is using it")
	versionSeed = maphash.MakeSeed()
)

// A version never leaves the process, so it can be a hash with the process's seed.
func versionOfData(data []byte) string {
	return strconv.FormatUint(maphash.Bytes(versionSeed, data), 36)
}

func (f Folder) String() string { return string(f) }

func (f Folder) path(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("the name %q: %w", name, err)
	}
	return filepath.Join(string(f), local), nil
}

// Get implements [Store].
func (f Folder) Get(_ context.Context, name string) ([]byte, string, error) {
	path, err := f.path(name)
	if err != nil {
		return nil, "", err
	}
	data, err := os.ReadFile(path)
	return data, versionOfData(data), err
}

// Put implements [Store]. It writes under another name, syncs and renames.
func (f Folder) Put(ctx context.Context, name string, data []byte, version string) (string, error) {
	path, err := f.path(name)
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(path)
	if err := atomicfile.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	// A state may hold anything that the streams do. This makes a file that only its owner may read.
	temp, err := os.CreateTemp(dir, filepath.Base(path)+".*"+tempSuffix)
	if err != nil {
		return "", err
	}
	if _, err = temp.Write(data); err == nil {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = replace(ctx, temp.Name(), path, version)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // to give a full disk its room back
		return "", err
	}
	return versionOfData(data), atomicfile.SyncFolder(dir)
}

// replace renames a file, if the one at its new path is at a version.
func replace(ctx context.Context, from, to, version string) error {
	held, err := awaitLock(ctx, filepath.Join(filepath.Dir(to), writeLockName))
	if err != nil {
		return err
	}
	defer func() { _ = held.Close() }() // nothing was written to it
	found := ""
	if data, err := os.ReadFile(to); err == nil {
		found = versionOfData(data)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if found != version {
		return ErrConflict
	}
	return os.Rename(from, to)
}

// awaitLock waits for a lock that others hold only for a moment, unless they are frozen.
func awaitLock(ctx context.Context, path string) (io.Closer, error) {
	const patience = 30 * time.Second
	began := time.Now()
	for pause := 20 * time.Microsecond; ; pause = min(2*pause, 100*time.Millisecond) {
		held, err := lock(path)
		switch {
		case !errors.Is(err, errInUse):
			return held, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case time.Since(began) > patience:
			return nil, fmt.Errorf("another process has held %s for %v", path, patience)
		}
		time.Sleep(pause)
	}
}

// List implements [Store].
func (f Folder) List(_ context.Context, folder string) (names []string, err error) {
	path, err := f.path(folder)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Delete implements [Store].
func (f Folder) Delete(_ context.Context, name string) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// lockForRun makes the folder if need be, and keeps other runs out until the lock is closed or
// the process ends.
func (f Folder) lockForRun() (io.Closer, error) {
	if err := atomicfile.MkdirAll(string(f), 0o777); err != nil {
		return nil, err
	}
	return lock(filepath.Join(string(f), runLockName))
}
