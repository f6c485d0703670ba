package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Zip pairs row i of a with row i of b, for streams in lockstep, such as two
// functions of one feed. If their indexes or lengths differ, the run fails: use
// [CombineLatest2] for streams on different clocks. After a drain, it ends at
// the last row that both have.
func Zip[A, B any](a stage.Stream[A], b stage.Stream[B]) stage.Stream[event.Pair[A, B]] {
	z := &zipper[A, B]{}
	z.wire(stage.Spec{Name: "Zip", Describe: firstLength, State: stage.Remember(&z.rows)}, a, b)
	z.stage.Do(z.step, nil)
	return z.out.Stream()
}

type zipper[A, B any] struct {
	lockstep
	a   *stage.Input[A]
	b   *stage.Input[B]
	out *stage.Output[event.Pair[A, B]]
}

// wire makes the stage and connects it.
func (z *zipper[A, B]) wire(spec stage.Spec, a stage.Stream[A], b stage.Stream[B]) {
	describe := spec.Describe
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		err := describe(out, in)
		out.Columns = pairedColumns[A, B](in[0].Columns, in[1].Columns)
		return err
	}
	spec.Pure = true
	z.stage = stage.New(spec)
	z.a, z.b = inLockstep(&z.lockstep, a), inLockstep(&z.lockstep, b)
	z.out = stage.Out[event.Pair[A, B]](z.stage)
}

func (z *zipper[A, B]) step(context.Context) error {
	a, b := z.a.Peek().Values, z.b.Peek().Values
	rows, err := z.take()
	index, pairs := z.out.Reserve(len(rows))
	for i := range pairs {
		pairs[i] = event.Pair[A, B]{A: a[i], B: b[i]}
	}
	z.out.Commit(copy(index, rows))
	return err
}
