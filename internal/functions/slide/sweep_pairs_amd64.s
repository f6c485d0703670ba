//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This is a sweep as in sweep_amd64.s, of samples that are twice as wide. R8 and
// R9 step through the samples, and R12 and R13 through the results.
//
//	Y2 to Y6  the sums of x, y, y², xy, and x² or, for a slope, |x|
//	Y10, Y11  the pivots
//	Y12       the window's length
//	Y13       all but the sign
//	Y14       the lanes that have needed care

// GATHER loads the pair at AX of each block into Y0 and Y1.
#define GATHER \
	VMOVUPD     (AX), X7;               \
	VMOVUPD     (AX)(R8*1), X1;         \
	VINSERTF128 $1, (AX)(R8*2), Y7, Y7; \
	VINSERTF128 $1, (AX)(R9*1), Y1, Y1; \
	VUNPCKLPD   Y1, Y7, Y0;             \
	VUNPCKHPD   Y1, Y7, Y1

#define CLEAR \
	VXORPD Y2, Y2, Y2; \
	VXORPD Y3, Y3, Y3; \
	VXORPD Y4, Y4, Y4; \
	VXORPD Y5, Y5, Y5; \
	VXORPD Y6, Y6, Y6

// ADD adds the pairs at AX to the sums.
#define ADD(squared, added) \
	GATHER;                   \
	VSUBPD Y10, Y0, Y0;       \
	VSUBPD Y11, Y1, Y1;       \
	VADDPD Y0, Y2, Y2;        \
	VADDPD Y1, Y3, Y3;        \
	VMULPD Y1, Y1, Y7;        \
	VADDPD Y7, Y4, Y4;        \
	VMULPD Y1, Y0, Y7;        \
	VADDPD Y7, Y5, Y5;        \
	CMPQ   R14, $const_slope; \
	JNE    squared;           \
	VANDPD Y13, Y0, Y0;       \
	JMP    added;             \
squared:                      \
	VMULPD Y0, Y0, Y0;        \
added:                        \
	VADDPD Y0, Y6, Y6

// CENTRED gives n times a window's sum of products about the means.
#define CENTRED(offset, total, a, b, result) \
	VADDPD offset(BX), total, result; \
	VMULPD Y12, result, result;       \
	VMULPD a, b, Y15;                 \
	VSUBPD Y15, result, result

// SOUND is scale.Sound.
#define SOUND(x, mask) \
	VCMPPD $13, least<>(SB), x, mask; \
	VCMPPD $2, most<>(SB), x, Y15;    \
	VANDPD Y15, mask, mask

// FINITE sets Y1 where Y0 is finite.
#define FINITE \
	VANDPD Y13, Y0, Y1; \
	VCMPPD $2, most<>(SB), Y1, Y1

// func sweepPairsAVX2(in *Pair, out *float64, tails *tailSpace, n, count int, give relation) bool
TEXT ·sweepPairsAVX2(SB), NOSPLIT, $0-49
	MOVQ         in+0(FP), SI
	MOVQ         out+8(FP), DI
	MOVQ         n+24(FP), R12
	MOVQ         count+32(FP), R10
	MOVQ         give+40(FP), R14
	VXORPD       Y14, Y14, Y14
	VCVTSI2SDQ   R12, X14, X12
	VBROADCASTSD X12, Y12
	VPCMPEQQ     Y13, Y13, Y13
	VPSRLQ       $1, Y13, Y13
	SHLQ         $3, R12
	LEAQ         (R12)(R12*2), R13
	LEAQ         (R12)(R12*1), R8
	LEAQ         (R8)(R8*2), R9
	SHLQ         $4, R10
	ADDQ         SI, R10
	SUBQ         R9, R10
	SUBQ         R8, R10
	MOVQ         tails+16(FP), R11
	ADDQ         $31, R11
	ANDQ         $~31, R11

group:
	LEAQ    (SI)(R8*1), AX
	GATHER
	VMOVAPD Y0, Y10
	VMOVAPD Y1, Y11
	IMUL3Q  $20, R12, BX // 160 bytes a tail
	ADDQ    R11, BX
	CLEAR

fold:
	SUBQ    $16, AX
	SUBQ    $160, BX
	VMOVUPD Y2, (BX)
	VMOVUPD Y3, 32(BX)
	VMOVUPD Y4, 64(BX)
	VMOVUPD Y5, 96(BX)
	VMOVUPD Y6, 128(BX)
	ADD(foldSquared, foldAdded)
	CMPQ    AX, SI
	JA      fold

	ADDQ R8, AX
	MOVQ DI, DX
	LEAQ (DI)(R12*1), CX
	CLEAR

push:
	ADD(pushSquared, pushAdded)
	VADDPD (BX), Y2, Y0
	VADDPD 32(BX), Y3, Y1
	CENTRED(96, Y5, Y0, Y1, Y7) // xy
	CMPQ   R14, $const_correlated
	JB     covariance
	CENTRED(64, Y4, Y1, Y1, Y8) // yy
	JA     slope

	CENTRED(128, Y6, Y0, Y0, Y9) // xx
	VMULPD  Y8, Y9, Y0
	SOUND(Y8, Y1)
	SOUND(Y9, Y8)
	VANDPD  Y8, Y1, Y1
	SOUND(Y0, Y8)
	VANDNPD Y1, Y8, Y8 // both sums are sound, but their product is not
	VORPD   Y8, Y14, Y14
	VSQRTPD Y0, Y0
	VDIVPD  Y0, Y7, Y0
	VMOVUPD one<>(SB), Y8
	VMINPD  Y0, Y8, Y0
	VMOVUPD minusOne<>(SB), Y8
	VMAXPD  Y0, Y8, Y0
	JMP     store

covariance:
	VSUBPD one<>(SB), Y12, Y0
	VMULPD Y12, Y0, Y0
	VDIVPD Y0, Y7, Y0
	FINITE
	JMP    store

slope:
	VDIVPD Y8, Y7, Y0
	FINITE
	SOUND(Y8, Y9)
	VANDPD Y9, Y1, Y1
	VANDPD Y13, Y7, Y7
	VCMPPD $1, least<>(SB), Y7, Y7 // xy is tiny
	VANDPD Y9, Y7, Y7
	VADDPD 128(BX), Y6, Y8
	VXORPD Y9, Y9, Y9
	VCMPPD $4, Y9, Y8, Y8          // although both x and y have moved
	VANDPD Y8, Y7, Y7
	VORPD  Y7, Y14, Y14

store:
	VBROADCASTSD ·nan(SB), Y7
	VBLENDVPD    Y1, Y0, Y7, Y0
	VEXTRACTF128 $1, Y0, X1
	VMOVSD       X0, (DX)
	VMOVHPD      X0, (DX)(R12*1)
	VMOVSD       X1, (DX)(R12*2)
	VMOVHPD      X1, (DX)(R13*1)
	ADDQ         $16, AX
	ADDQ         $8, DX
	ADDQ         $160, BX
	CMPQ         DX, CX
	JB           push

	MOVQ    R10, AX
	SUBQ    SI, AX
	JZ      done
	LEAQ    (R9)(R8*1), DX
	CMPQ    AX, DX
	CMOVQGT DX, AX
	ADDQ    AX, SI
	SHRQ    $1, AX
	ADDQ    AX, DI
	JMP     group

done:
	VTESTPD Y14, Y14
	SETEQ   ret+48(FP)
	VZEROUPPER
	RET

#define FOUR(name, bits) \
	DATA  name+0(SB)/8, bits;  \
	DATA  name+8(SB)/8, bits;  \
	DATA  name+16(SB)/8, bits; \
	DATA  name+24(SB)/8, bits; \
	GLOBL name(SB), RODATA|NOPTR, $32

FOUR(least<>, $0x0170000000000000) // scale.Least
FOUR(most<>, $0x7fefffffffffffff)
FOUR(one<>, $1.0)
FOUR(minusOne<>, $-1.0)
