package parquet_test

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestReadsPandasAndPolars(t *testing.T) {
	index, want := table(300)
	for _, name := range []string{
		"pandas_s", "pandas_ms", "pandas_us", "pandas_ns", "pandas_groups", "pandas_int96", "pandas_zoned_index",
		"polars_ms", "polars_ns", "polars_groups",
	} {
		t.Run(name, func(t *testing.T) {
			p := stage.NewPipeline()
			file := fixture(name, "time")
			structs := sink.Collect(parquet.ReadStructs[trade](p, file))
			column := sink.Collect(parquet.ReadColumn(p, file, "Price"))
			rows := sink.Collect(parquet.ReadRows(p, file, []string{"size", "price", "buy"}))
			require.NoError(t, p.Run(t.Context()))

			requireTrades(t, want, structs.Values())
			assert.Equal(t, index, structs.Index())
			assert.Equal(t, index, column.Index())
			assert.Equal(t, index, rows.Index())
			for i, w := range want {
				require.Equal(t, fmt.Sprint(w.Price), fmt.Sprint(column.Values()[i]))
				require.Equal(t, fmt.Sprint([]any{w.Size, w.Price, i % 3 % 2}), fmt.Sprint(rows.Values()[i]))
			}
		})
	}
}

func TestNumberTypes(t *testing.T) {
	nan := math.NaN()
	for _, name := range []string{"pandas_types", "polars_types"} {
		for column, want := range map[string][]float64{
			"cents":   {-0.07, nan, 1234.56},
			"wide":    {-12345678901234567890.123456789, -0.1, 9007199.254740993},
			"nothing": {nan, nan, nan},
			"i8":      {-128, 0, 127},
			"u32":     {0, 1, math.MaxUint32},
			"u64":     {0, 1, math.MaxUint64},
			"f32":     {0.5, math.Inf(1), -2.25},
		} {
			got, err := readColumn(t, fixture(name, ""), column)
			require.NoError(t, err, "%s %s", name, column)
			assert.Equal(t, fmt.Sprint(want), fmt.Sprint(got.Values()), "%s %s", name, column)
		}
	}
}

func TestFieldTypes(t *testing.T) {
	type row struct {
		Date    time.Time
		Far     time.Time  `parquet:"far_time"`
		Null    *time.Time `parquet:"null_time"`
		Cents   *float32
		Nothing *string
		I8      int8
		U64     uint64
		Skipped []int `parquet:"-"`
	}
	got, err := readStructs[row](t, fixture("polars_types", ""))
	require.NoError(t, err)
	date := func(y int, m time.Month, d int) time.Time { return time.Date(y, m, d, 0, 0, 0, 0, time.UTC) }
	assert.Equal(t, []row{
		{Date: date(1969, 12, 31), Far: start, Null: &start, Cents: new(float32(-0.07)), I8: -128},
		{Date: date(2024, 2, 29), Far: start, U64: 1},
		{Date: date(2024, 3, 1), Far: date(9999, 12, 31), Null: &start, Cents: new(float32(1234.56)), I8: 127, U64: math.MaxUint64},
	}, got.Values())
}

func TestIndexKinds(t *testing.T) {
	const day = 86400e9
	for _, tc := range []struct {
		index string
		unit  time.Duration
		opt   source.Option
		kind  event.Kind
		want  []event.Index
	}{
		{"", 0, nil, event.Positional, []event.Index{0, 1, 2}},
		{"date", 0, nil, event.Times, []event.Index{-day, 19782 * day, 19783 * day}},
		{"i8", 0, nil, event.Ticks, []event.Index{-128, 0, 127}},
		{"i8", 0, source.Times(), event.Times, []event.Index{-128, 0, 127}},
		{"epoch_ms", time.Millisecond, nil, event.Times, []event.Index{-1e6, 1710408600123e6, 1710408600124e6}},
		{"back", 0, source.Lateness(2), event.Ticks, []event.Index{5, 7, 9}},
	} {
		p := stage.NewPipeline()
		s := parquet.ReadColumn(p, parquet.File{Path: "testdata/pandas_types.parquet", Index: tc.index, Unit: tc.unit}, "f32", tc.opt)
		got := sink.Collect(s)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, tc.want, got.Index(), tc.index)
		assert.Equal(t, tc.kind, s.Stats().Kind, tc.index)
	}
}

func TestEmptyFile(t *testing.T) {
	got, err := readStructs[trade](t, fixture("empty", "time"))
	require.NoError(t, err)
	assert.Empty(t, got.Values())
}

func TestRefusals(t *testing.T) {
	types := func(index string) parquet.File { return fixture("pandas_types", index) }
	column := func(file parquet.File, name string) error { return failure(readColumn(t, file, name)) }
	noColumns := stage.NewPipeline()
	parquet.ReadRows(noColumns, types(""), nil)
	for want, err := range map[string]error{
		`ReadParquet(polars_ms.parquet): there is no column "bid" among ["time" "price" "size"`: column(fixture("polars_ms", "time"), "bid"),

		`there is no column "when"`:                               column(types("when"), "f32"),
		`row 1, column "null_time": the index is null`:            column(types("null_time"), "f32"),
		`column "nothing" holds NULL, but an index`:               column(types("nothing"), "f32"),
		`row 2, column "far_time": 253402214400000000 times 1µs`:  column(types("far_time"), "f32"),
		`row 2, column "u64": 18446744073709551615 does not fit`:  column(types("u64"), "f32"),
		`row 2: the index steps back from 9 to 7`:                 column(types("back"), "f32"),
		`column "f32" holds FLOAT, but an index needs timestamps`: column(types("f32"), "f32"),
		`column "symbol" holds STRING, which cannot be read as`:   column(fixture("polars_ms", ""), "symbol"),
		`column "date" holds DATE, which cannot be read as`:       column(types(""), "date"),
		`column "list" holds lists`:                               column(types(""), "list"),
		`the file is damaged or is not Parquet`:                   column(parquet.File{Path: "testdata/make.py"}, "a"),
		`the path is empty`:                                       column(parquet.File{Path: parquet.FromFiles()}, "a"),
		`a Unit must be positive, and needs an Index`:             column(parquet.File{Path: "a", Unit: 1}, "a"),
		`name at least one column`:                                noColumns.Run(t.Context()),

		`row 1, column "epoch_ms": 1710408600123 times 1s since 1970 is out of range`: column(
			parquet.File{Path: types("").Path, Index: "epoch_ms", Unit: time.Second}, "f32"),

		`row 0, column "i8": -128 does not fit type uint64`:        failure(readStructs[struct{ I8 uint64 }](t, types(""))),
		`row 2, column "u32": 4294967295 does not fit type int32`:  failure(readStructs[struct{ U32 int32 }](t, types(""))),
		`column "f32" holds FLOAT, which cannot be read as int`:    failure(readStructs[struct{ F32 int }](t, types(""))),
		`row 1, column "note": a null does not fit type string`:    failure(readStructs[struct{ Note string }](t, fixture("pandas_s", ""))),
		`no column holds "list", of type []float64`:                failure(readStructs[struct{ List []float64 }](t, types(""))),
		`type struct { hidden int } has no exported fields`:        failure(readStructs[struct{ hidden int }](t, types(""))),
		`no column holds "zone": type time.Location has no export`: failure(readStructs[struct{ Zone time.Location }](t, types(""))),
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorIs(t, column(fixture("absent", ""), "a"), fs.ErrNotExist)
}

// Parquet's checksums are optional and cover only pages, so not all damage can
// be seen. None may panic, and with checksums none may change a value.
func TestDamagedFiles(t *testing.T) {
	t.Parallel()
	_, want := table(300)
	file := parquet.File{Path: filepath.Join(t.TempDir(), "damaged.parquet")}
	for _, name := range []string{"pandas_groups", "polars_ms"} {
		whole, err := os.ReadFile(fixture(name, "").Path)
		require.NoError(t, err)
		for _, size := range []int{0, 3, 12, len(whole) / 2, len(whole) - 1} {
			require.NoError(t, os.WriteFile(file.Path, whole[:size], 0o600))
			assert.ErrorContains(t, failure(readStructs[trade](t, file)), "the file is damaged")
		}
		refused := 0
		for at := 0; at < len(whole); at += len(whole) / 300 {
			whole[at] ^= 0x15
			require.NoError(t, os.WriteFile(file.Path, whole, 0o600))
			whole[at] ^= 0x15
			switch got, err := readStructs[trade](t, file); {
			case err != nil:
				refused++
				require.NotContains(t, err.Error(), "goroutine", "byte %d of %s", at, name)
			case name == "pandas_groups":
				requireTrades(t, want, got.Values())
			default:
				require.Len(t, got.Values(), len(want))
			}
		}
		assert.Greater(t, refused, 50)
	}
}

func TestProgressAndEarlyEnd(t *testing.T) {
	const n = 600_000
	file := parquet.File{Path: filepath.Join(t.TempDir(), "long.parquet")}
	p := stage.NewPipeline()
	parquet.Write(source.Slice(p, make([]float64, n)), file.Path)
	require.NoError(t, p.Run(t.Context()))
	info, err := os.Stat(file.Path)
	require.NoError(t, err)

	for _, drain := range []bool{false, true} {
		p := stage.NewPipeline()
		s := parquet.ReadColumn(p, file, "value")
		sink.Func(s, func(e event.Event[float64]) error {
			if drain && e.Index == n/2 {
				p.Drain()
			}
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		stats := s.Stats()
		assert.Equal(t, info.Size(), stats.Total)
		assert.Equal(t, drain, stats.Out < n)
		assert.InDelta(t, float64(stats.Out)/n, float64(stats.Read)/float64(stats.Total), 0.02)
	}
}
