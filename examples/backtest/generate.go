package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// generate makes a few days of prices, one a minute. b wanders, and a follows it at
// a distance that is always pulled back.
func generate(p *stage.Pipeline) (a, b stage.Stream[float64]) {
	rng := rand.New(rand.NewPCG(11, 11))
	start := time.Date(2024, 3, 11, 0, 0, 0, 0, time.UTC)
	var times []time.Time
	var as, bs []float64
	level, gap := 5000.0, 0.0 // in cents
	for minute := range 3000 {
		level += float64(8 * rng.NormFloat64())
		gap += float64(6*rng.NormFloat64()) - float64(0.06*gap)
		times = append(times, start.Add(time.Duration(minute)*time.Minute))
		as = append(as, math.Round(2500+float64(1.5*level)+gap)/100)
		bs = append(bs, math.Round(level)/100)
	}
	return source.Timed(p, as, times).Named("a"), source.Timed(p, bs, times).Named("b")
}
