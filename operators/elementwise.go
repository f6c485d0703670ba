package operators

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Operand is a stream of floats or a constant. The streams of one call must be in
// lockstep, as for [Zip].
type Operand interface {
	stage.Stream[float64] | float64 | int
}

// operand is an [Operand] whose type is known at run time.
type operand struct {
	stream   stage.Stream[float64]
	constant []float64 // repeated as often as a batch needs; nil for a stream
	in       *stage.Input[float64]
}

func operandOf[O Operand](o O) *operand {
	switch v := any(o).(type) {
	case float64:
		return &operand{constant: []float64{v}}
	case int:
		return &operand{constant: []float64{float64(v)}}
	default:
		return &operand{stream: v.(stage.Stream[float64])}
	}
}

func (o *operand) isStream() bool { return o.constant == nil }

// peek returns the values in hand, or at least n of the constant.
func (o *operand) peek(n int) []float64 {
	if o.isStream() {
		return o.in.Peek().Values
	}
	if len(o.constant) < n {
		o.constant = slices.Repeat(o.constant[:1], n)
	}
	return o.constant
}

// kernel sets out from the values of up to three operands, each at least as long.
type kernel func(out, x, y, z []float64)

// elementwise makes a stage that runs f over first and up to two more operands.
func elementwise(name string, f kernel, first stage.Stream[float64], others ...*operand) stage.Stream[float64] {
	spec := elementwiseSpec(name, others)
	peekOthers := func(n int) (values [2][]float64) {
		for i, o := range others {
			values[i] = o.peek(n)
		}
		return values
	}
	if !slices.ContainsFunc(others, (*operand).isStream) {
		return stage.Map(first, spec, func(_ context.Context, in event.Batch[float64], out []float64) error {
			rest := peekOthers(len(out))
			f(out, in.Values, rest[0], rest[1])
			return nil
		})
	}

	l := &lockstep{}
	spec.State = stage.Remember(&l.rows)
	l.stage = stage.New(spec)
	in, out := inLockstep(l, first), stage.Out[float64](l.stage)
	for _, o := range others {
		if o.isStream() {
			o.in = inLockstep(l, o.stream)
		}
	}
	l.stage.Do(func(context.Context) error {
		x := in.Peek().Values
		rest := peekOthers(len(x))
		rows, err := l.take()
		index, values := out.Reserve(len(rows))
		f(values, x, rest[0], rest[1])
		out.Commit(copy(index, rows))
		return err
	}, nil)
	return out.Stream()
}

// elementwiseSpec shows the constants in the name, and says in the parameters which
// operands they are.
func elementwiseSpec(name string, others []*operand) stage.Spec {
	var constants, all []string
	for _, o := range others {
		text := "stream"
		if !o.isStream() {
			text = fmt.Sprint(o.constant[0])
			constants = append(constants, text)
		}
		all = append(all, text)
	}
	return stage.Spec{Name: call(name, constants...), Params: strings.Join(all, ", "), Describe: firstLength, Pure: true, State: stage.Stateless()}
}

// pairwise is the loop of a kernel of two operands. It is small enough to be
// inlined along with f, so that a kernel makes no call for each value.
func pairwise(out, x, y []float64, f func(x, y float64) float64) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = f(x[i], y[i])
	}
}
