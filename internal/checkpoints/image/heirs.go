package image

import (
	"fmt"
	"slices"
)

// Heir says what a stage takes from a checkpoint: nothing if the record is nil, and
// otherwise its queues and watermarks.
type Heir struct {
	*Stage
	Keeps bool // and its state too
}

// Heirs matches the stages of a changed pipeline with the saved ones.
//
// Only a named stage keeps its state. But events were queued all along the way, and
// must not be lost. So a stage above or below one that is kept takes over the queues
// of the saved stage that stood in its place.
func (m *Image) Heirs(stages []Stage) ([]Heir, error) {
	named := map[string]bool{}
	for _, s := range stages {
		if named[s.Given] {
			return nil, fmt.Errorf("two stages are named %q, so stage.AllowChanges cannot tell them apart", s.Given)
		}
		named[s.Given] = s.Given != ""
	}
	heirs := make([]Heir, len(stages))
	for i, place := range pair(stages, m.Stages) {
		if place < 0 {
			continue
		}
		now, saved := &stages[i], &m.Stages[place]
		if now.typesDifferFrom(saved) == nil {
			heirs[i] = Heir{saved, now.Given != "" && now.Given == saved.Given && now.differsFrom(saved) == nil}
		}
	}

	above, below := make([]bool, len(heirs)), make([]bool, len(heirs))
	for i, s := range stages {
		below[i] = heirs[i].Keeps || slices.ContainsFunc(s.Inputs, func(in Input) bool { return below[in.Writer] })
	}
	for i, s := range slices.Backward(stages) {
		above[i] = above[i] || heirs[i].Keeps
		for _, in := range s.Inputs {
			above[in.Writer] = above[in.Writer] || above[i]
		}
		onTheWay := len(s.Inputs) > 0 && (above[i] || below[i])
		if !heirs[i].Keeps && !onTheWay {
			heirs[i] = Heir{}
		}
	}
	return heirs, nil
}

// pair returns, for each stage, the number of the saved one in whose place it
// stands, or -1. That is the one of the same name, or else one that read the same
// streams: the same operator if there is one, and otherwise any of the same types.
func pair(stages, saved []Stage) []int {
	places := slices.Repeat([]int{-1}, len(stages))
	taken := make([]bool, len(saved))
	claim := func(i int, fits func(old *Stage) bool) {
		for j := 0; j < len(saved) && places[i] < 0; j++ {
			if !taken[j] && fits(&saved[j]) {
				places[i], taken[j] = j, true
			}
		}
	}
	for i, now := range stages {
		claim(i, func(old *Stage) bool { return now.Given != "" && old.Given == now.Given })
	}
	sameStream := func(now, old Input) bool { return places[now.Writer] == old.Writer && now.Output == old.Output }
	for _, exactly := range []bool{true, false} {
		for i, now := range stages {
			claim(i, func(old *Stage) bool {
				alike := now.Name == old.Name || !exactly
				return alike && now.typesDifferFrom(old) == nil && slices.EqualFunc(now.Inputs, old.Inputs, sameStream)
			})
		}
	}
	return places
}
