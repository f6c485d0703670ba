package parquet_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

type mixed struct {
	Wide   int64
	Narrow *int32
	Price  *float64
	Cents  float64
	Path   *string
	Flag   *bool
}

var encodedFixtures = []string{"arrow_delta", "arrow_split", "arrow_fallback", "duckdb_v2"}

// mixedRows returns the table in testdata/make_encodings.py.
func mixedRows() []mixed {
	rows := make([]mixed, 700)
	for i := range rows {
		square := uint64(i * i)
		row := mixed{Wide: int64(square*0x9E3779B97F4A7C15) >> (i / 100 * 3), Cents: float64(i-350) / 4}
		if i%11 != 0 {
			row.Narrow = new(int32(square * 0x9E3779B9))
		}
		if i < 300 || i >= 600 {
			row.Price = new(float64(i) / 8)
		}
		if i%5 != 4 {
			row.Path = new(fmt.Sprintf("/a/%d/%s", i/50, strings.Repeat("x", i%7)))
		}
		if i%13 != 0 {
			row.Flag = new(i%3 == 0 || i > 500)
		}
		rows[i] = row
	}
	return rows
}

func TestEveryEncodingAndCompression(t *testing.T) {
	for _, name := range encodedFixtures {
		got, err := readStructs[mixed](t, fixture(name, ""))
		require.NoError(t, err, name)
		require.Equal(t, mixedRows(), got.Values(), name)
	}
}

func TestDeltasWiderThanTheirColumn(t *testing.T) {
	got, err := readColumn(t, fixture("duckdb_wide_deltas", ""), "v")
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 2e9, -2e9, 5, 7}, got.Values())
}

func TestDamageInAnyEncodingIsAnErrorOrUnseen(t *testing.T) {
	t.Parallel()
	file := parquet.File{Path: tempFile(t)}
	for _, name := range encodedFixtures {
		whole, err := os.ReadFile(fixture(name, "").Path)
		require.NoError(t, err)
		refused := 0
		for at := 0; at < len(whole); at += len(whole) / 80 {
			whole[at] ^= 0x55
			require.NoError(t, os.WriteFile(file.Path, whole, 0o600))
			whole[at] ^= 0x55
			got, err := readStructs[mixed](t, file)
			if err != nil {
				refused++
				require.NotContains(t, err.Error(), "goroutine", "byte %d of %s", at, name)
			} else {
				require.Len(t, got.Values(), 700)
			}
		}
		assert.Positive(t, refused, name)
	}
}

func TestAPageOfAHundredMillionRowsBeginsAtOnce(t *testing.T) {
	p := stage.NewPipeline()
	got := sink.Collect(operators.Take(parquet.ReadColumn(p, fixture("one_page", ""), "v"), 3))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []float64{7, 7, 7}, got.Values())
}

func TestINT96Range(t *testing.T) {
	got, err := readStructs[struct{ Time time.Time }](t, fixture("arrow_int96", ""))
	require.NoError(t, err)
	assert.Equal(t, "[{1969-12-31 23:59:59 +0000 UTC} {9999-12-31 03:00:00 +0000 UTC}]", fmt.Sprint(got.Values()))
	_, err = readStructs[struct{ Time time.Time }](t, fixture("arrow_int96", "time"))
	assert.ErrorContains(t, err, `row 1, column "time": time 9999-12-31T03:00:00Z is out of range`)

	type row struct {
		Time deprecated.Int96 `parquet:"time"`
	}
	for _, wrapped := range []deprecated.Int96{{0, 0, math.MaxInt32 + 1}, {0, math.MaxInt32, 2440588}, {0, math.MaxInt32 + 1, 2440588}} {
		path := tempFile(t)
		require.NoError(t, pq.WriteFile(path, []row{{deprecated.Int96{0, 0, 2440588}}, {wrapped}}))
		for _, index := range []string{"", "time"} {
			_, err := readStructs[struct{ Time time.Time }](t, parquet.File{Path: path, Index: index})
			assert.ErrorContains(t, err, `row 1, column "time": an INT96 time is out of range`)
		}
	}
}

// rewritten writes a file of one page, and changes its footer and the page's header.
func rewritten(t *testing.T, change func(*format.ColumnChunk, *format.PageHeader)) []byte {
	path, err := writeSlice(t, []float64{1}, "")
	require.NoError(t, err)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	f, err := pq.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	protocol, header, footer := new(thrift.CompactProtocol), new(format.PageHeader), f.Metadata()
	rest := bytes.NewReader(data[4:])
	require.NoError(t, thrift.NewDecoder(protocol.NewReader(rest)).Decode(header))
	body := data[len(data)-rest.Len():][:header.CompressedPageSize]

	chunk := &footer.RowGroups[0].Columns[0]
	change(chunk, header)
	start, err := thrift.Marshal(protocol, header)
	require.NoError(t, err)
	chunk.MetaData.TotalCompressedSize = int64(len(start) + len(body))
	end, err := thrift.Marshal(protocol, footer)
	require.NoError(t, err)
	end = binary.LittleEndian.AppendUint32(end, uint32(len(end)))
	return bytes.Join([][]byte{[]byte("PAR1"), start, body, end, []byte("PAR1")}, nil)
}

func TestWhatCannotBeReadIsNotCalledDamaged(t *testing.T) {
	type (
		chunk  = format.ColumnChunk
		header = format.PageHeader
	)
	for want, data := range map[string][]byte{
		"its compression, LZ4, cannot be read": rewritten(t, func(c *chunk, _ *header) { c.MetaData.Codec = format.Lz4 }),
		"its compression, LZO, cannot be read": rewritten(t, func(c *chunk, _ *header) { c.MetaData.Codec = format.LZO }),
		"its rows are in other files":          rewritten(t, func(c *chunk, _ *header) { c.FilePath = "part-0.parquet" }),
		"over the limit of 512 MiB":            rewritten(t, func(_ *chunk, h *header) { h.UncompressedPageSize = 1 << 30 }),
		"encoding number 42":                   rewritten(t, func(_ *chunk, h *header) { h.DataPageHeaderV2.V.Encoding = 42 }),
		"it is encrypted":                      []byte("PARE ciphertext PARE"),
	} {
		path := tempFile(t)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err := readColumn(t, parquet.File{Path: path}, "value")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "damaged")
	}
}

func TestLongStringsEndARowGroupSooner(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20)
	values := make([]event.Pair[string, *string], 20)
	for i := range values {
		values[i].A, values[i].B = long, &long
	}
	path, err := writeSlice(t, values, "")
	require.NoError(t, err)
	_, groups := describe(t, path)
	assert.Equal(t, 5, groups)
	got, err := readStructs[event.Pair[string, *string]](t, parquet.File{Path: path})
	require.NoError(t, err)
	assert.True(t, assert.ObjectsAreEqual(values, got.Values()))
}
