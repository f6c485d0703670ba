//go:build !purego

#include "textflag.h"

// BEGIN rounds the length in CX down to fours, and jumps to none if there are
// none, or if the processor lacks AVX2. AX counts the numbers taken.
#define BEGIN \
	XORL AX, AX;           \
	CMPB ·vector(SB), $0;  \
	JEQ  none;             \
	ANDQ $~3, CX;          \
	JZ   none

// NEXT stores Y0 and goes on.
#define NEXT \
	VMOVUPD Y0, (DI)(AX*8); \
	ADDQ    $4, AX;         \
	CMPQ    AX, CX;         \
	JB      loop

// func subtractFours(a, b, out []float64) int
TEXT ·subtractFours(SB), NOSPLIT, $0-80
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), BX
	MOVQ out_base+48(FP), DI
	BEGIN

loop:
	VMOVUPD (SI)(AX*8), Y0
	VSUBPD  (BX)(AX*8), Y0, Y0
	NEXT
	VZEROUPPER

none:
	MOVQ AX, ret+72(FP)
	RET

// func changeFours(now, then, out []float64) int
TEXT ·changeFours(SB), NOSPLIT, $0-80
	MOVQ now_base+0(FP), SI
	MOVQ now_len+8(FP), CX
	MOVQ then_base+24(FP), BX
	MOVQ out_base+48(FP), DI
	BEGIN

loop:
	VMOVUPD   (SI)(AX*8), Y0
	VSUBPD    (BX)(AX*8), Y0, Y0
	VSUBPD    Y0, Y0, Y1     // NaN unless finite
	VCMPPD    $3, Y1, Y1, Y1
	VMOVMSKPD Y1, DX
	TESTL     DX, DX
	JNZ       done
	VDIVPD    (BX)(AX*8), Y0, Y0
	NEXT

done:
	VZEROUPPER

none:
	MOVQ AX, ret+72(FP)
	RET

// func percentFours(part, whole, out []float64) int
TEXT ·percentFours(SB), NOSPLIT, $0-80
	MOVQ         part_base+0(FP), SI
	MOVQ         part_len+8(FP), CX
	MOVQ         whole_base+24(FP), BX
	MOVQ         out_base+48(FP), DI
	BEGIN
	VBROADCASTSD hundred<>(SB), Y2
	VBROADCASTSD ·nan(SB), Y3
	VXORPD       Y4, Y4, Y4

loop:
	VMOVUPD   (SI)(AX*8), Y0
	VDIVPD    (BX)(AX*8), Y0, Y0
	VMULPD    Y2, Y0, Y0
	VCMPPD    $0, (BX)(AX*8), Y4, Y1 // equal
	VBLENDVPD Y1, Y3, Y0, Y0
	NEXT
	VZEROUPPER

none:
	MOVQ AX, ret+72(FP)
	RET

// func clipFours(in, out []float64, lower, upper float64) int
TEXT ·clipFours(SB), NOSPLIT, $0-72
	MOVQ         in_base+0(FP), SI
	MOVQ         in_len+8(FP), CX
	MOVQ         out_base+24(FP), DI
	BEGIN
	VBROADCASTSD lower+48(FP), Y1
	VBROADCASTSD upper+56(FP), Y2

loop:
	VMAXPD (SI)(AX*8), Y1, Y0 // both keep the sample on a tie or a NaN
	VMINPD Y0, Y2, Y0
	NEXT
	VZEROUPPER

none:
	MOVQ AX, ret+64(FP)
	RET

// func fillFours(in, out []float64, with float64) int
TEXT ·fillFours(SB), NOSPLIT, $0-64
	MOVQ         in_base+0(FP), SI
	MOVQ         in_len+8(FP), CX
	MOVQ         out_base+24(FP), DI
	BEGIN
	VBROADCASTSD with+48(FP), Y2

loop:
	VMOVUPD   (SI)(AX*8), Y0
	VCMPPD    $3, Y0, Y0, Y1 // unordered: NaN
	VBLENDVPD Y1, Y2, Y0, Y0
	NEXT
	VZEROUPPER

none:
	MOVQ AX, ret+56(FP)
	RET

// func distanceFours(a, b, out []float64) int
TEXT ·distanceFours(SB), NOSPLIT, $0-80
	MOVQ     a_base+0(FP), SI
	MOVQ     a_len+8(FP), CX
	MOVQ     b_base+24(FP), BX
	MOVQ     out_base+48(FP), DI
	BEGIN
	VPCMPEQQ Y1, Y1, Y1
	VPSRLQ   $1, Y1, Y1 // all but the sign

loop:
	VMOVUPD (SI)(AX*8), Y0
	VSUBPD  (BX)(AX*8), Y0, Y0
	VANDPD  Y1, Y0, Y0
	NEXT
	VZEROUPPER

none:
	MOVQ AX, ret+72(FP)
	RET

// func rootFours(x []float64) int
TEXT ·rootFours(SB), NOSPLIT, $0-32
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	BEGIN

loop:
	VSQRTPD (DI)(AX*8), Y0
	NEXT
	VZEROUPPER

none:
	MOVQ AX, ret+24(FP)
	RET

// PAIR gives the terms k and k+1 of the series, for r in Y0.
#define PAIR(k, sum) \
	VBROADCASTSD ·logSeries+(8*k+8)(SB), sum; \
	VBROADCASTSD ·logSeries+(8*k)(SB), Y1;    \
	VMULPD       Y0, sum, sum;                \
	VADDPD       Y1, sum, sum

// NEST adds factor times inner to sum.
#define NEST(factor, inner, sum) \
	VMULPD factor, inner, inner; \
	VADDPD inner, sum, sum

// func logChangeFours(now, then, out []float64) int
TEXT ·logChangeFours(SB), NOSPLIT, $0-80
	MOVQ         now_base+0(FP), SI
	MOVQ         now_len+8(FP), CX
	MOVQ         then_base+24(FP), BX
	MOVQ         out_base+48(FP), DI
	BEGIN
	VBROADCASTSD ·smallChange(SB), Y8
	VPCMPEQQ     Y9, Y9, Y9
	VPSRLQ       $1, Y9, Y9 // all but the sign

loop:
	VMOVUPD   (SI)(AX*8), Y0
	VSUBPD    (BX)(AX*8), Y0, Y0
	VDIVPD    (BX)(AX*8), Y0, Y0
	VANDPD    Y9, Y0, Y1
	VCMPPD    $6, Y8, Y1, Y1 // greater, or NaN
	VMOVMSKPD Y1, DX
	TESTL     DX, DX
	JNZ       done
	VMULPD    Y0, Y0, Y2     // r²
	VMULPD    Y2, Y2, Y3     // r⁴
	PAIR(0, Y4)
	PAIR(2, Y5)
	NEST(Y2, Y5, Y4)         // low
	PAIR(4, Y5)
	PAIR(6, Y6)
	NEST(Y2, Y6, Y5)         // middle
	PAIR(8, Y6)              // high
	NEST(Y3, Y6, Y5)
	NEST(Y3, Y5, Y4)
	NEST(Y2, Y4, Y0)
	NEXT

done:
	VZEROUPPER

none:
	MOVQ AX, ret+72(FP)
	RET

DATA hundred<>(SB)/8, $100.0
GLOBL hundred<>(SB), RODATA|NOPTR, $8
