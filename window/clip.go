package window

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/opaque"
)

// Clip limits each sample to the range from lower to upper. An infinite bound
// leaves that side open. NaN stays NaN.
func Clip(lower, upper float64) Func[float64, float64] {
	bounds := &clipBounds{lower: lower, upper: upper}
	d := Definition[float64, float64]{
		Name: fmt.Sprintf("Clip(%v, %v)", lower, upper),
		New:  func() Stepper[float64, float64] { return bounds },
	}
	if !(lower <= upper) {
		d.Err = errors.New("the bounds must be numbers, the lower one first")
	}
	return Define(d)
}

type clipBounds struct {
	opaque.State `checkpoint:"-"`
	lower, upper float64 `checkpoint:"-"`
}

func (b *clipBounds) Step(_ event.Index, x float64) float64 {
	switch {
	case x < b.lower:
		return b.lower
	case x > b.upper:
		return b.upper
	}
	return x
}

func (b *clipBounds) Run(_ []event.Index, in, out []float64) { column.Clip(in, out, b.lower, b.upper) }
