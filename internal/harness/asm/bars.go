package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of an event.Bar, in bytes. The high follows the open, and the close the low.
const (
	openOffset   = 0
	lowOffset    = 2 * floatSize
	volumeOffset = 4 * floatSize
	barSize      = 5 * floatSize
)

// indicators writes the routines of package ta.
func indicators() {
	trueRange()
	movement()
	balanceOfPower()
	accumulation()
	oscillator()
}

// trueRange writes the twin of ta's trueRange.next.
func trueRange() {
	none := barRoutine("trueRangeFours", "func(closed *float64, in, out []float64) int")
	state := at(word("closed"))
	closed := broadcast(state) // only its first lane counts
	taken := overBars(func(b fourBars, out Mem, stop LabelRef) {
		b.stopAtNaN(b.close, stop)
		before := previous(b.close, closed)
		store(sub(higher(b.high, before), lower(b.low, before)), out)
	})
	VMOVSD(lowHalf(closed), state)
	endColumnRoutine(none, taken)
}

// movement writes the twin of ta's movement.scan.
func movement() {
	none := barRoutine("movementFours", "func(last *float64, in, out, falls []float64) int")
	state, falls := at(word("last")), base("falls")
	high, low := broadcast(state), broadcast(state.Offset(floatSize))
	zero := zeros()
	taken := overBars(func(b fourBars, out Mem, stop LabelRef) {
		jumpIfAny(where(b.low, unordered, b.high), stop)
		up, down := sub(b.high, previous(b.high, high)), sub(previous(b.low, low), b.low)
		store(and(and(where(up, greater, down), where(up, greater, zero)), up), out)
		store(and(and(where(down, greater, up), where(down, greater, zero)), down), element(falls, out.Index))
	})
	VMOVSD(lowHalf(high), state)
	VMOVSD(lowHalf(low), state.Offset(floatSize))
	endColumnRoutine(none, taken)
}

// previous gives the number before each lane of x. The first lane of carried has the
// one before them all, and gets the last of x.
func previous(x, carried vector) vector {
	rotated := permute(x, 3, 0, 1, 2)
	before := blend(rotated, carried, 0b0001)
	VMOVAPD(rotated, carried)
	return before
}

// balanceOfPower writes the twin of ta's bop.Scan.
func balanceOfPower() {
	none := barRoutine("bopFours", "func(in, out []float64) int")
	undefined := load(nan())
	endColumnRoutine(none, overBars(func(b fourBars, out Mem, stop LabelRef) {
		b.stopAtNaN(b.open, stop)
		balance := div(sub(b.close, b.open), sub(b.high, b.low))
		store(choose(b.hasRange(), balance, undefined), out)
	}))
}

// accumulation writes the twin of ta's ad.with. It adds 0 for a bar with no range,
// which changes nothing, as the total is never -0.
func accumulation() {
	none := barRoutine("adFours", "func(total *float64, in, out []float64) int")
	state := at(word("total"))
	total := loadOne(state)
	taken := overBars(func(b fourBars, out Mem, stop LabelRef) {
		for k, x := range b.flows(stop) {
			VADDSD(x, total, total)
			VMOVSD(total, out.Offset(k*floatSize))
		}
	})
	VMOVSD(total, state)
	endColumnRoutine(none, taken)
}

// oscillator writes the twin of ta's adosc.Scan, for averages that have started. The two
// share a register, and wait for their last values while the next bars are fetched.
func oscillator() {
	none := barRoutine("adoscFours", "func(state *float64, in, out []float64) int")
	state := at(word("state")) // the two factors, the two averages, and the total
	factors, averages, total := loadTwo(state), loadTwo(state.Offset(2*floatSize)), loadOne(state.Offset(4*floatSize))
	taken := overBars(func(b fourBars, out Mem, stop LabelRef) {
		for k, x := range b.flows(stop) {
			VADDSD(x, total, total)
			addTo(averages, mul(sub(evens(total, total), averages), factors))
			VMOVSD(sub(averages, swapNeighbours(averages)), out.Offset(k*floatSize))
		}
	})
	store(averages, state.Offset(2*floatSize))
	VMOVSD(total, state.Offset(4*floatSize))
	endColumnRoutine(none, taken)
}

// flows returns what each bar adds to the accumulation line, in the first lane of a
// register of its own. It jumps at a NaN.
func (b fourBars) flows(stop LabelRef) []vector {
	volume := b.volumes()
	b.stopAtNaN(volume, stop)
	place := div(sub(sub(b.close, b.low), sub(b.high, b.close)), sub(b.high, b.low))
	flow := and(mul(place, volume), b.hasRange())
	swapped := swapNeighbours(flow)
	return []vector{lowHalf(flow), lowHalf(swapped), highHalf(flow), highHalf(swapped)}
}

// barRoutine begins a routine that jumps to none unless the processor has AVX2.
func barRoutine(name, signature string) (none LabelRef) {
	routine(name, signature)
	return requireAVX2()
}

// overBars writes a loop that takes the bars of the argument in four at a time, and
// returns how many were taken. body gets the place of their results, and may jump to stop.
func overBars(body func(b fourBars, out Mem, stop LabelRef)) reg.Register {
	in, out := base("in"), base("out")
	return inFours(length("in"), func(i reg.Register, stop LabelRef) {
		fetchAhead(in, element(out, i))
		body(loadBars(at(in)), element(out, i), stop)
		ADDQ(imm(lanes*barSize), in)
	})
}

// fetchAhead asks for the bars that come soon, and the place of their results. It also
// touches a page far ahead: Go's heap has small pages, and to find one stalls the loop.
func fetchAhead(in reg.Register, out Mem) {
	const cacheLine, page = 64, 4096
	for offset := 0; offset < lanes*barSize; offset += cacheLine {
		PREFETCHT0(at(in).Offset(64*barSize + offset))
	}
	far := address(at(in).Offset(8 * page))
	ANDQ(imm(-page), far)
	PREFETCHT1(at(far))
	PREFETCHT0(out.Offset(page / 2))
}

// fourBars has a bar in each lane.
type fourBars struct {
	first                  Mem
	open, high, low, close vector
}

func loadBars(first Mem) fourBars {
	neighbours := func(offset int) (vector, vector) {
		of := func(bar int) Mem { return first.Offset(bar*barSize + offset) }
		even, odd := joinHalves(loadTwo(of(0)), of(2)), joinHalves(loadTwo(of(1)), of(3))
		return evens(even, odd), odds(even, odd)
	}
	b := fourBars{first: first}
	b.open, b.high = neighbours(openOffset)
	b.low, b.close = neighbours(lowOffset)
	return b
}

func (b fourBars) volumes() vector {
	of := func(bar int) Mem { return b.first.Offset(bar*barSize + volumeOffset) }
	return joinHalves(loadApart(of(0), of(1)), loadApart(of(2), of(3)))
}

func (b fourBars) hasRange() vector { return where(b.high, greater, b.low) }

// stopAtNaN jumps if a high, a low, a close or a lane of other is NaN.
func (b fourBars) stopAtNaN(other vector, stop LabelRef) {
	jumpIfAny(or(where(b.low, unordered, b.high), where(b.close, unordered, other)), stop)
}
