// Package vault keeps checkpoints in a store, safe from a kill, a full disk and a
// second process.
//
// Each is a file named checkpoint-N.braid, and the keys of large states lie in files beside it;
// see parts.go. A checkpoint counts once the head names it; see head.go. The one before is kept.
package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Vault is one run's hold on a store. Only its parts may be written from several goroutines.
type Vault struct {
	ctx   context.Context
	store Store
	lock  io.Closer // set if no other run can open the store
	owner string

	head    head
	version string // the head's; empty if there is none

	checkpoints    []int64 // the last two that count
	lastCheckpoint int64   // the last number that a checkpoint or an opening was given
	untidy         int     // how many times in a row Tidy has failed
	leftOver       []string
	isFormat1      bool // the newest is
	buffer         []byte

	needs, needed []int64 // the files of parts of the newest checkpoint, and of the one before

	mu       sync.Mutex // guards the fields below
	files    []file     // all that are known
	lastPart int64
	uploads

	pinned map[string][]byte // see Pin
}

func newVault(ctx context.Context, s Store) *Vault {
	v := &Vault{ctx: ctx, store: s, owner: rand.Text()}
	v.init()
	return v
}

// Open opens a store for a run. If another may be writing to it, that one is fenced at once, or it could
// remove what this one is loading. Otherwise nothing changes until [Vault.TakeOver].
func Open(ctx context.Context, s Store) (*Vault, error) {
	v := newVault(ctx, s)
	err := v.readHead()
	if err == nil && v.mayHaveOwner() {
		err = v.fence()
	}
	if err == nil {
		err = v.list()
	}
	if err != nil {
		return nil, v.wrap(err)
	}
	return v, nil
}

// OpenAlone is Open for a run that leaves a folder to one that is using it. It locks the folder until Close.
func OpenAlone(ctx context.Context, f Folder) (v *Vault, err error) {
	v = newVault(ctx, f)
	if v.lock, err = f.lockForRun(); err != nil {
		return nil, v.wrap(err)
	}
	if err := v.Refresh(); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// Look opens a store only to read it, after a [Vault.Refresh].
func Look(ctx context.Context, s Store) *Vault {
	v := newVault(ctx, s)
	v.pinned = map[string][]byte{}
	return v
}

// Refresh finds out what the store holds.
func (v *Vault) Refresh() error {
	err := v.readHead()
	if err == nil {
		err = v.list()
	}
	if err != nil {
		return v.wrap(err)
	}
	return nil
}

func (v *Vault) wrap(err error) error {
	if _, is := v.store.(Folder); is {
		return fmt.Errorf("the checkpoint folder %v: %w", v.store, err)
	}
	return fmt.Errorf("the checkpoint store %v: %w", v.store, err)
}

func (v *Vault) list() error {
	names, err := v.store.List(v.ctx, ".")
	if err != nil {
		return err
	}
	v.files, v.leftOver = nil, nil
	highest := max(v.head.Next-1, 0)
	if v.head.Owner == v.owner {
		highest = v.lastCheckpoint
	}
	var all []int64
	for _, name := range names {
		if f, ok := parseName(name); ok {
			v.files, highest = append(v.files, f), max(highest, f.number)
			if f.kind == checkpointFile {
				all = append(all, f.number)
			}
		} else if isLeftOver(name) {
			v.leftOver = append(v.leftOver, name)
		}
	}
	v.lastCheckpoint, v.lastPart = highest, highest
	slices.Sort(all)
	if all, err = v.committed(all); err != nil {
		return err
	}
	v.checkpoints = all[max(0, len(all)-2):]
	return nil
}

// committed returns those that count among the checkpoints that are there.
func (v *Vault) committed(all []int64) ([]int64, error) {
	if v.version == "" {
		return all, nil
	}
	// The release that wrote format 1 knows of no head, and may have gone on since that was written.
	if highest := last(all); highest > last(v.head.Checkpoints) {
		data, err := v.get(checkpointFile.name(highest))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if _, err := Decode(data); err == nil && versionOf(data) == 1 {
			return all, nil
		}
	}
	all = slices.DeleteFunc(all, func(number int64) bool { return !slices.Contains(v.head.Checkpoints, number) })
	if newest := last(v.head.Checkpoints); newest > 0 && len(all) == 0 {
		return nil, fmt.Errorf("%s is missing: put it back or, to start afresh, remove all the files: %w", checkpointFile.name(newest), fs.ErrNotExist)
	}
	return all, nil
}

func last(numbers []int64) int64 {
	if len(numbers) == 0 {
		return 0
	}
	return numbers[len(numbers)-1]
}

func (v *Vault) newest() int64 { return last(v.checkpoints) }

func (v *Vault) highest() int64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	return max(v.lastCheckpoint, v.lastPart)
}

// Outlast lets the writes from now on go on when the run's context ends. No stage may be running.
func (v *Vault) Outlast() { v.ctx = context.WithoutCancel(v.ctx) }

// Close waits for the writes under way, and unlocks the store.
func (v *Vault) Close() {
	v.running.Wait()
	if v.lock != nil {
		// No other run has seen them, or can.
		_ = v.remove(func(f file) bool { return f.kind == partFile && slices.Contains(v.uncommitted, f.number) })
		_ = v.lock.Close() // nothing was written to it
	}
}

// File is a checkpoint that has been read and found whole.
type File struct {
	Path     string
	Size     int64
	Version  int
	Sections [][]byte
	data     []byte
}

// Newest reads the newest checkpoint, and returns nil if there is none.
//
// It does not fall back on the one before by itself: messages that were
// acknowledged since that one would be lost without a word.
func (v *Vault) Newest() (*File, error) {
	if v.newest() == 0 {
		return nil, nil
	}
	f, err := v.read(checkpointFile.name(v.newest()))
	if errors.Is(err, errDamaged) && len(v.checkpoints) > 1 {
		return nil, fmt.Errorf("%w: remove it to go on from the one before, if the sources can give again what came after that", err)
	}
	v.isFormat1 = f != nil && f.Version == 1
	return f, err
}

// Opening reads what WriteOpening has written since the newest checkpoint, or returns nil.
func (v *Vault) Opening() (*File, error) {
	if !v.isAtHead() || v.head.Opening == 0 {
		return nil, nil
	}
	return v.read(openingFile.name(v.head.Opening))
}

func (v *Vault) read(name string) (*File, error) {
	data, err := v.get(name)
	var sections [][]byte
	if err == nil {
		sections, err = Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", Path(v.store, name), err)
	}
	return &File{Path(v.store, name), int64(len(data)), versionOf(data), sections, data}, nil
}

func (v *Vault) get(name string) ([]byte, error) {
	if data, ok := v.pinned[name]; ok {
		return data, nil
	}
	data, _, err := v.store.Get(v.ctx, name)
	return data, err
}

// Pin reads the newest checkpoint and some files of parts into memory, since the run that owns the store may
// remove them. The files that it got stay there after an error, so that another attempt has less to do.
func (v *Vault) Pin(newest *File, parts []int64) error {
	data := make([][]byte, len(parts))
	var readers errgroup.Group
	readers.SetLimit(readAhead)
	for i, number := range parts {
		readers.Go(func() (err error) { data[i], err = v.getPart(number); return err })
	}
	err := readers.Wait()
	v.pinned = map[string][]byte{checkpointFile.name(v.newest()): newest.data}
	for i, number := range parts {
		if data[i] != nil {
			v.pinned[partFile.name(number)] = data[i]
		}
	}
	return err
}

// Needs notes the files of parts that the newest checkpoint needs, once it has been read.
func (v *Vault) Needs(parts []int64) { v.needs = parts }

// Write adds a checkpoint that needs some files of parts, and returns how many bytes were written for it.
func (v *Vault) Write(sections [][]byte, needs []int64) (size int64, err error) {
	size, err = v.commit(checkpointFile, sections, func(number int64) head {
		return head{Checkpoints: append(slices.Clone(v.checkpoints[max(0, len(v.checkpoints)-1):]), number)}
	})
	if err == nil {
		v.checkpoints, v.needed, v.needs = v.head.Checkpoints, v.needs, needs
	}
	return size, err
}

// WriteOpening is Write for what a changed program adds to the newest checkpoint. That keeps its
// place, so the program before can still go on from there.
func (v *Vault) WriteOpening(sections [][]byte) error {
	_, err := v.commit(openingFile, sections, func(number int64) head { return head{Checkpoints: v.checkpoints, Opening: number} })
	return err
}

// commit writes a file and the parts that wait, and then the head that makes them count.
func (v *Vault) commit(k kind, sections [][]byte, next func(number int64) head) (size int64, err error) {
	v.lastCheckpoint++
	f := file{k, v.lastCheckpoint}
	v.files = append(v.files, f)
	v.buffer = Append(v.buffer[:0], sections)
	v.uploadPending()
	v.upload(f, v.buffer)
	if size, err = v.awaitUploads(); err == nil {
		v.uncommitted = nil // even after an error the head may name them
		err = v.writeHead(v.ctx, next(f.number))
	}
	if err != nil {
		return 0, fmt.Errorf("writing checkpoint %s: %w", Path(v.store, f.String()), err)
	}
	return size, nil
}

// Tidy removes what neither of the last two checkpoints needs, after a Write. A former owner may be doing so too,
// but it knows only of files that its own last checkpoints did not need, and so no later one does.
//
// A file that stays does no harm. But it returns an error once that goes on, as the store would grow for ever.
func (v *Vault) Tidy() error {
	const patience = 20
	err := v.remove(func(f file) bool {
		switch f.kind {
		case checkpointFile:
			return !slices.Contains(v.checkpoints, f.number)
		case partFile:
			return !slices.Contains(v.needs, f.number) && !slices.Contains(v.needed, f.number)
		}
		return true
	})
	for _, name := range v.leftOver {
		_ = v.store.Delete(v.ctx, name) // the next run tries again
	}
	v.leftOver = nil
	if v.untidy++; err == nil {
		v.untidy = 0
	}
	if v.untidy >= patience {
		return v.wrap(fmt.Errorf("old files could not be removed after each of %d checkpoints: %w", patience, err))
	}
	return nil
}

// remove removes some files, until that fails.
func (v *Vault) remove(unneeded func(file) bool) error {
	removers, failed := errgroup.WithContext(context.Background())
	removers.SetLimit(readAhead)
	for i, f := range v.files {
		if failed.Err() == nil && unneeded(f) {
			removers.Go(func() error {
				err := v.store.Delete(v.ctx, f.String())
				if err == nil {
					v.files[i] = file{}
				}
				return err
			})
		}
	}
	err := removers.Wait()
	v.files = slices.DeleteFunc(v.files, func(f file) bool { return f == file{} })
	return err
}
