package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type trade struct {
	Price, Size float64
	Side        float64 // of the resting order: 1 if it bought, -1 if it sold
}

// readTrades reads a capture, or makes trades up if there is no path.
func readTrades(p *stage.Pipeline, path string) stage.Stream[byProduct[trade]] {
	if path == "" {
		return source.Seq(p, madeUp, source.Times())
	}
	// The products of one feed arrive a little out of step with each other.
	return source.JSONLFunc(p, path, decode, source.Where("type", "match"), source.Lateness(time.Second))
}

var sides = map[string]float64{"buy": 1, "sell": -1}

func decode(r *source.Record) (byProduct[trade], error) {
	side, ok := sides[r.Text("side")]
	if !ok {
		return byProduct[trade]{}, fmt.Errorf("the side is %q, not buy or sell", r.Text("side"))
	}
	return byProduct[trade]{Key: r.Text("product_id"), Value: trade{r.Float("price"), r.Float("size"), side}}, nil
}

// madeUp gives a minute of trades. Each moves its price a cent against the resting
// order, so the markouts come out negative.
func madeUp(yield func(event.Event[byProduct[trade]]) bool) {
	r := rand.New(rand.NewPCG(1, 0))
	products, cents := []string{"COCOA", "COFFEE", "SUGAR"}, []int{7000, 2000, 2200}
	start := time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)
	for at := time.Duration(0); at < time.Minute; at += time.Duration(r.IntN(200)) * time.Millisecond {
		i, side := r.IntN(len(products)), 2*r.IntN(2)-1
		t := trade{Price: float64(cents[i]) / 100, Size: float64(1 + r.IntN(9)), Side: float64(side)}
		cents[i] -= side
		if !yield(event.Event[byProduct[trade]]{Index: event.Index(start.Add(at).UnixNano()), Value: byProduct[trade]{Key: products[i], Value: t}}) {
			return
		}
	}
}
