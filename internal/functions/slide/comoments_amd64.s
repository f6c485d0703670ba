//go:build !purego

#include "textflag.h"

// Both routines keep the sums x, y, xx, yy in Y0 and xy in X1, the pivot twice
// in Y14, and ones in Y13. A cell has the same five sums, in 40 bytes.

// TERMS loads a pair, and leaves its x, y, xx, yy in Y2 and its xy in X3.
#define TERMS(pair) \
	VBROADCASTF128 pair, Y2;        \
	VSUBPD         Y14, Y2, Y2;     \
	VPERMILPD      $1, X2, X3;      \
	VMULSD         X2, X3, X3;      \
	VBLENDPD       $3, Y13, Y2, Y4; \
	VMULPD         Y4, Y2, Y2

#define ACCUMULATE \
	VADDPD Y2, Y0, Y0; \
	VADDSD X3, X1, X1

// WINDOW adds pair i to the running sums, and joins those with cell i.
#define WINDOW(i, four, xy) \
	TERMS((16*i)(SI));           \
	ACCUMULATE;                  \
	VADDPD (40*i)(BX), Y0, four; \
	VADDSD (40*i+32)(BX), X1, xy

// KEEP copies pair i to cell i.
#define KEEP(i) \
	VMOVUPD (16*i)(SI), X2; \
	VMOVUPD X2, (40*i)(BX)

// func foldPairsAVX2(cells []products, x, y float64)
TEXT ·foldPairsAVX2(SB), NOSPLIT, $0-40
	MOVQ           cells_base+0(FP), BX
	MOVQ           cells_len+8(FP), CX
	VMOVSD         x+24(FP), X14
	VMOVHPD        y+32(FP), X14, X14
	VINSERTF128    $1, X14, Y14, Y14
	VBROADCASTSD   one<>(SB), Y13
	VXORPD         Y0, Y0, Y0
	VXORPD         X1, X1, X1
	IMULQ          $40, CX
	SUBQ           $40, CX
	JL             done

loop:
	TERMS((BX)(CX*1))
	VMOVUPD Y0, (BX)(CX*1)
	VMOVSD  X1, 32(BX)(CX*1)
	ACCUMULATE
	SUBQ    $40, CX
	JGE     loop

done:
	VZEROUPPER
	RET

// func scanCorrAVX2(b *pairBlock, cells *products, in *Pair, out, n *float64, count int) int
TEXT ·scanCorrAVX2(SB), NOSPLIT, $0-56
	MOVQ           b+0(FP), R8
	MOVQ           cells+8(FP), BX
	MOVQ           in+16(FP), SI
	MOVQ           out+24(FP), DI
	MOVQ           n+32(FP), R10
	MOVQ           count+40(FP), CX
	VBROADCASTF128 (R8), Y14
	VMOVUPD        16(R8), Y0
	VMOVSD         48(R8), X1
	VBROADCASTSD   one<>(SB), Y13
	XORL           AX, AX
	ANDQ           $~3, CX
	JZ             done

loop:
	WINDOW(0, Y5, X9)
	WINDOW(1, Y6, X10)
	VUNPCKLPD X10, X9, X9
	WINDOW(2, Y7, X10)
	WINDOW(3, Y8, X11)
	VUNPCKLPD X11, X10, X10

	// Transpose, so that each register holds one sum of the four windows.
	VINSERTF128 $1, X10, Y9, Y9   // xy
	VUNPCKLPD   Y6, Y5, Y2
	VUNPCKHPD   Y6, Y5, Y3
	VUNPCKLPD   Y8, Y7, Y4
	VUNPCKHPD   Y8, Y7, Y8
	VINSERTF128 $1, X4, Y2, Y5    // x
	VINSERTF128 $1, X8, Y3, Y6    // y
	VPERM2F128  $0x31, Y4, Y2, Y7 // xx
	VPERM2F128  $0x31, Y8, Y3, Y8 // yy
	VMOVUPD     (R10)(AX*8), Y12  // n

	// Take the products about the means.
	VMULPD Y12, Y7, Y7
	VMULPD Y12, Y8, Y8
	VMULPD Y12, Y9, Y9
	VMULPD Y5, Y5, Y2
	VMULPD Y6, Y6, Y3
	VMULPD Y6, Y5, Y4
	VSUBPD Y2, Y7, Y7
	VSUBPD Y3, Y8, Y8
	VSUBPD Y4, Y9, Y9
	VXORPD Y10, Y10, Y10
	VMAXPD Y7, Y10, Y7   // keeps a NaN in Y7
	VMAXPD Y8, Y10, Y8
	VMULPD Y8, Y7, Y2    // both

	// Stop unless each window has sound sums or a constant side. A NaN sample
	// fails both tests.
	VMINPD       Y8, Y7, Y3
	VMINPD       Y2, Y3, Y6
	VORPD        Y2, Y3, Y3
	VCMPPD       $0, Y10, Y3, Y3      // equal: a constant side
	VBROADCASTSD ·soundRange+0(SB), Y4
	VBROADCASTSD ·soundRange+8(SB), Y5
	VCMPPD       $13, Y4, Y6, Y4      // at least
	VCMPPD       $2, Y5, Y2, Y5       // at most
	VANDPD       Y5, Y4, Y4
	VORPD        Y3, Y4, Y4
	VMOVMSKPD    Y4, DX
	CMPL         DX, $15
	JNE          done

	VSQRTPD      Y2, Y2
	VDIVPD       Y2, Y9, Y9
	VBROADCASTSD minusOne<>(SB), Y4
	VBROADCASTSD ·nan(SB), Y5
	VMINPD       Y9, Y13, Y9
	VMAXPD       Y9, Y4, Y9
	VBLENDVPD    Y3, Y5, Y9, Y9
	VMOVUPD      Y9, (DI)(AX*8)

	KEEP(0)
	KEEP(1)
	KEEP(2)
	KEEP(3)
	VMOVUPD Y0, 16(R8)
	VMOVSD  X1, 48(R8)
	ADDQ    $64, SI
	ADDQ    $160, BX
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      loop

done:
	MOVQ AX, ret+48(FP)
	VZEROUPPER
	RET

DATA one<>(SB)/8, $1.0
GLOBL one<>(SB), RODATA|NOPTR, $8

DATA minusOne<>(SB)/8, $-1.0
GLOBL minusOne<>(SB), RODATA|NOPTR, $8
