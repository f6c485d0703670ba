package rolling

import "github.com/braid/braid/event"

// State is what a checkpoint holds of a [Writer].
type State struct {
	// ID names the hidden folder.
	ID string `checkpoint:"ID"`
	// Running says that the stream has begun and not ended, so the hidden folder must exist.
	Running bool `checkpoint:"Running"`
	// Ended counts the drafts that have been ended, and so is the serial of the open one.
	Ended int64 `checkpoint:"Ended"`
	// Whole lists the last of those, which may have yet to be published.
	Whole []whole `checkpoint:"Whole"`
	// Last is the last of all, after which the next of its name is numbered.
	Last whole `checkpoint:"Last"`
	// Open has no name if no draft is open.
	Open open `checkpoint:"Open"`
}

// whole is a draft that has been ended.
type whole struct {
	Serial int64  `checkpoint:"Serial"`
	Name   string `checkpoint:"Name"`
	Number int    `checkpoint:"Number"` // the lowest that it may get
}

// open is the draft that rows are added to.
type open struct {
	Name    string      `checkpoint:"Name"`
	Through event.Index `checkpoint:"Through"` // the last index of its period
	Columns string      `checkpoint:"Columns"`
	Size    int64       `checkpoint:"Size"` // as its format counts
	Kept    extent      `checkpoint:"Kept"` // of the draft, or of its journal if it has one
}

// extent is the bytes that a file has been given.
type extent struct {
	Length int64  `checkpoint:"Length"`
	CRC    uint32 `checkpoint:"CRC"`
}
