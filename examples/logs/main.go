// Logs follows an access log. Every ten seconds it reports on the last five minutes:
// the latency and error rate of each route, the top routes and the number of users.
// It also reports each session that ends, and each request that got no response.
//
//	go run ./examples/logs                            # twenty generated minutes
//	go run ./examples/logs -sample > access.log       # the same, as a file
//	go run ./examples/logs -state state access.log    # follow it, until Ctrl-C
//
// With -state, Ctrl-C or SIGTERM suspends it, and the next start goes on from there
// with the same windows, sessions and open requests.
package main

import (
	"context"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("logs: ")
	state := flag.String("state", "", "keep checkpoints in this `folder`, and go on from the last")
	sample := flag.Bool("sample", false, "print the generated log, and do nothing else")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("give one file, after the flags")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills

	var err error
	switch {
	case *sample:
		_, err = io.WriteString(os.Stdout, generate())
	case flag.NArg() == 0:
		err = demo(ctx, os.Stdout, *state)
	default:
		err = follow(ctx, os.Stdout, *state, flag.Arg(0))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// follow reports on a log as it grows and is rotated, until ctx ends.
func follow(ctx context.Context, stdout io.Writer, state, path string) error {
	return run(ctx, stdout, state, path,
		source.Follow(),
		source.Lateness(2*time.Second),    // a server's threads log a little out of order
		source.IdleTimeout(2*time.Second), // reports and timeouts go on while the log is silent
		source.OnLate(func(e event.Event[entry]) { log.Printf("skipping %s, which came too late", e.Value.ID) }),
		source.OnBadRow(func(bad *source.FileError) { log.Print("skipping ", bad) }),
		source.OnGap(func(gap *source.FileError) { log.Print(gap) }))
}

// demo reports on the generated log, and ends with it.
func demo(ctx context.Context, stdout io.Writer, state string) error {
	folder, err := os.MkdirTemp("", "logs")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "access.log")
	if err := os.WriteFile(path, []byte(generate()), 0o600); err != nil {
		return err
	}
	return run(ctx, stdout, state, path)
}

func run(ctx context.Context, stdout io.Writer, state, path string, opts ...source.FileOption) error {
	const deadline = 5 * time.Second
	options := []stage.Option{stage.DrainOnCancel(deadline)}
	if state != "" {
		options = []stage.Option{stage.Checkpoints(state, 10*time.Second), stage.SuspendOnCancel(deadline)}
	}
	p := stage.NewPipeline(options...)
	sink.Func(report(source.LinesFunc(p, path, parse, opts...)), func(e event.Event[event.Tagged[string]]) error {
		_, err := io.WriteString(stdout, e.Index.Time().Format(time.TimeOnly)+" "+e.Value.Value+"\n")
		return err
	})
	if err := p.Run(ctx); err != nil {
		return err
	}
	if state != "" && p.Completed() {
		log.Printf("the log has been read to its end: remove %s to start afresh", state)
	}
	return nil
}
