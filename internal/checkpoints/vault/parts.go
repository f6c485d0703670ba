package vault

import (
	"hash/crc32"
	"slices"
	"sync"
)

// A large state is saved in parts, so that a checkpoint can refer to those that have not
// changed. The parts that one stage writes for one checkpoint lie end to end in files,
// which are never changed afterwards, and are removed once no checkpoint needs them.

const (
	// smallPart is the most bytes that are not worth a file.
	smallPart = 16 << 10
	// fileSize is the most bytes in a file, unless one part has more.
	fileSize = 6 << 20
	// fullFiles is how many of those may be on their way to the store while stages fill more.
	fullFiles = 3
)

// Part says where some saved bytes are.
type Part struct {
	File   int64  `checkpoint:"file"` // 0 if they are Data
	Offset int64  `checkpoint:"offset"`
	Size   int64  `checkpoint:"size"`
	Sum    uint32 `checkpoint:"sum"` // their CRC-32C
	Data   []byte `checkpoint:"data"`
}

// uploads is the files of the next checkpoint.
type uploads struct {
	writers     []*PartWriter // those that have begun a file
	uncommitted []int64       // the files of parts
	spare       [][]byte      // the writers' buffers, to be used again
	idle        chan []byte   // a buffer, or nil, for each full file that may be sent now
	running     sync.WaitGroup
	size        int64
	err         error
}

func (u *uploads) init() {
	u.idle = make(chan []byte, fullFiles)
	for range fullFiles {
		u.idle <- nil
	}
}

// PartWriter writes one stage's parts for the next checkpoint. A stage stands still meanwhile, so
// its last file stays in memory until the checkpoint is written.
type PartWriter struct {
	vault   *Vault
	number  int64 // of its file; 0 until it needs one
	pending []byte
}

// NewParts returns a PartWriter.
func (v *Vault) NewParts() *PartWriter { return &PartWriter{vault: v} }

// Add writes a part, which may be the last. It keeps no hold on data. If a file cannot be
// written, the checkpoint fails.
func (w *PartWriter) Add(data []byte, last bool) Part {
	part := Part{Size: int64(len(data))}
	if last && w.number == 0 && len(data) <= smallPart {
		part.Data = slices.Clone(data)
		return part
	}
	v := w.vault
	part.Sum = crc32.Checksum(data, castagnoli)
	switch {
	case len(data) > fileSize: // not worth a copy
		part.File = v.newPartFile()
		v.upload(file{partFile, part.File}, data)
		return part
	case w.number == 0:
		w.begin()
	case len(w.pending)+len(data) > fileSize:
		f, full, next := file{partFile, w.number}, w.pending, <-v.idle
		v.running.Go(func() {
			v.upload(f, full)
			v.idle <- full[:0]
		})
		w.number, w.pending = v.newPartFile(), slices.Grow(next, fileSize)
	}
	if need := len(w.pending) + len(data); need > cap(w.pending) {
		w.pending = append(make([]byte, 0, min(2*need, fileSize)), w.pending...)
	}
	part.File, part.Offset = w.number, int64(len(w.pending))
	w.pending = append(w.pending, data...)
	return part
}

func (w *PartWriter) begin() {
	v := w.vault
	w.number = v.newPartFile()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.writers = append(v.writers, w)
	if last := len(v.spare) - 1; last >= 0 {
		w.pending, v.spare = v.spare[last], v.spare[:last]
	}
}

func (v *Vault) newPartFile() int64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.lastPart++
	v.files, v.uncommitted = append(v.files, file{partFile, v.lastPart}), append(v.uncommitted, v.lastPart)
	return v.lastPart
}

// upload writes a file, unless one has failed.
func (v *Vault) upload(f file, data []byte) {
	v.mu.Lock()
	err := v.err
	v.mu.Unlock()
	if err != nil {
		return
	}
	_, err = put(v.ctx, v.store, f.String(), data, "")
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.size += int64(len(data)); v.err == nil {
		v.err = err
	}
}

// uploadPending begins to write each writer's last file.
func (v *Vault) uploadPending() {
	for _, w := range v.writers {
		v.running.Go(func() { v.upload(file{partFile, w.number}, w.pending) })
		v.spare = append(v.spare, w.pending[:0])
	}
	v.writers = nil
}

// awaitUploads returns how many bytes were written since it was last called.
func (v *Vault) awaitUploads() (size int64, err error) {
	v.running.Wait()
	v.init() // few checkpoints have full files, so their buffers are let go
	size, v.size = v.size, 0
	return size, v.err
}
