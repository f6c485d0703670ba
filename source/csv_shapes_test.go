package source_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/source"
)

// fileCase is a file, the column to read, and the events or a part of the error.
type fileCase struct {
	text, column, want string
	opts               []source.FileOption
}

func reads(text, column, want string, opts ...source.FileOption) fileCase {
	return fileCase{text, column, want, opts}
}

func checkReads(t *testing.T, name string, cases map[string]fileCase) {
	for title, c := range cases {
		t.Run(title, func(t *testing.T) {
			got, err := printFile(t, name, c.column, append(c.opts, fromText(c.text))...)
			require.NoError(t, err)
			assert.Equal(t, c.want, strings.ReplaceAll(got, "T00:00:00Z", ""))
		})
	}
}

func checkRefusals(t *testing.T, name string, cases map[string]fileCase) {
	for title, c := range cases {
		t.Run(title, func(t *testing.T) {
			_, err := printFile(t, name, c.column, append([]source.FileOption{fromText(c.text)}, c.opts...)...)
			assert.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, name)
		})
	}
}

func TestCSVShapes(t *testing.T) {
	const two = "2024-03-14,1.5 2024-03-15,2.5"
	checkReads(t, "f.csv", map[string]fileCase{
		"no header":            reads("2024-03-14,1.5\n2024-03-15,2.5", "2", two),
		"no header, by option": reads("1,7\n2,8\n", "2", "7 8", source.NoHeader()),
		"one bare column":      reads("1.5\n2.5\n", "1", "1.5 2.5"),
		"no time":              reads("a,b\n1,2\n3,4\n", "b", "2 4"),
		"header alone":         reads("time,v\n", "v", ""),
		"old Mac endings":      reads("date,v\r2024-03-14,1.5\r2024-03-15,2.5\r", "v", two),
		"pipes":                reads("date|v\n2024-03-14|1.5\n2024-03-15|2.5\n", "v", two),
		"spaces, by option":    reads("date v\n2024-03-14 1.5\n2024-03-15 2.5\n", "v", two, source.Separator(' ')),
		"sep line":             reads("sep=;\ndate;v\n2024-03-14;1,5\n2024-03-15;2,5\n", "v", two),
		"trailing separators":  reads("date,v\n2024-03-14,1.5,\n2024-03-15,2.5,\n", "v", two),
		"units row":            reads("date,v\n,USD\n2024-03-14,1.5\n2024-03-15,2.5\n", "v", two),
		"title block":          reads("Station,7\nExported,2024-04-01\n\ndate,v\n2024-03-14,1.5\n2024-03-15,2.5\n", "v", two),
		"files joined":         reads("date,v\n2024-03-14,1.5\ndate,v\n2024-03-15,2.5\n", "v", two),
		"lines by option":      reads("a,b\ndate,v\n0,0\n2024-03-14,1.5\n2024-03-15,2.5\n", "v", two, source.HeaderLine(2), source.DataLine(4)),
		"quoted line break":    reads("date,note,v\n2024-03-14,\"a,\n\"\"b\",1.5\n2024-03-15,5\" pipe,2.5\n", "v", two),
		"Latin-1 elsewhere":    reads("date,Gr\xf6\xdfe,v\n2024-03-14,\xe4,1.5\n2024-03-15,x,2.5\n", "v", two),
		"name with spaces":     reads("Date,Close,Adj Close\n2024-03-14,0,1.5\n2024-03-15,0,2.5\n", "adj_close", two),
		"missing values":       reads("t,v\n1,\n2,null\n3,NA\n4,N/A\n5,NaN\n6,-\n", "v", "1,NaN 2,NaN 3,NaN 4,NaN 5,NaN 6,NaN", source.Missing("-")),
		"mark settled later":   reads("t;v\n1;1.234\n2;1.234,5\n", "v", "1,1234 2,1234.5"),
		"mark by option":       reads("t;v\n1;1,234\n", "v", "1,1.234", source.Decimal(',')),
		"where":                reads("t,s,v\n9,a,1\n2,b,2\n3,c,3\n", "v", "2,2 3,3", source.Where("s", "b", "c")),
	})
}

func TestCSVIndexes(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	checkReads(t, "f.csv", map[string]fileCase{
		"time not first":      reads("id,v,created_at\n7,1,2024-03-14\n", "v", "2024-03-14,1"),
		"named":               reads("open_time,close_time,v\n2024-03-14,2024-03-15,1\n", "v", "2024-03-15,1", source.IndexColumn("close_time")),
		"two named":           reads("h,d,v\n09:30,2024-03-14,1\n", "v", "2024-03-14T09:30:00Z,1", source.IndexColumn("d", "h")),
		"date and hour":       reads("date,hour,v\n2024-03-14,9,1\n", "v", "2024-03-14T09:00:00Z,1", source.IndexColumn("date", "hour"), source.TimeLayout("2006-01-02 15")),
		"compact dates":       reads("date,v\n20240314,1\n", "v", "2024-03-14,1"),
		"ticks by option":     reads("date,v\n20240314,1\n", "v", "20240314,1", source.Ticks()),
		"every digit":         reads("time,v\n1710408600123456789,1\n", "v", "2024-03-14T09:30:00.123456789Z,1"),
		"unit changes":        reads("time,v\n1710374400000,1\n1710460800000000,2\n", "v", "2024-03-14,1 2024-03-15,2"),
		"unit by option":      reads("time,v\n86400,1\n", "v", "1970-01-02,1", source.EpochUnit(time.Second)),
		"serial dates":        reads("date,v\n45365.5,1\n", "v", "2024-03-14T12:00:00Z,1", source.SerialDates()),
		"layout":              reads("date,v\n14.03.24,1\n", "v", "2024-03-14,1", source.TimeLayout("02.01.06")),
		"order settled later": reads("date,v\n01/02/2024,1\n13/02/2024,2\n", "v", "2024-02-01,1 2024-02-13,2"),
		"day first":           reads("date,v\n01/02/2024,1\n", "v", "2024-02-01,1", source.DayFirst()),
		"month first":         reads("date,v\n01/02/2024,1\n", "v", "2024-01-02,1", source.MonthFirst()),
		"no index":            reads("date,v\n2024-03-15,1\n2024-03-14,2\n", "v", "1 2", source.NoIndex()),
		"sort is stable":      reads("t,v\n2,1\n1,2\n2,3\n1,4\n", "v", "1,2 1,4 2,1 2,3", source.Sort()),
		"sort reverses":       reads("t,v\n2,4\n2,3\n1,2\n1,1\n", "v", "1,1 1,2 2,3 2,4", source.Sort()),
		"sort of one index":   reads("t,v\n1,1\n1,2\n", "v", "1,1 1,2", source.Sort()),
		"drop late":           reads("t,v\n2,1\n1,2\n3,3\n", "v", "2,1 3,3", source.DropLate()),
		"clocks go back": reads("time,v\n2023-10-29 02:30,1\n2023-10-29 02:10,2\n", "v",
			"2023-10-29T00:30:00Z,1 2023-10-29T01:10:00Z,2", source.TimeZone(berlin)),
	})
}

func TestCSVRefusals(t *testing.T) {
	skip := source.OnBadRow(func(*source.FileError) {})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"empty":              reads("\n\n", "v", "the file is empty"),
		"not text":           reads("PK\x03\x04\x14\x00\x00\x00\x08\x00", "v", "not text"),
		"header alone":       reads("time,a\n", "v", `no column "v"`),
		"no such index":      reads("time,v\n1,1\n", "v", `no column "when"`, source.IndexColumn("when")),
		"no header":          reads("2024-03-14,1\n", "v", "ask for a column by its number"),
		"which column":       reads("time,a,b\n1,2,3\n", "", `"a", "b" all hold numbers`),
		"same name twice":    reads("time,v,v\n1,2,3\n", "v", "both named"),
		"two times":          reads("open_time,close_time,v\n2024-03-14,2024-03-15,1\n", "v", "source.IndexColumn"),
		"bare decimal comma": reads("time,v\n1,1,5\n2,2,5\n", "v", "line 2"),
		"open mark":          reads("t;v\n1;1,234\n", "v", "source.Decimal", skip),
		"open order":         reads("date,v\n01/02/2024,1\n", "v", "source.DayFirst", skip),
		"order changes":      reads("date,v\n13/02/2024,1\n02/14/2024,1\n", "v", "line 3"),
		"rounded epoch":      reads("time,v\n1.71041E+12,1\n", "v", "lost digits"),
		"no time in a row":   reads("time,v\n1,1\n,2\n", "v", "line 3: column \"time\": \"\" is empty"),
		"open quote":         reads("time,v\n1,1\n2,\"2\n3,3\n", "v", "line 3"),
		"total row":          reads("time,v\n2024-03-14,1\nTotal,1\n", "v", "source.OnBadRow"),
		"duration on ticks":  reads("time,v\n1,1\n", "v", "needs a stream of times", source.Lateness(time.Hour)),
		"jump":               reads("time,v\n1,1\n99,1\n", "v", "line 3: the index jumps", source.MaxJump(5)),
		"sort with no index": reads("v\n1\n", "v", "source.Sort needs an index", source.Sort()),
		"German thousands":   reads("date\tv\n14.03.2024\t1.234\n", "v", "source.Decimal"),
		"date and hour":      reads("date,hour,v\n2024-03-14,9,1\n", "v", `"hour" may be the hour of "date"`),
		"seconds from zero":  reads("time,v\n0.0,1\n0.5,2\n", "v", "source.EpochUnit", skip),
		"JSON":               reads(`{"v":1}`, "v", "source.JSONL"),
		"too wide":           reads(strings.Repeat("a,", 1<<16)+"v\n", "v", "limit of 65536 columns"),
	})
}

func TestFileOptionsThatAreWrong(t *testing.T) {
	for want, opts := range map[string][]source.FileOption{
		"the reader is nil":    {source.FromReader(nil)},
		"at least one value":   {source.Where("type")},
		"its function is nil":  {source.OnBadRow(nil)},
		"cannot separate":      {source.Separator('"')},
		"must be '.' or ','":   {source.Decimal('x')},
		"lines count from 1":   {source.HeaderLine(0)},
		"must come after":      {source.HeaderLine(2), source.DataLine(2)},
		"give a year from":     {source.FirstYear(24)},
		"is for source.Lines":  {source.Multiline(func(string) bool { return true })},
		"not 0":                {source.IndexColumn()},
		"reference time":       {source.TimeLayout("%Y-%m-%d")},
		"the zone is nil":      {source.TimeZone(nil)},
		"must be positive":     {source.EpochUnit(0)},
		"DayFirst and":         {source.DayFirst(), source.MonthFirst()},
		"give only one of":     {source.Ticks(), source.SerialDates()},
		"describes times":      {source.Ticks(), source.DayFirst()},
		"needs an index":       {source.NoIndex(), source.Sort()},
		"needs the whole file": {source.Follow(), source.Sort(), nil, source.Option(nil)},
	} {
		_, err := printFile(t, "absent.csv", "v", opts...)
		assert.ErrorContains(t, err, want)
	}
}
