package source_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
)

func ExampleCSVDialect() {
	ctx := context.Background()
	dialect, err := source.CSVDialect(ctx, "testdata/same/semicolon-decimal-comma.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dialect)
	// Output:
	// separator: ';'
	// header:    line 1, with rows from line 2
	// columns:   ["Time" "Price"]
	// values:    ["Price"]
	// decimal:   ','
	// index:     ["Time"]: dates and times, day first, taken for UTC since nothing gives their zone
}

func ExampleJSONLDialect() {
	feed := strings.NewReader(`{"type":"trade","data":{"ts":1710408600000,"price":"10.5 EUR"}}`)
	dialect, err := source.JSONLDialect(context.Background(), "feed", []string{"data.price"}, source.FromReader(feed))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dialect)
	// Output:
	// columns:   ["type" "data.ts" "data.price"]
	// values:    ["data.price"]
	// decimal:   '.'
	// currency:  EUR in "data.price"
	// index:     ["data.ts"]: epoch times, in the unit that their digits show
}

func TestADialectSaysWhatTheHeadShows(t *testing.T) {
	d, err := source.CSVDialect(t.Context(), "f", nil, fromText("A title\n\ndate;time;tz;v\n01/02/2024;09:00;+01:00;7\n13/02/2024;09:00;+01:00;1.234\n14/02/2024;09:00;+01:00;0,5\n"))
	require.NoError(t, err)
	assert.Equal(t, source.Dialect{
		Separator: ';', HeaderLine: 3, DataLine: 4, Columns: []string{"date", "time", "tz", "v"}, Values: []string{"v"}, Decimal: ',',
		Index: []string{"date", "time", "tz"}, Kind: event.Times, Notation: "dates and times, day first, the zone in a column of its own",
	}, d)

	d, err = source.CSVDialect(t.Context(), "f", []string{"2"}, fromText("  1  10\n 12   9\n"))
	require.NoError(t, err)
	assert.Equal(t, `separator: runs of spaces
header:    none, with rows from line 1
columns:   ["1" "2"]
values:    ["2"]
index:     none, so the stream is positional`, d.String())

	d, err = source.CSVDialect(t.Context(), "testdata/same/epoch-*.csv", nil)
	require.NoError(t, err)
	assert.Equal(t, event.Times, d.Kind)
}

func TestADialectComesWithTheErrorOfARun(t *testing.T) {
	const path = "testdata/refused/day-or-month.csv"
	d, err := source.CSVDialect(t.Context(), path, []string{"price"})
	_, runErr := printFile(t, path, "price")
	require.Error(t, err)
	assert.ErrorContains(t, runErr, err.Error())
	assert.Equal(t, ',', d.Separator)
	assert.Len(t, d.Index, 1)

	_, err = source.CSVDialect(t.Context(), "absent.csv", nil)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = source.CSVDialect(t.Context(), path, nil, source.Decimal('x'))
	assert.ErrorContains(t, err, "source.Decimal")
}
