package monitor

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/braid/braid/stage"
)

// overview is what the page asks for each second: a line on every pipeline, and the whole of one.
type overview struct {
	Time      time.Time `json:"time"`
	Pipelines []summary `json:"pipelines"`
	Shown     *detail   `json:"shown,omitempty"`
}

type summary struct {
	Name      string `json:"name"`
	Partition string `json:"partition"`
	Run       int64  `json:"run"` // counts start again when it changes
	Status    status `json:"status"`
	Problem   string `json:"problem,omitempty"`
	HeldBack  bool   `json:"held_back"`

	// These are of all its sources.
	Events  int64 `json:"events"`
	Late    int64 `json:"late"`
	Dropped int64 `json:"dropped"`
	Behind  int64 `json:"behind"`
	// Lag is the greatest of any stage.
	Lag *time.Duration `json:"lag_ns,omitempty"`
}

type detail struct {
	summary
	Explain    string                 `json:"explain"`
	Over       bool                   `json:"over"`
	Culprit    int                    `json:"culprit"`
	Bottleneck int                    `json:"bottleneck"`
	FailedRuns failures               `json:"failed_runs,omitzero"`
	Checkpoint *stage.CheckpointStats `json:"checkpoint,omitempty"`
	Stages     []stageDetail          `json:"stages"`
	Edges      []stage.EdgeStats      `json:"edges"`
}

// stageDetail replaces some fields of its Stats.
type stageDetail struct {
	stage.Stats
	Name      string         `json:"name"`
	Operator  string         `json:"operator,omitempty"`
	Watermark string         `json:"watermark,omitempty"` // as text, since JavaScript would round the number
	Lag       *time.Duration `json:"lag_ns,omitempty"`
}

func (m *Monitor) serveJSON(w http.ResponseWriter, r *http.Request) {
	reports := m.reports()
	o := overview{Time: time.Now(), Pipelines: make([]summary, len(reports))}
	for i := range reports {
		o.Pipelines[i] = reports[i].summary()
	}
	if len(reports) > 0 {
		query := r.URL.Query()
		o.Shown = choose(reports, query.Get("pipeline"), query.Get("partition")).detail()
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(o) // a browser that has gone needs no answer
}

// choose returns the pipeline that was asked for, or else the first of those that most need a look.
func choose(reports []report, name, partition string) *report {
	preferences := []func(report) bool{
		func(r report) bool { return r.name == name && r.partitionLabel() == partition },
		func(r report) bool { return r.name == name && r.Problem != "" },
		func(r report) bool { return r.name == name && !r.Over },
		func(r report) bool { return r.Problem != "" },
		func(r report) bool { return !r.Over },
	}
	for _, prefers := range preferences {
		if i := slices.IndexFunc(reports, prefers); i >= 0 {
			return &reports[i]
		}
	}
	return &reports[0]
}

func (r *report) summary() summary {
	all := summary{
		Name: r.name, Partition: r.partitionLabel(), Run: r.run,
		Status: r.Status, Problem: r.Problem, HeldBack: r.Bottleneck != nobody,
	}
	isSource := r.sources()
	for i, s := range r.stages {
		if isSource[i] {
			all.Events += s.Out
			all.Late += s.Late
			all.Dropped += s.Dropped
			all.Behind += s.Behind
		}
		if hasLag(s) && (all.Lag == nil || s.Lag > *all.Lag) {
			all.Lag = new(s.Lag)
		}
	}
	return all
}

func (r *report) detail() *detail {
	d := &detail{
		summary: r.summary(), Explain: r.Explain, Over: r.Over, Culprit: r.Culprit, Bottleneck: r.Bottleneck, FailedRuns: r.failures,
		Stages: make([]stageDetail, len(r.stages)), Edges: append([]stage.EdgeStats{}, r.edges...),
	}
	if c, takes := r.checkpoint(); takes {
		d.Checkpoint = &c
	}
	for i, s := range r.stages {
		s.Checkpoint = stage.CheckpointStats{} // it stands once, above
		d.Stages[i] = stageDetail{Stats: s, Name: r.names[i].label, Operator: r.names[i].operator}
		if hasWatermark(s) {
			d.Stages[i].Watermark = s.Kind.Format(s.Watermark)
		}
		if hasLag(s) {
			d.Stages[i].Lag = new(s.Lag)
		}
	}
	return d
}
