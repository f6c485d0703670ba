package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/stamp"
)

// Explain adds to the error of a bad row the options that would get past it.
func (r *Reader) Explain(err error) error {
	l := r.layout()
	first := l != nil && r.row.line <= l.firstLine
	if first && l.names != nil && !hasValue(&r.row) {
		for row := range r.sample() {
			if hasValue(row) {
				return notData{err, r.row.text, row.line}
			}
		}
	}
	if first && !strings.Contains(err.Error(), "the option") {
		return fmt.Errorf("%w; if the table begins elsewhere, give the option source.HeaderLine or source.DataLine", err)
	}
	if first {
		return fmt.Errorf("%w; the option source.OnBadRow skips such rows, and source.DataLine says where the table begins", err)
	}
	return fmt.Errorf("%w; the option source.OnBadRow skips such rows", err)
}

func hasValue(r *row) bool {
	return slices.ContainsFunc(r.cells, func(s string) bool { return stamp.Classify(strings.TrimSpace(s)) > stamp.Text })
}

// notData is the error of a first row that holds only text, above rows of values.
type notData struct {
	cause error
	text  string
	next  int // the line of the first values
}

func (n notData) Unwrap() error { return n.cause }

func (n notData) Error() string {
	// The cause's own advice is for a cell of data.
	cause, _, _ := strings.Cut(n.cause.Error(), " (if it ")
	cause, _, _ = strings.Cut(cause, ": if it ")
	return fmt.Sprintf("%s; %s may be a row of units or widths: give the option source.DataLine(%d)", cause, quote(n.text), n.next)
}

// ClockChange says whether a step back could come from clocks that went back.
type ClockChange int

// The verdicts on a step back.
const (
	NoChange       ClockChange = iota
	PossibleChange             // but the file may as well run newest first
	LikelyChange
)

// ClockChange judges a step back of the index. Only times that have no zone can
// show one because the clocks changed.
func (r *Reader) ClockChange(from, to event.Index) ClockChange {
	first, zoneless := r.index.parser.Zoneless()
	step := time.Duration(from - to)
	hour := to.Time().Hour()
	night := hour == 23 || hour <= 3
	switch {
	case !zoneless || step <= 0 || step > time.Hour || !night && step < 30*time.Minute:
		return NoChange
	case from.Time().Unix() == first.Unix():
		return PossibleChange
	}
	return LikelyChange
}
