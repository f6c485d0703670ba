package stamp

import (
	"iter"
	"slices"
	"strings"

	"github.com/braid/braid/event"
)

// Glance is what one time says, read with no rows around it.
type Glance struct {
	At event.Index
	// Exact says that it is the same moment in any zone.
	Exact bool
	// Range says that it is a range of times, from Start to At.
	Range bool
	Start event.Index
}

// GlanceAt reads one time, which may stand in several cells under a name.
func GlanceAt(c Config, name string, cells ...string) (Glance, error) {
	return glance(c, Stated(c, name), name, cells, nil)
}

// GlanceWithZone is [GlanceAt] for a time whose zone is in a cell of its own.
func GlanceWithZone(c Config, zone string, cells ...string) (Glance, error) {
	n := Stated(c, "")
	n.Extras = []Extra{Zone}
	return glance(c, n, "", cells, []string{zone})
}

func glance(c Config, n Notation, name string, cells, extras []string) (Glance, error) {
	n, err := Detect(c, n, Column{Name: name, Cells: func(bool) iter.Seq[string] {
		return slices.Values([]string{strings.Join(cells, " ")})
	}})
	if err != nil {
		return Glance{}, err
	}
	cells = slices.Concat(cells, extras)
	c.RangeStart = false
	p := New(c, n)
	at, err := p.ParseCells(cells)
	if err != nil {
		return Glance{}, err
	}
	c.RangeStart = true
	start, err := New(c, n).ParseCells(cells)
	onWall := p.zoneless || p.past.seen
	return Glance{At: at, Exact: !onWall || n.HasOffset, Range: start != at, Start: start}, err
}
