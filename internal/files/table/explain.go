package table

import (
	"fmt"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/syntax"
)

// Explain adds to the error of a bad row the options that would get past it.
func (r *Reader) Explain(err error) error {
	r.fill()
	if other := r.blameOtherTable(); other != nil {
		return other
	}
	l, row := &r.dialect.Layout, &r.rows.Row
	first := !r.config.JSON && row.Line <= l.FirstLine
	if first && l.Names != nil && len(row.Cells) > 0 && !dialect.HasValue(row.Cells) {
		for below := range r.head().Sample() {
			if dialect.HasValue(below.Cells) {
				return notData{err, row.Text, below.Line}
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
	return fmt.Sprintf("%s; %s may be a row of units or widths: give the option source.DataLine(%d)", cause, syntax.Quote(n.text), n.next)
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
