package stage

import (
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
)

// gauges are what a stage shows of itself to other goroutines.
type gauges struct {
	waitsOn atomic.Pointer[edge]
	moved   atomic.Int64 // when it last got on, on the pipeline's clock
	waited  atomic.Int64 // the time that it has spent waiting for other stages
}

// busy returns the time up to now in which the stage was not waiting for others.
func (n *node) busy(now time.Duration) time.Duration { return now - time.Duration(n.waited.Load()) }

// endWait accounts for a wait, and returns the time.
func (n *node) endWait(began time.Duration) time.Duration {
	now := n.touch()
	n.waited.Add(int64(now - began))
	return now
}

// callBegan returns when the oldest unfinished call of the stage's workers began, or nil.
func (n *node) callBegan() *time.Duration {
	if n.crew == nil {
		return nil
	}
	return n.crew.calling.Load()
}

// touch notes that the stage has got on, and returns the time.
func (n *node) touch() time.Duration {
	now := n.p.clock.elapsed()
	n.moved.Store(int64(now))
	return now
}

// State is what a stage is doing.
type State string

// The states of a stage. A source that waits for its producer is Working, since
// it is inside your function.
const (
	NotStarted State = "not started"
	Working    State = "working"
	Waiting    State = "waiting"   // for an input or, with no Peer, for a checkpoint
	HeldBack   State = "held back" // by a reader whose edge is full
	Finished   State = "finished"
)

// Stats describes one stage at one moment.
type Stats struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// For is the time since the stage last got on.
	For time.Duration `json:"for_ns"`
	// Peer is the stage that it waits for or is held back by, and Input the
	// number of that edge among its reader's inputs.
	Peer  string `json:"peer,omitempty"`
	Input int    `json:"input"`

	// In and Out count the events taken from all inputs and sent on all outputs.
	In  int64 `json:"in"`
	Out int64 `json:"out"`
	// Queued counts the events now waiting on its inputs, and MaxQueued the most
	// that any one of them has held.
	Queued    int `json:"queued"`
	MaxQueued int `json:"max_queued"`
	// Late counts a source's late events, and Dropped what else it left out.
	Late    int64 `json:"late"`
	Dropped int64 `json:"dropped"`
	// Read and Total are a source's progress, in bytes for a file.
	Read  int64 `json:"read,omitempty"`
	Total int64 `json:"total,omitempty"`

	// Watermark is the last one that the stage sent or, for a sink, was sent. It
	// is the lowest index there is until then.
	Watermark event.Index `json:"watermark"`
	Kind      event.Kind  `json:"-"`

	// Checkpoint is the pipeline's last one in this run, the same for every stage.
	Checkpoint CheckpointStats `json:"checkpoint,omitzero"`
}

// CheckpointStats describes a checkpoint.
type CheckpointStats struct {
	// Time is when it was taken or, until the first, when the restored one was.
	Time time.Time `json:"time"`
	// Bytes is how much was written for it. Keys that had not changed were not.
	Bytes int64 `json:"bytes"`
	// Pause is the longest that a stage stood still for it.
	Pause time.Duration `json:"pause_ns"`
}

// Snapshot describes every stage, in the order of wiring. It marshals to JSON,
// so an [expvar.Func] can return it, and it is a [slog.LogValuer].
type Snapshot []Stats

// Snapshot describes the pipeline before, during or after its run. It stops no
// stage, so counts of different stages may be a moment apart.
func (p *Pipeline) Snapshot() Snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := make(Snapshot, len(p.nodes))
	for i, n := range p.nodes {
		s[i], _ = n.stats()
	}
	return s
}

// stats also returns the edge that the stage waits on. The caller holds p.mu.
func (n *node) stats() (Stats, *edge) {
	s := Stats{Name: n.label(), State: NotStarted, Watermark: nothing, Checkpoint: n.p.lastCheckpoint}
	if source := n.source; source != nil {
		s.Late, s.Dropped, s.Read, s.Total = source.lateCount.Load(), source.dropped.Load(), source.read.Load(), source.total.Load()
	}
	for _, e := range n.inputs {
		e.mu.Lock()
		s.In, s.Queued, s.MaxQueued = s.In+e.taken, s.Queued+e.events, max(s.MaxQueued, e.deepest)
		s.Watermark, s.Kind = e.mark, e.from.info().Kind
		e.mu.Unlock()
	}
	for _, o := range n.outputs {
		s.Out, s.Watermark, s.Kind = s.Out+o.sent.Load(), o.watermark(), o.info().Kind
	}
	if n.p.ctx == nil {
		return s, nil
	}
	s.For = max(0, n.p.clock.elapsed()-time.Duration(n.moved.Load()))
	e, now := n.waitsOn.Load(), n.phase()
	if began := n.callBegan(); began != nil && now != finished && (e == nil || e.to == n) {
		s.For, e = n.p.clock.elapsed()-*began, nil
	}
	switch {
	case now == finished || now == awaiting:
		s.State, e = Finished, nil
	case n.parked.Load():
		s.State, e = Waiting, nil
	case e == nil:
		s.State = Working
	case e.to == n:
		s.State = Waiting
	default:
		s.State = HeldBack
	}
	if e != nil {
		s.Peer, s.Input = e.across(n).label(), e.input
	}
	return s, e
}

// LogValue returns one group for each stage.
func (s Snapshot) LogValue() slog.Value {
	groups := make([]slog.Attr, len(s))
	for i, stage := range s {
		groups[i] = slog.Any(stage.Name, stage)
	}
	if len(s) > 0 && s[0].Checkpoint.Bytes > 0 {
		c := s[0].Checkpoint
		groups = append(groups, slog.Group("checkpoint", "time", c.Time, "bytes", c.Bytes, "pause", c.Pause))
	}
	return slog.GroupValue(groups...)
}

// LogValue returns the state and the figures that are not zero.
func (s Stats) LogValue() slog.Value {
	attrs := []slog.Attr{slog.String("state", string(s.State)), slog.Duration("for", s.For)}
	if s.Peer != "" {
		attrs = append(attrs, slog.String("peer", s.Peer), slog.Int("input", s.Input))
	}
	if s.Watermark != nothing {
		attrs = append(attrs, slog.String("watermark", s.Kind.Format(s.Watermark)))
	}
	counts := []slog.Attr{
		slog.Int64("in", s.In), slog.Int64("out", s.Out), slog.Int("queued", s.Queued), slog.Int64("late", s.Late),
		slog.Int64("dropped", s.Dropped), slog.Int64("read", s.Read), slog.Int64("total", s.Total),
	}
	counts = slices.DeleteFunc(counts, func(a slog.Attr) bool { return a.Value.Int64() == 0 })
	return slog.GroupValue(append(attrs, counts...)...)
}
