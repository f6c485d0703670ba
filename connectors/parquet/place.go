package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// position is what a checkpoint holds of a source. Its zero value is the start.
type position struct {
	Part int    `checkpoint:"Part"` // the number of the file among those listed
	Name string `checkpoint:"Name"` // that file's, without its folder, so that the data can be moved
	Row  int64  `checkpoint:"Row"`  // the next of that file

	Sum        uint32 `checkpoint:"Sum"`        // see [sumFile]
	EarlierSum uint32 `checkpoint:"EarlierSum"` // of the names and sizes of the files before it
	// Footers is the sum of their footers, or 0 where a checkpoint does not have it.
	Footers uint32 `checkpoint:"Footers"`
}

// headSize is how much of the current file's start goes into its sum.
const headSize = 64 << 10

// sumFile tells a file from another without reading it through. It extends sum by so
// many of the first bytes and by the footer, which has the size, the least and the
// greatest value of each column in each row group.
func sumFile(sum uint32, file io.ReaderAt, size, head int64) (uint32, error) {
	var end [8]byte
	if size < int64(len(end)) {
		return sum, nil
	}
	if _, err := file.ReadAt(end[:], size-8); err != nil {
		return 0, err
	}
	footer := min(int64(binary.LittleEndian.Uint32(end[:]))+8, size)
	data, err := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, head), io.NewSectionReader(file, size-footer, footer)))
	return crc32.Update(sum, crc32.IEEETable, data), err
}

// sumParts is [sumFile] for one file after another.
func sumParts(parts []part, head int64) (sum uint32, _ error) {
	for _, p := range parts {
		file, err := os.Open(p.path)
		if err != nil {
			return 0, err
		}
		sum, err = sumFile(sum, file, p.size, head)
		if err := errors.Join(err, file.Close()); err != nil {
			return 0, err
		}
	}
	return sum, nil
}

// addTo extends a position's EarlierSum by p.
func (p part) addTo(sum uint32) uint32 {
	return crc32.Update(sum, crc32.IEEETable, fmt.Appendf(nil, "%q %d", filepath.Base(p.path), p.size))
}

const startAfresh = "put it back, or start afresh with an empty checkpoint folder"

// check fails unless the files up to the position's are those that were there. Files
// after it may have been added. It reads no rows.
func (at position) check(parts []part) error {
	if at.Name == "" {
		return nil
	}
	if at.Part < 0 || at.Part >= len(parts) || filepath.Base(parts[at.Part].path) != at.Name {
		return fmt.Errorf("the input has changed since the checkpoint, when file number %d was %s: %s", at.Part+1, at.Name, startAfresh)
	}
	earlier, current := parts[:at.Part], parts[at.Part]
	var listing uint32
	for _, p := range earlier {
		listing = p.addTo(listing)
	}
	footers, err := sumParts(earlier, 0)
	if err != nil {
		return err
	}
	if listing != at.EarlierSum || at.Footers != 0 && footers != at.Footers {
		return fmt.Errorf("a file before %s has changed since the checkpoint: %s", current.path, startAfresh)
	}
	sum, err := sumParts([]part{current}, headSize)
	if err != nil {
		return err
	}
	if sum != at.Sum {
		return fmt.Errorf("%s has changed since the checkpoint: %s", current.path, startAfresh)
	}
	return nil
}
