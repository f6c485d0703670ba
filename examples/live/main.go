// Live follows two simulated price feeds, one of which falls silent for a while,
// and prints the rolling bands of their spread as they change.
//
//	go run ./examples/live
//	go run ./examples/live -state state
//
// The first Ctrl-C drains the pipeline: the feeds stop, and the open bar is saved.
// A second one cancels it. With -state, Ctrl-C or SIGTERM suspends it instead, and the
// next start goes on with the same bands and the same open bar.
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/braid/braid/stage"
)

func main() {
	length := flag.Duration("for", 20*time.Second, "stop after this long; 0 runs until Ctrl-C")
	state := flag.String("state", "", "keep checkpoints in this `folder`, and go on from the last")
	graph := flag.Bool("graph", false, "print the pipeline as a Mermaid flowchart, and do not run it")
	if flag.Parse(); flag.NArg() > 0 || *length < 0 {
		flag.Usage()
		os.Exit(2)
	}
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	if err := run(os.Stdout, *length, *state, *graph, interrupts); err != nil {
		log.New(os.Stderr, "live: ", 0).Fatal(err)
	}
}

var errAbandoned = errors.New("the open bar was not saved")

func run(stdout io.Writer, length time.Duration, state string, graph bool, interrupts <-chan os.Signal) error {
	out := log.New(stdout, "", 0) // several stages print, and a Logger keeps their lines apart
	p := stage.NewPipeline()
	stop, stopping := p.Drain, "draining"
	if state != "" {
		p = stage.NewPipeline(stage.Checkpoints(state, 5*time.Second))
		stop, stopping = p.Suspend, "suspending"
	}
	wire(p, out)
	if graph {
		return out.Output(0, p.Mermaid())
	}

	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	result := make(chan error)
	go func() { result <- p.Run(ctx) }()
	if length > 0 {
		defer time.AfterFunc(length, stop).Stop()
	}
	for asked := false; ; asked = true {
		select {
		case err := <-result:
			return err
		case <-interrupts:
		}
		if asked {
			cancel(errAbandoned)
		} else {
			out.Print(stopping, ": press Ctrl-C again to cancel")
			stop()
		}
	}
}
