package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These two routines use only SSE2, which every amd64 has. Each takes eight values at
// a time, two to a register, and its last eight may overlap those before.

const (
	twoSize   = 2 * floatSize
	eightSize = 8 * floatSize
)

// copyOfTwo returns a new register with two values.
func copyOfTwo(from Op) vector {
	v := XMM()
	MOVUPD(from, v)
	return v
}

// anyNaN writes the twin of nan.anyPortable.
func anyNaN() {
	routine("anySSE2", "func(values []float64) bool")
	values, n := base("values"), length("values")
	last := address(element(values, n).Offset(-eightSize))
	found := XMM()
	XORPD(found, found)
	markFour := func(m Mem) vector {
		mask := copyOfTwo(m)
		CMPPD(copyOfTwo(m.Offset(twoSize)), mask, U8(unordered))
		return mask
	}
	markEight := func(m Mem) {
		mask := markFour(m)
		ORPD(markFour(m.Offset(2*twoSize)), mask)
		ORPD(mask, found)
	}

	top := loop("eight")
	// Callers go through a long input a piece at a time. So this also asks for the
	// memory that follows values, which then arrives while they work on this piece.
	PREFETCHT0(element(values, n))
	markEight(at(values))
	next(values, eightSize, last, top)
	markEight(at(last))

	bits, result := GP32(), GP8()
	MOVMSKPD(found, bits)
	TESTL(bits, bits)
	SETNE(result)
	Store(result, ReturnIndex(0))
	RET()
}

// extremes writes the twin of window.extremesPortable.
func extremes() {
	routine("extremesSSE2", "func(values []float64) (low, high float64)")
	values := base("values")
	last := address(element(values, length("values")).Offset(-eightSize))
	first := XMM()
	MOVSD(at(values), first)
	UNPCKLPD(first, first)
	var lows, highs [4]vector
	for k := range lows {
		lows[k], highs[k] = copyOfTwo(first), copyOfTwo(first)
	}

	top, done := loop("eight"), label("done")
	PREFETCHT0(at(values).Offset(2048)) // the next bars lie there, often not yet in the cache
	for k := range lows {
		// Given a NaN, MINPD and MAXPD return their source, which is the extreme so far.
		low := copyOfTwo(at(values).Offset(k * twoSize))
		high := copyOfTwo(low)
		MINPD(lows[k], low)
		MAXPD(highs[k], high)
		MOVAPD(low, lows[k])
		MOVAPD(high, highs[k])
	}
	CMPQ(values, last)
	JEQ(done)
	ADDQ(imm(eightSize), values)
	CMPQ(values, last)
	CMOVQHI(last, values)
	JMP(top)

	here(done)
	Store(extremeOfEight(MINPD, lows), Return("low"))
	Store(extremeOfEight(MAXPD, highs), Return("high"))
	RET()
}

// extremeOfEight returns a register with the extreme of all lanes in its first.
func extremeOfEight(keep func(from, into Op), v [4]vector) vector {
	keep(v[1], v[0])
	keep(v[3], v[2])
	keep(v[2], v[0])
	MOVHLPS(v[0], v[1])
	keep(v[1], v[0])
	return v[0]
}
