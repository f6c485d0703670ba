package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// moments writes the twins of slide/moments.go. A cell is a powers2: Σd and Σd².
func moments() {
	scanVariance()
	foldMoments()
	sweepMoments()
}

const powersSize = 2 * floatSize

// variance is powers2.variance. pairs is n(n-1).
func variance(d1, d2, n, pairs, zero vector) vector {
	return soundMean(div(sub(mul(d2, n), mul(d1, d1)), pairs), d2, zero)
}

func scanVariance() {
	routine("scanVarianceAVX2", "func(b, cells, in, out, n *float64, count int, root bool) int")
	block, cells, in, out, sizes, count := word("b"), word("cells"), word("in"), word("out"), word("n"), word("count")
	state := at(block).Offset(floatSize)
	pivot, total, zero := broadcast(at(block)), loadApart(state, state.Offset(floatSize)), zeros()
	variants("root", []string{"variance", "deviation"}, func(variant string) {
		taken := inFours(count, func(i reg.Register, stop LabelRef) {
			x := load(element(in, i))
			jumpIfAny(isNaN(x), stop)
			d := sub(x, pivot)
			dd := square(d, zero)
			even, odd := evens(d, dd), odds(d, dd) // d and d² of samples 0 and 2, and of 1 and 3

			after0 := add(total, lowHalf(even))
			after1 := add(after0, lowHalf(odd))
			after2 := add(after1, highHalf(even))
			VADDPD(highHalf(odd), after2, total)

			early := add(joinHalves(after0, after1), at(cells))
			late := add(joinHalves(after2, total), at(cells).Offset(vectorSize))
			store(permute(x, 0, 0, 1, 1), at(cells))
			store(permute(x, 2, 2, 3, 3), at(cells).Offset(vectorSize))
			ADDQ(imm(lanes*powersSize), cells)

			// From here the lanes hold the windows 0, 2, 1 and 3.
			n := permute(element(sizes, i), 0, 2, 1, 3)
			result := variance(evens(early, late), odds(early, late), n, mul(n, sub(n, one())), zero)
			if variant == "deviation" {
				result = sqrt(result)
			}
			store(permute(result, 0, 2, 1, 3), element(out, i))
		})
		store(total, state)
		give(taken)
	})
}

// foldMoments takes two cells at a time.
func foldMoments() {
	routine("foldMomentsAVX2", "func(cells []float64, pivot float64)")
	cells, offset, pivot := base("cells"), times(length("cells"), powersSize), number("pivot")
	tail, zero := cleared(XMM()), zeros()
	two := at(cells).Idx(offset, 1)
	more, done := label("more"), label("done")
	JMP(more)

	top := loop("two")
	samples := YMM()
	VMOVDDUP(two, samples)
	d := sub(samples, pivot)
	terms := blend(d, square(d, zero), 0b1010) // d and d² of each
	store(tail, two.Offset(powersSize))
	addTo(tail, highHalf(terms))
	store(tail, two)
	addTo(tail, lowHalf(terms))

	here(more)
	SUBQ(imm(2*powersSize), offset)
	JGE(top)
	CMPQ(offset, imm(-powersSize))
	JNE(done)
	store(tail, at(cells)) // the first of an odd number
	here(done)
	leave()
}

func sweepMoments() {
	s := beginSweep("sweepMomentsAVX2", 1, ", give int)")
	n, zero := s.length(), zeros()
	pairs := mul(sub(n, one()), n)
	variants("give", []string{"variance", "deviation", "score"}, func(variant string) { // a slide.spread
		s.groups(func() {
			pivot := s.gather(at(s.first()))
			d1, d2 := zeros(), zeros()
			take := func(sample Mem) (d vector) {
				d = sub(s.gather(sample), pivot)
				addTo(d1, d)
				addTo(d2, square(d, zero))
				return d
			}
			s.fold([]vector{d1, d2}, func(sample Mem) { take(sample) })

			d1, d2 = zeros(), zeros()
			s.push(2, func(sample Mem, tail []Mem) vector {
				d := take(sample)
				sum := add(d1, tail[0])
				spread := variance(sum, add(d2, tail[1]), n, pairs, zero)
				if variant == "variance" {
					return spread
				}
				deviation := sqrt(spread)
				if variant == "deviation" {
					return deviation
				}
				return orNaN(where(deviation, greater, zero), div(sub(d, div(sum, n)), deviation))
			})
		})
		leave()
	})
}
