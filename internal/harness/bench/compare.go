package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"
)

// goSide is a party to a job that runs in this process.
type goSide struct {
	runner runner
	last   func() []float64
}

func (s *goSide) run() (took time.Duration, err error) {
	s.last = nil
	runtime.GC() // as the peer frees its last result
	start := time.Now()
	s.last, err = s.runner()
	return time.Since(start), err
}

func (s *goSide) answer() ([]float64, error) { return s.last(), nil }

// race runs the sides in turn, and returns the best time of each.
func race(rounds int, sides ...side) ([]time.Duration, error) {
	best := slices.Repeat([]time.Duration{math.MaxInt64}, len(sides))
	return best, improve(best, rounds, sides)
}

// improve runs more rounds. It leaves out a peer that is far behind another, and
// one so slow that noise cannot matter.
func improve(best []time.Duration, rounds int, sides []side) error {
	const (
		farBehind = 2
		slow      = time.Second
	)
	for range rounds {
		for i, s := range sides {
			if _, isPeer := s.(peerSide); isPeer && (best[i] > slow || best[i] > farBehind*slices.Min(best[1:])) {
				continue
			}
			took, err := s.run()
			if err != nil {
				return err
			}
			best[i] = min(best[i], took)
		}
	}
	return nil
}

// difference returns the largest difference between two answers, over 1 plus the
// size of the peer's number if relative. It fails if that exceeds the tolerance,
// or if they differ in length or in where they are NaN.
func difference(ours, theirs []float64, tolerance float64, relative bool) (largest float64, err error) {
	if len(ours) != len(theirs) || len(ours) == 0 {
		return 0, fmt.Errorf("the answers have %d and %d numbers", len(ours), len(theirs))
	}
	for i, x := range ours {
		if x == theirs[i] || math.IsNaN(x) && math.IsNaN(theirs[i]) {
			continue
		}
		gap := math.Abs(x - theirs[i])
		if relative {
			gap /= 1 + math.Abs(theirs[i])
		}
		if !(gap <= tolerance) {
			return 0, fmt.Errorf("number %d of the answer is %v, but the peer's is %v", i, x, theirs[i])
		}
		largest = max(largest, gap)
	}
	return largest, nil
}

// result is what a job measured, in nanoseconds for each input event.
type result struct {
	job
	ours, theirs float64
	difference   float64
}

func (x result) speedUp() float64 { return x.theirs / x.ours }

// compare runs a job beside each of its peers, and keeps the fastest of them.
func compare(j job, d *data, p *peers, rounds int) (result, error) {
	sides := []side{&goSide{runner: j.braid(d)}}
	if j.inGo != nil {
		sides = append(sides, &goSide{runner: j.inGo(d)})
	}
	for _, rival := range j.rivals {
		sides = append(sides, peerSide{p, rival, j.n, j.from})
	}

	x := result{job: j}
	best := make([]time.Duration, len(sides))
	var ours []float64
	for i, s := range sides {
		var err error
		if best[i], err = s.run(); err != nil {
			return x, err
		}
		answer, err := s.answer()
		if err != nil {
			return x, err
		}
		if i == 0 {
			ours = answer
			continue
		}
		largest, err := difference(ours, answer, j.tolerance, j.isFunction() || j.isScreamer())
		switch {
		case j.apart && err == nil:
			return x, fmt.Errorf("the answers of %s are declared to differ, but agree", j.peerName(i-1))
		case !j.apart && err != nil:
			return x, fmt.Errorf("against %s: %w", j.peerName(i-1), err)
		}
		x.difference = max(x.difference, largest)
	}
	if err := improve(best, rounds-1, sides); err != nil {
		return x, err
	}

	fastest := slices.Index(best[1:], slices.Min(best[1:]))
	x.peer = j.peerName(fastest)
	x.ours, x.theirs = float64(best[0])/float64(d.events), float64(best[1+fastest])/float64(d.events)
	return x, nil
}

// peerName names the library of one of the job's peers.
func (j job) peerName(i int) string {
	switch {
	case j.peer != "":
		return j.peer
	case strings.Contains(j.rivals[i].Timed, "talib."):
		return "TA-Lib"
	case strings.Contains(j.rivals[i].Timed, "bn."):
		return "bottleneck"
	}
	return "polars"
}
