package appendfile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/braid/braid/internal/files/atomicfile"
)

// The hidden files beside out.csv are named .out.csv.braid-*.
const (
	journalSuffix = ".journal" // after the name in the sink's mark
	cutsName      = "cuts"
	movingName    = "moving"
)

// beside returns the path of the hidden file with a name.
func (f *File) beside(name string) string {
	const longest = 200 // most systems allow 255 bytes in all
	dir, base := filepath.Split(f.path)
	if len(base) > longest {
		base = fmt.Sprintf("%x", sha256.Sum256([]byte(base)))
	}
	return dir + "." + base + ".braid-" + name
}

func (f *File) journalPath() string { return f.beside(f.mark.Own.Name + journalSuffix) }

// replace gives a hidden file new contents, all at once. Only one sink at a time writes
// each, so the temporary name is fixed, and kills leave no more than one behind.
func replace(path string, data []byte, mode fs.FileMode) error {
	temp, err := os.OpenFile(path+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err := errors.Join(err, atomicfile.Sync(temp), temp.Close()); err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	return atomicfile.SyncFolder(filepath.Dir(path))
}

// sweep removes the hidden files that speak of rows, for a file that has none. They
// are left from before it was removed. One that stays does no harm.
func (f *File) sweep() {
	dir, prefix := filepath.Split(f.beside(""))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, ours := strings.CutPrefix(entry.Name(), prefix)
		if !ours {
			continue
		}
		info, err := entry.Info()
		hasRecords := strings.HasSuffix(name, journalSuffix) && err == nil && info.Size() > emptyJournalSize
		if hasRecords || name == cutsName || name == movingName {
			_ = os.Remove(dir + entry.Name())
		}
	}
}
