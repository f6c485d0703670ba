package appendfile

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"os"
	"sync"
)

// pageSize divides the offsets at which a kill or a power cut can tear a write.
const pageSize = 4096

// record says, in a journal, that rows are written to the file. A later record with
// the same seq corrects it.
type record struct {
	seq  int64 // how many bytes the sink had written before
	at   span
	cuts int      // how many cuts the span allows for
	sums []uint32 // one for each of the span's pages

	planned bool   // the write has not begun
	boot    uint32 // see [thisBoot]
}

// recordHead is how a record begins on disk, in little-endian. Its sums follow, and
// then the checksum of all that.
type recordHead struct {
	Seq, Start, End int64
	Cuts, Boot      uint32
	Planned         bool
}

const recordHeadSize = 3*8 + 2*4 + 1

// pages parts s at each multiple of the page size.
func (s span) pages() iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := s.Start; start < s.End; {
			end := min(s.End, start-start%pageSize+pageSize)
			if !yield(span{start, end}) {
				return
			}
			start = end
		}
	}
}

// place says that the record is of rows, at an offset.
func (r *record) place(rows []byte, offset int64) {
	r.at, r.sums = span{offset, offset + int64(len(rows))}, nil
	for page := range r.at.pages() {
		r.sums = append(r.sums, crc32.ChecksumIEEE(rows[page.Start-offset:page.End-offset]))
	}
}

func (r *record) encode() []byte {
	// Neither call can fail, since the sizes are fixed.
	data, _ := binary.Append(nil, binary.LittleEndian, recordHead{r.seq, r.at.Start, r.at.End, uint32(r.cuts), r.boot, r.planned})
	data, _ = binary.Append(data, binary.LittleEndian, r.sums)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// decodeRecord returns the record at the start of data and its size, which is 0 if
// there is no whole one.
func decodeRecord(data []byte) (r record, size int) {
	var head recordHead
	size, err := binary.Decode(data, binary.LittleEndian, &head)
	if err != nil || head.Start < 0 {
		return record{}, 0
	}
	r = record{seq: head.Seq, at: span{head.Start, head.End}, cuts: int(head.Cuts), boot: head.Boot, planned: head.Planned}
	for range r.at.pages() {
		if len(data) < size+4 {
			return record{}, 0
		}
		r.sums = append(r.sums, binary.LittleEndian.Uint32(data[size:]))
		size += 4
	}
	if len(data) < size+4 || binary.LittleEndian.Uint32(data[size:]) != crc32.ChecksumIEEE(data[:size]) {
		return record{}, 0
	}
	return r, size + 4
}

// thisBoot tells this start of the system from others, or is 0 where nothing does.
// While it stays the same, what was written to a file is there, synced or not.
var thisBoot = sync.OnceValue(func() uint32 {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return crc32.ChecksumIEEE(id) // 0 for no bytes
})
