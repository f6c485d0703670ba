package vault

import (
	"fmt"
	"hash/crc32"
	"sync"
)

// readAhead is how many requests are under way at once, to hide a remote store's latency.
const readAhead = 16

// PartReader reads some parts in their order. It gets each file once, before it is needed, and
// lets go of it after its last part.
type PartReader struct {
	vault   *Vault
	parts   []Part
	files   map[int64]*download
	order   []*download // by their first parts
	begun   int         // how many of those
	running sync.WaitGroup
}

type download struct {
	number int64
	place  int // in order
	parts  int // those still to be read
	done   chan struct{}
	data   []byte
	err    error
}

// ReadParts returns a PartReader, which must be closed.
func (v *Vault) ReadParts(parts []Part) *PartReader {
	r := &PartReader{vault: v, parts: parts, files: map[int64]*download{}}
	for _, p := range parts {
		if p.File == 0 {
			continue
		}
		if r.files[p.File] == nil {
			d := &download{number: p.File, place: len(r.order), done: make(chan struct{})}
			r.files[p.File], r.order = d, append(r.order, d)
		}
		r.files[p.File].parts++
	}
	return r
}

// Next returns the bytes of the next part, which must not be changed.
func (r *PartReader) Next() ([]byte, error) {
	p := r.parts[0]
	r.parts = r.parts[1:]
	if p.File == 0 {
		return p.Data, nil
	}
	d := r.files[p.File]
	for ; r.begun < min(d.place+readAhead, len(r.order)); r.begun++ {
		next := r.order[r.begun]
		r.running.Go(func() {
			defer close(next.done)
			next.data, next.err = r.vault.getPart(next.number)
		})
	}
	if <-d.done; d.err != nil {
		return nil, d.err
	}
	data := d.data
	if d.parts--; d.parts == 0 {
		d.data = nil
	}
	if p.Offset < 0 || p.Size < 0 || p.Size > int64(len(data))-p.Offset {
		return nil, fmt.Errorf("%s: %w: it has only %d bytes", Path(r.vault.store, partFile.name(p.File)), errDamaged, len(data))
	}
	data = data[p.Offset:][:p.Size:p.Size]
	if crc32.Checksum(data, castagnoli) != p.Sum {
		return nil, fmt.Errorf("%s: %w: a checksum is wrong", Path(r.vault.store, partFile.name(p.File)), errDamaged)
	}
	return data, nil
}

// Close waits for the requests under way.
func (r *PartReader) Close() { r.running.Wait() }

func (v *Vault) getPart(number int64) ([]byte, error) {
	data, err := v.get(partFile.name(number))
	if err != nil {
		return nil, fmt.Errorf("it needs a file that cannot be read: %w", err)
	}
	return data, nil
}
