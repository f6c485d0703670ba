package stage

import (
	"fmt"
	"slices"
)

// findHeirs matches the stages of a changed pipeline with the saved ones.
//
// Only a named stage keeps its state. But events were queued all along the way, and
// must not be lost. So a stage above or below one that is kept takes over the queues
// of the saved stage that stood in its place.
func (k *keeper) findHeirs(m *image) ([]heir, error) {
	outlines := make([]record, len(k.members))
	named := map[string]bool{}
	for i, n := range k.members {
		outlines[i] = n.outline()
		given := outlines[i].given
		if named[given] {
			return nil, fmt.Errorf("two stages are named %q, so stage.AllowChanges cannot tell them apart", given)
		}
		named[given] = given != ""
	}
	places := pair(outlines, m.stages)
	heirs := make([]heir, len(outlines))
	for i, place := range places {
		if place < 0 {
			continue
		}
		now, saved := &outlines[i], &m.stages[place]
		if now.typesDifferFrom(saved) == nil {
			heirs[i] = heir{saved, now.given != "" && now.given == saved.given && now.differsFrom(saved) == nil}
		}
	}

	nodes := k.p.nodes
	above, below := make([]bool, len(heirs)), make([]bool, len(heirs))
	for _, n := range nodes {
		below[n.id] = heirs[n.id].keeps || slices.ContainsFunc(n.inputs, func(l *link) bool { return below[l.from.node.id] })
	}
	for _, n := range slices.Backward(nodes) {
		above[n.id] = heirs[n.id].keeps
		n.eachOutlink(func(l *link) { above[n.id] = above[n.id] || above[l.to.id] })
		onTheWay := len(n.inputs) > 0 && (above[n.id] || below[n.id])
		if !heirs[n.id].keeps && !onTheWay {
			heirs[n.id] = heir{}
		}
	}
	return heirs, nil
}

// pair returns, for each stage, the number of the saved one in whose place it
// stands, or -1. That is the one of the same name, or else one that read the same
// streams: the same operator if there is one, and otherwise any of the same types.
func pair(stages, saved []record) []int {
	places := slices.Repeat([]int{-1}, len(stages))
	taken := make([]bool, len(saved))
	claim := func(i int, fits func(old *record) bool) {
		for j := 0; j < len(saved) && places[i] < 0; j++ {
			if !taken[j] && fits(&saved[j]) {
				places[i], taken[j] = j, true
			}
		}
	}
	for i, now := range stages {
		claim(i, func(old *record) bool { return now.given != "" && old.given == now.given })
	}
	sameStream := func(now, old inputRecord) bool { return places[now.writer] == old.writer && now.output == old.output }
	for _, exactly := range []bool{true, false} {
		for i, now := range stages {
			claim(i, func(old *record) bool {
				alike := now.name == old.name || !exactly
				return alike && now.typesDifferFrom(old) == nil && slices.EqualFunc(now.inputs, old.inputs, sameStream)
			})
		}
	}
	return places
}
