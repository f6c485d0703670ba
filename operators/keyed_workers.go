package operators

import (
	"sync/atomic"

	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// smallBatch is the fewest events that are worth waking workers for.
const smallBatch = 64

// shareOut sorts the rows that were added to groups, and has up to a number of
// workers do each group once. A few rows are done on the caller's goroutine.
func shareOut(groups *keyed.Groups, workers int, do func(keyed.Group) error) error {
	groups.Sort()
	work := func(int) error {
		for some := groups.Claim(workers); len(some) > 0; some = groups.Claim(workers) {
			for _, g := range some {
				if err := do(g); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if workers == 1 || len(groups.Rows) < smallBatch {
		return work(0)
	}
	return stage.Parallel(min(workers, groups.Len()), work)
}

// shareRows has up to a number of workers do light work on n rows, a range at a time.
func shareRows(n, workers int, do func(from, to int)) error {
	const rows = 512 // in a range
	if workers == 1 || n < 4*rows {
		do(0, n)
		return nil
	}
	var claimed atomic.Int64
	return stage.Parallel(min(workers, n/rows), func(int) error {
		for {
			from := int(claimed.Add(rows)) - rows
			if from >= n {
				return nil
			}
			do(from, min(from+rows, n))
		}
	})
}
