package risk

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// RollingMaxDrawdown is the worst fall of a price from an earlier one in the window,
// as a fraction of the earlier: 0 or negative.
//
//	lowest x / (highest x before it) − 1
func RollingMaxDrawdown[S event.Span](size S, opts ...window.Option) window.Func[float64, float64] {
	return defineRollingMaxDrawdown(offset.Of(size), opts)
}

//go:noinline
func defineRollingMaxDrawdown(size offset.Span, opts []window.Option) window.Func[float64, float64] {
	z := define.Size(define.Named("RollingMaxDrawdown"), slide.Rules{NoPad: true}, size, opts)
	return define.Sized(z, above(0, slide.Aggregate(z.Shape, falls{})))
}

// above returns a maker of windows that take a sample for NaN unless it is finite
// and above a floor.
func above(floor float64, windows func() slide.State[float64, float64]) func() slide.State[float64, float64] {
	states := formula.States(0, nil, func() formula.Formula[float64, float64] { return &screened{floor, windows()} })
	return func() slide.State[float64, float64] { return states() }
}

type screened struct {
	floor  float64        `checkpoint:"-"`
	window formula.Window `checkpoint:"window"`
}

func (s *screened) Run(at []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	valid := scratch.Column()
	for i, x := range in {
		if x <= s.floor || x > math.MaxFloat64 {
			x = math.NaN()
		}
		valid[i] = x
	}
	s.window.Run(at, valid, out)
}

// fall describes a run of prices. As a cell it holds a sample in peak.
type fall struct {
	peak   float64 `checkpoint:"peak"`
	trough float64 `checkpoint:"trough"`
	worst  float64 `checkpoint:"worst"`
}

// then returns the run that goes on with next.
func (f fall) then(next fall) fall {
	worst := min(f.worst, next.worst)
	if next.trough < f.peak {
		worst = min(worst, (next.trough-f.peak)/f.peak)
	}
	return fall{max(f.peak, next.peak), min(f.trough, next.trough), worst}
}

// falls is the kernel of the worst fall.
type falls struct{}

// Zeros is only asked for the empty run, since there is no padding.
func (falls) Zeros(int, float64) fall { return fall{trough: math.Inf(1)} }

func (k falls) Fold(cells []fall, _ float64) {
	tail := k.Zeros(0, 0)
	for i := len(cells) - 1; i >= 0; i-- {
		x := cells[i].peak
		cells[i], tail = tail, fall{x, x, 0}.then(tail)
	}
}

func (falls) Push(b *slide.Block[float64, fall], cell *fall, x, _ float64) float64 {
	b.Total = b.Total.then(fall{x, x, 0})
	worst := cell.then(b.Total).worst
	cell.peak = x
	return worst
}

// Calmar is the yearly return for each unit of the worst fall, that being the
// [RollingMaxDrawdown] of a price that begins at 1 and compounds the window's n
// returns. A return of −1 or less, which leaves no price, counts as NaN.
//
//	periods · mean / |drawdown|
func Calmar[S event.Span](size S, periods float64, opts ...window.Option) window.Func[float64, float64] {
	return defineCalmar(offset.Of(size), periods, opts)
}

//go:noinline
func defineCalmar(size offset.Span, periods float64, opts []window.Option) window.Func[float64, float64] {
	z := define.Size(yearly(define.Named("Calmar", periods), periods), slide.Rules{Least: 2}, size, opts)
	return define.Sized(z, above(-1, slide.Aggregate(z.Shape, calmar{periods})))
}

// path describes a run of returns by the logarithms of the prices that they lead
// to, which neither overflow nor lose a small return. As a cell it holds one return.
type path struct {
	returns float64 `checkpoint:"returns"` // their plain sum
	last    float64 `checkpoint:"last"`    // the last price, from the one before the run
	trough  float64 `checkpoint:"trough"`  // the lowest, likewise
	down    float64 `checkpoint:"down"`    // the last, from the highest
	worst   float64 `checkpoint:"worst"`   // the lowest that down has been
}

// join makes p the run of first and then next, either of which it may be. A path has
// too many fields to be passed in registers.
func (p *path) join(first, next *path) {
	p.returns, p.last, p.trough, p.down, p.worst =
		first.returns+next.returns,
		first.last+next.last,
		min(first.trough, first.last+next.trough),
		min(first.down+next.last, next.down),
		min(first.worst, next.worst, first.down+next.trough)
}

type calmar struct{ periods float64 }

func (calmar) Zeros(n int, _ float64) path {
	if n == 0 {
		return path{trough: math.Inf(1), down: math.Inf(1)}
	}
	return path{}
}

func (k calmar) Fold(cells []path, _ float64) {
	// Each cell first takes the run from its own return on, and then that of the next cell.
	empty := k.Zeros(0, 0)
	tail := &empty
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i].join(&cells[i], tail)
		tail = &cells[i]
	}
	if len(cells) > 0 {
		cells[copy(cells, cells[1:])] = empty
	}
}

func (k calmar) Push(b *slide.Block[float64, path], cell *path, x, n float64) float64 {
	growth := math.Log1p(x)
	one := path{returns: x, last: growth, trough: growth}
	b.Total.join(&b.Total, &one)
	var all path
	all.join(cell, &b.Total)
	cell.returns, cell.last, cell.trough, cell.down, cell.worst = x, growth, growth, 0, 0
	worst := min(all.worst, all.trough) // the price before the run may be the peak
	return k.periods * formula.Ratio(all.returns/n, -math.Expm1(worst))
}
