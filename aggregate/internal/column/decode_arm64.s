//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../../../internal/kernel/neon_arm64.h"

// LOAD_CONSTANTS sets V15 to zero, and V16 to '0', with which every byte is xored.
// V17 is what that makes of the mark in R7. V23 to V25 weigh digits: by 1 and 10,
// by 1 and 100, and by 1 and 10,000.
#define LOAD_CONSTANTS \
	VMOVI $0, V15.B16        \
	VMOVI $'0', V16.B16     \
	EOR   $'0', R7          \
	VDUP  R7, V17.B16        \
	SPLAT32(0x0a010a01, V23) \
	SPLAT32(0x64016401, V24) \
	SPLAT32(0x27100001, V25)

// Each row has a 64-bit lane of V0 or V1, with its bytes reversed so that a digit's
// place is its power of ten. What is known of a whole row has a 32-bit lane.
//
// func decodeShortNEON(text *byte, starts, lens *uint32, rows int, factors *factorTable, ints *int64, odd *uint32, mark byte) (odds int, union int64)
TEXT ·decodeShortNEON(SB), NOSPLIT, $0-80
	MOVD  text+0(FP), R0
	MOVD  starts+8(FP), R1
	MOVD  lens+16(FP), R2
	MOVD  rows+24(FP), R3
	MOVD  factors+32(FP), R4
	MOVD  ints+40(FP), R5
	MOVD  odd+48(FP), R6
	MOVBU mark+56(FP), R7

	VLD1  (R4), [V29.B16, V30.B16, V31.B16]
	LOAD_CONSTANTS
	VMOVI $('-'^'0'), V18.B16
	MOVD  $0xff00000000000000, R4
	VDUP  R4, V19.D2 // a cell's first byte
	VMOVI $0xff, V20.B16
	VMOVI $9, V21.B16
	SPLAT32(8, V22)
	SPLAT32(0x01010101, V26)
	SPLAT32(0x03020100, V27)
	VMOVI $0, V28.B16  // the union
	MOVD  ZR, R4       // the row

fourRows:
	LDPW   8(R1), (R10, R11)
	LDPW.P 16(R1), (R8, R9)
	FMOVD  (R0)(R8), F0
	FMOVD  (R0)(R9), F2
	FMOVD  (R0)(R10), F1
	FMOVD  (R0)(R11), F3
	VZIP1  V2.D2, V0.D2, V0.D2
	VZIP1  V3.D2, V1.D2, V1.D2
	VREV64 V0.B16, V0.B16
	VREV64 V1.B16, V1.B16
	VEOR   V16.B16, V0.B16, V0.B16
	VEOR   V16.B16, V1.B16, V1.B16

	// Make the sign a leading zero. V2 and V3 are then all ones for a negative row.
	VCMEQ  V18.B16, V0.B16, V2.B16
	VCMEQ  V18.B16, V1.B16, V3.B16
	VAND   V19.B16, V2.B16, V2.B16
	VAND   V19.B16, V3.B16, V3.B16
	VBIC(2, 0, 0)
	VBIC(3, 1, 1)
	VCMTST V19.D2, V2.D2, V2.D2
	VCMTST V19.D2, V3.D2, V3.D2

	// Shift out what follows the cell.
	VLD1.P  16(R2), [V8.S4]
	VSUB    V22.S4, V8.S4, V5.S4
	VUSHLL  $3, V5.S2, V4.D2
	VUSHLL2 $3, V5.S4, V5.D2
	VUSHL(U64, 4, 0, 0)
	VUSHL(U64, 5, 1, 1)

	// V4 and V5 cover the decimals, or all bytes if there is no mark. The other
	// digits move down over the mark. A second mark stays, and is no digit.
	VCMEQ V17.B16, V0.B16, V6.B16
	VCMEQ V17.B16, V1.B16, V7.B16
	VADD  V20.D2, V6.D2, V4.D2
	VADD  V20.D2, V7.D2, V5.D2
	VBIC(6, 4, 4)
	VBIC(7, 5, 5)
	VUSHR $8, V0.D2, V6.D2
	VUSHR $8, V1.D2, V7.D2
	VBIF  V4.B16, V6.B16, V0.B16
	VBIF  V5.B16, V7.B16, V1.B16

	// The count of bytes that they do not cover is the row's entry among the factors.
	// V5 gets the places of that entry's four bytes.
	VCLZ(U32, 4, 4)
	VCLZ(U32, 5, 5)
	VADDP V5.S4, V4.S4, V4.S4
	VUSHR $1, V4.S4, V5.S4
	VMUL(U32, 26, 5, 5)
	VADD  V27.S4, V5.S4, V5.S4
	VTBL  V5.B16, [V29.B16, V30.B16, V31.B16], V9.B16

	// A row is odd if it has no digit beside its sign and mark, more than eight
	// bytes, or a byte that is no digit. Its factor then becomes zero.
	VCMTST V4.S4, V4.S4, V4.S4 // -1 for a mark
	VUZP1  V3.S4, V2.S4, V5.S4 // -1 for a sign
	VADD   V4.S4, V8.S4, V4.S4
	VADD   V5.S4, V4.S4, V4.S4
	VCMGT(U32, 15, 4, 4)       // whether any digit is left
	VCMHS(U32, 8, 22, 5)       // whether the cell fits
	VUMAXP(U8, 1, 0, 6)
	VCMHI(U8, 21, 6, 6)
	VCMEQ  V15.S4, V6.S4, V6.S4 // whether all are digits
	VAND   V5.B16, V4.B16, V4.B16
	VAND   V6.B16, V9.B16, V9.B16
	VAND   V4.B16, V9.B16, V9.B16

	// Weigh the digits, bring them to the scale, and apply the sign.
	WEIGH_DIGITS(23, 24, 25)
	VUMULL2(U32, 9, 0, 1)
	VUMULL(U32, 9, 0, 0)
	VORR   V0.B16, V28.B16, V28.B16
	VORR   V1.B16, V28.B16, V28.B16
	VEOR   V2.B16, V0.B16, V0.B16
	VEOR   V3.B16, V1.B16, V1.B16
	VSUB   V2.D2, V0.D2, V0.D2
	VSUB   V3.D2, V1.D2, V1.D2
	VST1.P [V0.D2, V1.D2], 32(R5)

	// R8 gets 16 bits for each row, which are set if it is odd.
	VCMEQ V15.S4, V9.S4, V9.S4
	VSHRN(U16, 16, 9, 9)
	FMOVD F9, R8
	CBNZ  R8, someOdd

next:
	ADD $4, R4
	CMP R3, R4
	BLT fourRows

	MOVD odd+48(FP), R0
	COUNT_ROWS(R0, R6)
	MOVD R6, odds+64(FP)
	VMOV V28.D[0], R0
	VMOV V28.D[1], R1
	ORR  R1, R0
	MOVD R0, union+72(FP)
	RET

someOdd:
	AND $0x0001000100010001, R8
	LIST_ROWS(R8, 4, R4, R6)
	B   next

// A cell has all of V0, with its bytes reversed as above.
//
// func decodeLongerNEON(text *byte, starts, lens *uint32, odd []uint32, scale int, ints *int64, mark byte) (odds int, union int64)
TEXT ·decodeLongerNEON(SB), NOSPLIT, $0-88
	MOVD  text+0(FP), R0
	MOVD  starts+8(FP), R1
	MOVD  lens+16(FP), R2
	MOVD  odd_base+24(FP), R3
	MOVD  odd_len+32(FP), R4
	MOVD  scale+48(FP), R5
	MOVD  ints+56(FP), R6
	MOVBU mark+64(FP), R7

	LOAD_CONSTANTS
	VMOVQ $0x0807060504030201, $0x100f0e0d0c0b0a09, V18 // each byte's place, from 1
	MOVD  $·Pow10(SB), R19
	MOVD  $100000000, R20
	MOVD  R3, R21                                       // the end of the rows that stay odd
	MOVD  ZR, R22                                       // the union

row:
	MOVWU.P 4(R3), R8
	MOVWU   (R2)(R8<<2), R9
	SUB     $9, R9, R10
	CMP     $(16-9), R10
	BHI     staysOdd

	// Step over a sign, for which R11 is -1. A shuffle then reverses the cell, and
	// gives zeros for the places beyond it.
	MOVWU (R1)(R8<<2), R10
	MOVBU (R0)(R10), R11
	CMP   $'-', R11
	CSETM EQ, R11
	SUB   R11, R10
	ADD   R11, R9
	VLDR(0, 10, 0)
	VEOR  V16.B16, V0.B16, V0.B16
	VDUP  R9, V1.B16
	VSUB  V18.B16, V1.B16, V1.B16
	VTBL  V1.B16, [V0.B16], V0.B16

	// R9 counts the decimals, and is 16 with no mark. The other digits move down over it.
	VCMEQ V17.B16, V0.B16, V1.B16
	VSHRN(U8, 4, 1, 1)
	FMOVD F1, R9
	RBIT  R9, R9
	CLZ   R9, R9
	LSR   $2, R9
	VDUP  R9, V1.B16
	VCMHI(U8, 1, 18, 1)
	VEXT  $1, V15.B16, V0.B16, V2.B16
	VBIT  V1.B16, V2.B16, V0.B16

	// All must now be digits, with no more decimals than the scale.
	VUMAXV(U8, 0, 1)
	FMOVD F1, R10
	CMP   $9, R10
	BHI   staysOdd
	AND   $15, R9
	SUBS  R9, R5, R9
	BLT   staysOdd

	// Join two numbers of eight digits. At the scale, the result must be under Limit.
	WEIGH_DIGITS(23, 24, 25)
	VMOV  V0.S[0], R10
	VMOV  V0.S[1], R12
	MADD  R20, R10, R12, R10
	MOVD  (R19)(R9<<3), R9
	UMULH R9, R10, R12
	MUL   R9, R10
	CBNZ  R12, staysOdd
	TST   $-const_Limit, R10
	BNE   staysOdd
	ORR   R10, R22
	EOR   R11, R10
	SUB   R11, R10
	MOVD  R10, (R6)(R8<<3)

next:
	SUBS $1, R4
	BNE  row

	MOVD odd_base+24(FP), R0
	COUNT_ROWS(R0, R21)
	MOVD R21, odds+72(FP)
	MOVD R22, union+80(FP)
	RET

staysOdd:
	MOVW.P R8, 4(R21)
	B      next
