//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "scale_amd64.h"

// Each routine is its kernel's Fold and Push, word for word, on a group of four
// blocks at once: lane k holds the k-th.
//
//	R8   the bytes in a block
//	R9   three times that
//	SI   the block before the group
//	DI   the group's first result
//	R10  SI for the last group, which may overlap the one before it
//	AX   the samples being read
//	DX   the results being written
//	BX   their tail
//	R11  the first tail

// SETUP takes the arguments.
#define SETUP \
	MOVQ in+0(FP), SI;       \
	MOVQ out+8(FP), DI;      \
	MOVQ n+24(FP), R8;       \
	MOVQ count+32(FP), R10;  \
	SHLQ $3, R8;             \
	LEAQ (R8)(R8*2), R9;     \
	LEAQ (SI)(R10*8), R10;   \
	SUBQ R9, R10;            \
	SUBQ R8, R10;            \
	MOVQ tails+16(FP), R11;  \
	ADDQ $31, R11;           \
	ANDQ $~31, R11

// LENGTH puts the window's length in every lane.
#define LENGTH(x, y) \
	VXORPD       x, x, x;        \
	VCVTSI2SDQ   n+24(FP), x, x; \
	VBROADCASTSD x, y

// GATHER loads the sample at the offset from AX of each block into Y0.
#define GATHER(offset) \
	VMOVSD      offset(AX), X0;           \
	VMOVHPD     offset(AX)(R8*1), X0, X0; \
	VMOVSD      offset(AX)(R8*2), X1;     \
	VMOVHPD     offset(AX)(R9*1), X1, X1; \
	VINSERTF128 $1, X1, Y0, Y0

// FOLD starts the backward pass at the last sample before each block, with tails
// of size bytes, where size is 8 << shift. FOLDED steps it.
#define FOLD(shift) \
	LEAQ -8(SI)(R8*1), AX; \
	LEAQ -8(R8), BX;       \
	SHLQ $shift, BX;       \
	ADDQ R11, BX

#define FOLDED(size) \
	SUBQ $8, AX;    \
	SUBQ $size, BX; \
	CMPQ AX, SI;    \
	JAE  fold

// PUSH starts the forward pass. PUSHED stores the results in Y0 and steps it.
#define PUSH \
	LEAQ (SI)(R8*1), AX; \
	MOVQ DI, DX;         \
	MOVQ R11, BX;        \
	LEAQ (DI)(R8*1), CX

#define PUSHED(size) \
	VEXTRACTF128 $1, Y0, X1;     \
	VMOVSD       X0, (DX);       \
	VMOVHPD      X0, (DX)(R8*1); \
	VMOVSD       X1, (DX)(R8*2); \
	VMOVHPD      X1, (DX)(R9*1); \
	ADDQ         $8, AX;         \
	ADDQ         $8, DX;         \
	ADDQ         $size, BX;      \
	CMPQ         DX, CX;         \
	JB           push

// NEXT goes on to the next group, or returns.
#define NEXT \
	MOVQ    R10, AX;     \
	SUBQ    SI, AX;      \
	JZ      done;        \
	LEAQ    (R9)(R8*1), DX; \
	CMPQ    AX, DX;      \
	CMOVQGT DX, AX;      \
	ADDQ    AX, SI;      \
	ADDQ    AX, DI;      \
	JMP     group;       \
done:                    \
	VZEROUPPER;          \
	RET

// FLIP makes Y7 the sign bit if the highest sample is wanted, and else 0. The
// highest is the lowest of the negated samples.
#define FLIP \
	MOVBLZX      highest+40(FP), AX; \
	SHLQ         $63, AX;            \
	VMOVQ        AX, X7;             \
	VBROADCASTSD X7, Y7

// func sweepSumsAVX2(in, out *float64, tails *tailSpace, n, count int, mean bool)
TEXT ·sweepSumsAVX2(SB), NOSPLIT, $0-41
	SETUP
	LENGTH(X7, Y7)
	MOVBLZX mean+40(FP), R12

group:
	FOLD(2)
	VXORPD Y2, Y2, Y2 // the tail
	LEAQ   24(SI), CX
	CMPQ   AX, CX
	JB     fold

fours:
	GATHER(0)
	VMOVUPD Y2, (BX)
	VADDPD  Y0, Y2, Y3
	VMOVUPD Y3, -32(BX)
	VMOVAPD Y0, Y4
	GATHER(-8)
	VADDPD  Y4, Y0, Y4 // cd
	VADDPD  Y4, Y2, Y3
	VMOVUPD Y3, -64(BX)
	GATHER(-16)
	VADDPD  Y4, Y0, Y3
	VADDPD  Y3, Y2, Y3
	VMOVUPD Y3, -96(BX)
	VMOVAPD Y0, Y5
	GATHER(-24)
	VADDPD  Y5, Y0, Y5 // ab
	VADDPD  Y4, Y5, Y5
	VADDPD  Y5, Y2, Y2
	SUBQ    $32, AX
	SUBQ    $128, BX
	CMPQ    AX, CX
	JAE     fours
	CMPQ    AX, SI
	JB      folded

fold:
	GATHER(0)
	VMOVUPD Y2, (BX)
	VADDPD  Y0, Y2, Y2
	FOLDED(32)

folded:
	PUSH
	VXORPD Y2, Y2, Y2 // the total

push:
	GATHER(0)
	VADDPD Y0, Y2, Y2
	VADDPD (BX), Y2, Y0
	TESTL  R12, R12
	JZ     store
	VDIVPD Y7, Y0, Y0

store:
	PUSHED(32)
	NEXT

// ADD adds the samples in Y0, less the pivots, to Σd in Y2 and Σd² in Y3. It
// leaves d in Y0.
#define ADD \
	VSUBPD Y10, Y0, Y0;      \
	SQUARE(Y0, Y13, Y1, Y4); \
	VADDPD Y0, Y2, Y2;       \
	VADDPD Y4, Y3, Y3

// func sweepMomentsAVX2(in, out *float64, tails *tailSpace, n, count int, give spread)
TEXT ·sweepMomentsAVX2(SB), NOSPLIT, $0-48
	SETUP
	LIMITS
	LENGTH(X11, Y11)
	VBROADCASTSD one<>(SB), Y12
	VSUBPD       Y12, Y11, Y12
	VMULPD       Y11, Y12, Y12 // n(n-1)
	VXORPD       Y13, Y13, Y13
	MOVQ         give+40(FP), R12

group:
	LEAQ    (SI)(R8*1), AX
	GATHER(0)
	VMOVAPD Y0, Y10 // the pivots
	FOLD(3)
	VXORPD  Y2, Y2, Y2
	VXORPD  Y3, Y3, Y3

fold:
	GATHER(0)
	VMOVUPD Y2, (BX)
	VMOVUPD Y3, 32(BX)
	ADD
	FOLDED(64)

	PUSH
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3

push:
	GATHER(0)
	ADD
	VMOVAPD Y0, Y8
	VADDPD  (BX), Y2, Y5   // the window's Σd
	VADDPD  32(BX), Y3, Y6 // and Σd²
	VMULPD  Y11, Y6, Y4
	VMULPD  Y5, Y5, Y1
	VSUBPD  Y1, Y4, Y4
	VDIVPD  Y12, Y4, Y4
	MEAN(Y4, Y6, Y13, Y1, Y0)
	CMPQ    R12, $const_deviation
	JB      store
	VSQRTPD Y0, Y0
	JEQ     store

	VDIVPD       Y11, Y5, Y5
	VSUBPD       Y5, Y8, Y8
	VDIVPD       Y0, Y8, Y8
	VCMPPD       $14, Y13, Y0, Y0 // greater
	VBROADCASTSD ·nan(SB), Y1
	VBLENDVPD    Y0, Y8, Y1, Y0

store:
	PUSHED(64)
	NEXT

// func sweepExtremeAVX2(in, out *float64, tails *tailSpace, n, count int, highest bool)
TEXT ·sweepExtremeAVX2(SB), NOSPLIT, $0-41
	SETUP
	FLIP
	VXORPD Y6, Y6, Y6

group:
	FOLD(2)
	VBROADCASTSD infinity<>(SB), Y2

fold:
	GATHER(0)
	VMOVUPD Y2, (BX)
	VXORPD  Y7, Y0, Y0
	VMINPD  Y0, Y2, Y2
	FOLDED(32)

	PUSH
	VBROADCASTSD infinity<>(SB), Y2

push:
	GATHER(0)
	VXORPD Y7, Y0, Y0
	VMINPD Y0, Y2, Y2
	VMINPD (BX), Y2, Y0
	VXORPD Y7, Y0, Y0
	VADDPD Y6, Y0, Y0 // turns -0 into 0
	PUSHED(32)
	NEXT

// func sweepArgAVX2(in, out *float64, tails *tailSpace, n, count int, highest bool)
//
// Y2 is the best sample, and Y3 its place from the start of the block before. Y4
// is the place of the sample being read.
TEXT ·sweepArgAVX2(SB), NOSPLIT, $0-41
	SETUP
	FLIP
	LENGTH(X11, Y11)
	VBROADCASTSD one<>(SB), Y12

group:
	FOLD(3)
	VBROADCASTSD infinity<>(SB), Y2
	VMOVAPD      Y11, Y4

fold:
	GATHER(0)
	VMOVUPD   Y2, (BX)
	VMOVUPD   Y3, 32(BX)
	VXORPD    Y7, Y0, Y0
	VSUBPD    Y12, Y4, Y4
	VCMPPD    $1, Y2, Y0, Y1 // less: an older sample loses a tie
	VMINPD    Y0, Y2, Y2
	VBLENDVPD Y1, Y4, Y3, Y3
	FOLDED(64)

	PUSH
	VBROADCASTSD infinity<>(SB), Y2
	VMOVAPD      Y11, Y4
	VXORPD       Y5, Y5, Y5 // the place of the window's oldest sample

push:
	GATHER(0)
	VXORPD    Y7, Y0, Y0
	VCMPPD    $2, Y2, Y0, Y1 // at most
	VMINPD    Y0, Y2, Y2
	VBLENDVPD Y1, Y4, Y3, Y3
	VADDPD    Y12, Y4, Y4
	VADDPD    Y12, Y5, Y5
	VCMPPD    $14, (BX), Y2, Y1 // greater
	VBLENDVPD Y1, 32(BX), Y3, Y0
	VSUBPD    Y5, Y0, Y0
	PUSHED(64)
	NEXT

// func sweepWeightedAVX2(in, out *float64, tails *tailSpace, n, count int)
//
// Y2 is the plain sum and Y3 the weighted one.
TEXT ·sweepWeightedAVX2(SB), NOSPLIT, $0-40
	SETUP
	LENGTH(X11, Y11)
	VBROADCASTSD one<>(SB), Y12
	VADDPD       Y12, Y11, Y10
	VMULPD       Y11, Y10, Y10
	VADDPD       Y12, Y12, Y0
	VDIVPD       Y0, Y10, Y10 // n(n+1)/2

group:
	FOLD(2)
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3

fold:
	GATHER(0)
	VMOVUPD Y3, (BX)
	VADDPD  Y0, Y2, Y2
	VADDPD  Y2, Y3, Y3
	FOLDED(32)

	PUSH
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	VXORPD Y4, Y4, Y4 // the samples in the block
	LEAQ   -8(CX), R12

push:
	GATHER(0)
	VADDPD Y12, Y4, Y4
	VADDPD Y0, Y2, Y2
	VMULPD Y4, Y0, Y0
	VADDPD Y0, Y3, Y3
	VADDPD (BX), Y3, Y0
	CMPQ   DX, R12
	JEQ    divide       // the last window has no tail
	VSUBPD Y4, Y11, Y1
	VMULPD Y2, Y1, Y1
	VADDPD Y1, Y0, Y0

divide:
	VDIVPD Y10, Y0, Y0
	PUSHED(32)
	NEXT

DATA one<>(SB)/8, $1.0
GLOBL one<>(SB), RODATA|NOPTR, $8

DATA infinity<>(SB)/8, $0x7ff0000000000000
GLOBL infinity<>(SB), RODATA|NOPTR, $8
