package parquet

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATableCanBeginAtAnyRow(t *testing.T) {
	type row struct {
		Wide   int64
		Narrow *int32
		Price  *float64
		Path   *string
		Flag   *bool
	}
	fields, err := usualMembers(reflect.TypeFor[row](), nil)
	require.NoError(t, err)
	for _, name := range []string{"arrow_delta", "arrow_split", "arrow_fallback", "duckdb_v2"} {
		from := func(first int) []row {
			table, err := openTable("testdata/" + name + ".parquet")
			require.NoError(t, err)
			defer table.close()
			require.NoError(t, table.bind(File{}, fields, int64(first)))
			rows := make([]row, int(table.rows)-first)
			for _, c := range table.columns {
				_, err := c.read(recordsOf(rows, 1))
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
