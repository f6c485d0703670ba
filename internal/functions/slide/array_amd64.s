//go:build !purego

#include "textflag.h"

// func searchAVX2(keys []float64, v float64) int
//
// It compares every key, which at a node's size is faster than bisecting.
TEXT ·searchAVX2(SB), NOSPLIT, $0-40
	MOVQ         keys_base+0(FP), SI
	MOVQ         keys_len+8(FP), DX
	VBROADCASTSD v+24(FP), Y0
	MOVL         DX, CX
	ANDL         $3, CX

	// Count among the first len%4 keys.
	VCMPPD    $14, (SI), Y0, Y1 // greater
	VMOVMSKPD Y1, AX
	POPCNTL   AX, AX
	CMPL      AX, CX
	CMOVLGT   CX, AX
	VPXOR     Y2, Y2, Y2

loop:
	VCMPPD $14, (SI)(CX*8), Y0, Y1
	VPSUBQ Y1, Y2, Y2
	ADDQ   $4, CX
	CMPQ   CX, DX
	JB     loop

	VEXTRACTI128 $1, Y2, X1
	VPADDQ       X1, X2, X2
	VPSHUFD      $0x0e, X2, X1
	VPADDQ       X1, X2, X2
	VMOVQ        X2, DX
	ADDQ         DX, AX
	MOVQ         AX, ret+32(FP)
	VZEROUPPER
	RET

// UP and DOWN give the new values of the keys in 'own', for a v above or below
// old. A key on the far side of old stays. Any other becomes the middle one of
// itself, v and its neighbour, so there is no search and no branch.
#define UP(own, neighbour, old, v, mask, new) \
	VMINPD    neighbour, v, new;   \
	VCMPPD    $1, old, own, mask;  \
	VMAXPD    own, new, new;       \
	VBLENDVPD mask, own, new, new

#define DOWN(own, neighbour, old, v, mask, new) \
	VMAXPD    neighbour, v, new;   \
	VCMPPD    $14, old, own, mask; \
	VMINPD    own, new, new;       \
	VBLENDVPD mask, own, new, new

// func replaceAVX2(keys []float64, old, v float64)
//
// Each direction first computes the five keys where it will end, since its loop
// may overlap them. The key at the very end has no neighbour: v stands in.
TEXT ·replaceAVX2(SB), NOSPLIT, $0-40
	MOVQ         keys_base+0(FP), SI
	MOVQ         keys_len+8(FP), CX
	VBROADCASTSD old+24(FP), Y0
	VBROADCASTSD v+32(FP), Y1
	LEAQ         -40(SI)(CX*8), DI // the last five keys
	VUCOMISD     X0, X1
	JCS          down

	VMOVUPD (DI), Y2
	UP(Y2, 8(DI), Y0, Y1, Y3, Y5)
	VMOVSD  32(DI), X2
	UP(X2, X1, X0, X1, X3, X6)

ascend:
	VMOVUPD (SI), Y2
	UP(Y2, 8(SI), Y0, Y1, Y3, Y4)
	VMOVUPD Y4, (SI)
	ADDQ    $32, SI
	CMPQ    SI, DI
	JB      ascend

	VMOVUPD Y5, (DI)
	VMOVSD  X6, 32(DI)
	VZEROUPPER
	RET

down:
	VMOVUPD 8(SI), Y2
	DOWN(Y2, (SI), Y0, Y1, Y3, Y5)
	VMOVSD  (SI), X2
	DOWN(X2, X1, X0, X1, X3, X6)

descend:
	VMOVUPD 8(DI), Y2
	DOWN(Y2, (DI), Y0, Y1, Y3, Y4)
	VMOVUPD Y4, 8(DI)
	SUBQ    $32, DI
	CMPQ    DI, SI
	JA      descend

	VMOVUPD Y5, 8(SI)
	VMOVSD  X6, (SI)
	VZEROUPPER
	RET
