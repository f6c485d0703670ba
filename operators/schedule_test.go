package operators_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return zone
}

// local reads times of 2024, written as "03-08 09:30", on the clocks of a zone.
func local(t *testing.T, zone *time.Location, texts ...string) (times []time.Time) {
	for _, text := range texts {
		at, err := time.ParseInLocation("2006-01-02 15:04", "2024-"+text, zone)
		require.NoError(t, err)
		times = append(times, at)
	}
	return times
}

// stampsByDay returns the local times of each day's filled bars.
func stampsByDay(t *testing.T, hours Schedule, width time.Duration, times ...string) map[string]string {
	days := map[string]string{}
	for _, bar := range collect(t, func(p pipeline) floats {
		return Resample(timed(p, local(t, hours.Zone, times...)...), EveryDuring(width, hours), window.Count[float64](), FillNaN())
	}) {
		at := bar.Index.Time().In(hours.Zone)
		day := at.Format("01-02")
		days[day] = strings.TrimSpace(days[day] + " " + at.Format("15:04"))
	}
	return days
}

func newYorkHours(t *testing.T) Schedule {
	return Schedule{
		Zone: zoneNamed(t, "America/New_York"), Open: "09:30", Close: "16:00",
		Days:     []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday},
		Holidays: []string{"2024-03-12"}, Closes: map[string]string{"2024-11-29": "13:00"},
	}
}

func TestNewYorkHours(t *testing.T) {
	hours := newYorkHours(t)
	// The clocks changed on Sunday 10 March and Sunday 3 November.
	week := []string{"03-08 04:00", "03-08 09:30", "03-09 12:00", "03-12 12:00", "03-13 16:00"}
	minutes := stampsByDay(t, hours, time.Minute, week...)
	require.Len(t, minutes, 3)
	for _, day := range []string{"03-08", "03-11", "03-13"} {
		stamps := strings.Fields(minutes[day])
		require.Len(t, stamps, 390, day)
		assert.Equal(t, "09:31 16:00", stamps[0]+" "+stamps[389], day)
	}

	const hourly = "10:30 11:30 12:30 13:30 14:30 15:30 16:00"
	assert.Equal(t, map[string]string{"03-08": hourly, "03-11": hourly, "03-13": hourly}, stampsByDay(t, hours, time.Hour, week...))
	assert.Equal(t, map[string]string{"11-01": hourly, "11-04": hourly}, stampsByDay(t, hours, time.Hour, "11-01 09:30", "11-04 15:59"))
	assert.Equal(t, map[string]string{"11-29": "10:30 11:30 12:30 13:00"}, stampsByDay(t, hours, time.Hour, "11-29 10:00", "11-29 15:00"))
	assert.Equal(t, map[string]string{"11-01": "16:00", "11-04": "16:00"}, stampsByDay(t, hours, 24*time.Hour, "11-01 09:30", "11-04 10:00"))
}

func TestBarsOnTheLocalClock(t *testing.T) {
	for _, c := range []struct {
		zone, from, to string
		width          time.Duration
		want           string
	}{
		{"Asia/Kolkata", "03-10 09:10", "03-10 11:10", time.Hour, "10:00 11:00 12:00"},
		{"America/New_York", "03-10 00:10", "03-10 03:10", time.Hour, "01:00 03:00 04:00"},
		{"America/New_York", "11-03 00:10", "11-03 02:10", time.Hour, "01:00 01:00 02:00 03:00"},
		{"America/New_York", "03-10 00:10", "03-10 08:10", 4 * time.Hour, "04:00 08:00 12:00"},
		{"America/New_York", "11-03 00:10", "11-03 04:10", 2 * time.Hour, "02:00 04:00 06:00"},
		{"Australia/Lord_Howe", "10-06 00:10", "10-06 03:10", time.Hour, "01:00 02:30 03:00 04:00"},
		{"Australia/Lord_Howe", "04-07 00:10", "04-07 02:10", time.Hour, "01:00 02:00 03:00"},
	} {
		days := stampsByDay(t, Schedule{Zone: zoneNamed(t, c.zone)}, c.width, c.from, c.to)
		assert.Equal(t, c.want, days[c.from[:5]], "%s from %s", c.zone, c.from)
	}
}

// A bar's start, found from inside it, is the end of the bar before.
func TestBarsOfAScheduleLeaveNoGap(t *testing.T) {
	for name, day := range map[string]string{"America/New_York": "11-03", "America/Havana": "11-03", "America/Santiago": "09-08", "Australia/Lord_Howe": "10-06"} {
		zone := zoneNamed(t, name)
		noon := local(t, zone, day+" 12:00")[0]
		var times []time.Time
		for at := noon.Add(-20 * time.Hour); at.Before(noon); at = at.Add(5 * time.Minute) {
			times = append(times, at)
		}
		for _, width := range []time.Duration{25 * time.Minute, time.Hour, 90 * time.Minute, 7 * time.Hour, 24 * time.Hour} {
			bars := func(option Option) []event.Event[float64] {
				return collect(t, func(p pipeline) floats {
					return Resample(timed(p, times...), EveryDuring(width, Schedule{Zone: zone}), window.Count[float64](), option)
				})
			}
			ends, starts := bars(Option{}), bars(StampStart())
			require.Len(t, starts, len(ends))
			for i := 1; i < len(ends); i++ {
				require.Equal(t, ends[i-1].Index.Time(), starts[i].Index.Time(), "%s, %v", name, width)
			}
		}
	}
}

func valuesOf(events []event.Event[float64]) (values []float64) {
	for _, e := range events {
		values = append(values, e.Value)
	}
	return values
}

func TestDuring(t *testing.T) {
	passed := func(hours Schedule, times ...string) []float64 {
		return valuesOf(collect(t, func(p pipeline) floats { return During(timed(p, local(t, hours.Zone, times...)...), hours) }))
	}
	hours := newYorkHours(t)
	assert.Equal(t, []float64{2, 3, 7}, passed(hours, "03-08 09:29", "03-08 09:30", "03-08 15:59", "03-08 16:00", "03-09 12:00", "03-12 12:00", "03-13 12:00"))

	// The night from Friday belongs to Friday.
	night := Schedule{Zone: hours.Zone, Open: " 22:00", Close: "6:00:00", Days: []time.Weekday{time.Friday}}
	assert.Equal(t, []float64{2, 3}, passed(night, "03-08 05:00", "03-08 22:00", "03-09 05:59", "03-09 06:00", "03-09 23:00"))

	bars := collect(t, func(p pipeline) floats {
		ticks := timed(p, local(t, hours.Zone, "03-08 09:29", "03-08 09:30", "03-08 15:59", "03-08 16:00")...)
		return During(Resample(ticks, Every(time.Minute), window.Last[float64]()), hours)
	})
	assert.Equal(t, []float64{2, 3}, valuesOf(bars))

	ends := collect(t, func(p pipeline) floats {
		return During(timed(p, lowest.Time(), highest.Time()), Schedule{Zone: hours.Zone})
	})
	assert.Len(t, ends, 2)
}

func TestResetAtOpen(t *testing.T) {
	hours := newYorkHours(t)
	times := local(t, hours.Zone, "03-08 09:00", "03-08 09:30", "03-08 17:00", "03-11 09:29", "03-11 09:30", "03-12 10:00", "03-13 10:00")
	daily := ResetAtOpen(window.ExpandingSum(), hours)
	assert.Equal(t, []float64{1, 2, 5, 9, 5, 11, 7}, valuesOf(collect(t, func(p pipeline) floats { return Apply(timed(p, times...), daily) })))
	assert.Equal(t, []float64{5, 7}, valuesOf(collect(t, func(p pipeline) floats { return Resample(timed(p, times...), Weekly(hours.Zone), daily) })))

	hours.Holidays = nil
	assert.NotEqual(t, daily.Signature(), ResetAtOpen(window.ExpandingSum(), hours).Signature())
}

func TestBadSchedules(t *testing.T) {
	during := func(hours Schedule) func(pipeline) floats {
		return func(p pipeline) floats { return During(timed(p, time.Unix(0, 0)), hours) }
	}
	fails(t, during(Schedule{}), "During(", "the zone is nil")
	fails(t, during(Schedule{Zone: time.UTC, Open: "9.30", Close: "4pm", Days: []time.Weekday{7}, Holidays: []string{"12/25/2025"}, Closes: map[string]string{"2025-02-30": "13:00"}}),
		`Open: "9.30" is no time of day`, `Close: "4pm"`, "Days: 7 is no weekday", `Holidays: "12/25/2025" is no date`, `Closes: "2025-02-30" is no date`)

	always := Schedule{Zone: time.UTC}
	fails(t, func(p pipeline) floats { return During(numbered(p, 1), always) }, "times")
	fails(t, func(p pipeline) floats { return Apply(numbered(p, 1), ResetAtOpen(window.ExpandingSum(), always)) }, "needs times")
	fails(t, summed(EveryDuring(0, always), Option{}, 1), "the width of a bar must be positive")
	fails(t, func(p pipeline) floats {
		return Resample(timed(p, time.Unix(15*3600, 0), time.Unix(2e9, 0)), EveryDuring(time.Minute, newYorkHours(t)), window.Count[float64](), FillNaN())
	}, "operators.FillLimit")
}
