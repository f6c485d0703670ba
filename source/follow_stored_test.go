//go:build unix

package source_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// The checkpoints in testdata/followed were written by release 23f4fe7. They hold the
// times of their files, which were up to 2 seconds after storedEpoch.
const storedEpoch = 1_700_000_000

func TestFollowGoesOnFromAReleasedCheckpoint(t *testing.T) {
	rows, err := os.ReadFile("testdata/followed/rows.csv.gz") // 3 to 6000
	require.NoError(t, err)
	_, rest := rowsFrom(4099, 6002)
	type file struct {
		name, text string
		second     int64
	}
	for _, c := range []struct {
		name, checkpoint string
		files            []file
		want             []float64
	}{
		{"half a line in each of two files", "renamed", []file{
			{"app.csv.1", "time;v\n1;1,5\n2;2,5\n3;3", 0},
			{"app.csv", "4;4,5\n5;5,5\n6;6,5\n7;7.000\n", 10},
		}, []float64{6.5, 7000}},
		{"those, rotated and gzipped since", "renamed", []file{
			{"app.csv.2", "time;v\n1;1,5\n2;2,5\n3;3", 0},
			{"app.csv.1.gz", zipped(t, "4;4,5\n5;5,5\n6;6,5\n"), 10},
			{"app.csv", "7;7,5\n", 11},
		}, []float64{6.5, 7.5}},
		{"an empty file", "empty", []file{
			{"app.csv.2", "time,v\n1,1\n2,2\n", 0},
			{"app.csv.1", "time,v\n3,3\n", 10},
			{"app.csv", "time,v\n4,4\n", 11},
		}, []float64{3, 4}},
		{"the middle of a gzipped file", "gzipped", []file{
			{"app.csv.3", "time,v\n1,1\n2,2\n", 0},
			{"app.csv.2.gz", string(rows), 1},
			{"app.csv.1", "time,v\n6001,6001\n", 2},
			{"app.csv", "time,v\n6002,6002\n", 10},
		}, rest},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				folder, state := t.TempDir(), t.TempDir()
				require.NoError(t, os.CopyFS(state, os.DirFS("testdata/followed/"+c.checkpoint)))
				for _, f := range c.files {
					path, modified := filepath.Join(folder, f.name), time.Unix(storedEpoch+f.second, 0)
					require.NoError(t, os.WriteFile(path, []byte(f.text), 0o600))
					require.NoError(t, os.Chtimes(path, modified, modified))
				}
				p := stage.NewPipeline(stage.Checkpoints(state, time.Hour))
				values := source.CSV(p, filepath.Join(folder, "app.csv"), "v", source.Follow())
				var got []float64
				sink.Func(values, func(e event.Event[float64]) error {
					got = append(got, e.Value)
					return nil
				})
				time.AfterFunc(time.Second, p.Suspend)
				require.NoError(t, p.Run(t.Context()))
				assert.Equal(t, c.want, got)
				assert.Zero(t, values.Stats().Dropped)
			})
		})
	}
}
