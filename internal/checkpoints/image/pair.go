package image

import (
	"fmt"
	"slices"
	"strings"
)

// pairing finds, for each stage of a pipeline, the saved one whose place it has.
type pairing struct {
	now    []Candidate
	saved  []Stage
	places []int // for each stage the number of its saved one, or -1
	heirs  []int // and the other way round
}

func pair(now []Candidate, saved []Stage) []int {
	p := pairing{now, saved, slices.Repeat([]int{-1}, len(now)), slices.Repeat([]int{-1}, len(saved))}
	if p.sameGraph() {
		for i := range now {
			p.places[i] = i
		}
		return p.places
	}
	p.claim(func(i, j int) bool { return now[i].Given != "" && now[i].Given == saved[j].Given })
	// Each pair that is found may settle others, so the surer ways are tried again after it.
	for p.claim(p.alike(p.sameInputs)) || p.claim(p.alike(p.sameAbove, p.sameBelow)) || p.claim(p.alike(p.sameAbove)) ||
		p.claim(p.alike(p.sameBelow)) || p.claim(p.alike(p.sameLineage())) || p.claimStateless() || p.claim(p.sameButForParameters) {
		continue
	}
	for p.undoMoved() {
		continue
	}
	return p.places
}

// undoMoved parts a pair of stages with no name that lie below different ones after all, and
// reports whether there was one. Events that were queued for it would be out of their order.
func (p *pairing) undoMoved() bool {
	for i, j := range p.places {
		if j < 0 || p.now[i].Given != "" && p.now[i].Given == p.saved[j].Given {
			continue
		}
		same := func(a, b Input) bool {
			return slices.Equal(ancestors(a, p.nowAt, map[int]bool{}), ancestors(b, p.savedAt, map[int]bool{}))
		}
		if !slices.EqualFunc(p.now[i].Inputs, p.saved[j].Inputs, same) {
			p.places[i], p.heirs[j] = -1, -1
			return true
		}
	}
	return false
}

func operator(name string) string {
	before, _, _ := strings.Cut(name, "(")
	return before
}

// mayBe reports whether the names let a stage be a saved one. It may gain or lose its name.
func (c *Candidate) mayBe(saved *Stage) bool {
	return c.Guest == saved.Guest && (c.Given == saved.Given || c.Given == "" || saved.Given == "")
}

// sameGraph reports whether the same operators are wired in the same way and order.
func (p *pairing) sameGraph() bool {
	givenAt := map[string]int{}
	for j, s := range p.saved {
		givenAt[s.Given] = j
	}
	for i, c := range p.now {
		if j, known := givenAt[c.Given]; c.Given != "" && known && j != i && i < len(p.saved) && p.saved[i].Given != c.Given {
			return false
		}
	}
	return slices.EqualFunc(p.now, p.saved, func(c Candidate, s Stage) bool {
		sameWriter := func(a, b Input) bool { return a.Writer == b.Writer && a.Output == b.Output }
		return c.mayBe(&s) && operator(c.Name) == operator(s.Name) && slices.EqualFunc(c.Inputs, s.Inputs, sameWriter)
	})
}

// claim pairs the stages that fit each other and no other, and reports whether there were any.
func (p *pairing) claim(fits func(i, j int) bool) (found bool) {
	matches, suitors := make([][]int, len(p.now)), make([]int, len(p.saved))
	for i := range p.now {
		for j := 0; j < len(p.saved) && p.places[i] < 0; j++ {
			if p.heirs[j] < 0 && fits(i, j) {
				matches[i] = append(matches[i], j)
				suitors[j]++
			}
		}
	}
	for i, all := range matches {
		if len(all) == 1 && suitors[all[0]] == 1 {
			p.places[i], p.heirs[all[0]], found = all[0], i, true
		}
	}
	return found
}

// claimStateless pairs one stage that remembers nothing and has nothing queued, for which it
// does not matter which of its twins it is taken for.
func (p *pairing) claimStateless() bool {
	fits := p.alike(p.sameInputs)
	for i := range p.now {
		for j := 0; j < len(p.saved) && p.places[i] < 0; j++ {
			if s := &p.saved[j]; p.heirs[j] < 0 && len(s.Outputs) == 0 && s.holds() == "" && fits(i, j) {
				p.places[i], p.heirs[j] = j, i
				return true
			}
		}
	}
	return false
}

// alike returns a test for the same operator with the same parameters, and in the same place.
func (p *pairing) alike(places ...func(i, j int) bool) func(i, j int) bool {
	return func(i, j int) bool {
		c, s := &p.now[i], &p.saved[j]
		same := c.mayBe(s) && len(c.Inputs) == len(s.Inputs) && operator(c.Name) == operator(s.Name) && c.parametersDiffer(s) == ""
		return same && !slices.ContainsFunc(places, func(place func(i, j int) bool) bool { return !place(i, j) }) && p.sameRow(i, j)
	}
}

// sameRow reports whether two stages with a state have as many twins above and below them. If a
// twin has been put beside one, nothing tells which of the two is new.
func (p *pairing) sameRow(i, j int) bool {
	return p.saved[j].Layout == "" || twinsInRow(i, len(p.now), p.nowAt) == twinsInRow(j, len(p.saved), p.savedAt)
}

// twinsInRow counts the stages like one of n that lie above it and below it, with none that is
// paired in between.
func twinsInRow(first, n int, of func(int) (*Stage, int)) (twins [2]int) {
	own, _ := of(first)
	count := func(s *Stage, side int) {
		if s.Name == own.Name && s.Layout == own.Layout && s.Given == "" {
			twins[side]++
		}
	}
	above, below := map[int]bool{}, map[int]bool{first: true}
	for i := first; i >= 0; i-- {
		if s, place := of(i); i == first || above[i] && place < 0 {
			if i != first {
				count(s, 0)
			}
			for _, in := range s.Inputs {
				above[in.Writer] = true
			}
		}
	}
	for i := first + 1; i < n; i++ {
		if s, place := of(i); place < 0 && slices.ContainsFunc(s.Inputs, func(in Input) bool { return below[in.Writer] }) {
			below[i] = true
			count(s, 1)
		}
	}
	return twins
}

// sameButForParameters finds a stage that has been changed, so that a refusal can say how.
func (p *pairing) sameButForParameters(i, j int) bool {
	c, s := &p.now[i], &p.saved[j]
	return c.mayBe(s) && operator(c.Name) == operator(s.Name) && len(c.Inputs) > 0 && p.sameInputs(i, j) && p.sameRow(i, j)
}

// sameLineage returns a test for two stages with the same operators above them, leaving aside
// those that only pass a stream on. It finds a join of two sources that are alike, whose inputs
// then tell those apart.
func (p *pairing) sameLineage() func(i, j int) bool {
	numbers := map[string]int{}
	lineages := func(n int, of func(int) (*Stage, int)) []int {
		all := make([]int, n)
		for i := range all {
			s, place := of(i)
			text := operator(s.Name)
			for _, in := range s.Inputs {
				text += fmt.Sprint(" ", all[in.Writer], in.Output)
			}
			if place >= 0 {
				text = fmt.Sprint(place)
			}
			if numbers[text] == 0 {
				numbers[text] = len(numbers) + 1
			}
			all[i] = numbers[text]
			if place < 0 && s.passesOn() && s.Inputs[0].Output == 0 {
				all[i] = all[s.Inputs[0].Writer]
			}
		}
		return all
	}
	now, saved := lineages(len(p.now), p.nowAt), lineages(len(p.saved), p.savedAt)
	return func(i, j int) bool { return now[i] == saved[j] && !p.now[i].passesOn() }
}

func (s *Stage) passesOn() bool { return s.Layout == "" && len(s.Inputs) == 1 && len(s.Outputs) == 1 }

// nowAt and savedAt return a stage, and the number of the saved one of its pair, or -1.
func (p *pairing) nowAt(i int) (*Stage, int) { return &p.now[i].Stage, p.places[i] }

func (p *pairing) savedAt(j int) (*Stage, int) {
	if p.heirs[j] < 0 {
		return &p.saved[j], -1
	}
	return &p.saved[j], j
}

func (p *pairing) sameInputs(i, j int) bool {
	return slices.EqualFunc(p.now[i].Inputs, p.saved[j].Inputs, func(a, b Input) bool { return p.places[a.Writer] == b.Writer && a.Output == b.Output })
}

// sameAbove reports whether each input of two stages comes from the same paired ones, through
// any that are not paired.
func (p *pairing) sameAbove(i, j int) bool {
	return len(p.now[i].Inputs) > 0 && slices.EqualFunc(p.now[i].Inputs, p.saved[j].Inputs, func(a, b Input) bool {
		above := ancestors(a, p.nowAt, map[int]bool{})
		return len(above) > 0 && slices.Equal(above, ancestors(b, p.savedAt, map[int]bool{}))
	})
}

// ancestors lists the nearest paired outputs above an input. Of gives a stage and its place.
func ancestors(in Input, of func(int) (*Stage, int), seen map[int]bool) (found []string) {
	writer, place := of(in.Writer)
	if place >= 0 {
		return []string{fmt.Sprint(place, in.Output)}
	}
	if seen[in.Writer] {
		return nil
	}
	seen[in.Writer] = true
	for _, above := range writer.Inputs {
		found = append(found, ancestors(above, of, seen)...)
	}
	return found
}

// sameBelow reports whether two stages lead to the same paired ones.
func (p *pairing) sameBelow(i, j int) bool {
	below := descendants(i, len(p.now), p.nowAt)
	return len(below) > 0 && slices.Equal(below, descendants(j, len(p.saved), p.savedAt))
}

// descendants lists the nearest paired inputs below one of n stages.
func descendants(first, n int, of func(int) (*Stage, int)) (found []string) {
	through := map[int]bool{first: true}
	for i := first + 1; i < n; i++ {
		s, place := of(i)
		for input, in := range s.Inputs {
			if through[in.Writer] && place >= 0 {
				found = append(found, fmt.Sprint(place, input))
			} else if through[in.Writer] {
				through[i] = true
			}
		}
	}
	slices.Sort(found)
	return found
}
