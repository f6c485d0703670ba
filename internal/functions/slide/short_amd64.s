//go:build !purego

#include "textflag.h"

// Both routines take eight neighbouring windows at once, in two vectors. Y0 and Y1
// hold their newest samples, and AX goes from their oldest to their newest.

#define SETUP \
	MOVQ samples+0(FP), SI; \
	MOVQ out+8(FP), DI;     \
	MOVQ count+16(FP), CX;  \
	MOVQ n+24(FP), R8

#define NEWEST \
	VMOVUPD -8(SI)(R8*8), Y0; \
	VMOVUPD 24(SI)(R8*8), Y1

// PASS starts a pass over the windows, with sums of 0 in Y2 and Y3.
#define PASS \
	VXORPD Y2, Y2, Y2; \
	VXORPD Y3, Y3, Y3; \
	XORL   AX, AX

#define AGAIN(label) \
	INCQ AX;     \
	CMPQ AX, R8; \
	JB   label

// NEXT stores the results in Y2 and Y3, and goes on or returns.
#define NEXT \
	VMOVUPD Y2, (DI);   \
	VMOVUPD Y3, 32(DI); \
	ADDQ    $64, SI;    \
	ADDQ    $64, DI;    \
	SUBQ    $8, CX;     \
	JNZ     eight;      \
	VZEROUPPER;         \
	RET

// TALLY counts a sample below the newest twice, and one that equals it once.
#define TALLY(offset, newest, count) \
	VMOVUPD offset(SI)(AX*8), Y4; \
	VCMPPD  $1, newest, Y4, Y5;   \
	VCMPPD  $2, newest, Y4, Y4;   \
	VPSUBQ  Y5, count, count;     \
	VPSUBQ  Y4, count, count

// func rankEightsAVX2(samples, out *float64, count, n int)
TEXT ·rankEightsAVX2(SB), NOSPLIT, $0-32
	SETUP
	VBROADCASTSD halves<>+0(SB), Y6
	VBROADCASTSD halves<>+8(SB), Y7

eight:
	NEWEST
	PASS

tally:
	TALLY(0, Y0, Y2)
	TALLY(32, Y1, Y3)
	AGAIN(tally)

	VPADDQ Y6, Y2, Y2
	VPADDQ Y6, Y3, Y3
	VSUBPD Y7, Y2, Y2
	VSUBPD Y7, Y3, Y3
	NEXT

// The last bit of 2⁵¹ is worth a half. So adding a count to its bits, and taking
// away 2⁵¹ - ½, gives (count + 1)/2.
DATA halves<>+0(SB)/8, $2251799813685248.0
DATA halves<>+8(SB)/8, $2251799813685247.5
GLOBL halves<>(SB), RODATA|NOPTR, $16

#define SUM(offset, newest, sum) \
	VMOVUPD offset(SI)(AX*8), Y4; \
	VSUBPD  newest, Y4, Y4;       \
	VADDPD  Y4, sum, sum

#define DISTANCE(offset, newest, mean, sum) \
	VMOVUPD offset(SI)(AX*8), Y4; \
	VSUBPD  newest, Y4, Y4;       \
	VSUBPD  mean, Y4, Y4;         \
	VANDPD  Y9, Y4, Y4;           \
	VADDPD  Y4, sum, sum

// FINITE is scale.Finite of sum/n.
#define FINITE(sum) \
	VDIVPD    Y8, sum, sum;     \
	VCMPPD    $2, Y10, sum, Y4; \
	VBLENDVPD Y4, sum, Y11, sum

// func deviationEightsAVX2(samples, out *float64, count, n int)
TEXT ·deviationEightsAVX2(SB), NOSPLIT, $0-32
	SETUP
	VXORPD       X8, X8, X8
	VCVTSI2SDQ   R8, X8, X8
	VBROADCASTSD X8, Y8
	VPCMPEQQ     Y9, Y9, Y9
	VPSRLQ       $1, Y9, Y9 // all but the sign
	VBROADCASTSD ·soundRange+8(SB), Y10
	VBROADCASTSD ·nan(SB), Y11

eight:
	NEWEST
	PASS

sum:
	SUM(0, Y0, Y2)
	SUM(32, Y1, Y3)
	AGAIN(sum)

	VDIVPD Y8, Y2, Y6
	VDIVPD Y8, Y3, Y7
	PASS

distance:
	DISTANCE(0, Y0, Y6, Y2)
	DISTANCE(32, Y1, Y7, Y3)
	AGAIN(distance)

	FINITE(Y2)
	FINITE(Y3)
	NEXT
