// Fetch makes concurrent, batched and paginated calls to a shop's API, which it
// serves itself on the loopback interface. The server is slow, is now and then
// busy, and has lost some invoices. Fetch retries, keeps to a rate limit, and
// writes the orders that it gives up on to a file of dead letters.
//
//	go run ./examples/fetch
//	go run ./examples/fetch -dead dead.jsonl
//
// Ctrl-C cancels the calls that are running.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type settings struct {
	workers, rate int
	deadLetters   string
	graph         bool
}

func main() {
	var s settings
	flag.IntVar(&s.workers, "workers", 8, "how many calls each step makes at once")
	flag.IntVar(&s.rate, "rate", 200, "the most requests a second, from 1 to 1000000")
	flag.StringVar(&s.deadLetters, "dead", "", "append the orders that failed to this JSON Lines `file`, not to standard error")
	flag.BoolVar(&s.graph, "graph", false, "print the pipeline as a Mermaid flowchart, and do not run it")
	flag.Parse()
	if flag.NArg() > 0 || s.rate < 1 || s.rate > 1e6 {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	server := httptest.NewServer(newShop())
	err := run(ctx, newClient(server.Client(), server.URL, s.rate), s, os.Stdout, os.Stderr)
	server.Close()
	stop()
	if err != nil {
		log.New(os.Stderr, "fetch: ", 0).Fatal(err)
	}
}

func run(ctx context.Context, api *client, s settings, stdout, stderr io.Writer) error {
	p := stage.NewPipeline()
	workers := operators.Workers(s.workers)

	regions := source.Slice(p, []string{"north", "south", "east", "west"})
	ids := operators.FlatMap(regions, api.listOrders, workers)
	orders := operators.MapBatches(ids, 25, 50*time.Millisecond, api.lookUpOrders, workers)
	invoices, failed := operators.TryMap(orders, api.fetchInvoice, workers)
	if s.deadLetters != "" {
		sink.JSONL(failed, s.deadLetters, sink.Append())
	} else {
		sink.JSONLTo(failed, stderr)
	}

	var count, cents int
	sink.Func(invoices, func(e event.Event[invoice]) error {
		count, cents = count+1, cents+e.Value.Cents
		return nil
	})
	if s.graph {
		_, err := io.WriteString(stdout, p.Mermaid())
		return err
	}
	if err := p.Run(ctx); err != nil {
		return err
	}
	_, err := fmt.Fprintf(stdout, "%d invoices of %d orders, worth %d cents; %d requests, %d of them retries\n",
		count, orders.Stats().Out, cents, api.requests.Load(), api.requests.Load()-api.calls.Load())
	return err
}
