package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// The exit statuses. A killed process has 1 on Windows, and none elsewhere.
const (
	suspended = 1
	failed    = 2 // after an error, which a restart would only repeat
)

// coordinate publishes the trades, keeps the workers running and prints their
// bars.
func (j job) coordinate(ctx context.Context, feed func(*stage.Pipeline) stage.Stream[trade], out io.Writer, started func(int, *os.Process)) error {
	js, err := j.connect(false)
	if err != nil {
		return fmt.Errorf("connecting to the broker: %w", err)
	}
	defer js.Conn().Close()
	if _, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: j.name, Subjects: []string{j.name + ".>"}}); err != nil {
		return fmt.Errorf("creating the stream: %w", err)
	}
	trades, bars := j.topics(js)

	p := stage.NewPipeline()
	natsjs.Write(feed(p), trades, natsjs.Replay)
	sink.CSVTo(natsjs.Read(p, bars), out)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.Run(ctx) })
	for worker := range j.workers {
		group.Go(func() error { return j.supervise(ctx, worker, started) })
	}
	return group.Wait()
}

// supervise runs a worker's process until it finishes or fails.
func (j job) supervise(ctx context.Context, worker int, started func(int, *os.Process)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for {
		cmd := exec.CommandContext(ctx, self, "-worker", strconv.Itoa(worker), "-name", j.name,
			"-workers", strconv.Itoa(j.workers), "-partitions", strconv.Itoa(j.partitions), "-url", j.url,
			"-state", j.state, "-every", j.every.String(), "-upgrade="+strconv.FormatBool(j.upgrade))
		cmd.Stderr = os.Stderr
		if err := cmd.Start(); err != nil {
			return err
		}
		started(worker, cmd.Process)
		err := cmd.Wait()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() < failed {
			continue
		}
		if err != nil {
			return fmt.Errorf("worker %d: %w", worker, err)
		}
		return nil
	}
}
