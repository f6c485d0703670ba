//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func foldBoundsAVX2(cells []bounds)
TEXT ·foldBoundsAVX2(SB), NOSPLIT, $0-24
	MOVQ     cells_base+0(FP), BX
	MOVQ     cells_len+8(FP), CX
	MOVQ     $0x7ff0000000000000, AX // infinity
	VMOVQ    AX, X0
	VMOVDDUP X0, X0
	SHLQ     $4, CX
	JZ       done

loop:
	VMOVUPD -16(BX)(CX*1), X1
	VMOVUPD X0, -16(BX)(CX*1)
	VMINPD  X1, X0, X0
	SUBQ    $16, CX
	JNZ     loop

done:
	RET

// Each of these writes output AX from the window's bounds in X2.
#define LOWEST \
	VMOVSD X2, (DI)(AX*8)

#define HIGHEST \
	VXORPD  X7, X2, X2; \
	VMOVHPD X2, (DI)(AX*8)

#define DISTANCE \
	VXORPD    X7, X2, X2; \
	VPERMILPD $1, X2, X3; \
	VSUBSD    X2, X3, X2; \
	VMOVSD    X2, (DI)(AX*8)

#define BOTH \
	VXORPD  X7, X2, X2; \
	VMOVUPD X2, (DI);   \
	ADDQ    $16, DI

#define SCAN(loop, OUTPUT) \
	PCALIGN  $32;            \
loop:                        \
	VMOVDDUP (SI)(AX*8), X1; \
	VUCOMISD X1, X1;         \
	JPS      done;           \
	VADDPD   X6, X1, X1;     \
	VXORPD   X7, X1, X1;     \
	VMINPD   X1, X0, X0;     \
	VMINPD   (BX), X0, X2;   \
	VMOVUPD  X1, (BX);       \
	OUTPUT;                  \
	ADDQ     $16, BX;        \
	INCQ     AX;             \
	CMPQ     AX, CX;         \
	JB       loop;           \
	JMP      done

// func scanBoundsAVX2(total, cells *bounds, in, out *float64, count int, give part) int
TEXT ·scanBoundsAVX2(SB), NOSPLIT, $0-56
	MOVQ    total+0(FP), R8
	MOVQ    cells+8(FP), BX
	MOVQ    in+16(FP), SI
	MOVQ    out+24(FP), DI
	MOVQ    count+32(FP), CX
	MOVQ    give+40(FP), DX
	VMOVSD  (R8), X0
	VMOVHPD 8(R8), X0, X0
	VXORPD  X6, X6, X6
	MOVQ    $0x8000000000000000, AX
	VPINSRQ $1, AX, X6, X7 // negates the second number
	XORL    AX, AX

	CMPQ DX, $const_both
	JEQ  both
	CMPQ DX, $const_distance
	JEQ  distance
	CMPQ DX, $const_highest
	JEQ  highest
	SCAN(lowest, LOWEST)
	SCAN(highest, HIGHEST)
	SCAN(distance, DISTANCE)
	SCAN(both, BOTH)

done:
	VMOVUPD X0, (R8)
	MOVQ    AX, ret+48(FP)
	RET
