package sink_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// Version 23f4fe7 wrote testdata/released by running releasedJob. The folders suspended
// and killed hold its checkpoint and files when it had stopped in that way, and
// each has a folder "then" with the files once it had gone on to the end.

type releasedSide struct{ Price float64 }

type statusError int

func (e statusError) Error() string { return fmt.Sprint("status ", int(e)) }

type releasedRecord struct {
	operators.Quiet
	Note     string `csv:"text" json:"remark"`
	Bid, Ask *releasedSide
	Host     netip.Addr
	Sizes    [2]uint8
	Due      time.Time
	Err      error
	Code     statusError
}

// releasedPadding stands in front of the stored long.jsonl, and makes it longer than
// the parts of a file that a checkpoint sums.
var releasedPadding = strings.Repeat(`{"earlier":"row"}`+"\n", 10_000)

// releasedJob runs every sort of file sink in dir, on 30 events that are a second
// apart. stop, if not nil, is called between two checkpoints.
func releasedJob(t *testing.T, dir string, stop func(*stage.Pipeline, context.CancelFunc), opts ...stage.Option) error {
	p := stage.NewPipeline(opts...)
	config := stage.SourceConfig{Name: "count", Kind: event.Times, Columns: []string{}}
	s := stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
		next, _ := place.Restored()
		for ; next < 30; next++ {
			place.Set(next)
			time.Sleep(time.Second)
			if err := e.Emit(event.Index(1710408600+next)*1e9, next); err != nil {
				return err
			}
		}
		place.Set(next)
		return nil
	})
	records := operators.Map(s, func(i int) releasedRecord {
		r := releasedRecord{Quiet: operators.Quiet{Since: event.Index(i) * 1e9}, Note: fmt.Sprint("=a,\n", i), Sizes: [2]uint8{1, uint8(i)}, Code: 2}
		if i%2 == 1 {
			r.Bid, r.Host, r.Due, r.Err = &releasedSide{math.NaN()}, netip.IPv6Loopback(), time.Unix(int64(i), 0), errors.New("late")
		}
		return r
	})
	rows := operators.Map(s, func(i int) event.Keyed[string, event.Row] {
		return event.Keyed[string, event.Row]{Key: "k", Value: event.Row{float64(i), 0.5}}
	})
	writer := func(name string) *os.File {
		f, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, f.Close()) })
		return f
	}
	sink.CSV(records, filepath.Join(dir, "records.csv"), sink.Append())
	sink.JSONL(records, filepath.Join(dir, "records.jsonl"), sink.Append())
	sink.CSV(rows, filepath.Join(dir, "rows.csv"), sink.Append(), sink.IndexColumn("at"))
	sink.JSONL(rows, filepath.Join(dir, "standard.jsonl"), sink.Append(), sink.StandardJSON())
	sink.JSONL(s, filepath.Join(dir, "long.jsonl"), sink.Append(), sink.NoIndex(), sink.Columns("n"))
	sink.CSVTo(records, writer("writer.csv"))
	sink.JSONLTo(records, writer("writer.jsonl"))
	sink.CSV(s, "/dev/null")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if stop != nil {
		defer time.AfterFunc(15500*time.Millisecond, func() { stop(p, cancel) }).Stop()
	}
	return p.Run(ctx)
}

func releasedCheckpoints(dir string) stage.Option {
	return stage.Checkpoints(filepath.Join(dir, "state"), 10100*time.Millisecond)
}

// releasedFiles returns a copy of a stored folder.
func releasedFiles(t *testing.T, name string) (dir string) {
	if os.DevNull != "/dev/null" {
		t.Skip("the stored job writes to /dev/null")
	}
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata/released", name))))
	long := filepath.Join(dir, "long.jsonl")
	require.NoError(t, os.WriteFile(long, []byte(releasedPadding+plotText(t, long)), 0o600))
	return dir
}

func TestFileSinksGoOnFromReleasedCheckpoints(t *testing.T) {
	for _, name := range []string{"suspended", "killed"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir, want := releasedFiles(t, name), releasedFiles(t, name+"/then")
				require.NoError(t, releasedJob(t, dir, nil, releasedCheckpoints(dir)))
				files, err := os.ReadDir(want)
				require.NoError(t, err)
				require.Len(t, files, 7)
				for _, f := range files {
					assertHolds(t, filepath.Join(dir, f.Name()), plotText(t, filepath.Join(want, f.Name())))
				}
			})
		})
	}
}

var releasedAppended = []string{"records.csv", "records.jsonl", "rows.csv", "standard.jsonl", "long.jsonl"}

func TestAReleasedCheckpointKeepsRowsThatOthersAdded(t *testing.T) {
	const other = `{"n":"by another"}` + "\n"
	for _, name := range []string{"suspended", "killed"} {
		synctest.Test(t, func(t *testing.T) {
			dir := releasedFiles(t, name)
			path := filepath.Join(dir, "long.jsonl")
			before, whole := plotText(t, path), plotText(t, filepath.Join(releasedFiles(t, name+"/then"), "long.jsonl"))
			appendText(t, path, other)
			require.NoError(t, releasedJob(t, dir, nil, releasedCheckpoints(dir)))
			assertHolds(t, path, before+other+whole[len(before):])
		})
	}
}

func TestReleasedFilesAreAppendedToAsTheyBegan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, old := releasedFiles(t, "suspended/then"), releasedFiles(t, "suspended/then")
		require.NoError(t, releasedJob(t, dir, nil))
		for _, name := range releasedAppended {
			text := plotText(t, filepath.Join(old, name))
			rows := strings.TrimPrefix(text, releasedPadding)
			if strings.HasSuffix(name, ".csv") {
				_, rows, _ = strings.Cut(rows, "\n")
			}
			assertHolds(t, filepath.Join(dir, name), text+rows)
		}
	})
}

func TestNewFilesHaveTimesAndTextsWhereReleasedOnesHaveNumbers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := releasedFiles(t, "suspended/then")
		for _, name := range releasedAppended {
			require.NoError(t, os.Remove(filepath.Join(dir, name)))
		}
		suspend := func(p *stage.Pipeline, _ context.CancelFunc) { p.Suspend() }
		require.NoError(t, releasedJob(t, dir, suspend, releasedCheckpoints(dir)))
		require.NoError(t, releasedJob(t, dir, nil, releasedCheckpoints(dir)))
		require.NoError(t, releasedJob(t, dir, nil))
		for _, name := range releasedAppended[:2] {
			text := plotText(t, filepath.Join(dir, name))
			assert.Equal(t, 2, strings.Count(text, "1970-01-01T00:00:28Z"), name)
			assert.Equal(t, 60, strings.Count(text, "status 2"), name)
		}
	})
}
