#include "textflag.h"

// Each turn of these loops takes one byte of the mask, and so 32 bytes of the block.
// CX counts the turns, and DX points into the patch's units.

// func vectorPack(room *patchRoom, from, to *block, gathers *[256][8]byte) int
TEXT ·vectorPack(SB), NOSPLIT, $0-40
	MOVQ room+0(FP), R8
	MOVQ from+8(FP), SI
	MOVQ to+16(FP), DI
	MOVQ gathers+24(FP), R9
	LEAQ 16(R8), DX
	XORL CX, CX

turn:
	VMOVDQU   (DI), Y0
	VPCMPEQD  (SI), Y0, Y1
	VMOVMSKPS Y1, AX
	XORL      $0xff, AX
	MOVB      AX, (R8)(CX*1)
	VPMOVZXBD (R9)(AX*8), Y1
	VPERMD    Y0, Y1, Y0
	VMOVDQU   Y0, (DX)        // within room, as no turn adds more than 32 bytes
	POPCNTL   AX, AX
	LEAQ      (DX)(AX*4), DX
	ADDQ      $32, SI
	ADDQ      $32, DI
	INCL      CX
	CMPL      CX, $16
	JB        turn

	VZEROUPPER
	SUBQ R8, DX
	MOVQ DX, ret+32(FP)
	RET

// func vectorUnpack(to, from *block, p patch, scatters *[256][8]byte, firstLanes *[16]int32)
TEXT ·vectorUnpack(SB), NOSPLIT, $0-48
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ p_base+16(FP), R8
	MOVQ scatters+32(FP), R9
	MOVQ firstLanes+40(FP), R10
	LEAQ 16(R8), DX
	XORL CX, CX

turn:
	MOVBLZX    (R8)(CX*1), AX
	VPMOVSXBD  (R9)(AX*8), Y1
	POPCNTL    AX, AX
	NEGQ       AX
	VMOVDQU    32(R10)(AX*4), Y2
	VPMASKMOVD (DX), Y2, Y0      // reads nothing past the patch
	VPERMD     Y0, Y1, Y0
	VMOVDQU    (SI), Y2
	VBLENDVPS  Y1, Y0, Y2, Y0
	VMOVDQU    Y0, (DI)
	SHLQ       $2, AX
	SUBQ       AX, DX
	ADDQ       $32, SI
	ADDQ       $32, DI
	INCL       CX
	CMPL       CX, $16
	JB         turn

	VZEROUPPER
	RET
