//go:build !purego

#include "textflag.h"

// BEGIN rounds the length in CX down to fours, and jumps to none if there are
// none, or if the processor lacks AVX2. AX counts the bars taken.
#define BEGIN \
	XORL AX, AX;          \
	CMPB ·vector(SB), $0; \
	JEQ  none;            \
	ANDQ $~3, CX;         \
	JZ   none

// PRICES loads the opens, highs, lows and closes of four bars into Y0 to Y3.
#define PRICES \
	PREFETCHT0  1280(SI);            \
	PREFETCHT0  1344(SI);            \
	PREFETCHT0  1408(SI);            \
	VMOVUPD     (SI), X1;            \
	VMOVUPD     40(SI), X4;          \
	VINSERTF128 $1, 80(SI), Y1, Y1;  \
	VINSERTF128 $1, 120(SI), Y4, Y4; \
	VUNPCKLPD   Y4, Y1, Y0;          \
	VUNPCKHPD   Y4, Y1, Y1;          \
	VMOVUPD     16(SI), X3;          \
	VMOVUPD     56(SI), X4;          \
	VINSERTF128 $1, 96(SI), Y3, Y3;  \
	VINSERTF128 $1, 136(SI), Y4, Y4; \
	VUNPCKLPD   Y4, Y3, Y2;          \
	VUNPCKHPD   Y4, Y3, Y3

// REQUIRE jumps to done if a high, a low, a close or one of other is NaN.
#define REQUIRE(other) \
	VCMPPD    $3, Y1, Y2, Y4;    \
	VCMPPD    $3, other, Y3, Y5; \
	VORPD     Y4, Y5, Y4;        \
	VMOVMSKPD Y4, DX;            \
	TESTL     DX, DX;            \
	JNZ       done

#define NEXT \
	ADDQ $160, SI; \
	ADDQ $4, AX;   \
	CMPQ AX, CX;   \
	JB   loop

// func trueRangeFours(closed *float64, in []event.Bar, out []float64) int
TEXT ·trueRangeFours(SB), NOSPLIT, $0-64
	MOVQ   closed+0(FP), BX
	MOVQ   in_base+8(FP), SI
	MOVQ   in_len+16(FP), CX
	MOVQ   out_base+32(FP), DI
	BEGIN
	VMOVSD (BX), X6

loop:
	PRICES
	REQUIRE(Y3)
	VPERMPD  $0x93, Y3, Y3  // closes 3, 0, 1, 2
	VBLENDPD $1, Y6, Y3, Y4 // the close before each bar
	VMOVAPD  Y3, Y6
	VMAXPD   Y4, Y1, Y1     // both keep that close if it is NaN
	VMINPD   Y4, Y2, Y2
	VSUBPD   Y2, Y1, Y1
	VMOVUPD  Y1, (DI)(AX*8)
	NEXT

done:
	VMOVSD X6, (BX)
	VZEROUPPER

none:
	MOVQ AX, ret+56(FP)
	RET

// func bopFours(in []event.Bar, out []float64) int
TEXT ·bopFours(SB), NOSPLIT, $0-56
	MOVQ         in_base+0(FP), SI
	MOVQ         in_len+8(FP), CX
	MOVQ         out_base+24(FP), DI
	BEGIN
	VBROADCASTSD nan<>(SB), Y6

loop:
	PRICES
	REQUIRE(Y0)
	VCMPPD    $14, Y2, Y1, Y4 // the high is above the low
	VSUBPD    Y0, Y3, Y0
	VSUBPD    Y2, Y1, Y1
	VDIVPD    Y1, Y0, Y0
	VBLENDVPD Y4, Y0, Y6, Y0
	VMOVUPD   Y0, (DI)(AX*8)
	NEXT

done:
	VZEROUPPER

none:
	MOVQ AX, ret+48(FP)
	RET

DATA nan<>(SB)/8, $0x7ff8000000000001
GLOBL nan<>(SB), RODATA|NOPTR, $8

// TOTAL adds the first number in x to the line, which is result i of the four.
#define TOTAL(x, i) \
	VADDSD x, X6, X6; \
	VMOVSD X6, (8*i)(DI)(AX*8)

// func adFours(total *float64, in []event.Bar, out []float64) int
TEXT ·adFours(SB), NOSPLIT, $0-64
	MOVQ   total+0(FP), BX
	MOVQ   in_base+8(FP), SI
	MOVQ   in_len+16(FP), CX
	MOVQ   out_base+32(FP), DI
	BEGIN
	VMOVSD (BX), X6

loop:
	PRICES
	VMOVSD       32(SI), X0
	VMOVHPD      72(SI), X0, X0
	VMOVSD       112(SI), X4
	VMOVHPD      152(SI), X4, X4
	VINSERTF128  $1, X4, Y0, Y0  // the volumes
	REQUIRE(Y0)
	VCMPPD       $14, Y2, Y1, Y4 // the high is above the low
	VSUBPD       Y2, Y3, Y5
	VSUBPD       Y3, Y1, Y3
	VSUBPD       Y3, Y5, Y5
	VSUBPD       Y2, Y1, Y1
	VDIVPD       Y1, Y5, Y5
	VMULPD       Y0, Y5, Y0
	VANDPD       Y4, Y0, Y0
	VPERMILPD    $5, Y0, Y1
	VEXTRACTF128 $1, Y0, X2
	VEXTRACTF128 $1, Y1, X3
	TOTAL(X0, 0)
	TOTAL(X1, 1)
	TOTAL(X2, 2)
	TOTAL(X3, 3)
	NEXT

done:
	VMOVSD X6, (BX)
	VZEROUPPER

none:
	MOVQ AX, ret+56(FP)
	RET
