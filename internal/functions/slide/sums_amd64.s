//go:build !purego

#include "textflag.h"

// func scanSumsAVX2(total, cells, in, out, n *float64, count int, mean bool) int
TEXT ·scanSumsAVX2(SB), NOSPLIT, $0-64
	MOVQ         total+0(FP), R8
	MOVQ         cells+8(FP), BX
	MOVQ         in+16(FP), SI
	MOVQ         out+24(FP), DI
	MOVQ         n+32(FP), R10
	MOVQ         count+40(FP), CX
	MOVBLZX      mean+48(FP), R9
	VMOVSD       (R8), X0
	XORL         AX, AX
	ANDQ         $~3, CX
	JZ           done

loop:
	VMOVUPD   (SI)(AX*8), Y1
	VCMPPD    $3, Y1, Y1, Y2 // unordered: NaN
	VMOVMSKPD Y2, DX
	TESTL     DX, DX
	JNZ       done

	VADDSD      (SI)(AX*8), X0, X2 // the four running totals
	VADDSD      8(SI)(AX*8), X2, X3
	VADDSD      16(SI)(AX*8), X3, X4
	VADDSD      24(SI)(AX*8), X4, X0
	VUNPCKLPD   X3, X2, X2
	VUNPCKLPD   X0, X4, X4
	VINSERTF128 $1, X4, Y2, Y2

	VADDPD  (BX)(AX*8), Y2, Y2
	VMOVUPD Y1, (BX)(AX*8)
	TESTL   R9, R9
	JZ      store
	VDIVPD  (R10)(AX*8), Y2, Y2

store:
	VMOVUPD Y2, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      loop

done:
	VMOVSD X0, (R8)
	MOVQ   AX, ret+56(FP)
	VZEROUPPER
	RET

// func foldSumsAVX2(cells []float64) float64
TEXT ·foldSumsAVX2(SB), NOSPLIT, $0-32
	MOVQ   cells_base+0(FP), BX
	MOVQ   cells_len+8(FP), CX
	VXORPD Y0, Y0, Y0 // the tail, in every lane
	VXORPD Y7, Y7, Y7
	SUBQ   $4, CX
	JL     done

loop:
	VMOVUPD      (BX)(CX*8), Y1 // a     b    c    d
	VPERMILPD    $5, Y1, Y2
	VADDPD       Y1, Y2, Y2     // ab    ab   cd   cd
	VEXTRACTF128 $1, Y2, X3     // cd    cd   0    0
	VUNPCKHPD    Y7, Y1, Y1     // b     0    d    0
	VADDPD       Y3, Y1, Y1     // b+cd  cd   d    0
	VADDPD       Y1, Y0, Y1
	VMOVUPD      Y1, (BX)(CX*8)
	VPERM2F128   $1, Y2, Y2, Y3
	VADDPD       Y3, Y2, Y2     // ab+cd in every lane
	VADDPD       Y2, Y0, Y0
	SUBQ         $4, CX
	JGE          loop

done:
	VMOVSD X0, ret+24(FP)
	VZEROUPPER
	RET
