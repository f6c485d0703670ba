package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/connectors/kafka"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

var opening = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

// madeUp returns the orders of a minute, counted from the opening. One in ten comes twice.
func madeUp(minute int) (orders []order) {
	rng := rand.New(rand.NewPCG(uint64(minute), 0))
	const perMinute = 200
	for i := range perMinute {
		o := order{
			ID:       fmt.Sprint(minute, "-", i),
			Customer: fmt.Sprint("customer-", rng.IntN(1+rng.IntN(40))),
			Cents:    100 + rng.Int64N(9900),
			Time:     opening.Add(time.Duration(minute*perMinute+i) * (time.Minute / perMinute)),
		}
		orders = append(orders, o)
		if rng.IntN(10) == 0 {
			orders = append(orders, o)
		}
	}
	return orders
}

// publish writes some minutes of orders to the job's topic.
func (j job) publish(ctx context.Context, minutes int) error {
	var orders []order
	for minute := range minutes {
		orders = append(orders, madeUp(minute)...)
	}
	p := stage.NewPipeline()
	j.send(source.Slice(p, orders))
	return p.Run(ctx)
}

// keepOrdering writes orders of the present to the job's topic, until ctx ends.
func (j job) keepOrdering(ctx context.Context) error {
	p := stage.NewPipeline(stage.DrainOnCancel(10 * time.Second))
	j.monitor.Watch("shop", p)
	j.send(operators.Map(source.Ticker(p, 10*time.Millisecond), func(now time.Time) order {
		return order{ID: fmt.Sprint(now.UnixNano()), Customer: fmt.Sprint("customer-", rand.IntN(40)), Cents: 100 + rand.Int64N(9900), Time: now}
	}))
	return p.Run(ctx)
}

func (j job) send(orders stage.Stream[order]) {
	kafka.Publish(orders, kafka.Publication[order]{
		Client: j.client(), Topic: j.topic,
		Encode: func(e event.Event[order], r *kgo.Record) (err error) {
			r.Key = []byte(e.Value.Customer)
			r.Value, err = json.Marshal(e.Value)
			return err
		},
	})
}
