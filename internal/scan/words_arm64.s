//go:build !purego

#include "textflag.h"
#include "../kernel/neon_arm64.h"

// func orNEON(dst []uint64, other *uint64)
TEXT ·orNEON(SB), NOSPLIT, $0-32
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD other+24(FP), R2

fourWords:
	VLD1   (R0), [V0.B16, V1.B16]
	VLD1.P 32(R2), [V2.B16, V3.B16]
	VORR   V2.B16, V0.B16, V0.B16
	VORR   V3.B16, V1.B16, V1.B16
	VST1.P [V0.B16, V1.B16], 32(R0)
	SUBS   $4, R1
	BNE    fourWords
	RET

// func notNEON(words []uint64)
TEXT ·notNEON(SB), NOSPLIT, $0-24
	MOVD words_base+0(FP), R0
	MOVD words_len+8(FP), R1

fourWords:
	VLD1   (R0), [V0.B16, V1.B16]
	VNOT(0, 0)
	VNOT(1, 1)
	VST1.P [V0.B16, V1.B16], 32(R0)
	SUBS   $4, R1
	BNE    fourWords
	RET

// func andAheadNEON(dst []uint64, a, b *uint64, places int)
TEXT ·andAheadNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD a+24(FP), R2
	MOVD b+32(FP), R3
	MOVD places+40(FP), R4
	ADD  $8, R3, R5 // the words after those of b
	NEG  R4, R4
	VDUP R4, V16.D2 // shifts a word down
	ADD  $64, R4
	VDUP R4, V17.D2 // shifts the next one up; by 64, to nothing

fourWords:
	VLD1.P 32(R3), [V0.D2, V1.D2]
	VLD1.P 32(R5), [V2.D2, V3.D2]
	VLD1.P 32(R2), [V4.D2, V5.D2]
	VUSHL(U64, 16, 0, 0)
	VUSHL(U64, 16, 1, 1)
	VUSHL(U64, 17, 2, 2)
	VUSHL(U64, 17, 3, 3)
	VORR   V2.B16, V0.B16, V0.B16
	VORR   V3.B16, V1.B16, V1.B16
	VAND   V4.B16, V0.B16, V0.B16
	VAND   V5.B16, V1.B16, V1.B16
	VST1.P [V0.D2, V1.D2], 32(R0)
	SUBS   $4, R1
	BNE    fourWords
	RET

// NEON cannot gather, so this takes a row at a time.
//
// func advanceNEON(text *byte, word, mask uint64, size int, stops *uint64, starts *uint32, ends []uint32) (done int)
TEXT ·advanceNEON(SB), NOSPLIT, $0-80
	MOVD text+0(FP), R0
	MOVD word+8(FP), R1
	MOVD mask+16(FP), R2
	MOVD size+24(FP), R3
	MOVD stops+32(FP), R4
	MOVD starts+40(FP), R5
	MOVD ends_base+48(FP), R6
	MOVD ends_len+56(FP), R7

row:
	MOVWU  (R6), R8
	MOVD   (R0)(R8), R9
	EOR    R1, R9
	TST    R2, R9
	BNE    end
	ADD    R3, R8
	MOVW.P R8, 4(R5)

search:
	// A load from the byte that has bit R8 holds at least 57 bits from there on.
	LSR  $3, R8, R9
	AND  $7, R8, R10
	MOVD (R4)(R9), R9
	LSR  R10, R9
	CBZ  R9, further

	RBIT   R9, R9
	CLZ    R9, R9
	ADD    R9, R8
	MOVW.P R8, 4(R6)
	SUBS   $1, R7
	BNE    row

end:
	MOVD ends_len+56(FP), R0
	SUB  R7, R0
	MOVD R0, done+72(FP)
	RET

further:
	ADD $57, R8
	B   search
