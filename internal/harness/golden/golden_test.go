package golden

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

var write = flag.Bool("write", false, "store a checkpoint for each case that has none")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// The stored checkpoints depend on these, on the feeds and on the cases.
const (
	events = 40 // of each feed
	pauseA = 17 // where each feed stood. They differ, so that joins hold events.
	pauseB = 22
)

// feeds is the input of a case: two streams of whole numbers, seconds apart.
type feeds struct {
	p        *stage.Pipeline
	pause    bool // the feeds stop midway
	resuming bool
	starts   []chan int // each feed sends the row from which it goes on
}

func (f *feeds) feed(name string, stride, pause int) floats {
	config := stage.SourceConfig{Name: name, Kind: event.Times}
	began := make(chan int, 1)
	f.starts = append(f.starts, began)
	return stage.Resumable(f.p, config, func(ctx context.Context, e *stage.Emitter[float64], place *stage.Place[int]) error {
		from, _ := place.Restored()
		began <- from
		for i := from; i < events; i++ {
			if f.pause && i == pause {
				<-ctx.Done()
				return nil
			}
			at := event.Index(i*stride/2) * event.Index(time.Second)
			if err := e.Emit(at, float64((i*i+stride)%11)); err != nil {
				return err
			}
			place.Set(i + 1)
		}
		return nil
	})
}

func (f *feeds) a() floats { return f.feed("a", 3, pauseA) }
func (f *feeds) b() floats { return f.feed("b", 4, pauseB) }

// resumed reports whether a feed went on from its middle.
func (f *feeds) resumed() bool {
	return slices.ContainsFunc(f.starts, func(began chan int) bool { return len(began) > 0 && <-began > 0 })
}

// shown collects a stream as text, so that NaN equals NaN.
func shown[T any](s stage.Stream[T]) *sink.Collected[string] {
	return sink.Collect(operators.Map(s, func(v T) string { return fmt.Sprint(v) }))
}

func (f *feeds) run(t *testing.T, c wiring) []event.Event[string] {
	got := c(f)
	require.NoError(t, f.p.Run(t.Context()))
	return slices.Collect(got.All())
}

// store runs a case until its feeds pause, and keeps the checkpoint of a suspend.
func store(t *testing.T, c wiring, dir string) {
	f := &feeds{p: stage.NewPipeline(stage.Checkpoints(dir, time.Hour)), pause: true}
	c(f)
	time.AfterFunc(10*time.Second, f.p.Suspend)
	require.NoError(t, f.p.Run(t.Context()))

	// Only the last checkpoint is kept, so that a run cannot fall back on another.
	checkpoints, err := filepath.Glob(filepath.Join(dir, "checkpoint-*"))
	require.NoError(t, err)
	for _, path := range append(checkpoints[:len(checkpoints)-1], filepath.Join(dir, "lock")) {
		require.NoError(t, os.Remove(path))
	}
}

func resumes(t *testing.T, c wiring, dir string) {
	clean := &feeds{p: stage.NewPipeline()}
	want := clean.run(t, c)
	require.NotEmpty(t, want)
	f := &feeds{p: stage.NewPipeline(stage.Checkpoints(dir, time.Hour)), resuming: true}
	got := f.run(t, c)
	require.True(t, f.resumed(), "it started afresh")
	require.Equal(t, want, got)
}

func TestStoredCheckpointsResume(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				stored := filepath.Join("testdata", name)
				if _, err := os.Stat(stored); err != nil && *write {
					store(t, c, stored)
				}
				dir := t.TempDir()
				require.NoError(t, os.CopyFS(dir, os.DirFS(stored)))
				resumes(t, c, dir)
			})
		})
	}
}

func TestEveryStoredCheckpointHasItsCase(t *testing.T) {
	stored, err := os.ReadDir("testdata")
	require.NoError(t, err)
	for _, entry := range stored {
		require.Contains(t, cases, entry.Name())
	}
}
