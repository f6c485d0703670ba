package codec

import (
	"fmt"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// time plans a time.Time. Its own binary form would lose the zone's rules. The
// monotonic reading is lost, as it means nothing to another process.
func (p *plan) time() {
	p.flat, p.named = true, true
	p.save = func(e *Encoder, at unsafe.Pointer) {
		t := *(*time.Time)(at)
		e.signed(t.Unix())
		e.signed(int64(t.Nanosecond()))
		e.zone(t)
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		seconds := d.signed()
		t := time.Unix(seconds, d.signed())
		*(*time.Time)(at) = t.In(d.zone(t))
	}
}

var epoch = time.Unix(0, 0)

// zone plans a *time.Location. Loading into its target could overwrite time.UTC.
func (p *plan) zone() {
	p.flat, p.named = true, true
	p.save = func(e *Encoder, at unsafe.Pointer) {
		zone := *(**time.Location)(at)
		e.flag(zone != nil)
		if zone != nil {
			e.zone(epoch.In(zone))
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		var zone *time.Location
		if d.flag() {
			zone = d.zone(epoch)
		}
		*(**time.Location)(at) = zone
	}
}

// zoneID is a zone as it is saved: its name, and its offset at the time in question.
type zoneID struct {
	name   string
	offset int
}

// fixedMark stands before the name of a fixed zone, since a zone with rules may have
// the same name, as "CET" has.
const fixedMark = "\x00"

func zoneOf(t time.Time) zoneID {
	abbreviation, offset := t.Zone()
	zone := t.Location()
	switch name := zone.String(); {
	case zone == time.Local: // its name is whatever the machine says
		return zoneID{"Local", offset}
	case zone == time.UTC || name == "" || name != abbreviation:
		return zoneID{name, offset}
	default:
		if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() {
			name = fixedMark + name
		}
		return zoneID{name, offset}
	}
}

func (z zoneID) fixed() bool { return z.name == "" || strings.HasPrefix(z.name, fixedMark) }

// Each zone is made once, so that two times that were loaded are == if the saved ones were.
var (
	loadedZones sync.Map // of a name to a *time.Location, or nil if there is none of that name
	fixedZones  sync.Map // of a zoneID to a *time.Location
)

// withRules returns the zone of that name from the system's database, or nil.
func (z zoneID) withRules() *time.Location {
	if z.fixed() {
		return nil
	}
	zone, known := loadedZones.Load(z.name)
	if !known {
		loaded, _ := time.LoadLocation(z.name)
		zone, _ = loadedZones.LoadOrStore(z.name, loaded)
	}
	return zone.(*time.Location)
}

// find returns the zone of the name if that has the offset at t, and otherwise a fixed one.
func (z zoneID) find(t time.Time) *time.Location {
	if zone := z.withRules(); z.suits(zone, t) {
		return zone
	}
	zone, known := fixedZones.Load(z)
	if !known {
		zone, _ = fixedZones.LoadOrStore(z, time.FixedZone(strings.TrimPrefix(z.name, fixedMark), z.offset))
	}
	return zone.(*time.Location)
}

func (z zoneID) suits(zone *time.Location, t time.Time) bool {
	if zone == nil {
		return false
	}
	_, offset := t.In(zone).Zone()
	return offset == z.offset
}

// wiredZone returns the zone of the initial state that a time with z is loaded in, or nil.
func (in *Initial) wiredZone(z zoneID, t time.Time) *time.Location {
	if in == nil {
		return nil
	}
	for _, zone := range in.zones {
		if zoneOf(t.In(zone)) == z {
			return zone
		}
	}
	return nil
}

func (e *Encoder) zone(t time.Time) {
	z := zoneOf(t)
	if e.asReleased {
		z.name = t.Location().String()
	}
	e.text(z.name)
	e.signed(int64(z.offset))
	if t.Location() == time.UTC || z.fixed() || e.digester != nil || e.asReleased {
		return
	}
	if !z.suits(z.withRules(), t) && e.initial.wiredZone(z, t) == nil {
		e.Fail(fmt.Errorf("the rules of the time zone %q cannot be loaded by its name: "+
			"keep the time in UTC, or the zone in a field of the initial state", z.name))
	}
}

func (d *Decoder) zone(t time.Time) *time.Location {
	z := zoneID{d.text(), int(d.signed())}
	if d.err != nil {
		return time.UTC
	}
	if zone := d.initial.wiredZone(z, t); zone != nil {
		return zone
	}
	return z.find(t)
}

// keepsItsZone reports whether t is loaded with the very zone that the program will
// use after a restart, as == on times needs.
func (in *Initial) keepsItsZone(t time.Time) bool {
	zone, z := t.Location(), zoneOf(t)
	// Package time makes each fixed zone of whole hours and no name only once.
	shared := z.name == "" && zone == time.FixedZone("", z.offset)
	return zone == time.UTC || zone == time.Local || shared || zone == in.wiredZone(z, t)
}
