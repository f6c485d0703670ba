package monitor

import (
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/braid/braid/stage"
)

// metric is one family, and how to read it off a pipeline, checkpoint, stage or edge.
type metric[T any] struct {
	desc    *prometheus.Desc
	kind    prometheus.ValueType
	value   func(T) float64
	applies func(T) bool // nil if it always does
}

// define makes a counter of a name that ends in _total, and a gauge of any other.
func define[T any](name, help string, labels []string, value func(T) float64) metric[T] {
	m := metric[T]{desc: prometheus.NewDesc("braid_"+name, help, labels, nil), kind: prometheus.GaugeValue, value: value}
	if strings.HasSuffix(name, "_total") {
		m.kind = prometheus.CounterValue
	}
	return m
}

func (m metric[T]) where(applies func(T) bool) metric[T] {
	m.applies = applies
	return m
}

var (
	ofPipeline = []string{"pipeline", "partition"}
	ofStage    = []string{"pipeline", "partition", "stage"}
	ofEdge     = []string{"pipeline", "partition", "from", "to", "input"}
)

var pipelineMetrics = []metric[*report]{
	define("pipeline_stalled", "Whether a stage has made no progress for too long.", ofPipeline,
		func(r *report) float64 { return oneIf(r.Status == stalled) }),
	define("pipeline_failed", "Whether the latest run has failed.", ofPipeline,
		func(r *report) float64 { return oneIf(r.Status == failed) }),
	define("pipeline_failures_total", "Runs that have failed.", ofPipeline,
		func(r *report) float64 { return float64(r.failures.Count) }),
}

func hasCheckpoint(c stage.CheckpointStats) bool { return !c.Time.IsZero() }

var checkpointMetrics = []metric[stage.CheckpointStats]{
	define("checkpoints_total", "Checkpoints written in this run.", ofPipeline,
		func(c stage.CheckpointStats) float64 { return float64(c.Taken) }),
	define("checkpoint_failures_total", "Checkpoints that were given up or could not be written.", ofPipeline,
		func(c stage.CheckpointStats) float64 { return float64(c.Failures) }),
	define("checkpoint_period_seconds", "The time between checkpoints that the pipeline was given.", ofPipeline,
		func(c stage.CheckpointStats) float64 { return c.Every.Seconds() }),
	define("checkpoint_age_seconds", "Time since the last checkpoint was taken.", ofPipeline,
		func(c stage.CheckpointStats) float64 { return c.Age.Seconds() }).where(hasCheckpoint),
	define("checkpoint_size_bytes", "Bytes written for the last checkpoint.", ofPipeline,
		func(c stage.CheckpointStats) float64 { return float64(c.Bytes) }).where(hasCheckpoint),
	define("checkpoint_pause_seconds", "The longest that a stage stood still for the last checkpoint.", ofPipeline,
		func(c stage.CheckpointStats) float64 { return c.Pause.Seconds() }).where(hasCheckpoint),
}

var stageMetrics = []metric[stage.Stats]{
	define("stage_events_in_total", "Events taken from all inputs.", ofStage,
		func(s stage.Stats) float64 { return float64(s.In) }),
	define("stage_events_out_total", "Events sent on all outputs.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Out) }),
	define("stage_working_seconds_total", "Time spent working. A source that waits for its feed counts as working.", ofStage,
		func(s stage.Stats) float64 { return s.Working.Seconds() }),
	define("stage_waiting_seconds_total", "Time spent waiting for input.", ofStage,
		func(s stage.Stats) float64 { return s.Waiting.Seconds() }),
	define("stage_held_back_seconds_total", "Time spent waiting for room on a full edge.", ofStage,
		func(s stage.Stats) float64 { return s.HeldBack.Seconds() }),
	define("stage_failures_total", "Failures that were tried again or set aside, and one that failed the run.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Failures) }),
	define("stage_keys", "Keys that the stage holds.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Keys) }),
	define("stage_timers", "Timers that the stage holds.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Timers) }),
	define("stage_held_events", "Events or panes that a keyed stage holds.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Held) }),
	define("stage_watermark_lag_seconds", "How far a watermark of times is behind the clock.", ofStage,
		func(s stage.Stats) float64 { return s.Lag.Seconds() }).where(hasLag),
}

func hasSize(s stage.Stats) bool { return s.Total > 0 }

var sourceMetrics = []metric[stage.Stats]{
	define("source_late_events_total", "Events that came after the watermark had passed them.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Late) }),
	define("source_dropped_events_total", "Events that were left out for another reason than lateness.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Dropped) }),
	define("source_behind_records", "Records of its log that the source has yet to read, if its broker tells.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Behind) }),
	define("source_progress_ratio", "The share of a stored input that has been read.", ofStage,
		func(s stage.Stats) float64 { return float64(s.Read) / float64(s.Total) }).where(hasSize),
}

var edgeMetrics = []metric[stage.EdgeStats]{
	define("edge_events_total", "Events that the reader has taken.", ofEdge,
		func(e stage.EdgeStats) float64 { return float64(e.Taken) }),
	define("edge_queued_events", "Events that wait for the reader.", ofEdge,
		func(e stage.EdgeStats) float64 { return float64(e.Queued) }),
	define("edge_capacity_events", "Queued events at which the writer waits. It follows the reader's speed.", ofEdge,
		func(e stage.EdgeStats) float64 { return float64(e.Capacity) }),
}

// Describe implements [prometheus.Collector].
func (m *Monitor) Describe(to chan<- *prometheus.Desc) {
	describe(to, pipelineMetrics)
	describe(to, checkpointMetrics)
	describe(to, slices.Concat(stageMetrics, sourceMetrics))
	describe(to, edgeMetrics)
}

func describe[T any](to chan<- *prometheus.Desc, metrics []metric[T]) {
	for _, m := range metrics {
		to <- m.desc
	}
}

// Collect implements [prometheus.Collector].
func (m *Monitor) Collect(to chan<- prometheus.Metric) {
	for _, r := range m.reports() {
		// A run that is over has no figures to report: another process may be reporting its partition.
		if !r.Over || r.Status == failed {
			collect(to, pipelineMetrics, &r, r.name, r.partitionLabel())
		}
		if !r.Over {
			r.collectParts(to)
		}
	}
}

func (r *report) collectParts(to chan<- prometheus.Metric) {
	partition := r.partitionLabel()
	if c, takes := r.checkpoint(); takes {
		collect(to, checkpointMetrics, c, r.name, partition)
	}
	if r.Status == starting { // its stages may have yet to get their names
		return
	}
	isSource := r.sources()
	for i, s := range r.stages {
		collect(to, stageMetrics, s, r.name, partition, r.names[i].label)
		if isSource[i] {
			collect(to, sourceMetrics, s, r.name, partition, r.names[i].label)
		}
	}
	for _, e := range r.edges {
		collect(to, edgeMetrics, e, r.name, partition, r.names[e.From].label, r.names[e.To].label, strconv.Itoa(e.Input))
	}
}

func collect[T any](to chan<- prometheus.Metric, metrics []metric[T], of T, labels ...string) {
	for _, m := range metrics {
		if m.applies == nil || m.applies(of) {
			to <- prometheus.MustNewConstMetric(m.desc, m.kind, m.value(of), labels...)
		}
	}
}
