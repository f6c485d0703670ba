package source_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// export is a line of cases.jsonl in testdata/exports or testdata/misread.
type export struct {
	File, Column string
	Given        struct {
		Zone, Epoch string
		MonthFirst  bool `json:"month_first"`
	}
	Times   []string
	Values  []any
	OrError string `json:"or_error"`
}

func (e export) options(t *testing.T) (opts []source.FileOption) {
	if e.Given.Zone != "" {
		opts = append(opts, inZone(t, e.Given.Zone))
	}
	if e.Given.Epoch != "" {
		unit, err := time.ParseDuration(e.Given.Epoch)
		require.NoError(t, err)
		opts = append(opts, source.EpochUnit(unit))
	}
	if e.Given.MonthFirst {
		opts = append(opts, source.MonthFirst())
	}
	return opts
}

func (e export) want() string {
	var rows []string
	for i, v := range e.Values {
		row := fmt.Sprint(v)
		if e.Times != nil {
			row = e.Times[i] + "," + row
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, " ")
}

func inZone(t *testing.T, name string) source.FileOption {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return source.TimeZone(zone)
}

func trickle(text string) source.FileOption {
	return source.FromReader(iotest.OneByteReader(strings.NewReader(text)))
}

func TestCSVExports(t *testing.T) { checkExports(t, "exports") }

func checkExports(t *testing.T, folder string) {
	cases, err := os.ReadFile(filepath.Join("testdata", folder, "cases.jsonl"))
	require.NoError(t, err)
	for line := range bytes.Lines(cases) {
		var e export
		require.NoError(t, json.Unmarshal(line, &e))
		t.Run(e.File, func(t *testing.T) {
			path := filepath.Join("testdata", folder, e.File)
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			for _, from := range []source.FileOption{nil, trickle(string(text))} {
				got, err := printFile(t, path, e.Column, append(e.options(t), from)...)
				if e.OrError != "" && (err != nil || e.Values == nil) {
					assert.ErrorContains(t, err, e.OrError)
					continue
				}
				require.NoError(t, err)
				assert.Equal(t, e.want(), got)
			}
		})
	}
}

// checkReadsOnAPipeToo reads each file whole, and then as it trickles in.
func checkReadsOnAPipeToo(t *testing.T, cases map[string]fileCase) {
	checkReads(t, "f.csv", cases)
	for title, c := range cases {
		got, err := printFile(t, "f.csv", c.column, append(c.opts, trickle(c.text))...)
		assert.NoError(t, err, title)
		assert.Equal(t, c.want, strings.ReplaceAll(got, "T00:00:00Z", ""), title)
	}
}

func TestCSVNumberedColumns(t *testing.T) {
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"over units":           reads("x-axis,1,2\nsecond,Volt,Volt\n0.1,10,20\n0.2,11,21\n", "1", "10 11"),
		"one channel":          reads("x-axis,1\nsecond,Volt\n0.1,10\n", "1", "10"),
		"below a title":        reads("Model,1054\nx,1,2\ns,V,V\n0.1,10,20\n", "2", "20"),
		"only numbers":         reads("2,1\nV,V\n10,20\n", "2", "10"),
		"no units":             reads("x,1,2\n0.1,10,20\n0.2,11,21\n", "2", "20 21"),
		"beyond any position":  reads("400,500\n1,2\n3,4\n", "500", "2 4"),
		"with a time":          reads("time,1,2\n,mV,mV\n2024-03-14,10,20\n", "2", "2024-03-14,20"),
		"by option":            reads("x,1,2\ns,V,V\n0.1,10,20\n", "1", "10", source.HeaderLine(1)),
		"no header, but names": reads("a,1,2\nb,3,4\n", "2", "1 3"),
		"no header":            reads("1,2\n3,4\n", "2", "2 4"),
		"a title, no channel":  reads("Version,1\nx,y\n5,6\n", "1", "5"),
	})
	p := stage.NewPipeline()
	rows := sink.Collect(source.CSVRows(p, "testdata/exports/numbered-channels.csv", nil))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []string{"t-axis", "1", "2"}, rows.Columns())
	assert.Equal(t, []event.Row{{-0.002, 10, 20}, {-0.001, 11, 21}, {0, 12, 22}}, rows.Values())
}

func TestCSVAlignedAndShortRows(t *testing.T) {
	const two = "2024-03-14,1.5 2024-03-15,2.5"
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"single spaces":       reads("date v\n2024-03-14 1.5\n2024-03-15 2.5\n", "v", two),
		"no name asked":       reads("date v\n2024-03-14 1.5\n2024-03-15 2.5\n", "", two),
		"no header":           reads("  1.5  10\n 12.5   9\n", "2", "10 9"),
		"decimal commas":      reads("date v w\n2024-03-14 1,5 7,5\n2024-03-15 2,5 8,5\n", "v", two),
		"header as a comment": reads("# made, with care\n# date  v\n2024-03-14  1.5 \n2024-03-15  2.5 \n", "v", two),
		"spaces in cells":     reads("time                 wind speed\n2024-03-14 09:00:00  1.5\n", "wind speed", "2024-03-14T09:00:00Z,1.5"),
		"quotes":              reads("\"date\"  \"site\" \"v\"\n2024-03-14 \"a b\"  1.5 \n2024-03-15 \"c\" 2.5\n", "v", two),
		"aligned, by option":  reads("date        v\n2024-03-14  1.5\n2024-03-15   2.5\n", "v", two, source.Separator(' ')),
		"empty cell, option":  reads("t a v\n1  1.5\n2 7 2.5\n", "v", "1,1.5 2,2.5", source.Separator(' ')),
		"a buoy":              reads("#YY  MM DD hh mm WSPD\n#yr  mo dy hr mn m/s\n2024 03 14 09 50  7.5\n2024 03 14 10 00 10.0\n", "WSPD", "2024-03-14T09:50:00Z,7.5 2024-03-14T10:00:00Z,10"),
		"thousands":           reads("Adj Close\n1 234\n2 345\n", "", "1234 2345"),
		"last column unused":  reads("date,v,Comment\n2024-03-14,1.5\n2024-03-15,2.5\n", "", two),
	})
	checkReads(t, "f.csv", map[string]fileCase{
		"a late comment": reads("t,v,note\n"+strings.Repeat("1,1\n", 99)+"2,2,x\n", "v", strings.Repeat("1,1 ", 99)+"2,2"),
	})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"a hole":           reads("t  a  v\n1  2  3\n2  2  3\n3     4\n", "v", "line 4: \"3     4\" has 2 cells"),
		"last one is used": reads("t,v,w\n1,1\n2,2\n", "w", "cut off"),
		"only one is cut":  reads("t,v,w\n1,1\n2,2,2\n", "v", "cut off"),
		"two are lacking":  reads("t,v,w,x\n1,1\n2,2\n", "v", "cut off"),
	})
}

func TestCSVTimesAsLoggersWriteThem(t *testing.T) {
	const morning = "2024-03-14T09:30:00Z,1"
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"offset in the name":   reads("Time (UTC+05:30),v\n2024-03-14 15:00,1\n", "v", morning),
		"in the second name":   reads("Date,Time (GMT-5),v\n2024-03-14,04:30,1\n", "v", morning),
		"a zone's sign":        reads("time Etc/GMT+5,v\n2024-03-14 04:30,1\n", "v", morning),
		"Windows' bias":        reads("\"(PDH-CSV 4.0) (Pacific Daylight Time)(420)\",\"v\"\n\"03/14/2024 02:30:00.000\",\"1\"\n", "v", morning),
		"TimeZone wins":        reads("Time (UTC+05:30),v\n2024-03-14 09:30,1\n", "v", morning, source.TimeZone(time.UTC)),
		"the cell wins":        reads("Time (UTC+05:30),v\n2024-03-14T09:30:00Z,1\n", "v", morning),
		"year and month":       reads("year,month,v\n2024,Mar,1\n2024,4,2\n", "v", "2024-03-01,1 2024-04-01,2"),
		"down to the second":   reads("v,Day,Month,Year,Hour,Min,Sec\n1,14,3,2024,9,30,0.5\n", "v", "2024-03-14T09:30:00.5Z,1"),
		"parts and a clock":    reads("Year,Month,Day,Time,v\n2024,03,14,09:30,1\n", "v", morning),
		"parts, row numbers":   reads(",year,month,day,v\n0,2024.0,3.0,14.0,1\n", "v", "2024-03-14,1"),
		"a part as the value":  reads("year,month,day\n2024,3,14\n", "day", "2024-03-14,14"),
		"min is no minute":     reads("year,month,day,hour,v,min\n2024,3,14,9,1,5\n", "v", "2024-03-14T09:00:00Z,1"),
		"parts by option":      reads("a,b,c,v\n14,3,2024,1\n", "v", "2024-03-14,1", source.IndexColumn("c", "b", "a")),
		"years of a loan":      reads("year,month,v\n10,1,1\n", "v", "1"),
		"a date beats parts":   reads("date,year,month,v\n2024-03-14,2024,3,1\n", "v", "2024-03-14,1"),
		"milliseconds":         reads("time [ms],v\n0.5,1\n2,2\n", "v", "1970-01-01T00:00:00.0005Z,1 1970-01-01T00:00:00.002Z,2"),
		"whole ones are ticks": reads("time [ms],v\n5,1\n", "v", "5,1"),
		"unless times":         reads("time [ms],v\n5,1\n", "v", "1970-01-01T00:00:00.005Z,1", source.Times()),
		"a finer unit":         reads("time (ns),v\n1000000000,1\n", "v", "1970-01-01T00:00:01Z,1"),
		"plus signs":           reads("t,v\n-1,1\n+0,2\n+1,3\n", "v", "-1,1 0,2 1,3"),
		"dots, like a date":    reads("Date,Time,v\n14.03.2024,09.10.11,1\n", "v", "2024-03-14T09:10:11Z,1"),
		"dots in one cell":     reads("time,v\n14/03/2024 09.30.00,1\n", "v", morning),
		"dots, no header":      reads("2024-03-14,09.30.00,1\n", "3", morning, source.IndexColumn("1", "2")),
		"colon after the date": reads("time,v\n20240314:0930,1\n", "v", morning),
		"colon after the hour": reads("MESS_DATUM;v\n2024031409:30;1\n", "v", morning),
		"zone and no offset":   reads("time,v\n2024-03-14T10:30[Europe/Paris],1\n", "v", morning, inZone(t, "Europe/Paris")),
		"no value":             reads("t,v\n1,.\n2,Unknown\n3,unavailable\n", "v", "1,NaN 2,NaN 3,NaN"),
		"a column of unknowns": reads("t,kind,v\n1,unknown,2\n", "", "1,2"),
		"a row of nils":        reads("a,v\n\"\",\n1,2\n,\n\"\",\"\"\n\"\",\n3,4\n", "v", "NaN 2 NaN 4"),
		"nils with an index":   reads("t,v\n\"\",\n1,2\n\"\",\n3,4\n", "v", "1,2 3,4"),
	})
	checkReads(t, "f.csv", map[string]fileCase{
		"seconds from zero": reads("Time (s),v\n0,1\n0.5,2\n", "v", "1970-01-01,1 1970-01-01T00:00:00.5Z,2"),
	})
}

func TestCSVRanges(t *testing.T) {
	const hours = "2024-03-14T01:00:00Z,1 2024-03-14T02:00:00Z,2"
	berlin := inZone(t, "Europe/Berlin")
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"in one cell":     reads("time,v\n2024-03-14 00:00-01:00,1\n2024-03-14 01:00-02:00,2\n", "v", hours),
		"with a T":        reads("time,v\n2024-03-14T00:00-01:00,1\n2024-03-14T01:00-02:00,2\n", "v", hours),
		"with spaces":     reads("date,time,v\n2024-03-14,0:00 - 1:00,1\n2024-03-14,1:00 – 2:00,2\n", "v", hours),
		"with seconds":    reads("date,time,v\n2024-03-14,00:00:00-01:00:00,1\n2024-03-14,01:00:00-02:00:00,2\n", "v", hours),
		"with no colons":  reads("date,time,v\n2024-03-14,0000-0100,1\n2024-03-14,0100-0200,2\n", "v", hours),
		"ISO 8601":        reads("t,v\n2024-03-14T00:00Z/2024-03-14T01:00Z,1\n2024-03-14T02:00+01:00/03:00,2\n", "v", hours),
		"slashes":         reads("t,v\n14/03/2024 00:00/14/03/2024 01:00,1\n14/03/2024 01:00 - 14/03/2024 02:00,2\n", "v", hours),
		"a layout":        reads("t,v\n14.03.24 00 - 14.03.24 01,1\n14.03.24 01 - 14.03.24 02,2\n", "v", hours, source.TimeLayout("02.01.06 15")),
		"at the start":    reads("t,v\n2024-03-14 01:00-02:00,1\n2024-03-14 02:00-03:00,2\n", "v", hours, source.RangeStart()),
		"dates":           reads("week,v\n2024-03-11/2024-03-17,1\n", "v", "2024-03-17,1"),
		"up to midnight":  reads("date,hour,v\n2024-03-14,23:00-00:00,1\n2024-03-15,23:00-24:00,2\n", "v", "2024-03-15,1 2024-03-16,2"),
		"six hours each":  reads("date,hour,v\n2024-03-14,00:00-06:00,1\n2024-03-14,06:00-12:00,2\n", "v", "2024-03-14T06:00:00Z,1 2024-03-14T12:00:00Z,2"),
		"an offset stays": reads("t,v\n2024-03-14 04:00-05:00,1\n2024-03-14 05:00-05:00,2\n", "v", "2024-03-14T09:00:00Z,1 2024-03-14T10:00:00Z,2"),
		"a daily offset":  reads("t,v\n2024-03-09 00:00-05:00,1\n2024-03-11 00:00-04:00,2\n", "v", "2024-03-09T05:00:00Z,1 2024-03-11T04:00:00Z,2"),
		"clocks go back": reads("date,hour,v\n2024-10-27,01:00-02:00,1\n2024-10-27,02:00-03:00,2\n2024-10-27,02:00-03:00,3\n2024-10-27,03:00-04:00,4\n", "v",
			"2024-10-27,1 2024-10-27T01:00:00Z,2 2024-10-27T02:00:00Z,3 2024-10-27T03:00:00Z,4", berlin),
		"on the new clock": reads("t,v\n2024-10-27 02:45 - 02:00,1\n2024-10-27 02:00 - 02:15,2\n", "v", "2024-10-27T01:00:00Z,1 2024-10-27T01:15:00Z,2", berlin),
		"clocks go forward": reads("t,v\n2024-03-31 01:00 - 02:00,1\n2025-03-30 01:45 - 03:00,2\n2026-03-29 - 2026-03-30,3\n", "v",
			"2024-03-31T01:00:00Z,1 2025-03-30T01:00:00Z,2 2026-03-29T22:00:00Z,3", berlin),
	})
}

func TestCSVMessagesPointTheRightWay(t *testing.T) {
	checkRefusals(t, "f.csv", map[string]fileCase{
		"units":             reads("a,v\nm,kg\n1,2\n", "v", `"m,kg" may be a row of units or widths: give the option source.DataLine(3)`),
		"widths":            reads("date,v\n10d,8n\n\n2024-03-14,2\n", "", "source.DataLine(4)"),
		"date and time":     reads("day,v,clock\n2024-03-14,1,09:30\n", "v", `source.IndexColumn("day", "clock")`),
		"a foreign date":    reads("Datum;Uhrzeit;v\n14. März 2024;09:30;1\n", "v", "source.TimeLayout"),
		"a short date":      reads("Date,Time,v\n240314,093000,1\n", "v", `source.IndexColumn("Date", "Time")`),
		"an id like a time": reads("id,v\n202403140930,1\n", "v", "may or may not be a time"),
		"backwards":         reads("t,v\n2024-03-14 - 2024-03-13,1\n", "v", "ends before it begins"),
		"newest first":      reads("t,v\n2024-03-14 10:00,1\n2024-03-14 09:00,1\n", "v", "source.Sort"),
		"no such day":       reads("year,month,day,v\n2024,2,30,1\n", "v", `"2024 2 30" is not a date`),
	})
	_, err := printFile(t, "testdata/exports/clock-change-no-zone.csv", "kwh")
	assert.NotContains(t, err.Error(), "Sort")
	_, err = printFile(t, "f.csv", "v", fromText("t,v\n2024-10-27 02:00Z,1\n2024-10-27 02:30Z,1\n2024-10-27 02:00Z,1\n"))
	assert.NotContains(t, err.Error(), "TimeZone")
}

// newlines counts the empty lines that it gives, one for each read.
type newlines struct{ read int }

func (n *newlines) Read(p []byte) (int, error) {
	n.read++
	return copy(p, "\n"), nil
}

func TestCSVSearchForAHeaderIsBounded(t *testing.T) {
	for title, want := range map[string]string{"": "only empty rows", "Report\n": `no column "v"`} {
		empty := new(newlines)
		_, err := printFile(t, "f.csv", "v", source.FromReader(io.MultiReader(strings.NewReader(title), empty)))
		assert.ErrorContains(t, err, want)
		assert.Less(t, empty.read, 300<<10)
	}

	// Allocations stand for work: a line costs the same however many came before.
	work := func(titles int) float64 {
		text := strings.Repeat("some, words, of a title\n", titles) + "t,v\n1,2\n"
		return testing.AllocsPerRun(1, func() {
			got, err := printFile(t, "f.csv", "v", trickle(text))
			require.NoError(t, err)
			require.Equal(t, "1,2", got)
		})
	}
	assert.Less(t, work(400), 5*work(100))
}
