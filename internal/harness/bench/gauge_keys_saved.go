package main

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// savedJob is a stage with a million keys, of which a random 1% change between two checkpoints.
type savedJob struct {
	wire   func(stage.Stream[reading])
	fills  int // the events that each key gets at first
	rounds int // of changes
}

const (
	savedKeyCount = 1_000_000
	afterTheJob   = 1 << 50
)

var (
	savedMeans   = savedJob{func(s stage.Stream[reading]) { sink.Discard(operators.ApplyByKey(s, window.RollingMean(20))) }, 20, 1000}
	savedTimers  = savedJob{func(s stage.Stream[reading]) { sink.Discard(timeouts(s, afterTheJob)) }, 1, 200}
	savedSliding = savedJob{func(s stage.Stream[reading]) {
		sink.Discard(operators.ResampleByKey(s, operators.Sliding(3*afterTheJob, afterTheJob), window.ExpandingMean()))
	}, 1, 200}
)

// measure sets the later checkpoints against the first, which is a full one.
func (j savedJob) measure() (figures, error) {
	dir, err := os.MkdirTemp("", "braid-keys")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	names := make([]string, savedKeyCount)
	for i := range names {
		names[i] = "sensor-" + strconv.Itoa(i)
	}

	var taken []stage.CheckpointStats
	run := func(rounds int, opts ...stage.Option) func() error {
		return func() (err error) {
			taken, err = j.run(names, rounds, opts)
			return err
		}
	}
	without, errWithout := peakMiB(run(j.rounds))
	errFirst := run(0, stage.Checkpoints(dir+"/one", time.Hour))()
	with, errWith := peakMiB(run(j.rounds, stage.Checkpoints(dir+"/many", time.Hour)))
	afterOne, errOne := j.restore(dir + "/one")
	afterMany, errMany := j.restore(dir + "/many")
	if err := errors.Join(errWithout, errFirst, errWith, errOne, errMany); err != nil {
		return nil, err
	}
	full := taken[0]
	var bytes, pauses []float64
	for _, c := range taken[1:] {
		bytes, pauses = append(bytes, 100*float64(c.Bytes)/float64(full.Bytes)), append(pauses, 1000*c.Pause.Seconds())
	}
	slices.Sort(pauses)
	fullPause := 1000 * full.Pause.Seconds()
	return figures{
		{slices.Max(bytes), "% of the bytes at most", 5},
		{float64(full.Bytes) / (1 << 20), "MiB in full", noLimit},
		{pauses[len(pauses)/2], "ms of median pause", fullPause / 20},
		{pauses[len(pauses)*99/100], "ms at p99", fullPause / 20},
		{fullPause, "ms in full", noLimit},
		{100 * (with/without - 1), "% more peak memory", 25},
		{float64(afterMany) / float64(afterOne), "times the restore after " + strconv.Itoa(j.rounds), 2},
		{afterOne.Seconds(), "s after one", noLimit},
	}, nil
}

// run fills the keys, and changes some in each round. With a folder, it takes a checkpoint before
// the first round and after each.
func (j savedJob) run(names []string, rounds int, opts []stage.Option) (taken []stage.CheckpointStats, err error) {
	err = j.drive(opts, func(ctx context.Context, p *stage.Pipeline, e *stage.Emitter[reading]) error {
		index, values := make([]event.Index, savedKeyCount/100), make([]reading, savedKeyCount/100)
		send := func(key func(i int) int) error {
			for i := range values {
				index[i], values[i] = index[len(index)-1]+1, reading{Key: names[key(i)], Value: rand.Float64()}
			}
			return e.EmitBatch(index, values)
		}
		var err error
		for n := 0; n < j.fills*savedKeyCount && err == nil; n += len(values) {
			err = send(func(i int) int { return (n + i) % savedKeyCount })
		}
		for round := 0; round <= rounds && err == nil; round++ {
			if round > 0 {
				err = send(func(int) int { return rand.IntN(savedKeyCount) })
			}
			if len(opts) > 0 {
				err = errors.Join(err, p.Checkpoint(ctx))
				taken = append(taken, p.Snapshot()[0].Checkpoint)
			}
		}
		return err
	})
	return taken, err
}

// restore returns the best of a few times until the source starts.
func (j savedJob) restore(dir string) (best time.Duration, err error) {
	best = time.Hour
	for range 3 {
		began := time.Now()
		err = errors.Join(err, j.drive([]stage.Option{stage.Checkpoints(dir, time.Hour)}, func(context.Context, *stage.Pipeline, *stage.Emitter[reading]) error {
			best = min(best, time.Since(began))
			return nil
		}))
	}
	return best, err
}

var errFed = errors.New("the feed is through")

// drive runs the job until feed has returned, and then ends it without a checkpoint.
func (j savedJob) drive(opts []stage.Option, feed func(context.Context, *stage.Pipeline, *stage.Emitter[reading]) error) error {
	p := stage.NewPipeline(opts...)
	config := stage.SourceConfig{Name: "Rounds", Kind: event.Ticks, State: stage.Stateless()}
	j.wire(stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[reading]) error {
		return cmp.Or(feed(ctx, p, e), errFed)
	}))
	if err := p.Run(context.Background()); !errors.Is(err, errFed) {
		return err
	}
	return nil
}
