package stage

import (
	"log/slog"
	"slices"
	"time"

	"github.com/braid/braid/event"
)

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
	// For is the time since the stage last got on. Within one batch, that is noted once after each snapshot.
	For time.Duration `json:"for_ns"`
	// Peer is the stage that it waits for or is held back by, and Input the
	// number of that edge among its reader's inputs.
	Peer  string `json:"peer,omitempty"`
	Input int    `json:"input"`

	// These add up to the time that it has run. A stage whose Working grows as fast as the clock is the slow one, unless
	// it is a source that waits for its producer.
	Working  time.Duration `json:"working_ns"`
	Waiting  time.Duration `json:"waiting_ns"` // for input
	HeldBack time.Duration `json:"held_back_ns"`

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
	// Behind is how many records of its log a source has yet to read, if its broker tells.
	Behind int64 `json:"behind,omitempty"`
	// Failures counts those that were tried again or set aside, and one that has failed the run.
	Failures int64 `json:"failures"`
	// Failed says that its error is the one that has failed the run.
	Failed bool `json:"failed,omitempty"`
	// Keys, Timers and Held are what a keyed stage holds. Held counts events or panes.
	Keys   int64 `json:"keys,omitempty"`
	Timers int64 `json:"timers,omitempty"`
	Held   int64 `json:"held,omitempty"`

	// Watermark is the last one that the stage sent or, for a sink, was sent. It
	// is the lowest index there is until then.
	Watermark event.Index `json:"watermark"`
	Kind      event.Kind  `json:"-"`
	// Lag is how far a watermark of times is behind the clock; for a sink, the last that it has taken. It is 0
	// before the first, and once the stage has finished.
	Lag time.Duration `json:"lag_ns,omitempty"`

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
	// Age is the time since Time, and Every the period that the pipeline was given. Both are 0 without checkpoints.
	Age   time.Duration `json:"age_ns"`
	Every time.Duration `json:"every_ns"`
	// Pausing is how long the one under way has held all stages still, as one with [Pipeline.JoinCheckpoints] does.
	Pausing time.Duration `json:"pausing_ns,omitempty"`
	// Taken counts this run's checkpoints, and Failures those that were given up or could not be written.
	Taken    int64 `json:"taken"`
	Failures int64 `json:"failures"`
}

// EdgeStats describes the queue between two stages at one moment.
type EdgeStats struct {
	// From and To are the places of its writer and its reader in a [Snapshot], and Input its number among the reader's inputs.
	From  int `json:"from"`
	To    int `json:"to"`
	Input int `json:"input"`
	// Taken counts the events that the reader has taken.
	Taken int64 `json:"taken"`
	// The writer waits once Queued has reached Capacity, which follows the reader's speed. It is 0 before the run.
	Queued   int `json:"queued"`
	Capacity int `json:"capacity"`
}

// Edges describes every edge, in the order of their readers, as [Pipeline.Snapshot] does the stages.
func (p *Pipeline) Edges() (all []EdgeStats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, n := range p.nodes {
		for _, e := range n.inputs {
			e.mu.Lock()
			all = append(all, EdgeStats{e.from.node.id, n.id, e.input, e.taken, e.events, e.size.Capacity})
			e.mu.Unlock()
		}
	}
	return all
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
		s.Behind = source.behind.Load()
	}
	s.Failures, s.Keys, s.Timers, s.Held = n.failures.Load(), n.keys.Load(), n.timers.Load(), n.held.Load()
	s.Failed = n.failedRun.Load()
	if s.Checkpoint.Every = n.p.settings.every; !s.Checkpoint.Time.IsZero() {
		s.Checkpoint.Age = max(time.Since(s.Checkpoint.Time), 0)
	}
	reached := nothing
	for _, e := range n.inputs {
		e.mu.Lock()
		s.In, s.Queued, s.MaxQueued = s.In+e.taken, s.Queued+e.events, max(s.MaxQueued, e.deepest)
		s.Watermark, s.Kind, reached = e.mark, e.from.info().Kind, e.reached
		e.mu.Unlock()
	}
	for _, o := range n.outputs {
		s.Out, s.Watermark, s.Kind = s.Out+o.sent.Load(), o.watermark(), o.info().Kind
		reached = s.Watermark
	}
	if n.p.ctx == nil {
		return s, nil
	}
	s.For = max(0, n.p.clock.elapsed()-time.Duration(n.moved.Load()))
	if c := n.p.cut.Load(); c != nil && c.holds {
		s.Checkpoint.Pausing = n.p.clock.elapsed() - c.began
	}
	n.polled.Asked.Store(true)
	e, now := n.waitsOn.Load(), n.phase()
	n.addTimes(&s, reached, now == finished)
	if began := n.callBegan(); began != nil && now != finished && (e == nil || e.to == n) {
		s.For, e = n.p.clock.elapsed()-*began, nil
	}
	switch {
	case now == finished || now == awaiting:
		s.State, e = Finished, nil
	case now == ready && n.source == nil: // as while a checkpoint is restored
		s.State = NotStarted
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

// addTimes fills in how the stage has spent its time, and its lag. The caller holds p.mu.
func (n *node) addTimes(s *Stats, reached event.Index, over bool) {
	until := n.p.clock.elapsed()
	if over {
		until = time.Duration(n.moved.Load())
	} else if s.Kind == event.Times && reached != nothing {
		s.Lag = max(time.Since(reached.Time()), 0)
	}
	// A wait may begin or end between these reads. A counter must not go back for that.
	shown := &n.shown
	shown.waiting, shown.heldBack = max(shown.waiting, n.forInput.read(until)), max(shown.heldBack, n.forRoom.read(until))
	shown.working = max(shown.working, until-shown.waiting-shown.heldBack)
	s.Working, s.Waiting, s.HeldBack = shown.working, shown.waiting, shown.heldBack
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
		slog.Int64("behind", s.Behind), slog.Int64("failures", s.Failures), slog.Int64("keys", s.Keys), slog.Int64("timers", s.Timers),
	}
	counts = slices.DeleteFunc(counts, func(a slog.Attr) bool { return a.Value.Int64() == 0 })
	return slog.GroupValue(append(attrs, counts...)...)
}
