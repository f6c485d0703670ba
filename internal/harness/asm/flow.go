package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes, in bytes but for lanes.
const (
	lanes      = 4
	floatSize  = 8
	vectorSize = lanes * floatSize
)

// routine begins a function. In its signature, a pointer or a slice of any type is
// written as one of float64.
func routine(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	clear(labels)
}

// word loads an argument that is an integer, a bool or a pointer.
func word(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// base and length load the parts of an argument that is a slice.
func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// number loads an argument that is a float64 into every lane.
func number(name string) vector {
	argument, err := Param(name).Resolve()
	check(err)
	return broadcast(argument.Addr)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// at is the memory that a register points to, and element is float64 i from there.
func at(pointer reg.Register) Mem         { return Mem{Base: pointer} }
func element(pointer, i reg.Register) Mem { return Mem{Base: pointer, Index: i, Scale: floatSize} }

// address returns a new register that points to m.
func address(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

// clone returns a new register with the value of r.
func clone(r reg.Register) reg.GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

// counter returns a new register that holds 0.
func counter() reg.GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

// imm is a constant operand, which may be negative.
func imm(n int) Constant { return I32(n) }

// labels counts the labels of each name in the current routine.
var labels = map[string]int{}

// label returns a new label, to be put in place with [here].
func label(name string) LabelRef {
	labels[name]++
	if n := labels[name]; n > 1 {
		name = fmt.Sprint(name, n)
	}
	return LabelRef(name)
}

func here(l LabelRef) { Label(string(l)) }

// loop puts a new label here.
func loop(name string) LabelRef {
	l := label(name)
	here(l)
	return l
}

// alignLoop makes what follows begin at a multiple of 32 bytes, which a very short loop
// is faster for. It must not come right after a label: the assembler would never finish.
func alignLoop() { Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{imm(32)}}) }

// next adds step to i, and goes to top while that is below end.
func next(i reg.Register, step int, end Op, top LabelRef) {
	ADDQ(imm(step), i)
	CMPQ(i, end)
	JB(top)
}

// variants writes body once for each of the names, which stand for the values 0, 1
// and so on of an argument, and runs the one that the argument asks for. So no loop
// has to test the argument. body must end in a return.
func variants(argument string, names []string, body func(name string)) {
	value := word(argument)
	starts := make([]LabelRef, len(names))
	for i, name := range names {
		starts[i] = label(name)
		if i > 0 {
			CMPQ(value, imm(i))
			JEQ(starts[i])
		}
	}
	for i, name := range names {
		here(starts[i])
		body(name)
	}
}

// leave returns from a routine that has used whole vectors.
func leave() {
	VZEROUPPER()
	RET()
}

// inFours writes a loop that takes count numbers four at a time. body gets the position
// of the first of them, and may jump to stop. inFours returns how many were taken.
func inFours(count reg.Register, body func(i reg.Register, stop LabelRef)) reg.Register {
	i, done := counter(), label("done")
	ANDQ(imm(-lanes), count)
	JZ(done)
	top := loop("four")
	body(i, done)
	next(i, lanes, count, top)
	here(done)
	return i
}

// give returns a result from a routine that has used whole vectors.
func give(result reg.Register) {
	Store(result, ReturnIndex(0))
	leave()
}
