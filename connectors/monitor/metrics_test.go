package monitor_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// scrape returns the value of each series.
func scrape(t *testing.T, m *monitor.Monitor) map[string]float64 {
	w := get(m, "/metrics")
	require.Equal(t, 200, w.Code, w.Body.String())
	values := map[string]float64{}
	for line := range strings.Lines(w.Body.String()) {
		if at := strings.LastIndex(line, " "); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
			require.NoError(t, err)
			values[line[:at]] = value
		}
	}
	return values
}

// busy returns a monitor that has every metric. Its sink "db" has been stuck for 90 seconds.
func busy(t *testing.T) *monitor.Monitor {
	p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Hour))
	in, s := newFeed(p, source.DropLate())
	good, bad := operators.TryMap(s.Named("in"), func(_ context.Context, n int) (int, error) {
		if n < 0 {
			return 0, errors.New("negative")
		}
		return n, nil
	})
	sink.Discard(bad)
	keyed := operators.KeyBy(good.Named("check"), func(n int) (int, int) { return n, n })
	g := gated(t, operators.Throttle(keyed, time.Hour).Named("once").Buffered(100).ReadBy("db"))
	m := watched(t, p)
	in.send(10*time.Second, 1)
	in.send(time.Hour, 1)
	in.send(10*time.Second, -1)
	require.NoError(t, p.Checkpoint(t.Context()))
	pass(5 * time.Second)
	g.lock()
	for key := 2; key <= 4; key++ {
		in.send(10*time.Second, key)
	}

	log := stage.NewPipeline(stage.OnePartition(0, 2))
	sink.Discard(stage.Source(log, stage.SourceConfig{Name: "Log"}, func(ctx context.Context, e *stage.Emitter[int]) error {
		e.Behind(7)
		e.CountDropped(2)
		e.Progress(1, 4)
		<-ctx.Done()
		return nil
	}))
	m.Watch("log", log)
	start(t, log)
	pass(90 * time.Second)
	return m
}

func TestValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := scrape(t, busy(t))
		const orders, log = `partition="",pipeline="orders"`, `partition="0",pipeline="log"`
		const edge = `{from="once",input="0",` + orders + `,to="db"}`
		for series, want := range map[string]float64{
			`pipeline_stalled{` + orders + `}`:                       1,
			`pipeline_stalled{` + log + `}`:                          0,
			`pipeline_failed{` + orders + `}`:                        0,
			`checkpoint_age_seconds{` + orders + `}`:                 95,
			`checkpoint_period_seconds{` + orders + `}`:              3600,
			`checkpoint_failures_total{` + orders + `}`:              0,
			`stage_events_in_total{` + orders + `,stage="check"}`:    5,
			`stage_events_out_total{` + orders + `,stage="once"}`:    4,
			`stage_failures_total{` + orders + `,stage="check"}`:     1,
			`stage_keys{` + orders + `,stage="once"}`:                4,
			`stage_timers{` + orders + `,stage="once"}`:              4,
			`stage_working_seconds_total{` + orders + `,stage="db"}`: 90,
			`stage_waiting_seconds_total{` + orders + `,stage="db"}`: 5,
			`stage_watermark_lag_seconds{` + orders + `,stage="in"}`: 100,
			`source_late_events_total{` + orders + `,stage="in"}`:    1,
			`source_dropped_events_total{` + log + `,stage="Log"}`:   2,
			`source_behind_records{` + log + `,stage="Log"}`:         7,
			`source_progress_ratio{` + log + `,stage="Log"}`:         0.25,
			`stage_held_back_seconds_total{` + log + `,stage="Log"}`: 0,
			`edge_events_total` + edge:                               2,
			`edge_queued_events` + edge:                              2,
			`edge_capacity_events` + edge:                            100,
		} {
			if assert.Contains(t, got, "braid_"+series) {
				assert.Equal(t, want, got["braid_"+series], series)
			}
		}
		assert.Positive(t, got[`braid_checkpoints_total{`+orders+`}`])
		assert.Positive(t, got[`braid_checkpoint_size_bytes{`+orders+`}`])
		assert.NotContains(t, got, `braid_checkpoint_age_seconds{`+log+`}`)
		assert.NotContains(t, got, `braid_stage_watermark_lag_seconds{`+log+`,stage="Log"}`)
	})
}

func manual(t *testing.T) string {
	text, err := os.ReadFile("../../docs/monitoring.md")
	require.NoError(t, err)
	return string(text)
}

func TestEveryMetricIsWellFormedAndInTheManual(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := busy(t)
		problems, err := testutil.CollectAndLint(m)
		require.NoError(t, err)
		assert.Empty(t, problems)

		registry := prometheus.NewPedanticRegistry()
		require.NoError(t, registry.Register(m))
		families, err := registry.Gather()
		require.NoError(t, err)
		described := make(chan *prometheus.Desc, 100)
		m.Describe(described)
		assert.Len(t, families, len(described))

		served, documented := map[string]bool{}, map[string]bool{}
		for _, family := range families {
			served[family.GetName()] = true
		}
		for _, name := range regexp.MustCompile(`braid_[a-z_]+`).FindAllString(manual(t), -1) {
			documented[name] = true
		}
		assert.Equal(t, served, documented)
	})
}

func TestPromtool(t *testing.T) {
	promtool := program(t, "promtool")
	var metrics string
	synctest.Test(t, func(t *testing.T) { metrics = get(busy(t), "/metrics").Body.String() })
	require.Contains(t, metrics, "braid_edge_events_total")
	check := exec.Command(promtool, "check", "metrics")
	check.Stdin = strings.NewReader(metrics)
	said, err := check.CombinedOutput()
	require.NoError(t, err, "%s", said)
	assert.Empty(t, string(said))

	alerts := regexp.MustCompile("(?s)```yaml\\s+(groups:.*?)```").FindStringSubmatch(manual(t))
	require.NotNil(t, alerts)
	rules := filepath.Join(t.TempDir(), "rules.yml")
	require.NoError(t, os.WriteFile(rules, []byte(alerts[1]), 0o600))
	said, err = exec.Command(promtool, "check", "rules", rules).CombinedOutput()
	require.NoError(t, err, "%s", said)
}

// labelsOf returns the label of each stage of a chain of Maps, between a source and a sink.
func labelsOf(t *testing.T, names ...string) (labels []string) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		_, s := newFeed(p)
		for _, name := range names {
			if s = operators.Map(s, func(n int) int { return n }); name != "" {
				s.Named(name)
			}
		}
		sink.Discard(operators.Zip(s, s)) // two edges between the same stages
		m := monitor.New()
		m.Watch("bad \xff\n\"name", p)
		start(t, p)
		synctest.Wait()
		got := scrape(t, m)
		for _, s := range look(t, m, "").Shown.Stages[1 : 1+len(names)] {
			labels = append(labels, s.Name)
			assert.Contains(t, got, `braid_stage_keys{partition="",pipeline="bad \\xff\n\"name",stage=`+strconv.Quote(s.Name)+`}`)
		}
	})
	return labels
}

func TestLabels(t *testing.T) {
	assert.Equal(t, []string{"Map", "score", "Map #3"}, labelsOf(t, "", "score", ""))
	assert.Equal(t, []string{"Map #3", "Map #2", "Map", "score"}, labelsOf(t, "", "", "Map", "score"), "named stages keep theirs")
	assert.Equal(t, []string{"a", "a #3", "a #2", "a #4"}, labelsOf(t, "a", "a", "a #2", "a"))
	assert.Equal(t, []string{`\xff`, `\xfe`, `\xff #2`, `say "a" `, "é\n"}, labelsOf(t, "\xff", "\xfe", `\xff`, `say "a" `, "é\n"))
}
