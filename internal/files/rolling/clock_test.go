package rolling

import (
	"math"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

// The model walks through a year by quarters of an hour, and looks at the clocks.
func TestPeriodsEndWhereTheClocksSay(t *testing.T) {
	const step = 15 * time.Minute
	for name, year := range map[string]int{
		"America/New_York":    2024,
		"Europe/Berlin":       2040, // a leap year past the zone's table
		"Asia/Kathmandu":      1985, // moved by 15 minutes as the year ended
		"Australia/Lord_Howe": 2024, // changes by half an hour
		"America/Sao_Paulo":   2017, // has a day with no midnight, and one whose last hour repeats
		"America/Havana":      2024, // has a day with two midnights
		"Pacific/Apia":        2011, // left out a day
		"Europe/London":       1965, // before index 0
	} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for unit, layout := range map[int64]string{hour: "2006-01-02 15h -0700", 24 * hour: time.DateOnly} {
			c := clock{unit, zone, layout}
			from := time.Date(year, 1, 1, 0, 0, 0, 0, zone)
			for at := from; at.Year() <= year; {
				want, end := at.Format(layout), at
				for end.Format(layout) == want {
					end = end.Add(step)
				}
				for _, within := range []time.Time{at, at.Add(end.Sub(at) / 3), end.Add(-1)} {
					if got, gotEnd := c.period(event.Index(within.UnixNano())); got != want || !gotEnd.Time().Equal(end) {
						t.Fatalf("%s: %v is in %q until %v, not in %q until %v", name, within, want, end, got, gotEnd.Time().In(zone))
					}
				}
				at = end
			}
		}
	}
}

func TestPeriodsAtTheEndsOfTheIndex(t *testing.T) {
	c := clock{hour, time.UTC, time.DateTime}
	name, end := c.period(math.MaxInt64)
	assert.Equal(t, "2262-04-11 23:00:00", name)
	assert.EqualValues(t, int64(math.MaxInt64), end)
	name, end = c.period(math.MinInt64)
	assert.Equal(t, "1677-09-21 00:00:00", name)
	assert.Equal(t, "1677-09-21 01:00:00", end.Time().Format(time.DateTime))
}
