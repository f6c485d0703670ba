//go:build !purego

#include "textflag.h"

// EIGHT marks X0 if one of the eight values at p is NaN.
#define EIGHT(p) \
	MOVUPD (p), X1;    \
	MOVUPD 16(p), X2;  \
	MOVUPD 32(p), X3;  \
	MOVUPD 48(p), X4;  \
	CMPPD  X2, X1, $3; \
	CMPPD  X4, X3, $3; \
	ORPD   X3, X1;     \
	ORPD   X1, X0

// func anySSE2(values []float64) bool
//
// Callers go through a long input a piece at a time. So this also asks for the
// memory that follows values, which then arrives while they work on this piece.
TEXT ·anySSE2(SB), NOSPLIT, $0-25
	MOVQ  values_base+0(FP), SI
	MOVQ  values_len+8(FP), CX
	LEAQ  -64(SI)(CX*8), DI // the last eight
	XORPD X0, X0

loop:
	PREFETCHT0 (SI)(CX*8)
	EIGHT(SI)
	ADDQ       $64, SI
	CMPQ       SI, DI
	JB         loop

	EIGHT(DI)
	MOVMSKPD X0, AX
	TESTL    AX, AX
	SETNE    ret+24(FP)
	RET
