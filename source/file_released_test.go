package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// releasedJobs wires the job of each folder in testdata/released. A folder holds the
// job's input, the checkpoints that the release 23f4fe7 wrote when it was suspended
// in the middle of that input, and the output with which that release went on.
func releasedJobs(t *testing.T, out *strings.Builder, each func()) map[string]func(*stage.Pipeline) {
	berlin := inZone(t, "Europe/Berlin")
	column := func(path, name string, opts ...source.FileOption) func(*stage.Pipeline) {
		return func(p *stage.Pipeline) { list(source.CSV(p, path, name, opts...), out, each) }
	}
	rows := func(path string, opts ...source.FileOption) func(*stage.Pipeline) {
		return func(p *stage.Pipeline) { list(source.CSVRows(p, path, nil, opts...), out, each) }
	}
	return map[string]func(*stage.Pipeline){
		"regional":   column("in.csv", "v", berlin),
		"gzip":       rows("in.csv.gz", berlin),
		"many":       rows("in-*.csv"),
		"sorted":     column("in.csv", "v", source.Sort()),
		"ranges":     column("in.csv", "v"),
		"aligned":    rows("in.txt"),
		"seconds":    rows("in.csv"),
		"parts":      column("in.csv", "v", source.Where("kind", "a")),
		"positional": column("in.csv", "2"),
		"century":    column("in.csv", "v", source.MonthFirst()),
		"jsonl": func(p *stage.Pipeline) {
			list(source.JSONL(p, "in.jsonl", "data.v", source.Where("type", "a")), out, each)
		},
		"jsonl-rows": func(p *stage.Pipeline) { list(source.JSONLRows(p, "in.jsonl", nil), out, each) },
		"lines":      func(p *stage.Pipeline) { list(source.Lines(p, "in.log"), out, each) },
		"log":        func(p *stage.Pipeline) { list(source.LinesFunc(p, "in.log", parseSecond), out, each) },
		"records": func(p *stage.Pipeline) {
			due := func(r *source.Record) (int64, error) { return r.Time("due").Unix(), nil }
			list(source.CSVFunc(p, "in.csv", due), out, each)
		},
	}
}

// list writes a line for each event, and calls each after it.
func list[T any](s stage.Stream[T], out *strings.Builder, each func()) {
	sink.Func(s, func(e event.Event[T]) error {
		fmt.Fprintln(out, int64(e.Index), e.Value)
		each()
		return nil
	})
}

func TestFilesGoOnFromReleasedCheckpoints(t *testing.T) {
	var out strings.Builder
	for name, wire := range releasedJobs(t, &out, func() {}) {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "released", name))))
			t.Chdir(folder)
			want, err := os.ReadFile("rest.txt")
			require.NoError(t, err)

			out.Reset()
			p := stage.NewPipeline(stage.Checkpoints("state", time.Hour))
			wire(p)
			require.NoError(t, p.Run(t.Context()))
			assert.Equal(t, string(want), out.String())
		})
	}
}
