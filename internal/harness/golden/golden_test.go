package golden

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

var write = flag.String("write", "", "store a checkpoint of each case, in a folder of this name")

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

// whole makes a job of a case. What it collects is saved too, so the output of a
// resumed run is the whole stream.
func whole(t *testing.T, c wiring) job {
	return func(p *stage.Pipeline, first bool, say func(any)) func() {
		f := &feeds{p: p, pause: first, resuming: !first}
		got := c(f)
		return func() {
			require.True(t, first || f.resumed(), "it started afresh")
			for e := range got.All() {
				say(e)
			}
		}
	}
}

func jobs(t *testing.T) map[string]job {
	all := maps.Clone(edges)
	for name, c := range cases {
		all[name] = whole(t, c)
	}
	return all
}

// play runs a job on a folder, and returns its output. The first run is suspended.
func play(t *testing.T, j job, dir string, first bool) string {
	var output strings.Builder
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
	after := j(p, first, func(v any) { fmt.Fprintln(&output, v) })
	if first {
		time.AfterFunc(10*time.Second, p.Suspend)
	}
	require.NoError(t, p.Run(t.Context()))
	if after != nil {
		after()
	}
	return output.String()
}

// resume goes on from a copy of a stored checkpoint.
func resume(t *testing.T, name, stored string) (output string) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(stored)))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Minute) // the process was down
		output = play(t, jobs(t)[name], dir, false)
	})
	return output
}

// store keeps the checkpoint of a suspend, and what follows it.
func store(t *testing.T, name, dir string) {
	synctest.Test(t, func(t *testing.T) { play(t, jobs(t)[name], dir, true) })

	// Only the last checkpoint is kept, so that a run cannot fall back on another.
	checkpoints, err := filepath.Glob(filepath.Join(dir, "checkpoint-*"))
	require.NoError(t, err)
	for _, path := range append(checkpoints[:len(checkpoints)-1], filepath.Join(dir, "lock"), filepath.Join(dir, "write.lock")) {
		require.NoError(t, os.Remove(path))
	}
	require.NoError(t, os.WriteFile(dir+".txt", []byte(resume(t, name, dir)), 0o644))
}

func TestStoredCheckpointsResume(t *testing.T) {
	if *write != "" {
		for name := range jobs(t) {
			store(t, name, filepath.Join("testdata", *write, name))
		}
	}
	checkpoints, err := filepath.Glob("testdata/*/*/checkpoint-*")
	require.NoError(t, err)
	tested := map[string]bool{}
	for _, path := range checkpoints {
		stored := filepath.Dir(path)
		name := filepath.Base(stored)
		tested[name] = true
		t.Run(stored, func(t *testing.T) {
			want, err := os.ReadFile(stored + ".txt")
			require.NoError(t, err)
			require.NotEmpty(t, want)
			require.Equal(t, string(want), resume(t, name, stored))
		})
	}
	require.Len(t, tested, len(jobs(t)), "every case has a stored checkpoint")
	require.Empty(t, codec.Unnamed(), "each saved field needs its name in a tag")
}

// What follows a stored checkpoint is right, and not only what it was.
func TestStoredOutputsAreThoseOfAnUnbrokenRun(t *testing.T) {
	for name, c := range cases {
		synctest.Test(t, func(t *testing.T) {
			var want strings.Builder
			clean := &feeds{p: stage.NewPipeline()}
			for _, e := range clean.run(t, c) {
				fmt.Fprintln(&want, e)
			}
			outputs, err := filepath.Glob(filepath.Join("testdata", "*", name+".txt"))
			require.NoError(t, err)
			for _, path := range outputs {
				got, err := os.ReadFile(path)
				require.NoError(t, err)
				require.Equal(t, want.String(), string(got), path)
			}
		})
	}
}

// The release that wrote format 1 knows of no head. It may be started again after a deploy that failed.
func TestACheckpointOfFormat1CountsWithoutTheHead(t *testing.T) {
	checkpoints, err := filepath.Glob("testdata/23f4fe7/*/checkpoint-*")
	require.NoError(t, err)
	require.NotEmpty(t, checkpoints)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(checkpoints[0]))))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "head.json"), []byte(`{"owner":"A","checkpoints":[1],"next":1000000}`), 0o600))
	saved, err := stage.Inspect(t.Context(), stage.Folder(dir))
	require.NoError(t, err)
	require.Equal(t, filepath.Join(dir, filepath.Base(checkpoints[0])), saved.Path)
}
