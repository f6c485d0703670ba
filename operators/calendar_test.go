package operators_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func zone(t *testing.T, name string) *time.Location {
	z, err := time.LoadLocation(name)
	require.NoError(t, err)
	return z
}

func moment(t *testing.T, text string) time.Time {
	at, err := time.Parse("2006-01-02 15:04Z07:00", text)
	require.NoError(t, err)
	return at
}

// isBar holds that [start, end) is one bar, to the nanosecond.
func isBar(t *testing.T, start, end time.Time, buckets Buckets, opts ...Option) {
	t.Helper()
	for stamp, opts := range map[time.Time][]Option{end: opts, start: append([]Option{StampStart()}, opts...)} {
		bars := collect(t, func(p pipeline) floats {
			return Resample(timed(p, start.Add(-1), start, end.Add(-1), end), buckets, window.ExpandingSum(), opts...)
		})
		require.Len(t, bars, 3, "the bar from %v", start)
		assert.Equal(t, event.Event[float64]{Index: event.Index(stamp.UnixNano()), Value: 2 + 3}, bars[1], "the bar from %v", start)
	}
}

func TestTheDayWithNoMidnightInSaoPaulo(t *testing.T) {
	isBar(t, time.Unix(1508036400, 0), time.Unix(1508119200, 0), Daily(zone(t, "America/Sao_Paulo")))
}

func TestOddDays(t *testing.T) {
	for name, day := range map[string]struct {
		zone, start string
		hours       float64
	}{
		"no midnight":                 {"America/Santiago", "2021-09-05 01:00-03:00", 23},
		"the day before that":         {"America/Santiago", "2021-09-04 00:00-04:00", 24},
		"25 hours":                    {"Europe/Berlin", "2023-10-29 00:00+02:00", 25},
		"23:00 twice":                 {"America/Sao_Paulo", "2018-02-17 00:00-02:00", 25},
		"midnight twice":              {"America/Havana", "2023-11-05 00:00-04:00", 25},
		"back from 00:01 to 23:01":    {"America/St_Johns", "2006-10-29 00:00-02:30", 25},
		"half an hour":                {"Australia/Lord_Howe", "2023-10-01 00:00+10:30", 23.5},
		"before a day that never was": {"Pacific/Apia", "2011-12-29 00:00-10:00", 24},
		"after it":                    {"Pacific/Apia", "2011-12-31 00:00+14:00", 24},
		"a date lived twice":          {"Pacific/Apia", "1892-07-03 11:26Z", 48},
		"far ahead":                   {"Europe/Berlin", "2261-03-31 00:00+01:00", 23},
		"the end of a far leap year":  {"Australia/Sydney", "2096-12-31 00:00+11:00", 24},
		"far back":                    {"UTC", "1677-09-23 00:00Z", 24},
	} {
		t.Run(name, func(t *testing.T) {
			start := moment(t, day.start)
			if start.Year() == 1892 {
				start = start.Add(56 * time.Second) // local mean time
			}
			isBar(t, start, start.Add(time.Duration(day.hours*float64(time.Hour))), Daily(zone(t, day.zone)))
		})
	}
}

func TestWeeksMonthsAndOrigins(t *testing.T) {
	york := zone(t, "America/New_York")
	sundayEvening := Origin(moment(t, "2030-07-07 17:00-04:00"))
	for _, bar := range []struct {
		start, end string
		buckets    Buckets
		origin     Option
	}{
		{"2024-03-04 00:00-05:00", "2024-03-11 00:00-04:00", Weekly(york), Option{}},
		{"1969-12-29 00:00Z", "1970-01-05 00:00Z", Weekly(time.UTC), Option{}},
		{"2024-02-01 00:00-05:00", "2024-03-01 00:00-05:00", Monthly(york), Option{}},
		{"2024-11-01 00:00-04:00", "2024-12-01 00:00-05:00", Monthly(york), Option{}},
		{"1700-02-01 00:00Z", "1700-03-01 00:00Z", Monthly(time.UTC), Option{}},
		{"2250-12-01 00:00-05:00", "2251-01-01 00:00-05:00", Monthly(york), Option{}},
		{"2024-03-09 17:00-05:00", "2024-03-10 17:00-04:00", Daily(york), sundayEvening},
		{"2024-03-03 17:00-05:00", "2024-03-10 17:00-04:00", Weekly(york), sundayEvening},
		{"2024-03-07 17:00-05:00", "2024-04-07 17:00-04:00", Monthly(york), sundayEvening},
		{"2024-03-10 03:00-04:00", "2024-03-11 02:30-04:00", Daily(york), Origin(moment(t, "1960-01-01 02:30-05:00"))},
		{"2024-03-10 21:00Z", "2024-03-11 21:00Z", Every(24 * time.Hour), sundayEvening},
	} {
		isBar(t, moment(t, bar.start), moment(t, bar.end), bar.buckets, bar.origin)
	}
}

// Filling from one event to another gives every bound between them.
func TestEveryDayOfFourCenturiesEndsWhenItsDateDoes(t *testing.T) {
	for _, name := range []string{"America/Santiago", "America/Havana", "Pacific/Apia"} {
		z, p := zone(t, name), stage.NewPipeline()
		first, last := moment(t, "1860-01-01 12:00Z"), moment(t, "2260-01-01 12:00Z")
		bars := sink.Collect(Resample(timed(p, first, last), Daily(z), window.ExpandingSum(), FillNaN()))
		require.NoError(t, p.Run(t.Context()))
		date := func(at time.Time) int { y, m, d := at.In(z).Date(); return y*10000 + int(m)*100 + d }
		reached := date(first)
		for _, end := range bars.Index() {
			if date(end.Time().Add(-1)) != reached || date(end.Time()) <= reached {
				require.Failf(t, "not the end of the day", "%s: %d ends at %v", name, reached, end.Time().In(z))
			}
			reached = date(end.Time())
		}
		assert.Greater(t, reached, date(last))
	}
}

func TestACalendarBarThatEndsTooLate(t *testing.T) {
	fails(t, func(p pipeline) floats {
		return Resample(timed(p, lowest.Time(), highest.Time()), Monthly(time.UTC), window.ExpandingSum())
	}, "at index 2262-04-11T23:47:16.854775807Z: the stamp of its bar would overflow")
}
