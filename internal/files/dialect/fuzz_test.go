package dialect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

var configs = []Config{
	{}, {Want: []string{"price"}}, {Want: []string{"2"}}, {JSON: true}, {Live: true}, {HeaderLine: 2}, {HeaderLine: -1}, {DataLine: 3},
	{Separator: ' '}, {Quotes: syntax.NoQuotes}, {Index: []string{"1", "2"}}, {Index: []string{"time", "ms", "tz"}},
	{Stamp: stamp.Config{Zone: time.FixedZone("EST", -5*3600)}}, {Stamp: stamp.Config{FirstYear: 1950, Order: stamp.MonthFirst}},
	{Stamp: stamp.Config{Layout: time.Stamp}}, {Stamp: stamp.Config{Serial: true}},
}

// describeAll takes every step on the head of a file. It returns what it found, and
// the rows at the first.
func describeAll(t *testing.T, text string, c Config) (d Dialect, rows syntax.Rows, err error) {
	err = lines.Input{Reader: strings.NewReader(text)}.Read(t.Context(), func(cur lines.Cursor) (err error) {
		rows = syntax.Rows{Format: new(syntax.JSON), Cursor: cur}
		if !c.JSON {
			if d.Layout, err = FindLayout(&rows.Cursor, &c, nil); err != nil {
				return err
			}
			require.Less(t, d.Layout.HeaderLine, d.Layout.FirstLine)
			require.Less(t, rows.Cursor.Line, d.Layout.FirstLine)
			rows.Format = syntax.NewCSV(d.Layout)
		}
		if err := rows.Format.Read(&rows.Cursor, &rows.Row); err != nil {
			return err
		}
		h, before := Head{Rows: &rows, Config: &c}, rows.Cursor.Place()
		d.Currencies = h.Currencies()
		d.Numeric, _ = h.Numeric()
		err = h.Describe(&d)
		require.Equal(t, before, rows.Cursor.Place(), "looking moves nothing")
		return err
	})
	return d, rows, err
}

func FuzzDescribe(f *testing.F) {
	paths, err := filepath.Glob("../../../source/testdata/*/*.*")
	require.NoError(f, err)
	for i, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text[:min(len(text), 400)]), uint8(i%2*i))
	}
	f.Add(`{"date":"2024-03-14","time":"1:30:00","ampm":"PM","ms":5,"tz":"-05:00","a":{"ts":1710441000,"v":"1,5 EUR"}}`, uint8(3))
	f.Add("time,ms,tz,v\n2024-03-14 13:30:00,0,EST,1\n2024-03-14 13:30:00,250,EST,2\n", uint8(11))
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		c := configs[int(choice)%len(configs)]
		d, rows, err := describeAll(t, text, c)

		// How the lines end is no part of a dialect.
		if ascii := !strings.ContainsFunc(text, func(r rune) bool { return r == '\r' || r == 0x1f || r > 0x7f }); ascii {
			windows, _, windowsErr := describeAll(t, strings.ReplaceAll(text, "\n", "\r\n"), c)
			require.Equal(t, err == nil, windowsErr == nil)
			require.Equal(t, d, windows)
		}
		if err != nil {
			return
		}
		require.Contains(t, []byte{0, '.', ','}, d.Decimal)
		if extras := len(d.Index.Notation.Extras); extras > 0 {
			require.Greater(t, len(d.Index.Columns), extras)
		}
		// Each column that was found is in the row.
		found := d.Numeric
		if c.Index == nil {
			found = append(found, d.Index.Columns...)
		}
		for _, column := range Bind(found, rows.Format) {
			_, err := rows.Cell(&column)
			require.NoError(t, err)
		}
	})
}
