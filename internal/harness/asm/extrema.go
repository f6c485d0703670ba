package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// extrema writes the twins of slide/extrema.go. A cell is a bounds: the lowest sample,
// and the negative of the highest.
func extrema() {
	scanBounds()
	foldBounds()
	sweepExtreme()
}

const boundsSize = 2 * floatSize

// scanBounds takes one sample at a time, with both its bounds in one register.
func scanBounds() {
	routine("scanBoundsAVX2", "func(total, cells, in, out *float64, count, give int) int")
	state, cells, in, out, count := word("total"), word("cells"), word("in"), word("out"), word("count")
	total, zero := loadApart(at(state), at(state).Offset(floatSize)), cleared(XMM())
	negateSecond := evens(zero, loadTwo(signBit()))
	variants("give", []string{"lowest", "highest", "distance", "both"}, func(variant string) { // a slide.part
		i := counter()
		alignLoop()
		top, done := loop("sample"), label("done")
		x := XMM()
		VMOVDDUP(element(in, i), x)
		VUCOMISD(x, x)
		JPS(done)
		own := xor(add(x, zero), negateSecond) // adding 0 turns -0 into 0
		lowerTo(total, own)
		window := lower(total, at(cells))
		store(own, at(cells))

		if variant != "lowest" {
			window = xor(window, negateSecond)
		}
		switch variant {
		case "lowest":
			VMOVSD(window, element(out, i))
		case "highest":
			VMOVHPD(window, element(out, i))
		case "distance":
			VMOVSD(apply(VSUBSD, swapNeighbours(window), window), element(out, i))
		case "both":
			store(window, at(out))
			ADDQ(imm(boundsSize), out)
		}
		ADDQ(imm(boundsSize), cells)
		next(i, 1, count, top)

		here(done)
		store(total, at(state))
		Store(i, ReturnIndex(0))
		RET()
	})
}

func foldBounds() {
	routine("foldBoundsAVX2", "func(cells []float64)")
	cells, offset, tail := base("cells"), length("cells"), loadTwo(infinity())
	cell, done := at(cells).Idx(offset, 1).Offset(-boundsSize), label("done")
	SHLQ(U8(4), offset) // times boundsSize
	JZ(done)
	top := loop("cell")
	own := loadTwo(cell)
	store(tail, cell)
	lowerTo(tail, own)
	SUBQ(imm(boundsSize), offset)
	JNZ(top)
	here(done)
	RET()
}

// flipIfHighest returns the sign bit if the argument highest is set, and else 0. The
// highest sample is the lowest of the negated ones.
func flipIfHighest() vector {
	sign, v := word("highest"), XMM()
	SHLQ(U8(63), sign)
	VMOVQ(sign, v)
	return broadcast(v)
}

func sweepExtreme() {
	s := beginSweep("sweepExtremeAVX2", 1, ", highest bool)")
	flip, zero := flipIfHighest(), zeros()
	s.groups(func() {
		best := load(infinity())
		take := func(sample Mem) { lowerTo(best, xor(s.gather(sample), flip)) }
		s.fold([]vector{best}, take)

		best = load(infinity())
		s.push(1, func(sample Mem, tail []Mem) vector {
			take(sample)
			return add(xor(lower(best, tail[0]), flip), zero) // adding 0 turns -0 into 0
		})
	})
	leave()
}

// positions writes the twin of slide/arg.go. Places count from the start of the block
// before.
func positions() {
	s := beginSweep("sweepArgAVX2", 1, ", highest bool)")
	flip, n, unit := flipIfHighest(), s.length(), load(one())
	s.groups(func() {
		best, bestPlace, place := load(infinity()), zeros(), load(n)
		take := func(sample Mem, wins relation) {
			x := xor(s.gather(sample), flip)
			VBLENDVPD(where(x, wins, best), place, bestPlace, bestPlace)
			lowerTo(best, x)
		}
		s.fold([]vector{best, bestPlace}, func(sample Mem) {
			VSUBPD(unit, place, place)
			take(sample, less) // an older sample loses a tie
		})

		best, place = load(infinity()), load(n)
		oldest := zeros()
		s.push(2, func(sample Mem, tail []Mem) vector {
			take(sample, atMost)
			addTo(place, unit)
			addTo(oldest, unit)
			return sub(choose(where(best, greater, tail[0]), tail[1], bestPlace), oldest)
		})
	})
	leave()
}
