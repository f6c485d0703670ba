package source_test

import (
	"fmt"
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

func TestCSVFilesThatAreEasyToMisread(t *testing.T) { checkExports(t, "misread") }

// skipping reads a file with OnBadRow, and returns its events and its bad lines.
func skipping(t *testing.T, name, text string, opts ...source.FileOption) (got string, bad []int) {
	t.Helper()
	skip := source.OnBadRow(func(e *source.FileError) { bad = append(bad, e.Line) })
	got, err := printFile(t, name, "v", append(opts, fromText(text), skip)...)
	require.NoError(t, err)
	return strings.ReplaceAll(got, "T00:00:00Z", ""), bad
}

func TestAnExactTimeWinsOverALocalOne(t *testing.T) {
	const noon = "2024-07-15T12:00:00Z,1"
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"an epoch":            reads("date,time,epoch,v\n2024-07-15,04:00:00,1721044800,1\n", "v", noon),
		"one local column":    reads("time,ts,v\n2024-07-15 17:30,1721044800000,1\n", "v", noon),
		"the exact one first": reads("timestamp,time,v\n2024-07-15T12:00:00Z,2024-07-15 14:00,1\n", "v", noon),
		"UTC by its name":     reads("time,time_utc,v\n2024-07-15 14:00,2024-07-15 12:00,1\n", "v", noon),
		"parts":               reads("year,month,day,hour,iso,v\n2024,7,15,14,2024-07-15T12:00:00Z,1\n", "v", noon),
		"an open order":       reads("date,time,unix,v\n07/08/2024,14:00,1720440000,1\n", "v", "2024-07-08T12:00:00Z,1"),
		"equal only in winter": reads("date,time,logged,v\n2024-01-15,12:00,2024-01-15T12:00:00Z,1\n"+strings.Repeat("2024-01-15,12:00,2024-01-15T12:00:00Z,1\n", 150)+
			"2024-07-15,13:00,2024-07-15T12:00:00Z,1\n", "v", strings.Repeat("2024-01-15T12:00:00Z,1 ", 151)+noon),
		"another time":       reads("date,time,updated_at,v\n2024-07-15,12:00,2024-09-01T10:07:00Z,1\n", "v", noon),
		"a range":            reads("date,time,ts,v\n2024-07-15,11:00-12:00,1721041200,1\n", "v", noon),
		"a zone that agrees": reads("date,time,epoch,v\n2024-07-15,14:00:00,1721044800,1\n", "v", noon, inZone(t, "Europe/Berlin")),
		"a finer local time": reads("date,time,epoch,v\n2024-07-15,12:00:00.5,1721044800,1\n", "v", "2024-07-15T12:00:00.5Z,1"),
		"by option":          reads("date,time,epoch,v\n2024-07-15,12:00,1721000000,1\n", "v", noon, source.IndexColumn("date", "time")),
	})
	checkReads(t, "f.csv", map[string]fileCase{
		"a forecast": reads("date,time,issued,v\n2024-07-15,12:00,2024-07-15T06:00Z,1\n2024-07-15,15:00,2024-07-15T06:00Z,2\n", "v", noon+" 2024-07-15T15:00:00Z,2"),
	})
	checkReads(t, "f.jsonl", map[string]fileCase{
		"JSON": reads(`{"date":"2024-07-15","time":"14:00:00","ts":1721044800,"v":1}`, "v", noon),
	})
	const differs = "holds an exact one that differs: name the one to use with the option source.IndexColumn"
	checkRefusals(t, "f.csv", map[string]fileCase{
		"two times":          reads("date,time,timestamp,v\n2024-07-15,14:07,2024-07-15T12:00:00Z,1\n", "v", differs),
		"perhaps the same":   reads("date,time,ends,v\n2024-07-15,14:00,2024-07-15T15:00:00Z,1\n", "v", `"ends" `+differs),
		"the wrong zone":     reads("date,time,epoch,v\n2024-07-15,14:00,1721044800,1\n", "v", differs, inZone(t, "Asia/Tokyo")),
		"digits would go":    reads("date,time,epoch,v\n2024-07-15,14:00:00.5,1721044800,1\n", "v", differs),
		"a UTC clock beside": reads("date,time,utc_time,v\n2024-07-15,14:00,12:00,1\n", "v", `"utc_time" `+differs),
	})
}

func TestColumnsThatCompleteATime(t *testing.T) {
	const afternoon, york = "2024-03-14T13:30:00Z,1", "America/New_York"
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"PM":                   reads("time,half,v\n2024-03-14 1:30,pm,1\n", "v", afternoon),
		"twelve":               reads("time,v,AM/PM\n2024-03-14 12:05,1,AM\n2024-03-14 12:05,2,PM\n", "v", "2024-03-14T00:05:00Z,1 2024-03-14T12:05:00Z,2"),
		"PM on 24 hours":       reads("time,ampm,v\n2024-03-14 09:00,AM,0\n2024-03-14 13:30,PM,1\n", "v", "2024-03-14T09:00:00Z,0 "+afternoon),
		"PM after parts":       reads("year,month,day,hour,minute,ampm,v\n2024,3,14,1,30,PM,1\n", "v", afternoon),
		"PM and a zone":        reads("date,time,ampm,tz,v\n2024-03-14,3:30,PM,+0200,1\n", "v", afternoon),
		"PM with a layout":     reads("time,ampm,v\n14.03.24 01:30,PM,1\n", "v", afternoon, source.TimeLayout("02.01.06 15:04")),
		"an offset apart":      reads("time,v,offset\n2024-03-14 19:00,1,+05:30\n", "v", afternoon),
		"hours":                reads("time,utc_offset,v\n2024-03-14 08:30,-5,1\n2024-03-14 15:30,2,1\n", "v", afternoon+" "+afternoon),
		"UTC":                  reads("time,tz,v\n2024-03-14 13:30,UTC,1\n", "v", afternoon),
		"a name and an offset": reads("time,timezone,utc_offset,v\n2024-03-14 09:30,America/New_York,-04:00,1\n", "v", afternoon),
		"a zone's name":        reads("time,timezone,v\n2024-03-14 09:30,America/New_York,1\n", "v", afternoon, inZone(t, york)),
		"the repeated hour":    reads("time,tz_cd,v\n2024-11-03 01:30,EST,1\n", "v", "2024-11-03T06:30:00Z,1", inZone(t, york)),
		"TimeZone wins":        reads("time,tz,v\n2024-03-14 13:30,EST,1\n", "v", afternoon, source.TimeZone(time.UTC)),
		"a named index":        reads("time,utc_offset,v\n2024-03-14 08:30,-05:00,1\n", "v", afternoon, source.IndexColumn("time")),
		"a millisecond":        reads("date,time,millisecond,v\n2024-03-14,13:30:00,7,1\n", "v", "2024-03-14T13:30:00.007Z,1"),
		"after all parts":      reads("year,month,day,hour,min,sec,ms,v\n2024,3,14,13,30,0,70,1\n", "v", "2024-03-14T13:30:00.07Z,1"),
		"a second":             reads("date,time,second,v\n2024-03-14,13:30,7,1\n", "v", "2024-03-14T13:30:07Z,1"),
		"by option":            reads("ts,v,usec\n1710423000,1,250\n", "v", "2024-03-14T13:30:00.00025Z,1", source.IndexColumn("ts", "usec")),

		"a latency":          reads("time,host,ms,v\n2024-03-14 13:30:00,a,12,1\n", "v", afternoon),
		"as a sink wrote it": reads("time,ms,v\n2024-03-14T13:30:00Z,12,1\n", "v", afternoon),
		"a long latency":     reads("time,ms,v\n2024-03-14 13:30:00,1200,1\n", "v", afternoon),
		"ms as the value":    reads("time,ms\n2024-03-14 13:30:00,1\n", "ms", afternoon),
		"ms ruled out":       reads("time,ms,v\n2024-03-14 13:30:00,12,1\n", "v", afternoon, source.IndexColumn("time")),
		"a queue's offset":   reads("time,offset,v\n2024-03-14 13:30,3,1\n", "v", afternoon),
		"a price zone":       reads("time,zone,v\n2024-03-14 13:30,WEST,1\n", "v", afternoon),
		"an exact time":      reads("time,timezone,v\n2024-03-14T13:30Z,Asia/Tokyo,1\n", "v", afternoon),
		"a date alone":       reads("date,timezone,v\n2024-03-14,Asia/Tokyo,1\n", "v", "2024-03-14,1"),
		"a clock far away":   reads("date,v,clock\n2024-03-14,1,13:30\n", "v", afternoon),
		"a sunrise is none":  reads("date,v,sunrise\n2024-03-14,1,06:30\n", "v", "2024-03-14,1"),
	})
	const rising = "time,ms,v\n2024-03-14 13:30:00,0,1\n2024-03-14 13:30:00,250,2\n2024-03-14 13:30:00,500,3\n"
	checkReads(t, "f.csv", map[string]fileCase{
		"ms that rise": reads(rising, "v", afternoon+" 2024-03-14T13:30:00.25Z,2 2024-03-14T13:30:00.5Z,3"),
	})
	checkReads(t, "f.jsonl", map[string]fileCase{
		"JSON":             reads(`{"time":"2024-03-14 08:30","v":1,"tz":"-05:00"}`, "v", afternoon),
		"another's object": reads(`{"time":"2024-03-14 13:30","user":{"tz":"-05:00"},"v":1}`, "v", afternoon),
	})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"ms or a latency": reads("time,ms,v\n2024-03-14 13:30:00,12,1\n", "v", `source.IndexColumn("time", "ms") if it does, or source.IndexColumn("time") if not`),
		"a shift":         reads("time,v,shift\n2024-03-14 1:30,1,PM\n", "v", `the column "shift" holds "PM", which may belong to the time`),
		"a delay":         reads("time,delay,v\n2024-03-14 13:30,+00:30,1\n", "v", `the column "delay"`),
		"minutes":         reads("time,tz_offset,v\n2024-03-14 13:30,300,1\n", "v", `the column "tz_offset"`),
		"a zone unknown":  reads("time,tz,v\n2024-03-14 13:30,EST,1\n", "v", `columns "time", "tz": "2024-03-14 13:30 EST" names the zone EST but not its offset`, source.OnBadRow(func(*source.FileError) {})),
		"a foreign PM":    reads("time,ampm,v\n2024-03-14 1:30,nachm.,1\n", "v", "has neither AM nor PM"),
		"no PM in a row":  reads("time,ampm,v\n2024-03-14 1:30,PM,1\n2024-03-14 1:40,,1\n", "v", `line 3: column "ampm": "" is empty`),
	})
}

func TestABadFirstRowDoesNotHideAnOffset(t *testing.T) {
	got, bad := skipping(t, "f.csv", "time,tz,v\n2024-02-30 08:30,-05:00,0\n2024-03-14 08:30,-05:00,1\n")
	assert.Equal(t, "2024-03-14T13:30:00Z,1", got)
	assert.Equal(t, []int{2}, bad)
}

func TestALaterFileMayAddAnOffset(t *testing.T) {
	folder := saveFiles(t, map[string]string{
		"1.csv": "time,v\n2024-03-14 09:00,1\n", "2.csv": "time,v,tz\n2024-03-14 09:00,2,-05:00\n", "3.csv": "time,v\n2024-03-14 15:00,3\n",
	})
	got, err := printFile(t, folder+"*", "v")
	require.NoError(t, err)
	assert.Equal(t, "2024-03-14T09:00:00Z,1 2024-03-14T14:00:00Z,2 2024-03-14T15:00:00Z,3", got)
}

func TestHeadersInComments(t *testing.T) {
	const one, two = "2024-03-14T09:00:00Z,1", "2024-03-14T09:00:00Z,1 2024-03-14T09:01:00Z,NaN"
	const iis = "#Software: a, b\n#Fields: date time s v\n2024-03-14 09:00:00 a 1\n#Date: 2024-03-14\n#Fields: date time s v\n2024-03-14 09:01:00 b -\n"
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"a server restarted": reads(iis, "v", two),
		"no column asked":    reads(iis, "", two),
		"by option":          reads(iis, "v", two, source.HeaderLine(2)),
		"Zeek": reads("#separator \\x09\n#unset_field\t-\n#fields\tts\tid.orig_h\tv\tw\n#types\ttime\taddr\tcount\tcount\n"+
			"1710406800.000000\t10.1.20.12\t1\t7\n1710406860.000000\t10.1.20.13\t-\t8\n#close\t2024-03-14-10-00-00\n", "v", two),
		"a quote in Zeek":  reads("#fields\tts\tagent\tv\n1710406800\t\"curl\t1\n", "v", one),
		"spaces over tabs": reads("#Version: 1.0\n#Fields: date time s v\n2024-03-14\t09:00:00\ta b\t1\n", "v", one),
		"commas":           reads("#Fields: date-time,s,v\n2024-03-14T09:00:00Z,a b,1\n", "v", one),
		"only a remark":    reads("#Fields: see below\ntime,v\n2024-03-14 09:00,1\n", "v", one),
		"another label":    reads("#Columns:\ttime\tv\tw\n2024-03-14 09:00\t1\t7\n2024-03-14 09:01\t\t8\n", "v", two),
		"a bare mark":      reads("#\ttime\tv\tw\n2024-03-14 09:00\t1\t7\n2024-03-14 09:01\t\t8\n", "v", two),
		"row numbers":      reads("#,time,v\n7,2024-03-14 09:00,1\n", "v", one),
	})
	changed := "#Fields: date time v w\n2024-03-14 09:00:00 1 7\n#Fields: date time w v\n2024-03-14 09:00:30 8 2\n#Fields: date time v w\n2024-03-14 09:01:00 - 9\n"
	_, err := printFile(t, "f.log", "v", fromText(changed))
	assert.ErrorContains(t, err, "line 4: a second table, with other columns, begins on line 3")
	got, bad := skipping(t, "f.log", changed)
	assert.Equal(t, two, got)
	assert.Equal(t, []int{4}, bad)
}

func TestStrayQuotesSwallowNoRows(t *testing.T) {
	const stray = "t|note|v\n2024-03-14|\"hot|1\n2024-03-15|ok|2\n2024-03-16|12\"|3\n"
	for _, separator := range []string{"\t", ",", ";"} {
		text := strings.ReplaceAll(stray, "|", separator)
		_, err := printFile(t, "f.csv", "v", fromText(text))
		assert.ErrorContains(t, err, "line 2: a quote opens a cell that would take in the rows below it: give the option source.Quotes(false)")
		assert.NotContains(t, err.Error(), "units")
		got, bad := skipping(t, "f.csv", text)
		assert.Equal(t, "2024-03-15,2 2024-03-16,3", got)
		assert.Equal(t, []int{2}, bad)
		checkReadsOnAPipeToo(t, map[string]fileCase{
			"text":    reads(text, "v", "2024-03-14,1 2024-03-15,2 2024-03-16,3", source.Quotes(false)),
			"trusted": reads(text, "v", "2024-03-14,3", source.Quotes(true)),
		})
	}
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"prose":         reads("v,note\n1,\"dear all\n2, or 3\"\n", "v", "1"),
		"a stack trace": reads("v\tnote\n1\t\"panic\n\tat main\"\n", "v", "1"),
	})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"no time":       reads("v\tnote\n1\t\"a\n2\tb\"\n", "v", "source.Quotes(false)"),
		"a lone quote":  reads("t\tnote\tv\n1\ta\t1\n2\t\"b\t2\n", "v", "source.Quotes(false)"),
		"other columns": reads("t\ta\tb\tv\n1\tx\ty\t1\n2\t\"x\ty\t2\n3\tx\ty\"\t3\n", "v", "line 3: a quote opens"),
	})
}

func TestYearsThatAreShortOrMissing(t *testing.T) {
	from := source.FirstYear
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"no doubt":        reads("date,v\n14-Mar-69,1\n14-Mar-39,2\n", "v", "1969-03-14,1 2039-03-14,2"),
		"a history":       reads("date,v\n1/15/28,1\n1/15/62,2\n1/15/24,3\n", "v", "1928-01-15,1 1962-01-15,2 2024-01-15,3", source.MonthFirst(), from(1925)),
		"in a layout":     reads("date,v\n620115,1\n", "v", "1962-01-15,1", source.TimeLayout("060102"), from(1950)),
		"in a part":       reads("yy,mm,dd,v\n62,1,15,1\n", "v", "1962-01-15,1", from(1950)),
		"syslog":          reads("time,v\nDec 31 23:59:59,1\nJan  1 00:00:01,2\nFeb 29 00:00:00,3\n", "v", "2023-12-31T23:59:59Z,1 2024-01-01T00:00:01Z,2 2024-02-29,3", from(2023)),
		"a late row":      reads("time,v\nJan 1 00:00:01,2\nDec 31 23:59:59,1\nJan 1 00:00:02,3\n", "v", "2023-12-31T23:59:59Z,1 2024-01-01T00:00:01Z,2 2024-01-01T00:00:02Z,3", from(2024), source.Sort()),
		"digits":          reads("time,v\n03-14 09:00:01.5,1\n", "v", "2024-03-14T09:00:01.5Z,1", from(2024)),
		"two columns":     reads("date,time,v\n14/03,09:00,1\n", "v", "2024-03-14T09:00:00Z,1", from(2024)),
		"three columns":   reads("id,Month,Date,Time,v\n7,Mar,14,09:00:00,1\n", "v", "2024-03-14T09:00:00Z,1", from(2024)),
		"a spreadsheet's": reads("date,v\n14-Mar,1\n", "v", "2024-03-14,1", from(2024)),
		"none in layout":  reads("date,v\n1231,1\n0101,2\n", "v", "2023-12-31,1 2024-01-01,2", source.TimeLayout("0102"), from(2023)),
	})
	skip := source.OnBadRow(func(*source.FileError) {})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"newest first":   reads("date,v\n1-Jan-69,1\n31-Dec-68,2\n", "v", "line 3: column \"date\": \"31-Dec-68\" has a two-digit year that could be in either century", source.Sort(), skip),
		"in a layout":    reads("date,v\n620115,1\n", "v", "century", source.TimeLayout("060102")),
		"in a part":      reads("yy,mm,dd,v\n62,1,15,1\n", "v", "century"),
		"no year":        reads("time,v\n03/14 09:00,1\n", "v", "has no year: give that of the first row with the option source.FirstYear", skip),
		"none in layout": reads("time,v\nJan  1 09:00:00,1\n", "v", "has no year", source.TimeLayout(time.Stamp)),
		"in two columns": reads("Date,Time,v\n03-17,16:13:38.811,1\n", "v", "has no year"),
		"a year behind":  reads("time,v\nThu Mar 14 09:30:00 2024,1\n", "v", "source.TimeLayout"),
		"no leap year":   reads("time,v\nFeb 29 09:00,1\n", "v", "not a date", from(2023)),
	})
}

func TestAColonBeforePartsOfASecond(t *testing.T) {
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"not padded":   reads("time|v\n20171223-22:15:29:11|1\n20171223-22:16:0:606|2\n20171224-1:2:3:4|3\n", "v", "2017-12-23T22:15:29.011Z,1 2017-12-23T22:16:00.606Z,2 2017-12-24T01:02:03.004Z,3"),
		"microseconds": reads("time,v\n2024-03-14 12:00:01:000250,1\n", "v", "2024-03-14T12:00:01.00025Z,1"),
		"two columns":  reads("date,time,v\n2024-03-14,1:00:01:250 PM,1\n", "v", "2024-03-14T13:00:01.25Z,1"),
	})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"padded to two": reads("time,v\n2024-03-14 12:00:01:50,1\n2024-03-14 12:00:02:05,1\n", "v", "line 2: column \"time\": \"2024-03-14 12:00:01:50\" ends in a number that could count hundredths"),
		"always two":    reads("time,v\n"+strings.Repeat("2024-03-14 12:00:01:50,1\n", 9), "v", "could count hundredths"),
	})
}

func TestACurrencyCodeBesideEachNumber(t *testing.T) {
	checkReadsOnAPipeToo(t, map[string]fileCase{
		"a decimal comma": reads("t;v\n1;1.200 EUR\n2;-3,5 EUR\n3;0\n4;\n", "v", "1,1200 2,-3.5 3,0 4,NaN"),
		"in front":        reads("t,v\n1,USD 2.5\n", "V", "1,2.5"),
		"the only column": reads("t,name,v\n1,a,2.5 EUR\n", "", "1,2.5"),
		"beside a number": reads("t,n,v\n1,7,2.5 EUR\n", "", "1,7"),
		"empty at first":  reads("t,debit,v\n1,2 EUR,\n2,,3 EUR\n", "v", "1,NaN 2,3"),
		"one each":        reads("t,w,v\n1,2 EUR,3 USD\n", "3", "1,3"),
	})
	checkReads(t, "f.jsonl", map[string]fileCase{"JSON": reads(`{"a":{"v":"2.5 EUR"}}`, "a.v", "2.5")})
	checkRefusals(t, "f.csv", map[string]fileCase{
		"two currencies": reads("t,v\n1,2 EUR\n2,3 USD\n", "v", `line 3: column "v": "3 USD" is not in EUR`),
		"a lone code":    reads("t,v\n1,2\n2,300 PPB\n", "v", `"300 PPB" is not a number`),
	})
}

func TestZeroBytesFromAPowerCut(t *testing.T) {
	zeros := strings.Repeat("\x00", 40)
	for name, c := range map[string]struct {
		text string
		bad  []int
	}{
		"whole.csv":   {"t,v\n1,1\n" + zeros + "3,3\n" + zeros, nil},
		"number.csv":  {"t,v\n1,1\n2,2." + zeros + "3,3\n", []int{3}},
		"first.csv":   {"t,v\r\n1,1\r\n2" + zeros + "3,3\r\n", []int{3}},
		"whole.jsonl": {`{"t":1,"v":1}` + "\n" + zeros + `{"t":3,"v":3}`, nil},
		"torn.jsonl":  {`{"t":1,"v":1}` + "\n" + `{"t":2,"` + zeros + `{"t":3,"v":3}`, []int{2}},
		"padding.csv": {"name,t,v\na,1,1\nb" + zeros + ",3,3\n", nil},
	} {
		got, bad := skipping(t, name, c.text)
		assert.Equal(t, "1,1 3,3", got, name)
		assert.Equal(t, c.bad, bad, name)
	}
	_, err := printFile(t, "f.csv", "v", fromText("t,v\n1,1\n2,2."+zeros+"3,3\n"))
	assert.ErrorContains(t, err, `line 3: "2,2." is cut off by zero bytes`)
	got, err := printLog(t, "1 a\n"+zeros+"2 b\n")
	require.NoError(t, err)
	assert.Equal(t, "01Z,a 02Z,b", got)
}

func TestAnAddressIsNoTime(t *testing.T) {
	for _, address := range []string{"10.0.0.12:5432", "10.1.20.12:22", "10.1.20.12", "00:11:22:33:44:55", "[::1]:80"} {
		got, err := printFile(t, "f.csv", "v", fromText(fmt.Sprintf("client,v\n%s,1\n", address)))
		assert.NoError(t, err, address)
		assert.Equal(t, "1", got, address)
	}
}

func TestASecondTableIsNotReadAsTheFirst(t *testing.T) {
	const first = "date,v,w\n2024-03-14,1,7\n"
	for title, c := range map[string]struct {
		below, want string
		bad         []int
	}{
		"narrower":     {"\nstatistic,value\nmean,1\n", "2024-03-14,1", []int{4, 5}},
		"as wide":      {"\nwhen,x,y\n2024-03-15,8,9\n", "2024-03-14,1", []int{4, 5}},
		"other order":  {"date,w,v\n2024-03-15,8,2\ndate,v,w\n2024-03-16,3,9\n", "2024-03-14,1 2024-03-16,3", []int{3, 4}},
		"a subtotal":   {"\nTotal,-,-\n2024-03-15,2,8\n", "2024-03-14,1 2024-03-15,2", []int{4}},
		"only a break": {"logger,was,restarted\n2024-03-15,2,8\n", "2024-03-14,1 2024-03-15,2", []int{3}},
	} {
		got, bad := skipping(t, "f.csv", first+c.below)
		assert.Equal(t, c.want, got, title)
		assert.Equal(t, c.bad, bad, title)
	}
	const both = first + "\nwhen,x,y\n2024-03-15,8,9\n"
	_, err := printFile(t, "f.csv", "v", fromText(both))
	assert.ErrorContains(t, err, "line 4: a second table, with other columns, begins on line 4; the option source.OnBadRow skips its rows, and source.HeaderLine(4) reads it")
	checkReads(t, "f.csv", map[string]fileCase{"the second": reads(both, "x", "2024-03-15,8", source.HeaderLine(4))})
}

func TestAColumnThatIsPartOfTheIndexStaysAValue(t *testing.T) {
	p := stage.NewPipeline()
	got := sink.Collect(source.CSVRows(p, "f", nil, fromText("date,time,epoch,v\n20240715,140000,1721044800,1\n")))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []event.Index{1721044800e9}, got.Index())
	assert.Equal(t, []string{"epoch", "v"}, got.Columns())
}
