package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// The ways in which a test has rows prepared.
const (
	never = iota
	inTurn
	onWorkers
)

// transcript is all that a reader gave. Values and errors are kept as they came, and compared
// only at the end, so that one which shares memory with a recycled chunk shows.
type transcript struct {
	rows     []rowSeen
	prepared int
}

type rowSeen struct {
	line   int
	values [12]any
	place  lines.Place
}

func (r rowSeen) String() string { return fmt.Sprintln(r.line, r.values[:], r.place) }

func transcribe(t *testing.T, text string, c dialect.Config, way int) (all transcript) {
	r := NewReader(c)
	columns := []syntax.Column{{Name: "name"}, {Name: "price"}, {Name: "count"}, {Name: "due"}, {Name: "note"}}
	if c.JSON {
		columns[2] = syntax.Column{Name: "in.count"}
		columns[0].Route = &syntax.Route{Flat: syntax.Key{Name: "Name"}}
	}
	require.NoError(t, lines.Input{Reader: strings.NewReader(text)}.Read(t.Context(), func(cur lines.Cursor) error {
		require.NoError(t, r.Start(cur))
		switch way {
		case never:
			r.resting = math.MaxInt
		case onWorkers:
			defer r.UseWorkers()()
		}
		for {
			err := r.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			row := rowSeen{line: r.Line()}
			v := &row.values
			if v[0] = err; err == nil {
				v[1], v[2] = r.Text(&columns[0])
				v[3], v[4] = r.Float(&columns[1])
				v[5], v[6] = r.Int(&columns[2])
				v[7], v[8] = r.Time(&columns[3])
				if r.Has(&columns[4]) && row.line%5 == 0 {
					v[9], _ = r.Text(&columns[4])
				}
				v[10], v[11] = r.Index()
			}
			if row.line%97 == 0 {
				row.place = r.Cursor().Place()
				v[0] = fmt.Sprint(err, r.Memory(), r.Raw())
			}
			if r.row != noRow {
				all.prepared++
			}
			all.rows = append(all.rows, row)
		}
	}))
	return all
}

// awkward makes files in which one cell or line in every so many is unusual.
type awkward struct {
	*rand.Rand
	every int
	row   int
}

func (a *awkward) pick(usual string, unusual ...string) string {
	if a.row < 200 || a.IntN(a.every) > 0 {
		return usual
	}
	return unusual[a.IntN(len(unusual))]
}

func (a *awkward) cells(layout string) (at, name, price, count, due string) {
	t := time.Date(2024, 2, 28, 0, 0, 0, 0, time.UTC).Add(time.Duration(a.row) * 31415 * time.Millisecond)
	odd := []string{"", "x", "2023-02-29T00:00:00Z", "2024-03-01T00:00:60Z", "2024-03-01T10:00:00+19:00", "2024-03-01T10:00:00.Z",
		"2024-03-01 10:00:00", "1500-01-01T00:00:00Z", "2024-03-01T10:00:00.1234567891Z", "2024-03-01T1:00:00-05:30"}
	numbers := []string{"", "-0", "1e3", "NA", "x", "-9223372036854775808", "9223372036854775808", "+4", "12.0", " 7", "$5", "99"}
	return a.pick(t.Format(layout), odd...), strings.Repeat("n", a.IntN(20)) + fmt.Sprint(a.IntN(30)),
		a.pick(fmt.Sprint(float64(a.IntN(1e6))/100), numbers...), a.pick(fmt.Sprint(a.IntN(200)-100), numbers...),
		a.pick(t.AddDate(a.IntN(200), 0, 0).In(time.FixedZone("", 1800*a.IntN(3))).Format(cmp.Or(layout, time.RFC3339)), odd...)
}

func (a *awkward) csv(layout string) string {
	at, name, price, count, due := a.cells(layout)
	row := strings.Join([]string{at, name, price, count, due, "x"}, ",")
	texts := []string{"", `""`, `"a,b"`, `"a ""b"""`, `""""`, ` "a"`, `"a" `, `5" pipe`, `"open`, `shut"`, " a ", "\u00a0a", "é", "'=1", "null",
		"\"a\nb\"", "\"a\n" + row + "\nb\"", "\"" + row + "\n" + row + "\"", "a,b", `"a"b`, `",`}
	quoted := []string{name, `"` + name + `"`, `"` + name + `, ""x"""`}[a.IntN(3)]
	return a.pick(strings.Join([]string{at, a.pick(quoted, texts...), a.pick(price, `"1,234.5"`, `"2"`), count, due, a.pick([]string{"x", name}[a.IntN(2)], texts...)}, ","),
		"", ",,,,,", `"",,,,,`, "time,name,price,count,due,note", at+",cut", row+",", "a,b,c,d,e,f", `"`+at+`",a,1,2,,`)
}

func (a *awkward) json(layout string) string {
	at, name, price, count, due := a.cells(layout)
	name = a.pick(`"`+name+`"`, "null", `"null"`, `""`, `"a\"\u00e9\n"`, "12", `[1,"a"]`, `" a "`, `"\x"`)
	stamp := `"time":"` + at + `",`
	if layout == "" {
		stamp, due = a.pick("", `"ts":1,`), ""
	}
	row := fmt.Sprintf(`{%s"name":%s,"price":%s,"in":{"count":%s},"due":%q%s}`, stamp, name, a.pick(price, `"2.5"`, "null"), count, due,
		[]string{"", `,"note":"a\tb"`, `, "note": 1, "name": "again"`}[a.IntN(3)])
	return a.pick(row, "", " "+row+" ", row[:len(row)/2], "{}", "[1]", `{"NAME":"x"}`, row+row)
}

func TestPreparedRowsAreThoseThatReadGives(t *testing.T) {
	where := []dialect.Match{{Column: "note", Values: []string{"1", "x", "a\tb", "a,b"}}}
	for i, test := range []struct {
		config         dialect.Config
		layout, ending string
		every          int
	}{
		{dialect.Config{}, time.RFC3339Nano, "\n", 40},
		{dialect.Config{}, time.DateTime, "\n", 20_000},
		{dialect.Config{}, time.RFC3339Nano, "\r\n", 20_000},
		{dialect.Config{Quotes: syntax.TrustedQuotes, Numbers: number.Parser{Missing: []string{"99"}}}, time.RFC3339, "\r\n", 60},
		{dialect.Config{Stamp: stamp.Config{Zone: time.FixedZone("", 3600)}}, time.DateTime, "\n", 60},
		{dialect.Config{}, "2006-01-02T15:04:05.000", "\n", 60},
		{dialect.Config{Where: where}, time.DateOnly, "\n", 60},
		{dialect.Config{JSON: true}, time.RFC3339Nano, "\n", 40},
		{dialect.Config{JSON: true}, time.DateTime, "\n", 20_000},
		{dialect.Config{JSON: true, Where: where}, "", "\n", 60},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			a := awkward{Rand: rand.New(rand.NewPCG(uint64(i), 1)), every: test.every}
			rows, next := []string{"time,name,price,count,due,note"}, a.csv
			if test.config.JSON {
				rows, next = nil, a.json
			}
			for ; a.row < 16_000 || test.every > 1000 && a.row < 25_000; a.row++ {
				rows = append(rows, next(test.layout))
			}
			text := strings.Join(rows, test.ending)
			want := transcribe(t, text, test.config, never)
			require.Zero(t, want.prepared)
			for _, way := range []int{inTurn, onWorkers} {
				got := transcribe(t, text, test.config, way)
				require.Greater(t, got.prepared, len(got.rows)/2)
				require.Len(t, got.rows, len(want.rows))
				for k, row := range got.rows {
					if row != want.rows[k] {
						require.Equal(t, want.rows[k].String(), row.String())
					}
				}
			}
		})
	}
}
