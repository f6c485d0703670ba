package stamp

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

// read parses cells with one parser, and returns the last result.
func read(c Config, cells ...string) (string, error) {
	p := newReader(c)
	var i event.Index
	var err error
	for _, s := range cells {
		if i, err = p.Parse(s); err != nil {
			return "", err
		}
	}
	return p.Notation().Kind().Format(i), nil
}

// reader is a parser that has each open point detected from the cell that needs it.
type reader struct{ *Parser }

func newReader(c Config) reader { return reader{New(c, Stated(c, ""))} }

func (r reader) Parse(s string) (event.Index, error) {
	n, err := Detect(r.config, r.Notation(), Column{Cells: func(bool) iter.Seq[string] { return slices.Values([]string{s}) }})
	if err != nil {
		return 0, err
	}
	r.Follow(n)
	return r.Parser.Parse(s)
}

func newYork(t *testing.T) *time.Location {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	return zone
}

func TestSpellings(t *testing.T) {
	for want, cells := range map[string][]string{
		"2024-03-14T00:00:00Z": {
			"2024-03-14", "2024/3/14", "2024.03.14", "20240314", "14.03.2024", "3/14/2024", "14-03-2024",
			"14 Mar 2024", "14-Mar-24", "14MAR2024", "March 14, 2024", "Thu, Mar 14 2024", "2024-Mar-14",
			"2024-03-13 24:00", "3/14/2024 12:00 AM",
		},
		"2024-03-14T21:30:00Z": {
			"2024-03-14T21:30:00Z", " 2024-03-14 21:30 ", "2024-03-14t21:30:00z", "2024-03-15 03:00:00+05:30",
			"2024-03-14T17:30:00-0400", "2024-03-14 22:30:00+01", "2024-03-14 21:30:00 UTC",
			"2024-03-14 22:30:00 +0100 CET", "14.03.2024 23:30:00.000 GMT+0200", "2024-03-14T22:30+01:00[Europe/Paris]",
			"20240314 213000", "20240314T213000Z", "20240314-21:30:00", "202403142130", "20240314213000",
			"03/14/2024 09:30:00 PM", "3/14/2024, 9:30\u202fpm", "Thu, 14 Mar 2024 21:30:00 GMT",
			"1710451800", "1710451800.000", "1710451800000", "1710451800000000", "1710451800000000000", "1.7104518e+09",
		},
		"2024-03-14T21:30:00.123Z":       {"2024-03-14 21:30:00,123", "20240314 213000123", "20240314213000123", "1710451800,123"},
		"2024-03-14T21:30:00.123456789Z": {"2024-03-14T21:30:00.1234567891Z", "1710451800.123456789", "1710451800123.456789", "1710451800123456789"},
		"2024-03-03T00:00:00Z":           {"03/03/2024"},
		"12":                             {"12", "012", "12.0", "1.2e1"},
		"-1710451800":                    {"-1710451800"},
		"20241399":                       {"20241399"},
		"-9223372036854775808":           {"-9223372036854775808"},
	} {
		for _, s := range cells {
			got, err := read(Config{}, s, s) // the second takes the fast path
			assert.NoError(t, err, s)
			assert.Equal(t, want, got, s)
		}
	}
}

func TestOptions(t *testing.T) {
	ny := newYork(t)
	for _, c := range []struct {
		config     Config
		cell, want string
	}{
		{Config{Order: DayFirst}, "01/02/2024", "2024-02-01T00:00:00Z"},
		{Config{Order: MonthFirst}, "01/02/69", "1969-01-02T00:00:00Z"},
		{Config{Unit: time.Second}, "-1.5", "1969-12-31T23:59:58.5Z"},
		{Config{Unit: time.Millisecond}, "946684800000", "2000-01-01T00:00:00Z"},
		{Config{Ticks: true}, "1710451800", "1710451800"},
		{Config{Ticks: true}, "20240314", "20240314"},
		{Config{Serial: true}, "45365.6876736111", "2024-03-14T16:30:15Z"},
		{Config{Zone: ny}, "2024-03-14 09:30:00", "2024-03-14T13:30:00Z"},
		{Config{Zone: ny}, "2024-03-14T09:30:00Z", "2024-03-14T09:30:00Z"},
		{Config{Zone: ny}, "2024-11-03 01:30 EST", "2024-11-03T06:30:00Z"},
		{Config{Layout: "2006010215", Zone: ny}, "2024031409", "2024-03-14T13:00:00Z"},
		{Config{Layout: time.UnixDate, Zone: ny}, "Thu Mar 14 09:30:00 EDT 2024", "2024-03-14T13:30:00Z"},
		{Config{Layout: time.UnixDate}, "Thu Mar 14 09:30:00 GMT+3 2024", "2024-03-14T06:30:00Z"},
		{Config{Layout: time.RFC822Z, Zone: ny}, "14 Mar 24 09:30 +0100", "2024-03-14T08:30:00Z"},
		{Config{Layout: time.TimeOnly}, "09:30:00", "1970-01-01T09:30:00Z"},
	} {
		got, err := read(c.config, c.cell, c.cell)
		assert.NoError(t, err, c.cell)
		assert.Equal(t, c.want, got, c.cell)
	}
}

func TestRefusals(t *testing.T) {
	for cells, want := range map[string]string{
		"":                          "is empty",
		"yesterday":                 "source.TimeLayout",
		"2024-03":                   "source.TimeLayout",
		"2024-03-14T09":             "source.TimeLayout",
		"2024-03-14 09:30.5":        "source.TimeLayout",
		"2024-02-30":                "not a date",
		"2024-03-14 25:00":          "not a time on the clock",
		"2024-03-14 13:00 PM":       "not a time on the clock",
		"2024-03-14 09:30 EST":      "source.TimeZone",
		"2300-01-01":                "out of range",
		"9999999999":                "source.Ticks",
		"09:30:00":                  "source.IndexColumn",
		"01/02/2024":                "source.DayFirst",
		"14/03/24":                  "two-digit year",
		"14/03/2024|03/15/2024":     "day first",
		"45365":                     "source.SerialDates",
		"0.5":                       "source.EpochUnit",
		"2024031409":                "source.TimeLayout",
		"1.71045E+12":               "lost digits",
		"1710451800|17104518000":    "source.EpochUnit",
		"0|1710451800000":           "were ticks",
		"1|1.5":                     "neither a whole tick",
		"20240331|20240332":         "source.Ticks",
		"20240314 0930|20240314 93": "source.TimeLayout",
		"2024-03-14|1710451800":     "not a",
	} {
		_, err := read(Config{}, strings.Split(cells, "|")...)
		assert.ErrorContains(t, err, want, cells)
	}
	_, err := read(Config{Layout: time.UnixDate}, "Thu Mar 14 09:30:00 EDT 2024")
	assert.ErrorContains(t, err, "source.TimeZone")
	_, err = read(Config{Zone: newYork(t)}, "2024-03-10 02:30")
	assert.ErrorContains(t, err, "does not exist")
	_, err = read(Config{Zone: newYork(t), Unsorted: true}, "2024-06-01 00:00", "2024-11-03 01:30")
	assert.ErrorContains(t, err, "occurs twice")
}

func TestEpochUnitMayChange(t *testing.T) {
	got, err := read(Config{}, "1735689599000", "1735689600000001")
	require.NoError(t, err)
	require.Equal(t, "2025-01-01T00:00:00.000001Z", got)
}

func TestRowOrderResolvesTheRepeatedHour(t *testing.T) {
	ny := newYork(t)
	for _, step := range []time.Duration{time.Minute, 30 * time.Minute, time.Hour} {
		var times []time.Time
		for i := range 6 * 24 * time.Hour / step {
			times = append(times, time.Date(2024, 10, 31, 0, 0, 0, 0, ny).Add(i*step))
		}
		newestFirst := slices.Clone(times)
		slices.Reverse(newestFirst)
		for i, times := range [][]time.Time{times, times, newestFirst} {
			p := newReader(Config{Zone: ny, Unsorted: i > 0})
			for _, want := range times {
				got, err := p.Parse(want.Format(time.DateTime))
				require.NoError(t, err)
				require.Equal(t, want.UTC(), got.Time())
			}
		}
	}
}

func TestClassify(t *testing.T) {
	for want, cells := range map[Class][]string{
		Text: {"price", "May", "BTC-28JUN24", "# Exported: 2020-02-18", "10.0.0.1", "a:b", "10.0.0.12:5432", "10.1.20.12:22", "10.1.20.12", "00:11:22:33:44:55", "7 db1:5432", "May 5", "1:250"}, Number: {"1,5", "NaN", "9999999999"},
		Epoch: {"1710451800.5"}, Compact: {"20240314"}, Clock: {"09:30", "9:30:00 PM", "12:00:01:250"}, Date: {"01/02/2024", "1/2/24"},
		DateTime: {"01/02/2024 09:30", "20240314 093000"}, Odd: {"14. März 2024", "Thu Mar 14 09:30:00 2024", "2024-03", "2024-13-45", "Mar 14 09:00:01", "14/Mar/2024:09:30:00 +0000"},
	} {
		for _, s := range cells {
			assert.Equal(t, want, Classify(s), s)
		}
	}
}

// checkIndex holds the formatter equal to the time package, and reads i back.
func checkIndex(t *testing.T, f *Formatter, p reader, i event.Index) {
	text := string(f.Append([]byte("x"), i))[1:]
	got, err := p.Parse(text)
	if text != event.Times.Format(i) || err != nil || got != i {
		t.Fatalf("%d was written as %s and read as %d, %v", i, text, got, err)
	}
}

func TestRoundTrip(t *testing.T) {
	f, p, r := new(Formatter), newReader(Config{}), rand.New(rand.NewPCG(1, 2))
	for _, i := range []event.Index{0, -1, math.MinInt64, math.MaxInt64} {
		checkIndex(t, f, p, i)
	}
	for range 30_000 {
		i, unit := event.Index(r.Uint64()), event.Index(math.Pow10(r.IntN(12)))
		checkIndex(t, f, p, i)
		checkIndex(t, f, p, i/unit*unit)
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range []string{"2024-03-14T09:30:00.5+05:30", "03/14/2024 09:30:00 PM", "20240314 093000", "1710451800.123", "14 Mar 2024", "1.7104518e+09", "7", "Mar 14 9:0:1:25"} {
		f.Add(s, s, uint8(0))
	}
	zone, err := time.LoadLocation("Australia/Lord_Howe")
	require.NoError(f, err)
	configs := []Config{{}, {Zone: zone}, {Order: DayFirst}, {Unit: time.Second}, {Serial: true}, {Ticks: true}, {Layout: time.RFC1123}, {FirstYear: 1950}}
	f.Fuzz(func(t *testing.T, first, s string, config uint8) {
		Classify(s)
		c := configs[int(config)%len(configs)]
		_, _ = GlanceAt(c, "", first, s)
		_, _ = GlanceWithZone(c, s, first)
		_, _ = GlanceAt(c, "", "2024", "3", "14", first, s)

		// A leading space keeps a cell off the fast paths.
		fast, slow := newReader(c), newReader(c)
		for _, cell := range []string{first, s, s} {
			got, err := fast.Parse(cell)
			want, wantErr := slow.Parse(" " + cell)
			require.Equal(t, wantErr, err)
			require.Equal(t, want, got)
		}

		p := newReader(Config{})
		got, err := p.Parse(s)
		if err != nil {
			return
		}
		checkIndex(t, new(Formatter), newReader(Config{}), got)
		if want, err := time.Parse(time.RFC3339Nano, s); err == nil {
			require.Equal(t, want.UTC(), got.Time())
		}
		if n, err := strconv.ParseInt(s, 10, 64); err == nil && p.Notation().Kind() == event.Ticks {
			require.Equal(t, n, int64(got))
		}
	})
}
