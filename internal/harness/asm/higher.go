package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// higherMoments writes the twins of slide's Skew.Scan and Kurt.Scan.
func higherMoments() {
	scanHigher("scanSkewAVX2", func(m2, m3, _, n vector) vector {
		root := sqrt(mul(sub(n, one()), n))
		return soundRatio(mul(m3, root), mul(mul(sub(n, whole(2)), m2), sqrt(m2)))
	})
	scanHigher("scanKurtAVX2", func(m2, _, m4, n vector) vector {
		fewer := sub(n, one())
		excess := sub(mul(add(n, one()), soundRatio(m4, mul(m2, m2))), mul(fewer, whole(3)))
		return soundRatio(mul(excess, fewer), mul(sub(n, whole(2)), sub(n, whole(3))))
	})
}

// scanHigher writes a routine that gives a result of each window's central moments. A
// register holds the four powers of one sample while they are summed, and otherwise one
// power of four samples.
func scanHigher(name string, result func(m2, m3, m4, n vector) vector) {
	routine(name, "func(b, cells, in, out, n *float64, count int) int")
	block, cells, in, out, sizes := at(word("b")), word("cells"), word("in"), word("out"), word("n")
	pivot, total := broadcast(block), load(block.Offset(floatSize))
	taken := inFours(word("count"), func(i reg.Register, stop LabelRef) {
		x := load(element(in, i))
		jumpIfAny(isNaN(x), stop)
		d := sub(x, pivot)
		dd := mul(d, d)
		var windows [lanes]vector
		for k, powers := range transposed([lanes]vector{d, dd, mul(dd, d), mul(dd, dd)}) {
			cell := at(cells).Offset(k * vectorSize)
			addTo(total, powers)
			windows[k] = add(total, cell)
			VMOVSD(loadOne(element(in, i).Offset(k*floatSize)), cell)
		}
		ADDQ(imm(lanes*vectorSize), cells)

		sums, n := transposed(windows), load(element(sizes, i))
		per := div(load(one()), n)
		mean := mul(sums[0], per)
		mm := mul(mean, mean)
		m2 := sub(mul(sums[1], per), mm)
		m3 := sub(mul(sums[2], per), mul(mean, add(mul(m2, whole(3)), mm)))
		m4 := sub(sub(mul(sums[3], per), mul(mul(mean, whole(4)), m3)), mul(mm, add(mul(m2, whole(6)), mm)))
		store(result(m2, m3, m4, n), element(out, i))
	})
	store(total, block.Offset(floatSize))
	give(taken)
}
