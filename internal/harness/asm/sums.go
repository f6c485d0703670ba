package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sums writes the twins of slide/sums.go.
func sums() {
	scanSums()
	foldSums()
	sweepSums()
}

func scanSums() {
	routine("scanSumsAVX2", "func(total, cells, in, out, n *float64, count int, mean bool) int")
	state, cells, in, out, n, count := word("total"), word("cells"), word("in"), word("out"), word("n"), word("count")
	total := loadOne(at(state))
	variants("mean", []string{"sum", "mean"}, func(variant string) {
		taken := inFours(count, func(i reg.Register, stop LabelRef) {
			x := load(element(in, i))
			jumpIfAny(isNaN(x), stop)
			totals, before := [lanes]vector{XMM(), XMM(), XMM(), total}, total
			for k, after := range totals {
				VADDSD(element(in, i).Offset(k*floatSize), before, after)
				before = after
			}
			result := add(joinHalves(evens(totals[0], totals[1]), evens(totals[2], totals[3])), element(cells, i))
			store(x, element(cells, i))
			if variant == "mean" {
				result = div(result, element(n, i))
			}
			store(result, element(out, i))
		})
		VMOVSD(total, at(state))
		give(taken)
	})
}

func foldSums() {
	routine("foldSumsAVX2", "func(cells []float64) float64")
	cells, i := base("cells"), length("cells")
	tail, zero := zeros(), zeros() // the tail is in every lane
	done := label("done")
	SUBQ(imm(lanes), i)
	JL(done)

	top := loop("four")
	x := load(element(cells, i))                             // a     b   c   d
	twos := add(swapNeighbours(x), x)                        // ab    ab  cd  cd
	others := swapHalves(twos)                               // cd    cd  ab  ab
	after := add(odds(x, zero), blend(others, zero, 0b1100)) // b+cd  cd  d   0
	store(add(tail, after), element(cells, i))
	addTo(tail, add(twos, others))
	SUBQ(imm(lanes), i)
	JGE(top)

	here(done)
	result, err := ReturnIndex(0).Resolve()
	check(err)
	VMOVSD(lowHalf(tail), result.Addr) // Store would mix in an SSE instruction, which stalls some processors
	leave()
}

func sweepSums() {
	s := beginSweep("sweepSumsAVX2", 1, ", mean bool)")
	n := s.length()
	variants("mean", []string{"sum", "mean"}, func(variant string) {
		s.groups(func() {
			foldSumsOfGroup(s)
			total := zeros()
			s.push(1, func(sample Mem, tail []Mem) vector {
				addTo(total, s.gather(sample))
				sum := add(total, tail[0])
				if variant == "mean" {
					return div(sum, n)
				}
				return sum
			})
		})
		leave()
	})
}

// foldSumsOfGroup adds in fours, as Fold does, and then the first few samples one by one.
func foldSumsOfGroup(s *sweep) {
	place, tail := s.lastOfBefore(1), zeros()
	fourth := address(at(s.before).Offset(3 * floatSize))
	rest, done := label("rest"), label("folded")
	CMPQ(place.sample, fourth)
	JB(rest)

	top := loop("four")
	sample := func(back int) vector { return s.gather(at(place.sample).Offset(-back * floatSize)) }
	keep := func(back int, sum vector) { store(sum, at(place.tail).Offset(-back*vectorSize)) }
	keep(0, tail)
	d := sample(0)
	keep(1, add(tail, d))
	cd := add(sample(1), d)
	keep(2, add(tail, cd))
	b := sample(2)
	keep(3, add(tail, add(b, cd)))
	addTo(tail, add(add(sample(3), b), cd))
	place.move(-4)
	CMPQ(place.sample, fourth)
	JAE(top)
	CMPQ(place.sample, s.before)
	JB(done)

	here(rest)
	s.foldFrom(place, []vector{tail}, func(sample Mem) { addTo(tail, s.gather(sample)) })
	here(done)
}

// weighted writes the twin of slide/weighted.go.
func weighted() {
	s := beginSweep("sweepWeightedAVX2", 1, ")")
	n, unit := s.length(), load(one())
	weights := div(mul(add(n, unit), n), add(unit, unit))
	s.groups(func() {
		plain, ramp := zeros(), zeros()
		s.fold([]vector{ramp}, func(sample Mem) {
			addTo(plain, s.gather(sample))
			addTo(ramp, plain)
		})

		plain, ramp = zeros(), zeros()
		taken, left := zeros(), word("n")
		s.push(1, func(sample Mem, tail []Mem) vector {
			x := s.gather(sample)
			addTo(taken, unit)
			addTo(plain, x)
			addTo(ramp, mul(x, taken))
			sum, whole := add(ramp, tail[0]), label("whole")
			DECQ(left)
			JZ(whole) // the last window has no tail, and 0 times an infinity is not 0
			addTo(sum, mul(sub(n, taken), plain))
			here(whole)
			return div(sum, weights)
		})
	})
	leave()
}
