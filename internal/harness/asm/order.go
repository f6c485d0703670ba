package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tally adds 1 to the integer in each lane of the mask, where that holds -1.
func tally(counts, mask vector) { VPSUBQ(mask, counts, counts) }

// replace writes the twin of slide.replace, with no search and no branch. A key on the
// far side of old stays. Any other becomes the middle one of itself, v and its
// neighbour on the side of v.
func replace() {
	routine("replaceAVX2", "func(keys []float64, old, v float64)")
	first, old, v := base("keys"), number("old"), number("v")
	last := address(element(first, length("keys")).Offset(-5 * floatSize)) // the last five keys
	down := label("down")
	VUCOMISD(lowHalf(old), lowHalf(v))
	JCS(down)

	// Each direction first computes the five keys where it will end, since its loop
	// may overlap them. The key at the very end has no neighbour: v stands in.
	up := func(own vector, above Op, old, v vector) vector {
		return choose(where(own, less, old), own, higher(lower(v, above), own))
	}
	fourUp := func(m Mem) vector { return up(load(m), m.Offset(floatSize), old, v) }
	four := fourUp(at(last))
	end := up(loadOne(at(last).Offset(vectorSize)), lowHalf(v), lowHalf(old), lowHalf(v))
	top := loop("ascend")
	store(fourUp(at(first)), at(first))
	next(first, vectorSize, last, top)
	store(four, at(last))
	VMOVSD(end, at(last).Offset(vectorSize))
	leave()

	here(down)
	fall := func(own vector, below Op, old, v vector) vector {
		return choose(where(own, greater, old), own, lower(higher(v, below), own))
	}
	fourDown := func(m Mem) vector { return fall(load(m.Offset(floatSize)), m, old, v) } // those after m
	four = fourDown(at(first))
	end = fall(loadOne(at(first)), lowHalf(v), lowHalf(old), lowHalf(v))
	top = loop("descend")
	store(fourDown(at(last)), at(last).Offset(floatSize))
	SUBQ(imm(vectorSize), last)
	CMPQ(last, first)
	JA(top)
	store(four, at(first).Offset(floatSize))
	VMOVSD(end, at(first))
	leave()
}

// shortWindows writes the twins of slide/short.go.
func shortWindows() {
	w := beginEights("rankEightsAVX2")
	w.each(func(newest eight) (ranks eight) {
		twice := w.pass(func(half int, count, x vector) {
			tally(count, where(x, less, newest[half]))
			tally(count, where(x, atMost, newest[half]))
		})
		// The last bit of 2⁵¹ is worth a half. So adding a count to its bits, and taking
		// away 2⁵¹ - ½, gives (count + 1)/2.
		for half, count := range twice {
			ranks[half] = sub(apply(VPADDQ, count, constant("halves", 1<<51)), constant("halvesLessOne", 1<<51-0.5))
		}
		return ranks
	})

	w = beginEights("deviationEightsAVX2")
	n, magnitude := asFloats(w.n), load(allButSign())
	w.each(func(newest eight) (deviations eight) {
		sums := w.pass(func(half int, sum, x vector) { addTo(sum, sub(x, newest[half])) })
		means := eight{div(sums[0], n), div(sums[1], n)}
		distances := w.pass(func(half int, sum, x vector) {
			addTo(sum, and(sub(sub(x, newest[half]), means[half]), magnitude))
		})
		for half, sum := range distances {
			mean := div(sum, n)
			deviations[half] = orNaN(where(mean, atMost, most()), mean)
		}
		return deviations
	})
}

// eight holds a number for each of eight neighbouring windows.
type eight [2]vector

// eights is a routine that takes windows of n samples eight at a time.
type eights struct{ samples, out, count, n reg.Register }

func beginEights(name string) eights {
	routine(name, "func(samples, out *float64, count, n int)")
	return eights{word("samples"), word("out"), word("count"), word("n")}
}

// each ends the routine with the loop over all windows.
func (w eights) each(results func(newest eight) eight) {
	top := loop("eight")
	newest := element(w.samples, w.n).Offset(-floatSize)
	for half, v := range results(eight{load(newest), load(newest.Offset(vectorSize))}) {
		store(v, at(w.out).Offset(half*vectorSize))
	}
	ADDQ(imm(eightSize), w.samples)
	ADDQ(imm(eightSize), w.out)
	SUBQ(imm(2*lanes), w.count)
	JNZ(top)
	leave()
}

// pass goes over the windows from their oldest samples to their newest, and returns
// the sums, from 0, to which take has added each.
func (w eights) pass(take func(half int, sum, x vector)) eight {
	sums, i := eight{zeros(), zeros()}, counter()
	top := loop("sample")
	for half, sum := range sums {
		take(half, sum, load(element(w.samples, i).Offset(half*vectorSize)))
	}
	next(i, 1, w.n, top)
	return sums
}
