package main

import (
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// savedKeys sets the pause for a checkpoint of a million full windows against the
// time that three more events for each key take. The first checkpoint has to
// allocate its buffer, and later ones use that again.
func savedKeys() (figures, error) {
	dir, err := os.MkdirTemp("", "braid-keys")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	index, round := make([]event.Index, 1_000_000), make([]reading, 1_000_000)
	for i := range round {
		round[i] = reading{Key: "sensor-" + strconv.Itoa(i), Value: float64(i)}
	}

	var threeRounds, restore time.Duration
	var first, second stage.CheckpointStats
	err = keyedMeans(dir, func(e *stage.Emitter[reading]) error {
		var start time.Time
		for i := range 24 {
			if i == 21 {
				start = time.Now()
			}
			if err := e.EmitBatch(index, round); err != nil {
				return err
			}
		}
		threeRounds = time.Since(start)
		return nil
	}, func(ctx context.Context, p *stage.Pipeline) error {
		errFirst := p.Checkpoint(ctx)
		first = p.Snapshot()[0].Checkpoint
		errSecond := p.Checkpoint(ctx)
		second = p.Snapshot()[0].Checkpoint
		return errors.Join(errFirst, errSecond)
	})
	if err != nil {
		return nil, err
	}

	start := time.Now()
	err = keyedMeans(dir, func(*stage.Emitter[reading]) error {
		restore = time.Since(start)
		return nil
	}, func(context.Context, *stage.Pipeline) error { return nil })
	return figures{
		{float64(first.Pause) / float64(threeRounds), "times at first"}, {float64(second.Pause) / float64(threeRounds), "times later"},
		{second.Pause.Seconds(), "s of pause"}, {float64(second.Bytes) / (1 << 20), "MiB"}, {restore.Seconds(), "s to restore"},
	}, err
}

// keyedMeans runs RollingMean(20) by key with checkpoints. Once feed has returned it
// calls then, and cancels the run.
func keyedMeans(dir string, feed func(*stage.Emitter[reading]) error, then func(context.Context, *stage.Pipeline) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
	fed, finished := make(chan error, 1), make(chan error, 1)
	config := stage.SourceConfig{Name: "Rounds", Kind: event.Ticks, State: stage.Stateless()}
	in := stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[reading]) error {
		fed <- feed(e)
		<-ctx.Done()
		return nil
	})
	sink.Discard(operators.ApplyByKey(in, window.RollingMean(20)))
	go func() { finished <- p.Run(ctx) }()
	select {
	case err := <-finished:
		return err
	case err := <-fed:
		err = errors.Join(err, then(ctx, p))
		cancel()
		if ended := <-finished; !errors.Is(ended, context.Canceled) {
			err = errors.Join(err, ended)
		}
		return err
	}
}
