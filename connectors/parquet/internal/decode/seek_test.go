package decode

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet/internal/records"
)

func TestAColumnCanBeginAtAnyRow(t *testing.T) {
	type row struct {
		Wide   int64
		Narrow *int32
		Price  *float64
		Path   *string
		Flag   *bool
	}
	for _, name := range []string{"arrow_delta", "arrow_split", "arrow_fallback", "duckdb_v2"} {
		from := func(first int) []row {
			file, err := Open("../../testdata/" + name + ".parquet")
			require.NoError(t, err)
			defer file.Close()
			rows := make([]row, int(file.Rows)-first)
			for f := range reflect.TypeFor[row]().Fields() {
				into := records.Field{Type: f.Type, Offset: f.Offset}
				if f.Type.Kind() == reflect.Pointer {
					into.Type, into.Nullable = f.Type.Elem(), true
				}
				column, err := file.Column(f.Name, int64(first))
				require.NoError(t, err)
				reader, err := column.Into(into)
				require.NoError(t, err)
				_, err = reader.Read(records.Of(rows, 1))
				require.NoError(t, err)
			}
			return rows
		}
		all := from(0)
		for _, first := range []int{1, 7, 299, 300, 301, 599, 600, 649, 650, 651, 699, 700} {
			require.Equal(t, all[first:], from(first), "%s from row %d", name, first)
		}
	}
}
