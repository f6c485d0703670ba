package rolling

import (
	"io"

	"github.com/braid/braid/internal/base/untyped"
)

// Format writes one file at a time.
type Format interface {
	// Settle fixes the columns by the first values of a run, and describes them. A restored
	// draft that has other columns is ended as it is.
	Settle(first untyped.Slice) (columns string, err error)
	// Begin starts a file, or goes on with a restored one. The latter comes before Settle.
	Begin(Draft) error
	// Write adds at least one row of b, and stops once the size has reached the draft's
	// limit. Where that is must depend only on the rows. It returns the file's size.
	Write(b untyped.Batch) (rows int, size int64, err error)
	// Flush writes out all that a restored run needs in order to go on from here.
	Flush() error
	// End completes the file.
	End() error
}

// Draft is a file that is being written. Its writers are not buffered.
type Draft struct {
	Name  string
	Out   io.Writer
	Limit int64
	// Size is what Write last returned. It is positive only in a restored draft.
	Size int64

	// Journal is set under checkpoints, for a format that needs one.
	Journal io.Writer
	// Replay holds the journal so far, if the draft is restored. Out is then empty.
	Replay io.Reader
}
