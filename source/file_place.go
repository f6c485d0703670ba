package source

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/braid/braid/internal/files/follow"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/table"
)

// filePlace is where a file source stands, as a checkpoint holds it.
type filePlace struct {
	// Sent counts the events that were emitted.
	Sent      int64 `checkpoint:"Sent"`
	Described bool  `checkpoint:"Described"`
	// Columns are those of the rows, if the file had to name them.
	Columns []string `checkpoint:"Columns"`
	// Memory is what the next file inherits: a header, and how cells are spelled.
	Memory table.Memory `checkpoint:"Memory"`

	// Done lists the stored files that were read to their end, and Current is the next.
	Done    []storedFile `checkpoint:"Done"`
	Current *storedFile  `checkpoint:"Current"`

	// Watch lists the followed files, and Parts says how far each has been read.
	Watch *follow.State `checkpoint:"Watch"`
	Parts []partPlace   `checkpoint:"Parts"`
}

// storedFile is how far a stored file was read, and what it was like then.
type storedFile struct {
	Name     string      `checkpoint:"Name"`
	Size     int64       `checkpoint:"Size"`
	Modified int64       `checkpoint:"Modified"`
	At       lines.Place `checkpoint:"At"`
}

// partPlace is how far a followed file was read.
type partPlace struct {
	// Begun says that its header was read. If not, At is where its rows are to begin.
	Begun  bool         `checkpoint:"Begun"`
	At     lines.Place  `checkpoint:"At"`
	Memory table.Memory `checkpoint:"Memory"`
	// Unfinished says that its half-written last line has been reported.
	Unfinished bool `checkpoint:"Unfinished"`
}

// params lists the options that affect what is read, so that a checkpoint made
// with others is refused.
func (f *file) params() string {
	settings := setFields("", reflect.ValueOf(f.table))
	if f.sort {
		settings = append(settings, "Sort=true")
	}
	if f.startsRecord != nil {
		settings = append(settings, "Multiline=true")
	}
	return strings.Join(settings, " ")
}

// setFields lists the exported fields of a struct that are not zero, as Name=value.
// A field that is added later thus leaves the list as it was.
func setFields(prefix string, v reflect.Value) []string {
	var set []string
	for field, value := range v.Fields() {
		switch {
		case !field.IsExported() || value.IsZero():
		case value.Kind() == reflect.Struct:
			set = append(set, setFields(prefix+field.Name+".", value)...)
		default:
			set = append(set, fmt.Sprintf("%s%s=%v", prefix, field.Name, value))
		}
	}
	return set
}
