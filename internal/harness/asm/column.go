package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// columns writes the routines of package column.
func columns() {
	ofTwoColumns("subtractFours", "a", "b", func(a vector, b Mem, _ LabelRef) vector { return sub(a, b) })
	ofTwoColumns("distanceFours", "a", "b", func(a vector, b Mem, _ LabelRef) vector { return abs(sub(a, b)) })
	ofTwoColumns("changeFours", "now", "then", func(now vector, then Mem, stop LabelRef) vector {
		change := sub(now, then)
		jumpIfAny(isNaN(sub(change, change)), stop) // unless it is finite
		return div(change, then)
	})
	ofTwoColumns("logChangeFours", "now", "then", logChange)
	ofTwoColumns("percentFours", "part", "whole", func(part vector, whole Mem, _ LabelRef) vector {
		percent := mul(div(part, whole), constant("hundred", 100))
		return choose(where(zeros(), equal, whole), nan(), percent)
	})

	none := columnRoutine("clipFours", "func(in, out []float64, lower, upper float64) int")
	low, high := number("lower"), number("upper")
	ofOneColumn(none, "in", "out", func(x Mem) vector { return lower(high, higher(low, x)) })

	none = columnRoutine("fillFours", "func(in, out []float64, with float64) int")
	with := number("with")
	ofOneColumn(none, "in", "out", func(from Mem) vector {
		x := load(from)
		return choose(isNaN(x), with, x)
	})

	none = columnRoutine("rootFours", "func(x []float64) int")
	ofOneColumn(none, "x", "x", func(x Mem) vector { return sqrt(load(x)) })
}

// logChange is the series of column.LogChange.
func logChange(now vector, then Mem, stop LabelRef) vector {
	r := div(sub(now, then), then)
	jumpIfAny(where(abs(r), greaterOrNaN, broadcast(variable("smallChange"))), stop)
	rr := mul(r, r)
	r4 := mul(rr, rr)
	coefficient := func(k int) vector { return broadcast(variable("logSeries").Offset(k * floatSize)) }
	pair := func(k int) vector { return add(mul(coefficient(k+1), r), coefficient(k)) }
	low := add(pair(0), mul(pair(2), rr))
	middle := add(pair(4), mul(pair(6), rr))
	high := pair(8)
	return add(r, mul(add(low, mul(add(middle, mul(high, r4)), r4)), rr))
}

// variable is one of the Go package's.
func variable(name string) Mem { return NewDataAddr(Symbol{Name: "·" + name}, 0) }

// requireAVX2 jumps to a new label unless the processor has AVX2.
func requireAVX2() (none LabelRef) {
	none = label("none")
	CMPB(variable("vector"), U8(0))
	JEQ(none)
	return none
}

// columnRoutine begins a routine that jumps to none unless the processor has AVX2, and
// the first column four numbers.
func columnRoutine(name, signature string) (none LabelRef) {
	routine(name, signature)
	none = requireAVX2()
	CMPQ(Load(ParamIndex(0).Len(), GP64()), imm(lanes))
	JB(none)
	return none
}

// endColumnRoutine returns how many numbers were taken.
func endColumnRoutine(none LabelRef, taken reg.Register) {
	give(taken)
	here(none)
	Store(counter(), ReturnIndex(0))
	RET()
}

// ofOneColumn ends a routine that gives f of each number.
func ofOneColumn(none LabelRef, from, to string, f func(x Mem) vector) {
	in, out := base(from), base(to)
	endColumnRoutine(none, inFours(length(from), func(i reg.Register, _ LabelRef) {
		store(f(element(in, i)), element(out, i))
	}))
}

// ofTwoColumns writes a routine that gives f of the numbers of two columns, until f
// jumps to stop.
func ofTwoColumns(name, first, second string, f func(a vector, b Mem, stop LabelRef) vector) {
	none := columnRoutine(name, "func("+first+", "+second+", out []float64) int")
	a, b, out := base(first), base(second), base("out")
	endColumnRoutine(none, inFours(length(first), func(i reg.Register, stop LabelRef) {
		store(f(load(element(a, i)), element(b, i), stop), element(out, i))
	}))
}
