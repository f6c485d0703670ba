package main

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func output(t *testing.T, graph bool) string {
	var stdout strings.Builder
	require.NoError(t, run(t.Context(), &stdout, 0, graph, ""))
	return stdout.String()
}

// The readings in the alerts are left out.
const wanted = `09:03:00 sensor-0013 has been silent since 09:00:00
09:15:14 sensor-1234 strays
09:18:14 sensor-1234 is near its median again
09:22:04 sensor-0404 has been silent since 09:19:04
09:30:04 sensor-0404 is back
09:40:37 sensor-3141 strays
09:41:37 sensor-3141 is near its median again
09:45:32 sensor-2699 strays
09:50:32 sensor-2699 is near its median again
09:50:32 sensor-2699 has been too hot for five minutes
09:52:59 sensor-4999 has been silent since 09:49:59
09:53:32 sensor-2699 strays
09:53:32 sensor-2699 has cooled down
09:58:32 sensor-2699 is near its median again
checked 299820 readings of 5000 sensors; 110 more came late, and revised 101 of 29993 means
`

func TestEveryFaultAndNothingElseIsReported(t *testing.T) {
	assert.Equal(t, wanted, regexp.MustCompile(`: it reads .*`).ReplaceAllString(output(t, false), ""))
}

func TestAReplayTakesItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 310*time.Millisecond) // a little over three minutes
		defer cancel()
		var stdout strings.Builder
		require.ErrorIs(t, run(ctx, &stdout, 700, false, ""), context.DeadlineExceeded)
		assert.Equal(t, strings.SplitAfter(wanted, "\n")[0], stdout.String())
	})
}

func TestTheTableIsThatOfSortedReadings(t *testing.T) {
	got, want := filepath.Join(t.TempDir(), "got.csv"), filepath.Join(t.TempDir(), "want.csv")
	require.NoError(t, run(t.Context(), io.Discard, 0, false, got))

	var sorted []event.Event[reading]
	for e := range simulate(sensorNames()) {
		sorted = append(sorted, event.Event[reading]{Index: e.Value.Value.Index, Value: reading{Key: e.Value.Key, Value: e.Value.Value.Value}})
	}
	slices.SortStableFunc(sorted, func(a, b event.Event[reading]) int { return cmp.Compare(a.Index, b.Index) })
	p, table := stage.NewPipeline(), means{}
	bars := operators.ResampleByKey(source.Seq(p, slices.Values(sorted), source.Times()), operators.Every(10*time.Minute), window.ExpandingMean())
	sink.Func(bars, func(e event.Event[reading]) error {
		table[cell{e.Value.Key, e.Index - event.Index(10*time.Minute)}] = operators.Revision[float64]{Value: e.Value.Value}
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	require.NoError(t, table.write(t.Context(), want))

	gotText, err := os.ReadFile(got)
	require.NoError(t, err)
	wantText, err := os.ReadFile(want)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(wantText, gotText))
	assert.Equal(t, 1+len(table), bytes.Count(gotText, []byte("\n")))
}

func TestGraph(t *testing.T) {
	assert.Regexp(t, `(?s)^flowchart.*Silence`, output(t, true))
}
