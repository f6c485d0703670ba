package natsjs_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type price = event.Keyed[string, float64]

// demo starts a server and returns two empty topics.
func demo(ctx context.Context) (prices, highs natsjs.Topic[price], stop func()) {
	dir, err := os.MkdirTemp("", "braid")
	must(err)
	broker, err := startServer(dir, server.RANDOM_PORT)
	must(err)
	conn, err := nats.Connect(broker.ClientURL())
	must(err)
	js, err := jetstream.New(conn)
	must(err)
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: "DEMO", Subjects: []string{"demo.>"}})
	must(err)
	prices = natsjs.Topic[price]{
		JetStream: js, Subject: "demo.prices", Partitions: 4,
		Key: func(v price) string { return v.Key },
	}
	highs = prices
	highs.Subject = "demo.highs"
	return prices, highs, func() {
		conn.Close()
		broker.Shutdown()
		must(os.RemoveAll(dir))
	}
}

func publish(ctx context.Context, prices natsjs.Topic[price]) {
	p := stage.NewPipeline()
	values := []price{{Key: "BTC", Value: 70}, {Key: "ETH", Value: 4}, {Key: "BTC", Value: 72}, {Key: "BTC", Value: 71}}
	natsjs.Write(source.Indexed(p, values, []event.Index{1, 2, 3, 14}), prices, natsjs.Replay)
	must(p.Run(ctx))
}

func show(ctx context.Context, topic natsjs.Topic[price]) {
	p := stage.NewPipeline()
	got := sink.Collect(natsjs.Read(p, topic))
	must(p.Run(ctx))
	fmt.Println(got.Index(), got.Values())
}

func ExampleWrite() {
	ctx := context.Background()
	prices, _, stop := demo(ctx)
	defer stop()
	for range 2 { // the second run finds nothing left to write
		p := stage.NewPipeline()
		s := source.Indexed(p, []price{{Key: "BTC", Value: 70}, {Key: "ETH", Value: 4}}, []event.Index{1, 2})
		natsjs.Write(s, prices, natsjs.Replay)
		must(p.Run(ctx))
	}
	show(ctx, prices)
	// Output: [1 2] [{BTC 70} {ETH 4}]
}

func ExampleRead() {
	ctx := context.Background()
	prices, highs, stop := demo(ctx)
	defer stop()
	publish(ctx, prices)
	const workers = 2
	for worker := range workers { // each would be a process
		p := stage.NewPipeline()
		mine := natsjs.Read(p, prices.Share(worker, workers))
		bars := operators.ResampleByKey(mine, operators.Every(10), window.ExpandingMax())
		natsjs.Write(bars, highs.Share(worker, workers), natsjs.Replay)
		must(p.Run(ctx))
	}
	show(ctx, highs)
	// Output: [10 10 20] [{BTC 72} {ETH 4} {BTC 71}]
}

func ExampleReadFrom() {
	ctx := context.Background()
	prices, highs, stop := demo(ctx)
	defer stop()
	publish(ctx, prices)

	from, err := natsjs.Horizon(ctx, highs, 10) // one bar
	must(err)
	p := stage.NewPipeline()
	bars := operators.ResampleByKey(natsjs.ReadFrom(p, prices, from), operators.Every(10), window.ExpandingMax())
	natsjs.Write(bars, highs, natsjs.WarmUp)
	must(p.Run(ctx))
	show(ctx, highs)
	// Output: [10 10 20] [{BTC 72} {ETH 4} {BTC 71}]
}

func ExampleUpgrade() {
	ctx := context.Background()
	prices, out, stop := demo(ctx)
	defer stop()
	publish(ctx, prices)
	work := func(resume natsjs.Resume, rounding float64) error {
		p := stage.NewPipeline()
		results := operators.MapValues(natsjs.Read(p, prices), func(v float64) float64 { return v * rounding })
		natsjs.Write(results, out, resume)
		return p.Run(ctx)
	}
	const before, after = 1, 1 + 0x1p-52 // as if a new release rounded differently
	must(work(natsjs.Replay, before))
	fmt.Println(work(natsjs.Replay, after) == nil)
	fmt.Println(work(natsjs.Upgrade, after) == nil)
	fmt.Println(work(natsjs.Replay, after) == nil)
	// Output:
	// false
	// true
	// true
}
