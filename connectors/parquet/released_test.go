package parquet_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// Version 23f4fe7 wrote testdata/released: two parts that hold releasedRecords, the
// checkpoint of releasedJob, and what that job printed when it went on.

// version has both exported fields and a text.
type version struct{ Major, Minor int }

func (v version) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d.%d", v.Major, v.Minor), nil
}

func (v *version) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d.%d", &v.Major, &v.Minor)
	return err
}

type releasedRecord struct {
	operators.Quiet
	Ticker   string `parquet:"symbol"`
	Bid, Ask struct{ Price float64 }
	Level    slog.Level
	Version  version
	Due      time.Time
	Size     *int32
	Err      error
}

func releasedRecords() (index []event.Index, records []releasedRecord) {
	for i := range 60 {
		at := start.Add(time.Duration(i) * time.Second)
		r := releasedRecord{Ticker: fmt.Sprint("S", i%3), Level: slog.LevelWarn, Version: version{1, i}, Due: at.Add(time.Hour)}
		r.Since, r.Bid.Price, r.Ask.Price = event.Index(at.UnixNano()-1), float64(i), float64(i)+0.5
		if i%2 == 1 {
			r.Size, r.Err = new(int32(i)), errors.New("late")
		}
		index, records = append(index, event.Index(at.UnixNano())), append(records, r)
	}
	return index, records
}

// releasedJob runs every source, and returns a line for each event. It suspends
// after a time.
func releasedJob(t *testing.T, state string, limit time.Duration) string {
	p := stage.NewPipeline(stage.Checkpoints(state, time.Hour), stage.Capacity(2), stage.BatchSize(2))
	file := parquet.File{Path: "testdata/released/parts", Index: "time"}
	var printed [3]strings.Builder
	printSlowly(parquet.ReadColumn(p, file, "bid_price"), &printed[0])
	printSlowly(parquet.ReadRows(p, parquet.File{Path: file.Path}, []string{"ask_price", "size"}), &printed[1])
	printSlowly(operators.Map(parquet.ReadStructs[releasedRecord](p, file), func(r releasedRecord) string {
		return fmt.Sprint(r.Since, r.Ticker, r.Ask, r.Level, r.Version, r.Due, r.Size == nil, r.Err)
	}), &printed[2])
	defer time.AfterFunc(limit, p.Suspend).Stop()
	require.NoError(t, p.Run(t.Context()))
	return printed[0].String() + printed[1].String() + printed[2].String()
}

func printSlowly[T any](s stage.Stream[T], out *strings.Builder) {
	sink.Func(s, func(e event.Event[T]) error {
		time.Sleep(time.Second)
		_, err := fmt.Fprintln(out, e.Index, e.Value)
		return err
	})
}

func TestSourcesGoOnFromAReleasedCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := filepath.Join(t.TempDir(), "state")
		require.NoError(t, os.CopyFS(state, os.DirFS("testdata/released/state")))
		want, err := os.ReadFile("testdata/released/then.txt")
		require.NoError(t, err)
		assert.Equal(t, string(want), releasedJob(t, state, time.Hour))
	})
}

func TestAReleasedFileReadsWhole(t *testing.T) {
	index, want := releasedRecords()
	got, err := readStructs[releasedRecord](t, parquet.File{Path: "testdata/released/parts", Index: "time"})
	require.NoError(t, err)
	assert.Equal(t, index, got.Index())
	assert.Equal(t, want, got.Values())
}
