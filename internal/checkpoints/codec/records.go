package codec

import (
	"encoding/binary"
	"math"
)

// Records are a list of saved items of which a reader may pass over any, as it does with the
// keys that have been saved again since:
//
//	whether they share maps and slices
//	head
//	records
//	the layouts and the words: for each list, its length and its texts
//	for each record, twice its size, plus 1 if later ones may refer into it
//	8 bytes: where those lists begin

// Extent is memory that one record's state refers to, beyond what the initial state does.
type Extent struct {
	Start, End uintptr
	Record     int
}

// Batch is some records that have been saved.
type Batch struct {
	Shares bool // its records are events; see AppendShared

	Data    []byte
	Count   int
	Extents []Extent // only a user's states have any
	Err     error

	sizes []byte
}

// Encode saves what head puts, and then what record puts for the numbers below n. Either may be
// called twice. Unless bytes is 0, it stops once it has about so many. It uses the memory of the
// batch before.
func (b *Batch) Encode(head func(*Encoder), n, bytes int, record func(e *Encoder, i int)) {
	b.Count, b.Extents = n, b.Extents[:0]
	b.Data, b.Err = encode(b.Data[:0], func(e *Encoder) {
		e.apart = true
		e.flag(b.Shares)
		if b.Shares {
			e.shares = map[ref]int{}
		}
		head(e)
		b.sizes = b.sizes[:0]
		for i := 0; i < b.Count && e.err == nil; i++ {
			start, found := len(e.buf), len(e.found)
			e.founds = false
			record(e, i)
			size := len(e.buf) - start
			b.sizes = binary.AppendUvarint(b.sizes, uint64(size)<<1|uint64(bit(e.founds)))
			for _, r := range e.found[found:] {
				b.Extents = append(b.Extents, Extent{uintptr(r.start), r.end(), i})
			}
			switch {
			case bytes == 0 || e.second:
			case e.founds: // every batch saves what all keys share, so that must be a small part of it
				bytes += min(4*size, math.MaxInt32-bytes)
			case len(e.buf) >= bytes:
				b.Count = i + 1
			}
		}
		lists, words := len(e.buf), make([]string, len(e.words))
		for word, number := range e.words {
			words[number] = word
		}
		e.texts(e.layouts)
		e.texts(words)
		e.buf = binary.LittleEndian.AppendUint64(append(e.buf, b.sizes...), uint64(lists))
	})
}

func (e *Encoder) texts(all []string) {
	e.Len(len(all))
	for _, s := range all {
		e.text(s)
	}
}

func (d *Decoder) texts() (all []string) {
	for n := d.Len(); n > 0 && d.err == nil; n-- {
		all = append(all, d.text())
	}
	return all
}

// Records says how to read what [Batch.Encode] saved.
type Records struct {
	Count  int
	Head   func(*Decoder)
	Wanted func(i int) bool
	// Load reads a record. It is also given those that are not wanted, if others may refer
	// into them.
	Load func(d *Decoder, i int, wanted bool)
}

// DecodeRecords reads records, and reports whether any may refer into another.
func (v *Evolution) DecodeRecords(data []byte, r Records) (linked bool, err error) {
	const trailer = 8
	end := len(data) - trailer
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) > uint64(end) {
		return false, errCutOff
	}
	lists := int(binary.LittleEndian.Uint64(data[end:]))
	index := &Decoder{data: data[lists:end]}
	err = v.Decode(data[:lists], func(d *Decoder) {
		d.layouts, d.words = index.texts(), index.texts()
		d.sharing = d.flag()
		r.Head(d)
		for i := 0; i < r.Count && d.err == nil; i++ {
			entry, left := index.number(), len(d.data)
			size, founds := int(min(entry>>1, math.MaxInt32)), entry&1 == 1
			linked = linked || founds
			if wanted := r.Wanted(i); wanted || founds {
				r.Load(d, i, wanted)
			} else {
				d.take(size)
			}
			if index.err != nil || left-len(d.data) != size {
				d.Fail(errCutOff)
			}
		}
	})
	return linked, err
}
