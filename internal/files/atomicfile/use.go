package atomicfile

import (
	"fmt"
	"sync"
)

// Use is one sink's use of a path while its pipeline runs. A file that is replaced
// takes with it all that was appended, so in one process a path is used in only one of
// the two ways at a time.
type Use struct {
	path    string
	appends bool
	target  string // set while it is among the uses
}

var (
	usesMu sync.Mutex
	uses   = map[*Use]bool{}
)

// Replacing returns the use of a sink that will [Write] to path.
func Replacing(path string) *Use { return &Use{path: path} }

// Appending returns the use of a sink that will add to the file at path.
func Appending(path string) *Use { return &Use{path: path, appends: true} }

// Begin fails if the path is in use in the other way, or if a file that is to be
// replaced cannot be. Call it before the run's work is done. It may be called again.
func (u *Use) Begin() error {
	if u.target != "" {
		return nil
	}
	if !u.appends {
		if err := check(u.path); err != nil {
			return err
		}
	}
	target := Target(u.path)
	if target == "" {
		return nil
	}
	usesMu.Lock()
	defer usesMu.Unlock()
	for other := range uses {
		if other.target == target && other.appends != u.appends {
			return fmt.Errorf("one sink appends to %s and another replaces it, which would lose the appended rows: give each a path of its own", target)
		}
	}
	u.target, uses[u] = target, true
	return nil
}

// End gives the path up. It has the shape of a stage's Close.
func (u *Use) End(error) {
	usesMu.Lock()
	defer usesMu.Unlock()
	delete(uses, u)
}
