package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/braid/braid/internal/files/atomicfile"
)

// stopName is a file that names the checkpoint at which the last run stopped. It is
// absent while a run may go past that.
const stopName = "stopped"

func (f *Folder) stopText() string {
	if len(f.numbers) == 0 {
		return ""
	}
	return filepath.Base(f.path(f.numbers[len(f.numbers)-1])) + "\n"
}

// MarkStop records that the run did nothing after its newest checkpoint. If that
// fails, the next run only takes this one for killed.
func (f *Folder) MarkStop() {
	_ = os.WriteFile(filepath.Join(f.dir, stopName), []byte(f.stopText()), 0o600)
}

// TakeStop reports whether the last run stopped at the newest checkpoint, and removes
// the record for good.
func (f *Folder) TakeStop() (stopped bool, err error) {
	path := filepath.Join(f.dir, stopName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		err = os.Remove(path)
	}
	if err == nil {
		err = atomicfile.SyncFolder(f.dir)
	}
	if err != nil {
		return false, fmt.Errorf("the checkpoint folder %s: %w", f.dir, err)
	}
	return string(text) == f.stopText(), nil
}
