package codec

import (
	"time"
	"unsafe"
)

// time plans a time.Time. Its own binary form would lose the zone's rules. The
// monotonic reading is lost, as it means nothing to another process.
func (p *plan) time() {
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

// zone plans a *time.Location. Loading into its target could overwrite time.UTC.
func (p *plan) zone() {
	epoch := time.Unix(0, 0)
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

func (e *Encoder) zone(t time.Time) {
	_, offset := t.Zone()
	e.text(t.Location().String())
	e.signed(int64(offset))
}

// zone returns the zone of the saved name if that has the saved offset at t, and
// otherwise a fixed one.
func (d *Decoder) zone(t time.Time) *time.Location {
	name := d.text()
	offset := int(d.signed())
	zone, known := d.zones[name]
	if !known && name != "" {
		zone, _ = time.LoadLocation(name) // nil if the name is a fixed zone's
		if d.zones == nil {
			d.zones = map[string]*time.Location{}
		}
		d.zones[name] = zone
	}
	if zone != nil {
		if _, there := t.In(zone).Zone(); there == offset {
			return zone
		}
	}
	return time.FixedZone(name, offset)
}
