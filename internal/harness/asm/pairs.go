package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pairs writes the twins of slide/comoments.go and slide/slope.go.
func pairs() {
	scanCorr()
	foldPairs()
	sweepPairs()
}

const (
	pairSize     = 2 * floatSize
	productsSize = 5 * floatSize
)

// products is a slide.products: the sums of x, y, x² and y² in one register, and that of
// xy in another.
type products struct{ four, xy vector }

// termsOf returns the products of the pair at m. pivot holds its own pair twice.
func termsOf(m Mem, pivot, ones vector) products {
	twice := YMM()
	VBROADCASTF128(m, twice)
	d := sub(twice, pivot)
	xy := apply(VMULSD, swapNeighbours(lowHalf(d)), lowHalf(d))
	return products{mul(d, blend(d, ones, 0b0011)), xy}
}

func (p products) add(terms products) {
	addTo(p.four, terms.four)
	VADDSD(terms.xy, p.xy, p.xy)
}

func (p products) store(to Mem) {
	store(p.four, to)
	VMOVSD(p.xy, to.Offset(vectorSize))
}

func foldPairs() {
	routine("foldPairsAVX2", "func(cells []float64, x, y float64)")
	cells, offset := base("cells"), times(length("cells"), productsSize)
	pivot, ones := evens(number("x"), number("y")), load(one())
	tail := products{zeros(), cleared(XMM())}
	cell, done := at(cells).Idx(offset, 1), label("done")
	SUBQ(imm(productsSize), offset)
	JL(done)
	top := loop("cell")
	terms := termsOf(cell, pivot, ones)
	tail.store(cell)
	tail.add(terms)
	SUBQ(imm(productsSize), offset)
	JGE(top)
	here(done)
	leave()
}

// centred gives n times a window's sum of products about the means, from that sum about
// the pivot and the sums of its factors.
func centred(ab, a, b, n vector) vector { return sub(mul(ab, n), mul(b, a)) }

// correlation gives xy over the root of both, within -1 and 1.
func correlation(xy, both vector) vector {
	r := lower(load(one()), div(xy, sqrt(both)))
	return higher(load(constant("minusOne", -1)), r)
}

func scanCorr() {
	routine("scanCorrAVX2", "func(b, cells, in, out, n *float64, count int) int")
	block, cells, in, out, sizes := word("b"), word("cells"), word("in"), word("out"), word("n")
	state, pivot, ones := at(block).Offset(pairSize), YMM(), load(one())
	VBROADCASTF128(at(block), pivot)
	total := products{load(state), loadOne(state.Offset(vectorSize))}
	sample := func(k int) Mem { return at(in).Offset(k * pairSize) }
	cell := func(k int) Mem { return at(cells).Offset(k * productsSize) }
	window := func(k int) products {
		total.add(termsOf(sample(k), pivot, ones))
		return products{add(total.four, cell(k)), apply(VADDSD, total.xy, cell(k).Offset(vectorSize))}
	}
	// twoWindows gives x and x² of the windows k and k+1, then y and y², then xy.
	twoWindows := func(k int) (xs, ys, xy vector) {
		a, b := window(k), window(k+1)
		return evens(a.four, b.four), odds(a.four, b.four), evens(a.xy, b.xy)
	}

	give(inFours(word("count"), func(i reg.Register, stop LabelRef) {
		earlyXs, earlyYs, earlyXY := twoWindows(0)
		lateXs, lateYs, lateXY := twoWindows(2)
		x, y := joinHalves(earlyXs, lowHalf(lateXs)), joinHalves(earlyYs, lowHalf(lateYs))
		n, zero := load(element(sizes, i)), zeros()
		xy := centred(joinHalves(earlyXY, lateXY), y, x, n)
		xx := higher(zero, centred(highHalves(earlyXs, lateXs), x, x, n)) // keeps a NaN
		yy := higher(zero, centred(highHalves(earlyYs, lateYs), y, y, n))
		both := mul(xx, yy)

		// Stop unless each window has sound sums or a constant side. A NaN sample fails
		// both tests.
		smaller := lower(xx, yy)
		flat := where(or(smaller, both), equal, zero)
		sound := and(where(lower(smaller, both), atLeast, least()), where(both, atMost, most()))
		CMPL(bitsOf(or(sound, flat)), U8(1<<lanes-1))
		JNE(stop)

		store(choose(flat, nan(), correlation(xy, both)), element(out, i))
		for k := range lanes {
			store(loadTwo(sample(k)), cell(k))
		}
		total.store(state)
		ADDQ(imm(lanes*pairSize), in)
		ADDQ(imm(lanes*productsSize), cells)
	}))
}

// pairSums holds the sums of four blocks. For a slope, xx is that of |x|.
type pairSums struct{ x, y, yy, xy, xx vector }

func noPairSums() pairSums { return pairSums{zeros(), zeros(), zeros(), zeros(), zeros()} }

func sweepPairs() {
	s := beginSweep("sweepPairsAVX2", 2, ", give int) bool")
	n := s.length()
	needCare := zeros()                                                                    // the lanes in which some result needed more than is done here
	variants("give", []string{"covariance", "correlated", "slope"}, func(variant string) { // a slide.relation
		s.groups(func() {
			pivotX, pivotY := s.gatherPairs(at(s.first()))
			sums := noPairSums()
			take := func(sample Mem) {
				x, y := s.gatherPairs(sample)
				x, y = sub(x, pivotX), sub(y, pivotY)
				addTo(sums.x, x)
				addTo(sums.y, y)
				addTo(sums.xy, mul(x, y))
				switch variant {
				case "correlated":
					addTo(sums.yy, mul(y, y))
					addTo(sums.xx, mul(x, x))
				case "slope":
					addTo(sums.yy, mul(y, y))
					addTo(sums.xx, abs(x))
				}
			}
			kept := []vector{sums.x, sums.y, sums.xy, sums.yy, sums.xx}
			if variant == "covariance" {
				kept = kept[:3]
			}
			s.fold(kept, take)

			sums = noPairSums()
			s.push(len(kept), func(sample Mem, tail []Mem) vector {
				take(sample)
				x, y := add(sums.x, tail[0]), add(sums.y, tail[1])
				xy := centred(add(sums.xy, tail[2]), x, y, n)
				if variant == "covariance" {
					result := div(xy, mul(sub(n, one()), n))
					return orNaN(isFinite(result), result)
				}
				yy := centred(add(sums.yy, tail[3]), y, y, n)
				xx := add(sums.xx, tail[4])
				if variant == "slope" {
					return sweptSlope(xy, yy, xx, needCare)
				}
				return sweptCorrelation(xy, centred(xx, x, x, n), yy, needCare)
			})
		})
		fine := GP8()
		VTESTPD(needCare, needCare)
		SETEQ(fine)
		give(fine)
	})
}

// sweptCorrelation needs care where both sums are sound, but their product is not.
func sweptCorrelation(xy, xx, yy, needCare vector) vector {
	both, sound := mul(xx, yy), and(isSound(yy), isSound(xx))
	VORPD(except(sound, isSound(both)), needCare, needCare)
	return orNaN(sound, correlation(xy, both))
}

// sweptSlope needs care where xy is tiny, although both x and y have moved.
func sweptSlope(xy, yy, movesOfX, needCare vector) vector {
	slope, sound := div(xy, yy), isSound(yy)
	tiny := and(where(abs(xy), less, least()), sound)
	VORPD(and(tiny, where(movesOfX, unequal, zeros())), needCare, needCare)
	return orNaN(and(isFinite(slope), sound), slope)
}
