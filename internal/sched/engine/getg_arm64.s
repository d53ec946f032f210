//go:build !purego

#include "textflag.h"

// func getg() unsafe.Pointer
TEXT ·getg(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

// func walkFrames(pcs *[8]uintptr)
TEXT ·walkFrames(SB), NOSPLIT|NOFRAME, $0-8
	MOVD pcs+0(FP), R0
	MOVD 0(g), R5 // the bounds of the stack, whose offsets cgo relies on
	MOVD 8(g), R1
	SUB  $16, R1
	MOVD R29, R2
	MOVD $8, R3

next:
	CMP    R5, R2
	BLO    done
	CMP    R1, R2
	BHI    done
	MOVD   8(R2), R4
	MOVD.P R4, 8(R0)
	MOVD   (R2), R2
	SUB    $1, R3
	CBNZ   R3, next

done:
	RET

// func peek(address uintptr) uintptr
TEXT ·peek(SB), NOSPLIT, $0-16
	MOVD address+0(FP), R0
	LDAR (R0), R0
	MOVD R0, ret+8(FP)
	RET

// func belowTop(distance uintptr) uintptr
TEXT ·belowTop(SB), NOSPLIT, $0-16
	MOVD 8(g), R0
	MOVD distance+0(FP), R1
	SUB  R1, R0
	MOVD (R0), R0
	MOVD R0, ret+8(FP)
	RET
