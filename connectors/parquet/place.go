package parquet

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
)

// position is what a checkpoint holds of a source. Its zero value is the start.
type position struct {
	Part int    // the number of the file among those listed
	Name string // that file's, without its folder, so that the data can be moved
	Row  int64  // the next of that file

	Sum        uint32 // see [table.sum]
	EarlierSum uint32 // of the names and sizes of the files before it
}

// headSize is how much of a file's start goes into its sum.
const headSize = 64 << 10

// sum tells the file from another without reading it through. It covers the first
// bytes and the footer, which has the size, the least and the greatest value of
// each column in each row group.
func (t *table) sum() (uint32, error) {
	var end [8]byte
	if _, err := t.file.ReadAt(end[:], t.size-8); err != nil {
		return 0, err
	}
	footer := int64(binary.LittleEndian.Uint32(end[:])) + 8
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.MultiReader(io.NewSectionReader(t.file, 0, headSize), io.NewSectionReader(t.file, t.size-footer, footer)))
	return sum.Sum32(), err
}

// addTo extends a position's EarlierSum by p.
func (p part) addTo(sum uint32) uint32 {
	return crc32.Update(sum, crc32.IEEETable, fmt.Appendf(nil, "%q %d", filepath.Base(p.path), p.size))
}

const startAfresh = "put it back, or start afresh with an empty checkpoint folder"

// checkListing fails unless the files up to the position's are those that were
// there. Files after it may have been added.
func (at position) checkListing(parts []part) error {
	if at.Name == "" {
		return nil
	}
	if at.Part < 0 || at.Part >= len(parts) || filepath.Base(parts[at.Part].path) != at.Name {
		return fmt.Errorf("the input has changed since the checkpoint, when file number %d was %s: %s", at.Part+1, at.Name, startAfresh)
	}
	var sum uint32
	for _, p := range parts[:at.Part] {
		sum = p.addTo(sum)
	}
	if sum != at.EarlierSum {
		return fmt.Errorf("a file before %s has changed since the checkpoint: %s", parts[at.Part].path, startAfresh)
	}
	return nil
}
