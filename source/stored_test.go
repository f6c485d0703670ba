package source_test

import (
	"flag"
	"fmt"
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
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

var updateStored = flag.Bool("update", false, "write testdata/suspended anew, which a release must never need")

// everyPlace reads from a source with each kind of position, a row each second.
func everyPlace(p *stage.Pipeline, index []event.Index, values []float64) (got []*sink.Collected[float64]) {
	seq := event.Batch[float64]{Index: index, Values: values}.All()
	ticks := operators.Map(source.Ticker(p, time.Second), func(t time.Time) float64 { return float64(t.Unix()) })
	for _, s := range []stage.Stream[float64]{
		source.CSV(p, "in.csv", "price", source.Lateness(3*time.Second)),
		source.Indexed(p, values, index),
		source.Seq(p, seq),
		operators.Take(ticks, len(values)),
	} {
		got = append(got, sink.Collect(operators.Map(s, func(v float64) float64 {
			time.Sleep(time.Second)
			return v
		})))
	}
	return got
}

// A checkpoint that a release wrote must open in every later one.
func TestAStoredCheckpointOfEverySourceOpens(t *testing.T) {
	stored, err := filepath.Abs("testdata/suspended")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	var index []event.Index
	var values []float64
	var text strings.Builder
	text.WriteString("time;price\n")
	for i := range 60 {
		index, values = append(index, event.Index(i)), append(values, float64(i)+0.5)
		fmt.Fprintf(&text, "25.03.2024 09:30:%02d;%d,5\n", i, i)
	}
	require.NoError(t, os.WriteFile("in.csv", []byte(text.String()), 0o600))

	run := func(suspendAfter time.Duration, opts ...stage.Option) (got []*sink.Collected[float64]) {
		synctest.Test(t, func(t *testing.T) {
			p := stage.NewPipeline(opts...)
			got = everyPlace(p, index, values)
			defer time.AfterFunc(suspendAfter, p.Suspend).Stop()
			require.NoError(t, p.Run(t.Context()))
		})
		return got
	}
	if *updateStored {
		require.NoError(t, os.RemoveAll(stored))
		run(20500*time.Millisecond, stage.Checkpoints(stored, time.Hour))
	}
	require.NoError(t, os.CopyFS("state", os.DirFS(stored)))
	require.FileExists(t, "state/checkpoint-000000000002.braid")
	want := run(time.Hour)
	got := run(time.Hour, stage.Checkpoints("state", time.Hour))
	for i := range want {
		assert.Equal(t, want[i].Index(), got[i].Index())
		assert.Equal(t, want[i].Values(), got[i].Values())
	}
}
