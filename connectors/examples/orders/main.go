// Orders reads orders from Kafka, drops those that were sent twice, and writes what each
// customer has spent in each minute to the table totals. Each row is written once, however
// often the program, the broker or the database is killed.
//
// With no arguments it makes up two hours of orders, on a broker and a database of its own.
// On real ones it runs until it is interrupted, and goes on from there when started again:
//
//	orders -brokers localhost:9092 -db postgres://me@localhost/shop -state state/
//
// Any number of processes share the work if they are given one group, and one store:
//
//	orders -brokers localhost:9092 -db postgres://me@localhost/shop -state s3://bucket/orders -group totals
//
// With -monitor it serves a live page on loopback, and prints its address. The made-up orders then go on
// until it is interrupted.
//
// An order is JSON, as in {"id":"a1","customer":"ada","cents":1250,"time":"2026-01-05T09:00:00Z"}.
package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/twmb/franz-go/pkg/kfake"
	"golang.org/x/sync/errgroup"
	_ "modernc.org/sqlite"

	"github.com/braid/braid/connectors/monitor"
	"github.com/braid/braid/stage"
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		log.Fatalln("orders:", err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var j job
	flags := flag.NewFlagSet("orders", flag.ExitOnError)
	flags.StringVar(&j.brokers, "brokers", "", "Kafka brokers, as host:port with commas between (default: one in this process)")
	flags.StringVar(&j.topic, "topic", "orders", "the topic of the orders, which must exist")
	flags.StringVar(&j.database, "db", "", "a postgres:// URL, whose password may be in PGPASSWORD, or a file of SQLite")
	flags.StringVar(&j.state, "state", "", "a folder for the checkpoints, or s3://bucket/folder with the usual AWS_ variables")
	flags.StringVar(&j.group, "group", "", "share the topic's partitions with the other processes of this consumer group")
	flags.DurationVar(&j.session, "session", 45*time.Second, "how long the group waits for a process that is silent")
	flags.DurationVar(&j.every, "every", time.Second, "the time between checkpoints, and so between writes")
	flags.DurationVar(&j.idle, "idle", 10*time.Second, "how long a silent partition is waited for")
	flags.DurationVar(&j.lateness, "lateness", 30*time.Second, "how far out of order a partition may be")
	flags.BoolVar(&j.untilEnd, "until-end", false, "read the orders that are there, and finish")
	minutes := flags.Int("publish", 0, "first publish so many minutes of made-up orders")
	serves := flags.Bool("monitor", false, "serve a live page, /metrics and /health on loopback")
	port := flags.Int("port", 0, "the port of -monitor (default: any that is free)")
	_ = flags.Parse(args) // exits on an error
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: see -help", flags.Arg(0))
	case *minutes < 0:
		return errors.New("-publish must not be negative")
	case j.group != "" && j.untilEnd:
		return errors.New("a -group runs until it is interrupted, so it cannot have -until-end")
	case *port != 0 && !*serves:
		return errors.New("-port needs -monitor")
	case !j.madeUp() && (j.brokers == "" || j.database == "" || j.state == ""):
		return errors.New("-brokers, -db and -state go together")
	}
	j.monitor = monitor.New()
	if *serves {
		stop, err := serve(j.monitor, *port, out)
		if err != nil {
			return err
		}
		defer stop()
	}
	switch {
	case !j.madeUp():
		return j.run(ctx, *minutes, out)
	case *serves && !j.untilEnd:
		return demonstrate(j, func(j job) error { return j.runLive(ctx, *minutes, out) })
	}
	j.untilEnd = true
	return demonstrate(j, func(j job) error { return j.run(ctx, cmp.Or(*minutes, 120), out) })
}

// madeUp reports whether the job was given no servers.
func (j job) madeUp() bool {
	return j.brokers == "" && j.database == "" && j.state == "" && j.group == ""
}

// demonstrate runs the job on servers in this process.
func demonstrate(j job, run func(job) error) error {
	dir, err := os.MkdirTemp("", "braid-orders")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(4, j.topic))
	if err != nil {
		return err
	}
	defer broker.Close()
	j.brokers = broker.ListenAddrs()[0]
	j.database, j.state = filepath.Join(dir, "shop.db"), filepath.Join(dir, "state")
	return run(j)
}

// runLive runs the job while orders keep coming.
func (j job) runLive(ctx context.Context, minutes int, out io.Writer) error {
	j.lateness = min(j.lateness, time.Second) // these orders come in order, and the page should not wait for them
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		if minutes > 0 {
			if err := j.publish(ctx, minutes); err != nil {
				return err
			}
		}
		return j.keepOrdering(ctx)
	})
	both.Go(func() error { return j.run(ctx, 0, out) })
	return both.Wait()
}

func (j job) run(ctx context.Context, minutes int, out io.Writer) error {
	if minutes > 0 {
		if err := j.publish(ctx, minutes); err != nil {
			return err
		}
	}
	driver := "sqlite"
	if strings.HasPrefix(j.database, "postgres://") || strings.HasPrefix(j.database, "postgresql://") {
		driver = "pgx"
	}
	db, err := sql.Open(driver, j.database)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	if _, err = db.ExecContext(ctx, createTotals); err != nil {
		_, err = db.ExecContext(ctx, createTotals) // PostgreSQL fails one of two processes that make it at once
	}
	if err != nil {
		return fmt.Errorf("creating the table totals: %w", err)
	}
	store, err := openStore(ctx, j.state)
	if err != nil {
		return err
	}

	_, _ = fmt.Fprintln(out, "reading the topic", j.topic)
	if j.group != "" {
		return j.share(ctx, store, db, out)
	}
	p := stage.NewPipeline(stage.CheckpointsIn(store, j.every), stage.SuspendOnCancel(10*time.Second))
	j.wire(p, db)
	if err := p.Run(ctx); err != nil || !p.Completed() {
		return err
	}
	return report(ctx, db, out)
}

// report prints the three best customers.
func report(ctx context.Context, db *sql.DB, out io.Writer) error {
	rows, err := db.QueryContext(ctx, "SELECT customer, sum(cents), count(*) FROM totals GROUP BY customer ORDER BY 2 DESC, 1 LIMIT 3")
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var customer string
		var cents, minutes int64
		if err := rows.Scan(&customer, &cents, &minutes); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s spent %.2f in %d minutes\n", customer, float64(cents)/100, minutes); err != nil {
			return err
		}
	}
	return rows.Err()
}
