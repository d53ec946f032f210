//go:build !purego

#include "textflag.h"

// func getg() unsafe.Pointer
TEXT ·getg(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// func walkFrames(pcs *[8]uintptr)
TEXT ·walkFrames(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ pcs+0(FP), DI
	MOVQ (TLS), AX
	MOVQ 8(AX), DX // the top of the stack, whose offset cgo relies on
	SUBQ $16, DX
	MOVQ BP, SI
	MOVQ $8, CX

next:
	CMPQ SI, SP
	JLS  done
	CMPQ SI, DX
	JHI  done
	MOVQ 8(SI), AX
	MOVQ AX, (DI)
	MOVQ (SI), SI
	ADDQ $8, DI
	DECQ CX
	JNZ  next

done:
	RET

// func peek(address uintptr) uintptr
TEXT ·peek(SB), NOSPLIT, $0-16
	MOVQ address+0(FP), AX
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET

// func belowTop(distance uintptr) uintptr
TEXT ·belowTop(SB), NOSPLIT, $0-16
	MOVQ (TLS), AX
	MOVQ 8(AX), AX
	SUBQ distance+0(FP), AX
	MOVQ (AX), AX
	MOVQ AX, ret+8(FP)
	RET
