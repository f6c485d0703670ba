package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/event"
)

// feed is a price that walks at random.
type feed struct {
	price   float64
	period  time.Duration
	outages bool // it is down from the 5th to the 11th of every 20 seconds
}

func (f feed) produce(ctx context.Context, emit func(event.Index, float64) error) error {
	r := rand.New(rand.NewPCG(uint64(f.period), 0))
	for began, ticks := time.Now(), time.Tick(f.period); ; {
		f.price += 0.05 * r.NormFloat64()
		if second := time.Since(began) / time.Second % 20; !f.outages || second < 5 || second >= 11 {
			if err := emit(0, f.price); err != nil { // the source stamps it
				return err
			}
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
	}
}
