package kafka_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type Order struct {
	Time     time.Time
	Customer string
	Cents    int
}

func readOrders(p *stage.Pipeline, client []kgo.Opt) stage.Stream[Order] {
	return kafka.Subscribe(p, kafka.Subscription[Order]{
		Client: client, Topics: []string{"orders"}, Group: "billing",
		Decode: func(r *kgo.Record, emit func(event.Event[Order])) error {
			var o Order
			if err := json.Unmarshal(r.Value, &o); err != nil {
				return err
			}
			at, err := event.FromTime(o.Time)
			emit(event.Event[Order]{Index: at, Value: o})
			return err
		},
	}, source.Times(), source.Lateness(5*time.Second), source.IdleTimeout(time.Second))
}

func writeOrders(orders stage.Stream[Order], client []kgo.Opt) {
	kafka.Publish(orders, kafka.Publication[Order]{
		Client: client, Topic: "orders",
		Encode: func(e event.Event[Order], r *kgo.Record) (err error) {
			r.Key = []byte(e.Value.Customer)
			r.Value, err = json.Marshal(e.Value)
			return err
		},
	})
}

// One job writes orders to three partitions, and another reads them in the order of their times.
func Example() {
	brokers := kfake.MustCluster(kfake.SeedTopics(3, "orders"))
	defer brokers.Close()
	client := []kgo.Opt{kgo.SeedBrokers(brokers.ListenAddrs()...)}
	dir, _ := os.MkdirTemp("", "orders")
	defer func() { _ = os.RemoveAll(dir) }()

	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	writer := stage.NewPipeline(stage.Checkpoints(dir, time.Second))
	writeOrders(source.Slice(writer, []Order{
		{noon.Add(time.Second), "bo", 250}, {noon, "ada", 1200}, {noon.Add(2 * time.Second), "cy", 99}, {noon.Add(time.Minute), "ada", 5},
	}), client)
	if err := writer.Run(context.Background()); err != nil {
		log.Print(err)
	}

	reader := stage.NewPipeline()
	sink.Func(readOrders(reader, client), func(e event.Event[Order]) error {
		fmt.Println(e.Value.Time.Format(time.TimeOnly), e.Value.Customer, e.Value.Cents)
		if e.Value.Customer == "cy" {
			return stage.ErrStopped
		}
		return nil
	})
	if err := reader.Run(context.Background()); err != nil {
		log.Print(err)
	}
	// Output:
	// 12:00:00 ada 1200
	// 12:00:01 bo 250
	// 12:00:02 cy 99
}

// A batch job sets aside what it cannot decode.
func ExampleSubscribe() {
	brokers := kfake.MustCluster(kfake.SeedTopics(1, "counts"))
	defer brokers.Close()
	client := []kgo.Opt{kgo.SeedBrokers(brokers.ListenAddrs()...)}
	writer := stage.NewPipeline()
	kafka.Publish(source.Slice(writer, []string{"7", "many", "9"}), kafka.Publication[string]{
		Client: client, Topic: "counts",
		Encode: func(e event.Event[string], r *kgo.Record) error { r.Value = []byte(e.Value); return nil },
	})
	if err := writer.Run(context.Background()); err != nil {
		log.Print(err)
	}

	p := stage.NewPipeline()
	counts := sink.Collect(kafka.Subscribe(p, kafka.Subscription[int]{
		Client: client, Topics: []string{"counts"}, From: kafka.At(time.Now().Add(-time.Hour)), UntilEnd: true,
		Decode: func(r *kgo.Record, emit func(event.Event[int])) error {
			n, err := strconv.Atoi(string(r.Value))
			emit(event.Event[int]{Index: event.Index(r.Offset), Value: n})
			return err
		},
		DeadLetter: func(_ context.Context, _ *kgo.Record, err error) error {
			fmt.Println(err)
			return nil
		},
	}))
	if err := p.Run(context.Background()); err != nil {
		log.Print(err)
	}
	fmt.Println(counts.Values())
	// Output:
	// topic counts, partition 0, offset 1: strconv.Atoi: parsing "many": invalid syntax
	// [7 9]
}
