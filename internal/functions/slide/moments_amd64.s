//go:build !purego

#include "textflag.h"
#include "scale_amd64.h"

// func scanVarianceAVX2(b *momentBlock, cells *powers2, in, out, n *float64, count int, root bool) int
TEXT ·scanVarianceAVX2(SB), NOSPLIT, $0-64
	MOVQ         b+0(FP), R8
	MOVQ         cells+8(FP), BX
	MOVQ         in+16(FP), SI
	MOVQ         out+24(FP), DI
	MOVQ         n+32(FP), R10
	MOVQ         count+40(FP), CX
	MOVBLZX      root+48(FP), R9
	VBROADCASTSD (R8), Y10        // the pivot
	VMOVSD       8(R8), X0        // the running Σd
	VMOVHPD      16(R8), X0, X0   // and Σd²
	VBROADCASTSD one<>(SB), Y9
	VXORPD       Y13, Y13, Y13
	LIMITS
	XORL         AX, AX
	ANDQ         $~3, CX
	JZ           done

loop:
	VMOVUPD   (SI)(AX*8), Y1
	VCMPPD    $3, Y1, Y1, Y2 // unordered: NaN
	VMOVMSKPD Y2, DX
	TESTL     DX, DX
	JNZ       done

	VSUBPD       Y10, Y1, Y2
	SQUARE(Y2, Y13, Y4, Y3)
	VUNPCKLPD    Y3, Y2, Y4  // d, d² of samples 0 and 2
	VUNPCKHPD    Y3, Y2, Y5  // and of 1 and 3
	VEXTRACTF128 $1, Y4, X6
	VEXTRACTF128 $1, Y5, X7
	VADDPD       X4, X0, X4  // the four running totals
	VADDPD       X5, X4, X5
	VADDPD       X6, X5, X6
	VADDPD       X7, X6, X0

	VINSERTF128 $1, X5, Y4, Y4
	VINSERTF128 $1, X0, Y6, Y6
	VADDPD      (BX), Y4, Y4
	VADDPD      32(BX), Y6, Y6
	VPERMPD     $0x50, Y1, Y2  // each sample goes to its cell
	VPERMPD     $0xfa, Y1, Y3
	VMOVUPD     Y2, (BX)
	VMOVUPD     Y3, 32(BX)
	VUNPCKLPD   Y6, Y4, Y2     // Σd of windows 0, 2, 1, 3
	VUNPCKHPD   Y6, Y4, Y3     // Σd²

	VPERMPD $0xd8, (R10)(AX*8), Y11
	VSUBPD  Y9, Y11, Y12
	VMULPD  Y12, Y11, Y12 // n(n-1)
	VMULPD  Y2, Y2, Y2
	VMULPD  Y11, Y3, Y4
	VSUBPD  Y2, Y4, Y4
	VDIVPD  Y12, Y4, Y4
	MEAN(Y4, Y3, Y13, Y2, Y3)
	TESTL   R9, R9
	JZ      store
	VSQRTPD Y3, Y3

store:
	VPERMPD $0xd8, Y3, Y3
	VMOVUPD Y3, (DI)(AX*8)
	ADDQ    $64, BX
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      loop

done:
	VMOVUPD X0, 8(R8)
	MOVQ    AX, ret+56(FP)
	VZEROUPPER
	RET

// func foldMomentsAVX2(cells []powers2, pivot float64)
TEXT ·foldMomentsAVX2(SB), NOSPLIT, $0-32
	MOVQ         cells_base+0(FP), BX
	MOVQ         cells_len+8(FP), CX
	VBROADCASTSD pivot+24(FP), Y3
	VXORPD       X0, X0, X0
	VXORPD       Y5, Y5, Y5
	SHLQ         $4, CX
	JMP          more

two:
	VMOVDDUP     (BX)(CX*1), Y1
	VSUBPD       Y3, Y1, Y1
	SQUARE(Y1, Y5, Y4, Y2)
	VBLENDPD     $10, Y2, Y1, Y1 // d, d² of each
	VEXTRACTF128 $1, Y1, X2
	VMOVUPD      X0, 16(BX)(CX*1)
	VADDPD       X2, X0, X0
	VMOVUPD      X0, (BX)(CX*1)
	VADDPD       X1, X0, X0

more:
	SUBQ $32, CX
	JGE  two
	CMPQ CX, $-16
	JNE  done
	VMOVUPD X0, (BX) // the first of an odd number

done:
	VZEROUPPER
	RET

DATA one<>(SB)/8, $1.0
GLOBL one<>(SB), RODATA|NOPTR, $8
