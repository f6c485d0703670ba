package stagetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
)

// script is one way to feed the inputs.
type script struct {
	name  string
	steps []step
}

// step sends one input's events from start to end as a batch or, if there are none,
// a watermark.
type step struct {
	input      int
	start, end int
	mark       event.Index
}

// wholly sends that many events of each input as one batch.
func wholly(lengths []int) script {
	sc := script{name: inOneBatch}
	for input, n := range lengths {
		if n > 0 {
			sc.steps = append(sc.steps, step{input: input, end: n})
		}
	}
	return sc
}

// cuts lists the scripts, the simplest first.
func cuts(inputs [][]event.Index) []script {
	scripts := []script{oneByOne(inputs, false), oneByOne(inputs, true)}
	if len(inputs) > 1 {
		for lead, name := range []string{"first", "second"} {
			sc := oneByOne(inputs, false)
			sc.name = "with all of the " + name + " input before the other"
			slices.SortStableFunc(sc.steps, func(a, b step) int { return cmp.Compare(a.input^lead, b.input^lead) })
			scripts = append(scripts, sc)
		}
	}
	for seed := range uint64(16) {
		scripts = append(scripts, atRandom(inputs, seed))
	}
	return scripts
}

// oneByOne sends single events in index order. If announced, each comes after the
// highest watermark that it allows.
func oneByOne(inputs [][]event.Index, announced bool) script {
	sc := script{name: "one event at a time"}
	if announced {
		sc.name += ", each after a watermark at its index"
	}
	for input, index := range inputs {
		for i, at := range index {
			if announced {
				sc.steps = append(sc.steps, step{input: input, mark: at})
			}
			sc.steps = append(sc.steps, step{input: input, start: i, end: i + 1, mark: at})
		}
	}
	slices.SortStableFunc(sc.steps, func(a, b step) int { return cmp.Compare(a.mark, b.mark) })
	return sc
}

// atRandom sends batches of random sizes, with watermarks in some of the gaps.
func atRandom(inputs [][]event.Index, seed uint64) script {
	rng := rand.New(rand.NewPCG(seed, 0))
	most := 2 << (seed % 6)
	sc := script{name: fmt.Sprintf("in random batches of up to %d events, with watermarks between them", most)}
	sent := make([]int, len(inputs))
	for left := len(slices.Concat(inputs...)); left > 0; {
		input := rng.IntN(len(inputs))
		index, start := inputs[input], sent[input]
		n := min(1+rng.IntN(most), len(index)-start)
		if n == 0 {
			continue
		}
		if start > 0 && index[start] > index[start-1] && rng.IntN(2) == 0 {
			gap := uint64(index[start] - index[start-1])
			sc.steps = append(sc.steps, step{input: input, mark: index[start] - event.Index(rng.Uint64N(gap))})
		}
		sc.steps = append(sc.steps, step{input: input, start: start, end: start + n})
		sent[input] += n
		left -= n
	}
	return sc
}
