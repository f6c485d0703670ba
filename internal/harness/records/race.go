package main

import (
	"errors"
	"fmt"
	"runtime"
	"time"
)

// outcome is what one run of one side gave and cost. A peer tells only its wall time.
type outcome struct {
	answer             digest
	wall, cpu          time.Duration
	allocations, bytes uint64
}

// side is a party to a job.
type side struct {
	name string
	run  func() (outcome, error)
}

const (
	braidSide = "braid"
	loopSide  = "the plain loop"
)

// measure runs a side that lives in this process.
func measure(run func() (digest, error)) (outcome, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cpuBefore, errBefore := cpuTime()
	began := time.Now()
	answer, err := run()
	wall := time.Since(began)
	cpuAfter, errAfter := cpuTime()
	if errBefore != nil || errAfter != nil { // not every system tells
		cpuBefore, cpuAfter = 0, 0
	}
	runtime.ReadMemStats(&after)
	return outcome{answer, wall, cpuAfter - cpuBefore, after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc}, err
}

// goSides returns braid and the plain loop, in that order.
func goSides(prof *profiler, braid, plain func() (digest, error)) []side {
	return []side{
		{braidSide, func() (o outcome, err error) {
			runtime.GC()
			err = prof.during(func() error {
				o, err = measure(braid)
				return err
			})
			return o, err
		}},
		{loopSide, func() (outcome, error) {
			runtime.GC()
			return measure(plain)
		}},
	}
}

// With no number of rounds given, a side runs until it has used this much time, or this many rounds.
const (
	enoughTime   = 700 * time.Millisecond
	enoughRounds = 3
)

// race runs the sides in turn, and returns the fastest run of each. It fails
// unless every run gives the answer of the first.
func race(rounds int, sides []side) ([]outcome, error) {
	best := make([]outcome, len(sides))
	used := make([]time.Duration, len(sides))
	for round := 0; round < rounds || rounds == 0 && round < enoughRounds; round++ {
		for i, s := range sides {
			if rounds == 0 && used[i] >= enoughTime {
				continue
			}
			o, err := s.run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			if (round > 0 || i > 0) && o.answer != best[0].answer {
				return nil, fmt.Errorf("%s gives %v, but %s gave %v", s.name, o.answer, sides[0].name, best[0].answer)
			}
			if used[i] += o.wall; round == 0 || o.wall < best[i].wall {
				best[i] = o
			}
		}
	}
	if best[0].answer.rows == 0 {
		return nil, errors.New("the answer has no rows")
	}
	return best, nil
}
