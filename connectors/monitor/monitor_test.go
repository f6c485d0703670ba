package monitor_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestARevokedPartitionLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := monitor.New()
		var group []*stage.Pipeline
		for _, number := range []int{10, 2} {
			p := quiet(stage.OnePartition(number, 16), stage.Checkpoints(t.TempDir(), time.Minute))
			m.Watch("orders", p)
			start(t, p)
			group = append(group, p)
		}
		synctest.Wait()
		assert.Contains(t, get(m, "/metrics").Body.String(), `partition="2"`)

		group[1].Suspend()
		pass(time.Second)
		healthy(t, m)
		assert.NotContains(t, get(m, "/metrics").Body.String(), `partition="2"`)
		assert.Contains(t, get(m, "/metrics").Body.String(), `partition="10"`)
		assert.Equal(t, []listed{{"orders", "2", "stopped"}, {"orders", "10", "running"}}, look(t, m, "").Pipelines)
		assert.Equal(t, "10", look(t, m, "").Shown.Partition, "one that runs is shown first")
		assert.Equal(t, "2", look(t, m, "pipeline=orders&partition=2").Shown.Partition)

		pass(2 * time.Minute)
		assert.Equal(t, []listed{{"orders", "10", "running"}}, look(t, m, "").Pipelines)
	})
}

func TestAFailedPartition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, partition := monitor.New(), stage.OnePartition(1, 2)
		fail := func() {
			p := failing(partition)
			m.Watch("orders", p)
			m.Watch("orders", p) // which must not count its failure twice
			require.Error(t, p.Run(t.Context()))
		}
		fail()
		fail()
		unhealthy(t, m, `"orders" partition 1: Func "db" has failed`)
		assert.Equal(t, map[string]float64{
			`braid_pipeline_failed{partition="1",pipeline="orders"}`:         1,
			`braid_pipeline_stalled{partition="1",pipeline="orders"}`:        0,
			`braid_pipeline_failures_total{partition="1",pipeline="orders"}`: 2,
		}, scrape(t, m))

		// Its failures outlast a restart, or a loop of them could hide between two scrapes.
		p := quiet(partition)
		m.Watch("orders", p)
		stop := start(t, p)
		pass(time.Hour)
		healthy(t, m)
		assert.Equal(t, 2, look(t, m, "").Shown.FailedRuns.Count)
		assert.Equal(t, 2.0, scrape(t, m)[`braid_pipeline_failures_total{partition="1",pipeline="orders"}`])
		require.Error(t, stop())
		healthy(t, m)

		fail()
		pass(2 * time.Minute) // it has not been started again, so another process has it
		healthy(t, m)
		assert.Empty(t, scrape(t, m))
	})
}

func TestTheEndOfAReplacedPipelineChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := failing()
		m := monitor.New()
		m.Watch("orders", old)
		p := quiet()
		m.Watch("orders", p)
		start(t, p)
		require.Error(t, old.Run(t.Context()))
		synctest.Wait()
		assert.Equal(t, []listed{{"orders", "", "running"}}, look(t, m, "").Pipelines)
	})
}

func TestPipelinesAreNotKeptAlive(t *testing.T) {
	m := monitor.New()
	watch := func(name string, run bool) weak.Pointer[stage.Pipeline] {
		p := stage.NewPipeline()
		sink.Discard(numbers(p, 5))
		m.Watch(name, p)
		if run {
			require.NoError(t, p.Run(t.Context()))
		}
		return weak.Make(p)
	}
	ran, neverRan := watch("ran", true), watch("never ran", false)
	require.Eventually(t, func() bool {
		runtime.GC()
		return ran.Value() == nil && neverRan.Value() == nil
	}, time.Minute, time.Millisecond)

	o := look(t, m, "")
	assert.Equal(t, []listed{{"ran", "", "finished"}}, o.Pipelines)
	assert.Equal(t, 5, o.Shown.Stages[1].In)
}

func TestEndedPipelinesDoNotPileUp(t *testing.T) {
	m, first := monitor.New(), failing()
	require.Error(t, first.Run(t.Context()))
	m.Watch("first", first) // after its run
	for i := range 400 {
		p := stage.NewPipeline()
		m.Watch(fmt.Sprint("job ", i), p)
		require.NoError(t, p.Run(t.Context()))
	}
	o := look(t, m, "")
	assert.Len(t, o.Pipelines, 256)
	assert.Equal(t, listed{"first", "", "failed"}, o.Shown.listed)
}

// It is for the race detector, too: a pipeline is looked at while it is wired, restored, run and replaced.
func TestWatchFromManyGoroutines(t *testing.T) {
	m := monitor.New()
	var group sync.WaitGroup
	for number := range 4 {
		dir := t.TempDir()
		group.Go(func() {
			for range 5 {
				p := stage.NewPipeline(stage.OnePartition(number, 4), stage.Checkpoints(dir, time.Millisecond))
				m.Watch("orders", p)
				s := numbers(p, 1000).Named("in")
				for range 20 {
					runtime.Gosched()
					s = operators.Map(s, func(n int) int { return n })
				}
				sink.Discard(operators.Zip(s, s))
				assert.NoError(t, p.Run(t.Context()))
			}
		})
	}
	done := make(chan struct{})
	go func() { group.Wait(); close(done) }()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		for _, path := range []string{"/?json", "/metrics", "/health"} {
			assert.Equal(t, 200, get(m, path).Code, path)
		}
	}
	assert.Len(t, look(t, m, "").Pipelines, 4)
}

func TestMisuse(t *testing.T) {
	assert.PanicsWithValue(t, `monitor.Watch("orders"): the pipeline is nil`, func() { monitor.New().Watch("orders", nil) })
	assert.PanicsWithValue(t, "monitor.StallAfter(0s): it must be positive", func() { monitor.StallAfter(0) })
}
