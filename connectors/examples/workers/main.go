// Workers computes one-minute bars for each symbol on several processes that
// share a NATS JetStream broker, and prints them as CSV.
//
// It publishes the trades, starts the workers and merges their bars. A worker
// that is killed is started again and goes on from its last checkpoint, and no bar
// is lost or doubled. With no -url it runs a broker of its own on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err == nil {
		return
	}
	log.Println("workers:", err)
	if errors.Is(err, errSuspended) {
		os.Exit(suspended)
	}
	os.Exit(failed)
}

func run(ctx context.Context, args []string) error {
	var j job
	flags := flag.NewFlagSet("workers", flag.ExitOnError)
	flags.StringVar(&j.url, "url", "", "a NATS server with JetStream (default: an embedded one)")
	flags.StringVar(&j.name, "name", "demo", "the JetStream stream and the stem of its subjects; other trades need another")
	flags.IntVar(&j.workers, "workers", 3, "worker processes")
	flags.IntVar(&j.partitions, "partitions", 12, "partitions of the trades and of the bars")
	flags.StringVar(&j.state, "state", "", "a folder for the checkpoints and the embedded broker (default: a temporary one, or none for a lone -worker)")
	flags.DurationVar(&j.every, "every", time.Second, "the time between a worker's checkpoints")
	flags.BoolVar(&j.upgrade, "upgrade", false, "accept bars in the topic that an earlier release computed a little differently")
	worker := flags.Int("worker", -1, "be only this worker, counted from 0; needs -url")
	count := flags.Int("trades", 1_000_000, "how many trades to make up")
	file := flags.String("file", "", "read the trades from a Parquet file with the columns time, symbol, price and size")
	_ = flags.Parse(args) // exits on an error
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: see -help", flags.Arg(0))
	case j.workers < 1 || j.workers > j.partitions:
		return fmt.Errorf("-workers must be from 1 to the %d partitions", j.partitions)
	case j.every <= 0:
		return errors.New("-every must be positive")
	case *count < 0:
		return errors.New("-trades must not be negative")
	case *worker >= 0 && j.url == "":
		return errors.New("-worker needs -url")
	case *worker >= 0:
		return j.work(ctx, *worker)
	}

	if j.state == "" {
		dir, err := os.MkdirTemp("", "braid-workers")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		j.state = dir
	}
	if j.url == "" {
		broker, err := startBroker(filepath.Join(j.state, "broker"), anyPort)
		if err != nil {
			return err
		}
		defer broker.Shutdown()
		j.url = broker.ClientURL()
	}
	trades := func(p *stage.Pipeline) stage.Stream[trade] {
		if *file != "" {
			return parquet.ReadStructs[trade](p, parquet.File{Path: *file, Index: "time"})
		}
		return source.Seq(p, madeUp(*count), source.Times())
	}
	return j.coordinate(ctx, trades, os.Stdout, func(worker int, process *os.Process) {
		log.Printf("worker %d is process %d", worker, process.Pid)
	})
}
