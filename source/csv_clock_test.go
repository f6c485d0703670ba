package source_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// night spells the times around a change of the clocks on the wall clock. Each
// row's value is its true time.
func night(times []time.Time, byWallClock bool) string {
	var rows []string
	for _, at := range times {
		rows = append(rows, fmt.Sprintf("%s,%d\n", at.Format(time.DateTime), at.Unix()))
	}
	if byWallClock {
		slices.Sort(rows)
	}
	return "time,v\n" + strings.Join(rows, "")
}

// misplaced counts the events that are not at their true time.
func misplaced(t *testing.T, opts ...source.FileOption) (wrong, all int, err error) {
	p := stage.NewPipeline()
	sink.Func(source.CSV(p, "f.csv", "v", opts...), func(e event.Event[float64]) error {
		if all++; e.Index.Time().Unix() != int64(e.Value) {
			wrong++
		}
		return nil
	})
	err = p.Run(t.Context())
	return wrong, all, err
}

func TestCSVRepeatedHourIsRightOrRefused(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	zone, change := source.TimeZone(berlin), time.Date(2024, 10, 27, 1, 0, 0, 0, time.UTC).In(berlin)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, minutes := range []time.Duration{0, 1, 15, 30, 45, 60, 90, 120} { // 0 is irregular
		for sensors := 1; sensors <= 3; sensors++ {
			var times []time.Time
			for at := change.Add(-7 * time.Hour); at.Before(change.Add(6 * time.Hour)); {
				times = append(times, slices.Repeat([]time.Time{at}, sensors)...)
				at = at.Add(minutes * time.Minute)
				if minutes == 0 {
					at = at.Add(time.Duration(1+rng.IntN(900)) * time.Second)
				}
			}
			for _, byWallClock := range []bool{false, true} {
				name := fmt.Sprintf("%d sensors every %d minutes, by wall clock: %t", sensors, minutes, byWallClock)
				text := night(times, byWallClock)
				settled := !byWallClock && (minutes != 60 || sensors == 1) && minutes != 90
				for i, opts := range [][]source.FileOption{{fromText(text)}, {trickle(text)}, {fromText(text), source.Sort()}} {
					wrong, all, err := misplaced(t, append(opts, zone)...)
					if err == nil || settled && i < 2 {
						assert.NoError(t, err, name)
						assert.Equal(t, []int{0, len(times)}, []int{wrong, all}, name)
					} else {
						assert.ErrorContains(t, err, "occurs twice", name)
					}
				}

				// Skipping bad rows loses the open hour and no other row.
				skipped := 0
				wrong, all, err := misplaced(t, fromText(text), zone, source.OnBadRow(func(bad *source.FileError) {
					assert.Contains(t, bad.Text, "2024-10-27 02:", name)
					skipped++
				}))
				require.NoError(t, err, name)
				assert.Equal(t, []int{0, len(times)}, []int{wrong, all + skipped}, name)
			}
		}
	}
}

func TestCSVEndsInARepeatedHour(t *testing.T) {
	zone := inZone(t, "Europe/Berlin")
	rows := func(clocks ...string) string {
		return "time,v\n2024-10-27 " + strings.Join(clocks, ",1\n2024-10-27 ") + ",1\n"
	}
	got, err := printFile(t, "f.csv", "v", zone, fromText(rows("01:30", "02:00", "02:30")))
	require.NoError(t, err)
	assert.Equal(t, "2024-10-26T23:30:00Z,1 2024-10-27T00:00:00Z,1 2024-10-27T00:30:00Z,1", got)

	for _, text := range []string{rows("02:30"), rows("02:00", "02:30", "03:00"), rows("01:30", "02:00", "02:00", "02:30", "02:30")} {
		for _, from := range []source.FileOption{fromText(text), trickle(text)} {
			_, err := printFile(t, "f.csv", "v", zone, from)
			assert.ErrorContains(t, err, "occurs twice", text)
		}
	}
}

func TestCSVOneOfSeveralSensorsSettlesTheRepeatedHour(t *testing.T) {
	const path, want = "testdata/exports/two-sensors-clock-change.csv", "2024-10-26T23:00:00Z,1 2024-10-27T00:00:00Z,3 2024-10-27T01:00:00Z,5 2024-10-27T02:00:00Z,7"
	zone := inZone(t, "Europe/Berlin")
	got, err := printFile(t, path, "kwh", zone, source.Where("sensor", "a"))
	require.NoError(t, err)
	assert.Equal(t, want, got)

	got, err = printed(t, func(p *stage.Pipeline) stage.Stream[float64] {
		return source.CSVFunc(p, path, func(r *source.Record) (float64, error) {
			if r.Text("sensor") != "a" {
				return 0, source.SkipRow
			}
			return r.Float("kwh"), nil
		}, zone)
	})
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
