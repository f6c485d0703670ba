package parquet

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet/internal/decode"
	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
)

// FuzzRead reads one column of a file as every type that it can be read as. That may
// fail, but must not panic, hang, or take much more memory than the limit of a page.
func FuzzRead(f *testing.F) {
	seeds, err := filepath.Glob("testdata/*.parquet")
	require.NoError(f, err)
	for i, name := range seeds {
		data, err := os.ReadFile(name)
		require.NoError(f, err)
		for column := range uint8(6) {
			f.Add(data, column, uint16(i%2*150))
		}
	}
	path := filepath.Join(f.TempDir(), "fuzzed.parquet")
	f.Fuzz(func(t *testing.T, data []byte, column uint8, first uint16) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		file, err := decode.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		_, err = sumFile(0, file, file.Size, headSize)
		require.NoError(t, err)
		columns, row := file.Names(), min(int64(first), file.Rows)
		if len(columns) == 0 {
			return
		}
		name := columns[int(column)%len(columns)]
		fuzzColumn[float64](t, file, name, row)
		fuzzColumn[*int32](t, file, name, row)
		fuzzColumn[*bool](t, file, name, row)
		fuzzColumn[error](t, file, name, row)
		fuzzColumn[*time.Time](t, file, name, row)
		fuzzColumn[event.Index](t, file, name, row)
	})
}

func fuzzColumn[T any](t *testing.T, file *decode.File, name string, row int64) {
	members, err := usualMembers(reflect.TypeFor[T](), nil)
	require.NoError(t, err)
	members[0].name = name
	table, err := bindTable(file, File{}, members, row)
	if err != nil {
		return
	}
	before := allocated()
	values := make([]T, min(file.Rows-row, 5000)) // a few bytes may rightly hold billions
	for _, c := range table.columns {
		if _, err := c.Read(records.Of(values, 1)); err != nil {
			break
		}
	}
	require.Less(t, allocated()-before, uint64(3*decode.MaxPage), "column %q", name)
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
