package monitor

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// status is how a pipeline is doing.
type status string

const (
	starting status = "starting" // it is being wired, or restored
	running  status = "running"
	stalled  status = "stalled"
	failed   status = "failed"
	finished status = "finished"
	stopped  status = "stopped" // by a suspend or a cancellation
)

// nobody stands where a report names no stage.
const nobody = -1

// report describes one pipeline at one moment. The page, the metrics and the probe are all made of these.
type report struct {
	identity
	run      int64
	failures failures

	Status     status
	Problem    string // why it is stalled or failed
	Explain    string
	Culprit    int // the stage that is stuck or has failed
	Bottleneck int // the stage that holds others back
	Over       bool

	stages stage.Snapshot
	names  []stageName
	edges  []stage.EdgeStats
}

// failures describes the failed runs under one name and partition.
type failures struct {
	Count int64     `json:"count"`
	Last  time.Time `json:"last"`
	Why   string    `json:"why"`
}

// look returns the figures of a pipeline, with no judgement.
func look(p *stage.Pipeline) report {
	r := report{Culprit: nobody, Bottleneck: nobody}
	r.edges = p.Edges() // first, so that a pipeline which is being wired has the stages at their ends
	r.stages = p.Snapshot()
	r.names = nameStages(r.stages)
	// An edge from another pipeline is a fault of wiring, which Run reports.
	r.edges = slices.DeleteFunc(r.edges, func(e stage.EdgeStats) bool { return e.From >= e.To })
	return r
}

func liveReport(p *stage.Pipeline, stallAfter time.Duration) report {
	r := look(p)
	r.Explain = validText(p.Explain())
	if place, found := p.Bottleneck(); found && place < len(r.stages) {
		r.Bottleneck = place
	}
	r.Status = running
	if culprit, problem := r.failure(); problem != "" {
		r.Status, r.Culprit, r.Problem = failed, culprit, problem
	} else if culprit, problem := r.stall(stallAfter); problem != "" {
		r.Status, r.Culprit, r.Problem = stalled, culprit, problem
	} else if !r.hasStarted() {
		r.Status, r.Explain = starting, "the pipeline is being wired or restored"
	}
	return r
}

func lastReport(p *stage.Pipeline, hasFailed bool) report {
	r := look(p)
	r.Over = true
	switch {
	case hasFailed:
		r.Status = failed
		r.Culprit, r.Problem = r.failure()
		if r.Problem == "" {
			r.Problem = "the run failed outside its stages, as in its wiring or a checkpoint"
		}
	case p.Completed():
		r.Status, r.Explain = finished, "the pipeline has finished"
	default:
		r.Status, r.Explain = stopped, "the pipeline was suspended or cancelled"
	}
	return r
}

// hasStarted reports whether a stage that reads has begun to.
func (r *report) hasStarted() bool {
	if len(r.edges) == 0 {
		return len(r.stages) > 0 && r.stages[0].State != stage.NotStarted
	}
	return slices.ContainsFunc(r.edges, func(e stage.EdgeStats) bool { return r.stages[e.To].State != stage.NotStarted })
}

// failure names the stage whose error has failed the run. The problem is empty if none has.
func (r *report) failure() (culprit int, problem string) {
	place := slices.IndexFunc(r.stages, func(s stage.Stats) bool { return s.Failed })
	if place < 0 {
		return nobody, ""
	}
	return place, validText(r.stages[place].Name) + " has failed"
}

// stall names the stage that has been stuck longest, if that is too long. A source is never
// stuck, since one that waits for a quiet feed looks the same. Nor is a stage that waits for another.
func (r *report) stall(limit time.Duration) (culprit int, problem string) {
	busiest := nobody
	for _, e := range r.edges {
		if s := r.stages[e.To]; s.State == stage.Working && (busiest == nobody || s.For > r.stages[busiest].For) {
			busiest = e.To
		}
	}
	c, _ := r.checkpoint()
	switch {
	case busiest != nobody && r.stages[busiest].For >= limit:
		s := r.stages[busiest]
		return busiest, fmt.Sprintf("%s has made no progress for %v", validText(s.Name), s.For.Round(time.Second))
	case busiest == nobody && c.Pausing >= limit: // or else the checkpoint waits for a stage that is getting on
		return nobody, fmt.Sprintf("a checkpoint has paused the pipeline for %v", c.Pausing.Round(time.Second))
	}
	return nobody, ""
}

// sources reports for each stage whether it is one.
func (r *report) sources() []bool {
	is := slices.Repeat([]bool{true}, len(r.stages))
	for _, e := range r.edges {
		is[e.To] = false
	}
	return is
}

// checkpoint returns the figures of the pipeline's checkpoints, if it takes any.
func (r *report) checkpoint() (c stage.CheckpointStats, takes bool) {
	if len(r.stages) > 0 {
		c = r.stages[0].Checkpoint
	}
	return c, c.Every > 0 || !c.Time.IsZero()
}

// partitionLabel is empty for a pipeline that is not one of a group.
func (id identity) partitionLabel() string {
	if id.partition == whole {
		return ""
	}
	return strconv.Itoa(id.partition)
}

func (id identity) String() string {
	if id.partition == whole {
		return strconv.Quote(id.name)
	}
	return fmt.Sprintf("%q partition %d", id.name, id.partition)
}

// hasWatermark is false before a stage's first one, and for the one that says that no event will follow.
func hasWatermark(s stage.Stats) bool {
	return s.Watermark != math.MinInt64 && s.Watermark != math.MaxInt64
}

// hasLag reports whether the stage's lag behind the clock means anything.
func hasLag(s stage.Stats) bool {
	return s.Kind == event.Times && hasWatermark(s) && s.State != stage.Finished
}
