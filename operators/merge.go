package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Merge interleaves streams in index order, and tags each event with the number
// of its input. Ties go by that number, then by arrival.
//
//	0    10 .  11 .
//	1    .  5  6  7
//	out  10 5  11 6  7
//
// An event is emitted once no input can bring an earlier one. Positional inputs
// interleave by row, and may differ in length. Merge needs at least one stream:
// with none, its result belongs to no pipeline.
func Merge[T any](streams ...stage.Stream[T]) stage.Stream[event.Tagged[T]] {
	s := stage.New(stage.Spec{Name: "Merge", Describe: allEvents, Pure: true, EndIsSilence: true, State: stage.Stateless()})
	m, out := newMerger(s, streams), stage.Out[event.Tagged[T]](s)
	s.Do(func(context.Context) error {
		m.take()
		// Many runs are sorted, until no more are left than a plain merge can take.
		for len(m.runs) > 2 {
			for order := m.sortSome(); len(order) > 0; {
				index, values := out.Reserve(min(len(order), piece))
				for i, from := range order[:len(index)] {
					index[i], values[i] = m.index[from], m.values[from]
				}
				out.Commit(len(index))
				order = order[len(index):]
			}
		}
		var runs [2]run[T]
		copy(runs[:], m.runs)
		index, values := out.Reserve(runs[0].Len() + runs[1].Len())
		mergeTwo(index, values, runs[0], runs[1])
		out.Commit(len(index))
		return nil
	}, nil)
	return out.Stream()
}

// piece is how many events of a long run are emitted at a time.
const piece = 1024

// mergeTwo fills index and values with the events of a and b. Which comes next is
// a coin flip, so the loop works by arithmetic and not by branches.
func mergeTwo[T any](index []event.Index, values []event.Tagged[T], a, b run[T]) {
	i, j := 0, 0
	next := [2]event.Tagged[T]{{Source: a.input}, {Source: b.input}}
	av, bv := a.Values[:len(a.Index)], b.Values[:len(b.Index)]
	for uint(i) < uint(len(a.Index)) && uint(j) < uint(len(b.Index)) {
		x, y := a.Index[i], b.Index[j]
		next[0].Value, next[1].Value = av[i], bv[j]
		second := bit(y < x)
		index[i+j], values[i+j] = min(x, y), next[second&1]
		i, j = i+1-second, j+second
	}
	for ; i < len(av); i++ {
		index[i+j], values[i+j] = a.Index[i], event.Tagged[T]{Source: a.input, Value: av[i]}
	}
	for ; j < len(bv); j++ {
		index[i+j], values[i+j] = b.Index[j], event.Tagged[T]{Source: b.input, Value: bv[j]}
	}
}
