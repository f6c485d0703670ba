package natsjs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/connectors/natsjs"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExampleSubscribe() {
	ctx := context.Background()
	prices, _, stop := demo(ctx)
	defer stop()
	js := prices.JetStream
	dir, err := os.MkdirTemp("", "braid")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	for _, order := range []string{
		`{"time":"2024-03-14T09:30:05Z","amount":20}`, `{"time":"2024-03-14T09:30:40Z","amount":22}`, `{"closed":true}`,
	} {
		_, err := js.Publish(ctx, "demo.orders.eu", []byte(order))
		must(err)
	}

	p := stage.NewPipeline(stage.Checkpoints(dir, time.Second))
	amounts := natsjs.Subscribe(p, natsjs.Subscription[float64]{
		JetStream: js, Subject: "demo.orders.*", Durable: "totals",
		Decode: func(m *jetstream.RawStreamMsg, emit func(event.Event[float64])) error {
			var order struct {
				Time   time.Time
				Amount float64
				Closed bool
			}
			if err := json.Unmarshal(m.Data, &order); err != nil {
				return err
			}
			if order.Closed {
				return io.EOF
			}
			at, err := event.FromTime(order.Time)
			emit(event.Event[float64]{Index: at, Value: order.Amount})
			return err
		},
	}, source.Times(), source.Lateness(5*time.Second))
	totals := operators.Resample(amounts, operators.Every(time.Minute), window.ExpandingSum())
	natsjs.Publish(totals, natsjs.Publication[float64]{JetStream: js, Subject: "demo.totals"})
	must(p.Run(ctx))

	showLast(ctx, js, "demo.totals")
	// Output: 42
}

func ExamplePublish() {
	ctx := context.Background()
	prices, _, stop := demo(ctx)
	defer stop()
	js := prices.JetStream

	p := stage.NewPipeline()
	s := source.Indexed(p, []price{{Key: "BTC", Value: 70}, {Key: "ETH", Value: 4}}, []event.Index{1, 2})
	natsjs.Publish(s, natsjs.Publication[price]{
		JetStream: js, Subject: "demo.last",
		Encode: func(e event.Event[price], m *nats.Msg) (err error) {
			m.Subject += "." + e.Value.Key
			m.Data, err = json.Marshal(map[string]any{"tick": e.Index, "price": e.Value.Value})
			return err
		},
	})
	must(p.Run(ctx))

	showLast(ctx, js, "demo.last.ETH")
	// Output: {"price":4,"tick":2}
}

func showLast(ctx context.Context, js jetstream.JetStream, subject string) {
	stream, err := js.Stream(ctx, "DEMO")
	must(err)
	m, err := stream.GetLastMsgForSubject(ctx, subject)
	must(err)
	fmt.Println(string(m.Data))
}
