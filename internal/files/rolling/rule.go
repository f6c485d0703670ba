package rolling

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/braid/braid/event"
)

// Periods returns the name of the file for an index, and the first index of the next period.
type Periods = func(at event.Index) (name string, end event.Index)

// Rule says when a new file begins. Its methods are the sinks' options, and each takes
// the option's name for its errors. The zero value does not roll.
type Rule struct {
	periods Periods
	byClock string // the option, if the periods need a stream of times
	size    int64
	rolls   bool
	err     error
}

// Rolls reports whether any option was given.
func (r *Rule) Rolls() bool { return r.rolls }

// Err returns what is wrong with the options.
func (r *Rule) Err() error { return r.err }

// By begins a file with each period.
func (r *Rule) By(option string, periods Periods) {
	r.require(option, periods != nil, "the function is nil")
	r.require(option, r.periods == nil, "give only one of RollHourly, RollDaily and RollBy")
	r.periods = periods
}

// ByClock begins a file with each hour or day of a zone, and names it by a layout of package time.
func (r *Rule) ByClock(option string, unit time.Duration, zone *time.Location, layout string) {
	r.require(option, zone != nil, "the zone is nil: give time.UTC or one from time.LoadLocation")
	if err := checkName(time.Unix(0, 0).UTC().Format(layout)); err != nil {
		r.require(option, false, fmt.Sprintf("by the layout %q, %v", layout, err))
	}
	r.By(option, clock{int64(unit / time.Second), zone, layout}.period)
	r.byClock = option
}

// AtSize ends a file once it has so many bytes.
func (r *Rule) AtSize(option string, bytes int64) {
	r.require(option, bytes > 0, fmt.Sprintf("the size is %d, but must be positive", bytes))
	r.size = bytes
}

func (r *Rule) require(option string, ok bool, problem string) {
	r.rolls = true
	if !ok {
		r.err = errors.Join(r.err, errors.New(option+": "+problem))
	}
}

// Check fails if the rule does not fit a stream of that kind.
func (r *Rule) Check(kind event.Kind) error {
	if r.byClock != "" && kind != event.Times && kind != event.Unknown {
		return fmt.Errorf("%s needs a stream of times, but the index is %v: use RollBy or RollAtSize", r.byClock, kind)
	}
	return nil
}

// at returns the folder and the periods of a sink's path. With no periods of the
// user's, the path is that of the first file.
func (r *Rule) at(path string) (folder string, periods Periods) {
	if r.periods != nil {
		return path, r.periods
	}
	return filepath.Dir(path), func(event.Index) (string, event.Index) {
		_, name := filepath.Split(path)
		return name, math.MaxInt64
	}
}
