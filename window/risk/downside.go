package risk

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// DownsideDeviation is the typical shortfall of a return from a target.
//
//	√(Σ min(x − target, 0)² / n)
func DownsideDeviation[S event.Span](size S, target float64, opts ...window.Option) window.Func[float64, float64] {
	return defineDownsideDeviation(offset.Of(size), target, opts)
}

//go:noinline
func defineDownsideDeviation(size offset.Span, target float64, opts []window.Option) window.Func[float64, float64] {
	z := define.Size(define.Named("DownsideDeviation", target).Finite("target", target), slide.Rules{}, size, opts)
	return define.Sized(z, slide.Aggregate(z.Shape, downside{excesses{target}}))
}

type downside struct{ excesses }

func (k downside) Push(b *excessBlock, cell *excess, x, n float64) float64 {
	return k.push(b, cell, x).deviation(n)
}

func (k downside) Scan(b *excessBlock, cells []excess, in, out, n []float64) (i int) {
	total := b.Total
	for ; i < len(in) && !math.IsNaN(in[i]); i++ {
		one := excessOf(in[i] - k.target)
		total = total.plus(one)
		e := total.plus(cells[i])
		cells[i], out[i] = one, e.variance(n[i])
	}
	column.Roots(out[:i])
	b.Total = total
	return i
}

// Sortino is [Sharpe] with only the shortfalls counted as risk.
//
//	√periods · (mean − target) / DownsideDeviation
func Sortino[S event.Span](size S, periods, target float64, opts ...window.Option) window.Func[float64, float64] {
	return defineSortino(offset.Of(size), periods, target, opts)
}

//go:noinline
func defineSortino(size offset.Span, periods, target float64, opts []window.Option) window.Func[float64, float64] {
	c := yearly(define.Named("Sortino", periods, target), periods).Finite("target", target)
	z := define.Size(c, slide.Rules{}, size, opts)
	return define.Sized(z, slide.Aggregate(z.Shape, sortino{excesses{target}, math.Sqrt(periods)}))
}

type sortino struct {
	excesses
	factor float64
}

func (k sortino) Push(b *excessBlock, cell *excess, x, n float64) float64 {
	e := k.push(b, cell, x)
	return k.factor * formula.Ratio(e.gains-e.losses, n*e.deviation(n))
}

func (k sortino) Scan(b *excessBlock, cells []excess, in, out, n []float64) (i int) {
	total := b.Total
	for ; i < len(in) && !math.IsNaN(in[i]); i++ {
		one := excessOf(in[i] - k.target)
		total = total.plus(one)
		e := total.plus(cells[i])
		cells[i], out[i] = one, k.factor*formula.Ratio(e.gains-e.losses, n[i]*e.deviation(n[i]))
	}
	b.Total = total
	return i
}

// Omega is what the returns gained above a target, for each unit lost below it.
//
//	Σ max(x − target, 0) / Σ max(target − x, 0)
func Omega[S event.Span](size S, target float64, opts ...window.Option) window.Func[float64, float64] {
	return defineOmega(offset.Of(size), target, opts)
}

//go:noinline
func defineOmega(size offset.Span, target float64, opts []window.Option) window.Func[float64, float64] {
	z := define.Size(define.Named("Omega", target).Finite("target", target), slide.Rules{}, size, opts)
	return define.Sized(z, slide.Aggregate(z.Shape, omega{excesses{target}}))
}

type omega struct{ excesses }

func (k omega) Push(b *excessBlock, cell *excess, x, _ float64) float64 {
	e := k.push(b, cell, x)
	return formula.Ratio(e.gains, e.losses)
}

func (k omega) Scan(b *excessBlock, cells []excess, in, out, _ []float64) (i int) {
	total := b.Total
	for ; i < len(in) && !math.IsNaN(in[i]); i++ {
		one := excessOf(in[i] - k.target)
		total = total.plus(one)
		e := total.plus(cells[i])
		cells[i], out[i] = one, formula.Ratio(e.gains, e.losses)
	}
	b.Total = total
	return i
}

// excess sums how far returns were above a target, how far below it, and the
// squares of the latter. As a cell it holds the sums of one sample.
type excess struct {
	gains   float64 `checkpoint:"gains"`
	losses  float64 `checkpoint:"losses"`
	squares float64 `checkpoint:"squares"`
}

func excessOf(x float64) excess {
	loss := formula.Gain(-x)
	return excess{formula.Gain(x), loss, float64(loss * loss)}
}

func (e excess) plus(f excess) excess {
	return excess{e.gains + f.gains, e.losses + f.losses, e.squares + f.squares}
}

// deviation is NaN if the squares have overflowed or underflowed.
func (e excess) deviation(n float64) float64 { return math.Sqrt(e.variance(n)) }

func (e excess) variance(n float64) float64 {
	if !scale.Sound(e.squares) && e.losses > 0 {
		return math.NaN()
	}
	return e.squares / n
}

type excessBlock = slide.Block[float64, excess]

// excesses is what the kernels that measure from a target share.
type excesses struct{ target float64 }

func (k excesses) Zeros(n int, _ float64) excess {
	if n == 0 {
		return excess{}
	}
	one, times := excessOf(-k.target), float64(n)
	return excess{times * one.gains, times * one.losses, times * one.squares}
}

func (excesses) Fold(cells []excess, _ float64) {
	var tail excess
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, tail.plus(cells[i])
	}
}

// push returns the sums of the window that ends with x.
func (k excesses) push(b *excessBlock, cell *excess, x float64) excess {
	one := excessOf(x - k.target)
	b.Total = b.Total.plus(one)
	all := b.Total.plus(*cell)
	*cell = one
	return all
}
