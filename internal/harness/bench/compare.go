package main

import (
	"fmt"
	"math"
	"runtime"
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
	best := make([]time.Duration, len(sides))
	for round := range rounds {
		for i, s := range sides {
			took, err := s.run()
			if err != nil {
				return nil, err
			}
			if round == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	return best, nil
}

// difference returns the largest difference between two answers. It fails if that
// exceeds the tolerance, or if they differ in length or in where they are NaN.
func difference(ours, theirs []float64, tolerance float64) (largest float64, err error) {
	if len(ours) != len(theirs) || len(ours) == 0 {
		return 0, fmt.Errorf("the answers have %d and %d numbers", len(ours), len(theirs))
	}
	for i, x := range ours {
		if math.IsNaN(x) && math.IsNaN(theirs[i]) {
			continue
		}
		if largest = max(largest, math.Abs(x-theirs[i])); !(largest <= tolerance) {
			return 0, fmt.Errorf("number %d of the answer is %v, but the peer's is %v", i, x, theirs[i])
		}
	}
	return largest, nil
}

// compare runs a job and returns its row of the table.
func compare(j job, d *data, p *peers, rounds int) (string, error) {
	var ours, theirs side = &goSide{runner: j.braid(d)}, peerSide{p, j.id}
	if j.inGo != nil {
		theirs = &goSide{runner: j.inGo(d)}
	}
	best, err := race(rounds, ours, theirs)
	if err != nil {
		return "", err
	}
	var answers [2][]float64
	for i, s := range []side{ours, theirs} {
		if answers[i], err = s.answer(); err != nil {
			return "", err
		}
	}
	largest, err := difference(answers[0], answers[1], j.tolerance)
	ratio, target := float64(best[1])/float64(best[0]), fmt.Sprintf("%gx", j.must)
	if j.aim > 0 {
		target += fmt.Sprintf(", %gx", j.aim)
	}
	if ratio < j.must {
		target += " MISSED"
	}
	n := float64(d.events)
	return fmt.Sprintf("| %s | %.1f | %s %.1f | %.1fx | %s | %.1g |", j.title, float64(best[0])/n, j.peer, float64(best[1])/n, ratio, target, largest), err
}
