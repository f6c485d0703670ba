package operators

import (
	"context"
	"fmt"
	"slices"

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

func operandOf[O Operand](o O) operand {
	switch v := any(o).(type) {
	case float64:
		return operand{constant: []float64{v}}
	case int:
		return operand{constant: []float64{float64(v)}}
	default:
		return operand{stream: v.(stage.Stream[float64])}
	}
}

// peek returns the values in hand, or n of the constant.
func (o *operand) peek(n int) []float64 {
	if o.in != nil {
		return o.in.Peek().Values
	}
	if len(o.constant) < n {
		o.constant = slices.Repeat(o.constant[:1], n)
	}
	return o.constant
}

// elementwise makes a stage of first and up to two more operands. For each run of
// rows, f sets out from the operands' values, which are at least as long.
func elementwise(name string, first stage.Stream[float64], others []operand, f func(out []float64, in [3][]float64)) stage.Stream[float64] {
	var params []string
	for _, o := range others {
		if o.constant != nil {
			params = append(params, fmt.Sprint(o.constant[0]))
		}
	}
	l := &lockstep{stage: stage.New(stage.Spec{Name: call(name, params...), Describe: firstLength})}
	in, out := inLockstep(l, first), stage.Out[float64](l.stage)
	for i, o := range others {
		if o.constant == nil {
			others[i].in = inLockstep(l, o.stream)
		}
	}
	l.stage.Do(func(context.Context) error {
		args := [3][]float64{in.Peek().Values}
		for i := range others {
			args[i+1] = others[i].peek(len(args[0]))
		}
		rows, err := l.take()
		index, values := out.Reserve(len(rows))
		f(values, args)
		out.Commit(copy(index, rows))
		return err
	}, nil)
	return out.Stream()
}

func binary[O Operand](name string, a stage.Stream[float64], b O, f func(x, y float64) float64) stage.Stream[float64] {
	return elementwise(name, a, []operand{operandOf(b)}, func(out []float64, in [3][]float64) {
		x, y := in[0][:len(out)], in[1][:len(out)]
		for i := range out {
			out[i] = f(x[i], y[i])
		}
	})
}
