package risk

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Bipower is the bipower variation of the last n returns, at least 2. It estimates
// their Σx² without the jumps, since a jump is multiplied by its neighbours and not
// by itself.
//
//	π/2 · n/(n − 1) · Σ|x·x′|
func Bipower(n int) window.Func[float64, float64] {
	sum := define.Rolling(window.RollingSum, n-1)
	return define.Func(define.WithPeriod("Bipower", n, 2), n-1, nil, func() formula.Formula[float64, float64] {
		return &bipower{math.Pi / 2 * float64(n) / float64(n-1), math.NaN(), sum()}
	})
}

type bipower struct {
	factor float64         `checkpoint:"-"`
	last   float64         `checkpoint:"last"`
	sum    formula.Rolling `checkpoint:"sum"`
}

func (s *bipower) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	products, last := scratch.Column(), s.last
	for i, x := range in {
		products[i] = math.Abs(x * last)
		if !scale.Sound(products[i]) && x != 0 && last != 0 {
			products[i] = math.NaN()
		}
		last = x
	}
	s.last = last
	s.sum.Run(products, out)
	for i := range out {
		out[i] *= s.factor
	}
}
