package source_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestFileWithThousandsOfColumns(t *testing.T) {
	t.Parallel()
	names, rows, index := make([]string, 2000), make([]event.Row, 3), make([]event.Index, 3)
	for j := range names {
		names[j] = "Sensor " + strconv.Itoa(j)
		for i := range rows {
			rows[i] = append(rows[i], float64(i*j))
		}
	}
	csv, jsonl := filepath.Join(t.TempDir(), "f.csv"), filepath.Join(t.TempDir(), "f.jsonl")
	p := stage.NewPipeline()
	s := source.Indexed(p, rows, index, source.Columns(names...))
	sink.CSV(s, csv)
	sink.JSONL(s, jsonl)
	require.NoError(t, p.Run(t.Context()))

	for _, asked := range [][]string{nil, names} {
		p := stage.NewPipeline()
		fromCSV, fromJSONL := sink.Collect(source.CSVRows(p, csv, asked)), sink.Collect(source.JSONLRows(p, jsonl, asked))
		require.NoError(t, p.Run(t.Context()))
		for _, got := range []*sink.Collected[event.Row]{fromCSV, fromJSONL} {
			require.Equal(t, names, got.Columns())
			require.Equal(t, rows, got.Values())
		}
	}
}
