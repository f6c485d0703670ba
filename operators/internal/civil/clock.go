// Package civil reckons with the clocks of a zone, which skip and repeat readings.
// A reading is held as the time in UTC that is written the same.
package civil

import "time"

// Day is the length of a day in readings.
const Day = 24 * time.Hour

// Reading returns what a zone's clocks show at t.
func Reading(zone *time.Location, t time.Time) time.Time {
	_, ahead := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(ahead) * time.Second)
}

// Reached returns the first moment at which a zone's clocks have reached a reading.
// [time.Date] will not do: it may pick either side of a reading that is skipped or
// repeated, as midnight is in some zones.
func Reached(zone *time.Location, reading time.Time) time.Time {
	t := reading.Add(-26 * time.Hour) // no zone is that far ahead
	for {
		wait := reading.Sub(Reading(zone, t))
		if wait <= 0 {
			return t
		}
		_, change := t.In(zone).ZoneBounds()
		if change.After(t) {
			wait = min(wait, change.Sub(t))
		}
		t = t.Add(wait)
	}
}
