package graphs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/braid/braid/event"
)

// graph is a pipeline on paper. Its streams are numbered: first the sources,
// then one for each step.
type graph struct {
	sources int
	steps   []step
	want    []series
}

type step struct {
	op
	from []int
}

// length is about how many events a source has, which is far more than the
// edges of a trial hold.
const length = 400

func randomGraph(r *rand.Rand) *graph {
	g := &graph{sources: 1 + r.IntN(3)}
	positional := r.IntN(8) == 0
	for range g.sources {
		n := []int{0, r.IntN(10), length, length, length, length, length, length}[r.IntN(8)]
		g.want = append(g.want, series{mark: never, positional: positional}.extended(r, event.Index(r.IntN(200)-100), n))
	}
	for range 2 + r.IntN(12) {
		s := step{op: makers[r.IntN(len(makers))](r)}
		for range s.inputs {
			s.from = append(s.from, max(r.IntN(len(g.want)), r.IntN(len(g.want))))
		}
		in := pick(g.want, s.from)
		if !s.accepts(in) {
			continue
		}
		if out := s.model(in).numbered(); len(out.events) < 10*length {
			g.steps, g.want = append(g.steps, s), append(g.want, out)
		}
	}
	return g
}

// accepts reports whether the inputs have a kind of index that the operator takes.
func (o op) accepts(in []series) bool {
	rows := in[0].positional
	mixed := slices.ContainsFunc(in, func(s series) bool { return s.positional != rows })
	if rows {
		return !mixed && !o.indexed
	}
	return !mixed && !o.positional
}

func pick[T any](all []T, which []int) (some []T) {
	for _, i := range which {
		some = append(some, all[i])
	}
	return some
}

func (g *graph) String() string {
	var b strings.Builder
	for i, s := range g.steps {
		fmt.Fprintf(&b, "%d = %s%v; ", g.sources+i, s.name, s.from)
	}
	return b.String()
}
