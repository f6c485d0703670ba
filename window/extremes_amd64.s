//go:build !purego

#include "textflag.h"

// TAKE folds two values into a low and a high. Given a NaN, MINPD and MAXPD
// return their source operand, which here is the extreme so far.
#define TAKE(values, low, high) \
	MOVUPD values, X8 \
	MOVAPD X8, X9     \
	MINPD  low, X8    \
	MAXPD  high, X9   \
	MOVAPD X8, low    \
	MOVAPD X9, high

// FOLD leaves the extreme of the eight numbers in a, b, c and d in a.
#define FOLD(packed, scalar, a, b, c, d) \
	packed  b, a \
	packed  d, c \
	packed  c, a \
	MOVHLPS a, b \
	scalar  b, a

// func extremesSSE2(values []float64) (low, high float64)
TEXT ·extremesSSE2(SB), NOSPLIT, $0-40
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	LEAQ -64(SI)(CX*8), DI     // the last eight, which may overlap those before

	MOVSD    (SI), X0
	UNPCKLPD X0, X0
	MOVAPD   X0, X1
	MOVAPD   X0, X2
	MOVAPD   X0, X3
	MOVAPD   X0, X4
	MOVAPD   X0, X5
	MOVAPD   X0, X6
	MOVAPD   X0, X7

eight:
	PREFETCHT0 2048(SI) // the next bars lie there, often not yet in the cache
	TAKE(0(SI), X0, X4)
	TAKE(16(SI), X1, X5)
	TAKE(32(SI), X2, X6)
	TAKE(48(SI), X3, X7)
	CMPQ    SI, DI
	JEQ     done
	ADDQ    $64, SI
	CMPQ    SI, DI
	CMOVQHI DI, SI
	JMP     eight

done:
	FOLD(MINPD, MINSD, X0, X1, X2, X3)
	FOLD(MAXPD, MAXSD, X4, X5, X6, X7)
	MOVSD X0, low+24(FP)
	MOVSD X4, high+32(FP)
	RET
