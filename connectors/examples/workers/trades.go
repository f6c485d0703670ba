package main

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/event"
)

// madeUp yields the same n trades on every run: random walks of 40 symbols, some
// far busier than others, with times that often repeat.
func madeUp(n int) iter.Seq[event.Event[trade]] {
	return func(yield func(event.Event[trade]) bool) {
		rng := rand.New(rand.NewPCG(1, 2))
		at := event.Index(time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC).UnixNano())
		last := make([]trade, 40)
		for i := range last {
			last[i] = trade{Symbol: fmt.Sprintf("S%02d", i), Price: float64(100 + 10*i)}
		}
		for range n {
			at += event.Index(rng.IntN(3)) * event.Index(50*time.Millisecond)
			t := &last[rng.IntN(1+rng.IntN(len(last)))]
			t.Price, t.Size = math.Round(100*t.Price+float64(rng.IntN(5)-2))/100, float64(1+rng.IntN(100))
			if !yield(event.Event[trade]{Index: at, Value: *t}) {
				return
			}
		}
	}
}
