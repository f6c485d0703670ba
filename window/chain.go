package window

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// Chain feeds the outputs of first to second, as two stages in a row would.
// Its warm-up is the sum of theirs.
func Chain[In, Mid, Out any](first Func[In, Mid], second Func[Mid, Out]) Func[In, Out] {
	scratch := new(formula.Pool[Mid])
	newState := func() State[In, Out] {
		return &chained[In, Mid, Out]{first: stateOf(&first.def), second: stateOf(&second.def), scratch: scratch}
	}
	d := Definition[In, Out]{
		Name:    callOf("Chain", first.def.Name, second.def.Name),
		Err:     errors.Join(first.Check(event.Unknown), second.Check(event.Unknown)),
		Warmup:  first.def.Warmup + min(second.def.Warmup, math.MaxInt-max(first.def.Warmup, 0)),
		Index:   stricterIndex(first.def.Index, second.def.Index),
		Columns: second.def.Columns,
		Missing: first.def.Missing,
		New:     func() Stepper[In, Out] { return newState() },
	}
	_, isNumber := any((*Mid)(nil)).(*float64) // if not, first may hand a NaN field on to second
	d.Reducer = derivedReducer(&d, newState, d.Missing == nil || !isNumber)
	return Func[In, Out]{def: d, signature: callOf("Chain", first.Signature(), second.Signature())}
}

// callOf returns the name of a function that is made of others.
func callOf(name string, parts ...string) string { return name + "(" + strings.Join(parts, ", ") + ")" }

// stricterIndex returns the Definition.Index that satisfies both a and b.
func stricterIndex(a, b event.Kind) event.Kind {
	if a == event.Unknown || b == event.Times {
		return b
	}
	return a
}

type chained[In, Mid, Out any] struct {
	opaque.State `checkpoint:"-"`
	first        State[In, Mid]     `checkpoint:"first"`
	second       State[Mid, Out]    `checkpoint:"second"`
	scratch      *formula.Pool[Mid] `checkpoint:"-"`
}

func (c *chained[In, Mid, Out]) Step(at event.Index, v In) Out {
	return c.second.Step(at, c.first.Step(at, v))
}

func (c *chained[In, Mid, Out]) Run(at []event.Index, in []In, out []Out) {
	if len(in) == 1 {
		stepEach(c, at, in, out)
		return
	}
	scratch := c.scratch.Get()
	defer c.scratch.Put(scratch)
	inPieces(at, len(in), func(at []event.Index, from, to int) {
		mid := scratch[:to-from]
		c.first.Run(at, in[from:to], mid)
		c.second.Run(at, mid, out[from:to])
	})
}

// inPieces cuts a run of n samples into pieces, so that scratch space stays
// small however long the run.
func inPieces(at []event.Index, n int, do func(at []event.Index, from, to int)) {
	for from := 0; from < n; from += formula.Longest {
		to := min(from+formula.Longest, n)
		do(formula.Indexes(at, from, to), from, to)
	}
}

// resized gives the scratch slice length n and returns it.
func resized[T any](scratch *[]T, n int) []T {
	*scratch = slices.Grow((*scratch)[:0], n)[:n]
	return *scratch
}
