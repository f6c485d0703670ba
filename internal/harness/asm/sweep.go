package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweep is a routine that does its kernel's Fold and Push, word for word, on a group of
// four blocks at once: lane k holds the k-th. See the sweeper of package slide.
type sweep struct {
	width      int          // the numbers in a sample
	in, out    strides      // from a block to the next
	before     reg.Register // the block before the group
	results    reg.Register // the group's first
	lastBefore reg.Register // before for the last group, which may overlap the one before it
	tails      reg.Register // the first, aligned
}

// strides holds the bytes in one block, and in three.
type strides struct{ one, three reg.Register }

func stridesOf(one reg.Register) strides {
	return strides{one, address(Mem{Base: one, Index: one, Scale: 2})}
}

// lanes returns what m is in each block of a group.
func (s strides) lanes(m Mem) [lanes]Mem {
	return [lanes]Mem{m, m.Idx(s.one, 1), m.Idx(s.one, 2), m.Idx(s.three, 1)}
}

// beginSweep begins a sweep of samples of one number, or of two. more is the rest of its
// signature.
func beginSweep(name string, width int, more string) *sweep {
	routine(name, "func(in, out, tails *float64, n, count int"+more)
	s := &sweep{width: width, before: word("in"), results: word("out"), tails: word("tails")}
	ADDQ(imm(vectorSize-1), s.tails)
	ANDQ(imm(-vectorSize), s.tails)

	s.out = stridesOf(times(word("n"), floatSize))
	s.in = s.out
	if width > 1 {
		s.in = stridesOf(times(s.out.one, width))
	}
	s.lastBefore = times(word("count"), width*floatSize)
	ADDQ(s.before, s.lastBefore)
	SUBQ(s.in.three, s.lastBefore)
	SUBQ(s.in.one, s.lastBefore)
	return s
}

func times(r reg.Register, factor int) reg.Register {
	product := GP64()
	IMUL3Q(imm(factor), r, product)
	return product
}

// length returns the window's length in every lane.
func (s *sweep) length() vector { return asFloats(word("n")) }

// gather loads the sample at m of each block.
func (s *sweep) gather(m Mem) vector {
	each := s.in.lanes(m)
	return joinHalves(loadApart(each[0], each[1]), loadApart(each[2], each[3]))
}

// gatherPairs is gather for samples of two numbers.
func (s *sweep) gatherPairs(m Mem) (x, y vector) {
	each := s.in.lanes(m)
	even, odd := joinHalves(loadTwo(each[0]), each[2]), joinHalves(loadTwo(each[1]), each[3])
	return evens(even, odd), odds(even, odd)
}

// first is the first sample of the group, and so its pivot.
func (s *sweep) first() reg.Register { return address(at(s.before).Idx(s.in.one, 1)) }

// groups writes the loop over all groups.
func (s *sweep) groups(body func()) {
	top, done := loop("group"), label("done")
	body()
	step := clone(s.lastBefore)
	SUBQ(s.before, step)
	JZ(done)
	whole := address(at(s.in.three).Idx(s.in.one, 1))
	CMPQ(step, whole)
	CMOVQGT(whole, step)
	ADDQ(step, s.before)
	if s.width == 2 {
		SHRQ(U8(1), step)
	}
	ADDQ(step, s.results)
	JMP(top)
	here(done)
}

// cursor is the place of a pass in the first block of a group.
type cursor struct {
	sample, tail         reg.Register
	sampleSize, tailSize int
}

// lastOfBefore returns the start of the backward pass, for tails of that many vectors.
func (s *sweep) lastOfBefore(vectors int) cursor {
	c := cursor{s.first(), times(s.out.one, vectors*lanes), s.width * floatSize, vectors * vectorSize}
	ADDQ(s.tails, c.tail)
	c.move(-1)
	return c
}

// move goes on by n samples.
func (c cursor) move(n int) {
	ADDQ(imm(n*c.sampleSize), c.sample)
	ADDQ(imm(n*c.tailSize), c.tail)
}

// fold writes the backward pass over the blocks before. For each sample it stores the
// aggregate, which is then that of the samples after it, and has take add the sample.
func (s *sweep) fold(aggregate []vector, take func(sample Mem)) {
	s.foldFrom(s.lastOfBefore(len(aggregate)), aggregate, take)
}

func (s *sweep) foldFrom(c cursor, aggregate []vector, take func(sample Mem)) {
	top := loop("fold")
	for k, v := range aggregate {
		store(v, at(c.tail).Offset(k*vectorSize))
	}
	take(at(c.sample))
	c.move(-1)
	CMPQ(c.sample, s.before)
	JAE(top)
}

// push writes the forward pass. result gets each sample, and the vectors that fold stored
// for the rest of its window.
func (s *sweep) push(vectors int, result func(sample Mem, tail []Mem) vector) {
	c := cursor{s.first(), clone(s.tails), s.width * floatSize, vectors * vectorSize}
	out, end := clone(s.results), address(at(s.results).Idx(s.out.one, 1))
	tail := make([]Mem, vectors)
	for k := range tail {
		tail[k] = at(c.tail).Offset(k * vectorSize)
	}

	top := loop("push")
	v := result(at(c.sample), tail)
	low, high, each := lowHalf(v), highHalf(v), s.out.lanes(at(out))
	VMOVSD(low, each[0])
	VMOVHPD(low, each[1])
	VMOVSD(high, each[2])
	VMOVHPD(high, each[3])
	c.move(1)
	next(out, floatSize, end, top)
}
