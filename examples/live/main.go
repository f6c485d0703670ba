// Live follows two simulated price feeds, one of which falls silent for a while,
// and prints the rolling bands of their spread as they change.
//
//	go run ./examples/live
//
// The first Ctrl-C drains the pipeline: the feeds stop, and the open bar is saved.
// A second one cancels it.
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
	length := flag.Duration("for", 20*time.Second, "drain after this long; 0 runs until Ctrl-C")
	graph := flag.Bool("graph", false, "print the pipeline as a Mermaid flowchart, and do not run it")
	if flag.Parse(); flag.NArg() > 0 || *length < 0 {
		flag.Usage()
		os.Exit(2)
	}
	interrupts := make(chan os.Signal, 2)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	if err := run(os.Stdout, *length, *graph, interrupts); err != nil {
		log.New(os.Stderr, "live: ", 0).Fatal(err)
	}
}

var errAbandoned = errors.New("the open bar was not saved")

func run(stdout io.Writer, length time.Duration, graph bool, interrupts <-chan os.Signal) error {
	out := log.New(stdout, "", 0) // several stages print, and a Logger keeps their lines apart
	p := stage.NewPipeline()
	wire(p, out)
	if graph {
		return out.Output(0, p.Mermaid())
	}

	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	result := make(chan error)
	go func() { result <- p.Run(ctx) }()
	if length > 0 {
		defer time.AfterFunc(length, p.Drain).Stop()
	}
	for draining := false; ; draining = true {
		select {
		case err := <-result:
			return err
		case <-interrupts:
		}
		if draining {
			cancel(errAbandoned)
		} else {
			out.Print("draining: press Ctrl-C again to cancel")
			p.Drain()
		}
	}
}
