package graphs

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// Interruption is how the runs of a resumed trial end, all but the last.
type Interruption int

// The interruptions.
const (
	// Suspend saves and stops, so that even a plain sink sees each event once.
	Suspend Interruption = iota
	// CutOff stops without saving, so the next run starts from an earlier checkpoint.
	CutOff
	// End drains the run, or ends its live sources before their data does. The next run
	// may then be refused, but must not give other results.
	End
	// Change suspends the run or cuts it off, and the next is of another release of the program.
	// That may be refused, and the release before must then go on.
	Change
)

// Tally counts what a resumed trial did.
type Tally struct {
	Rows       int // compared with the model
	Unfinished int // runs that were interrupted before the end
	Refused    int // jobs that could not go on after an end, or releases that could not start
	Deployed   int // releases that could
	Midway     int // times that a live source went on from between its first and last event
}

// period is the time between periodic checkpoints.
const period = time.Millisecond

// Resume runs the random graph that a seed gives several times over one folder of
// checkpoints, which must be empty. Each run but the last is interrupted at a random
// moment, and each has its own batch size and capacity. Together they must give
// what the model does, as an uninterrupted run must.
func Resume(seed uint64, how Interruption, dir string) (Tally, error) {
	r := rand.New(rand.NewPCG(seed, 0))
	j := &job{graph: randomGraph(r), seed: seed, how: how, dir: dir, seen: map[int]*[]sample{}}
	err := j.run(r)
	if errors.Is(err, errCannotGoOn) {
		j.tally.Refused, err = 1, nil
	}
	if err != nil {
		err = fmt.Errorf("seed %d, interruption %d: %w\n%v", seed, how, err, j.graph)
	}
	j.tally.Midway = int(j.midway.Load())
	return j.tally, err
}

// job is what lasts through the runs of a resumed trial.
type job struct {
	*graph
	seed    uint64
	how     Interruption
	dir     string
	seen    map[int]*[]sample // by the plain sinks, in all runs
	release release
	tally   Tally
	midway  atomic.Int64
}

func (j *job) run(r *rand.Rand) error {
	interruptions := 1 + r.IntN(4)
	for i := range interruptions + 1 {
		live := func() error { return j.live(r, interruptions, i == interruptions) }
		var err error
		if j.how == Change && i > 0 {
			err = j.deploy(r, live)
		} else {
			err = live()
		}
		if err != nil {
			return fmt.Errorf("run %d of %d: %w", i, interruptions, err)
		}
	}
	return nil
}

// live runs the job once.
func (j *job) live(r *rand.Rand, interruptions int, last bool) error {
	l := j.newLife(r)
	if !last {
		l.schedule(r, interruptions)
	}
	err := l.run()
	switch {
	case err != nil:
		return err
	case last && !l.finished:
		return errors.New("it did not complete")
	case last:
		return l.judge()
	case !l.finished:
		j.tally.Unfinished++
	}
	return nil
}

// life is one run of a job. Its clock is the count of events that have passed its
// live sources and taps, so that things happen to it while events are in flight.
type life struct {
	*job
	p         *stage.Pipeline
	shape     *rand.Rand // draws the same in every life
	collected map[int]*sink.Collected[float64]

	finished bool
	ticks    atomic.Int64
	ended    atomic.Bool      // the live sources are to end
	maxTicks int              // in a run from the start to the end
	agenda   map[int64]func() // by tick
	cancel   context.CancelCauseFunc
	ctx      context.Context
	asking   sync.WaitGroup // for a checkpoint
}

func (j *job) newLife(r *rand.Rand) *life {
	l := &life{job: j, shape: rand.New(rand.NewPCG(j.seed, 1)), collected: map[int]*sink.Collected[float64]{}}
	l.ctx, l.cancel = context.WithCancelCause(context.Background())
	opts := append(randomSizes(r), stage.Checkpoints(j.dir, period))
	if j.how == Change {
		opts = append(opts, j.release.options(len(j.want))...)
	}
	l.p = stage.NewPipeline(opts...)
	if l.shape.IntN(4) == 0 { // which makes every cut hold the stages
		l.p.JoinCheckpoints("guest", stage.Stateless(), stage.Commit{})
	}
	j.wire(l.shape, l.p, l)
	return l
}

// schedule picks the moment of the interruption, and of checkpoints before it.
func (l *life) schedule(r *rand.Rand, lives int) {
	end := 1 + r.Int64N(int64(1+l.maxTicks/lives))
	l.agenda = map[int64]func(){}
	// A sleep lets a periodic checkpoint fall due in the middle of a step.
	l.agenda[1+r.Int64N(end)] = func() { time.Sleep(2 * period) }
	// A request that comes too late fails, which is no fault. Any other failure of a
	// checkpoint fails the run too.
	l.agenda[1+r.Int64N(end)] = func() { l.asking.Go(func() { _ = l.p.Checkpoint(l.ctx) }) }
	l.agenda[end] = l.p.Suspend
	if l.how == CutOff || l.how == Change && r.IntN(3) == 0 {
		l.agenda[end] = func() { l.cancel(errInjected) }
	}
	if l.how == End {
		drain := r.IntN(2) == 0
		l.agenda[end] = func() {
			if drain {
				l.p.Drain()
			}
			l.ended.Store(true)
		}
	}
}

func (l *life) tick() {
	if act := l.agenda[l.ticks.Add(1)]; act != nil {
		act()
		runtime.Gosched()
	}
}

func (l *life) run() error {
	err := runWatched(l.ctx, l.p)
	l.cancel(nil)
	l.asking.Wait()
	// A live job that a Take has finished refuses to run again, but still has its results. After
	// an early end the same refusal may be for results that were flushed.
	l.finished = l.p.Completed() || l.how != End && err != nil && strings.Contains(err.Error(), "this run would do nothing")
	if l.finished || errors.Is(err, errInjected) {
		return nil
	}
	// Streams in lockstep fail as soon as one of them ends before the other. They may also
	// be the first to notice that a merge has gone on without one.
	if l.how == End && err != nil && (l.ended.Load() || strings.Contains(err.Error(), "start afresh") || strings.Contains(err.Error(), "in lockstep")) {
		return errCannotGoOn
	}
	return err
}

var errCannotGoOn = errors.New("the job cannot go on")

func (l *life) live(events []sample) stream {
	l.maxTicks += len(events)
	config := stage.SourceConfig{Name: "live", Kind: event.Ticks}
	return stage.Resumable(l.p, config, func(_ context.Context, e *stage.Emitter[float64], place *stage.Place[int]) error {
		from, _ := place.Restored()
		if 0 < from && from < len(events) {
			l.midway.Add(1)
		}
		for i := from; i < len(events) && !l.ended.Load(); i++ {
			if err := e.Emit(events[i].Index, events[i].Value); err != nil {
				return err
			}
			place.Set(i + 1)
			l.tick()
		}
		return nil
	})
}

// tamper taps the last stream, and some others.
func (l *life) tamper(i int, s stream) stream {
	if l.how == Change {
		s = l.release.tamper(l.shape, i, s, l.want[i])
	}
	if i < len(l.want)-1 && l.shape.IntN(3) > 0 {
		return s
	}
	l.maxTicks += len(l.want[i].events)
	spec := stage.Spec{Name: "Tap", State: stage.Stateless()}
	return stage.MapEach(s, spec, func(x float64) float64 {
		l.tick()
		return x
	})
}

// read gives the stream a sink whose events are saved or, across suspends, a plain one.
func (l *life) read(i int, s stream) {
	if l.how == Change {
		l.release.branch(i, s)
	}
	if l.how == CutOff || l.how == Change || l.shape.IntN(2) == 0 {
		l.collected[i] = sink.Collect(s)
		return
	}
	if l.seen[i] == nil {
		l.seen[i] = new([]sample)
	}
	recordInto(l.seen[i], s, l.shape.IntN(2) == 0)
}

func (l *life) judge() error {
	got := map[int][]sample{}
	for i, events := range l.seen {
		got[i] = *events
	}
	for i, c := range l.collected {
		got[i] = slices.Collect(c.All())
	}
	for i, events := range got {
		if err := checkEqual(events, l.want[i].events); err != nil {
			return fmt.Errorf("stream %d: %w", i, err)
		}
		l.tally.Rows += len(events)
	}
	return nil
}
