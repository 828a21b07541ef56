//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../../../internal/kernel/neon_arm64.h"

// func markNEON(marks []uint64, text *byte, delimiter byte) (delimiters int)
TEXT ·markNEON(SB), NOSPLIT, $0-48
	MOVD  marks_base+0(FP), R0
	MOVD  marks_len+8(FP), R1
	MOVD  text+24(FP), R2
	MOVBU delimiter+32(FP), R3
	VDUP  R3, V16.B16
	VMOVI $'\n', V17.B16
	VMOVI $0, V20.B16    // four vectors of counts
	VMOVI $0, V21.B16
	VMOVI $0, V22.B16
	VMOVI $0, V23.B16

word:
	VLD4.P  64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	EQUAL(V17)
	BITMAP
	FMOVD.P F4, 8(R0)

	// A comparison that holds gives -1.
	EQUAL(V16)
	VSUB V4.B16, V20.B16, V20.B16
	VSUB V5.B16, V21.B16, V21.B16
	VSUB V6.B16, V22.B16, V22.B16
	VSUB V7.B16, V23.B16, V23.B16
	SUBS $1, R1
	BNE  word

	VUADDLV V20.B16, V0
	VUADDLV V21.B16, V1
	VUADDLV V22.B16, V2
	VUADDLV V23.B16, V3
	VADD    V1, V0
	VADD    V3, V2
	VADD    V2, V0
	FMOVD   F0, R0
	MOVD    R0, delimiters+40(FP)
	RET

// LOAD_TAILS loads the tails of the two rows whose ends are so many bytes after R1.
// R0 is eight bytes before the text.
#define LOAD_TAILS(offset, a, b) \
	LDPW  offset(R1), (R10, R11) \
	FMOVD (R0)(R10), a           \
	FMOVD (R0)(R11), b

// FOUR_TAILS gives each 32-bit lane one byte of four tails: low has their first
// four bytes, and high their last four.
#define FOUR_TAILS(offset, low, high) \
	LOAD_TAILS(offset, F0, F1)     \
	LOAD_TAILS((offset+8), F2, F3) \
	VZIP1 V1.B16, V0.B16, V0.B16   \
	VZIP1 V3.B16, V2.B16, V2.B16   \
	VZIP1 V2.H8, V0.H8, low.H8     \
	VZIP2 V2.H8, V0.H8, high.H8

// Sixteen tails are transposed, so that a vector holds the same byte of each. One
// instruction then does for all the rows what decodeTenthsPortable does for one.
//
// func decodeTenthsNEON(text *byte, ends *uint32, first, stop int, shape *Shape, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)
TEXT ·decodeTenthsNEON(SB), NOSPLIT, $0-88
	MOVD text+0(FP), R0
	MOVD ends+8(FP), R1
	MOVD first+16(FP), R2
	MOVD stop+24(FP), R3
	MOVD shape+32(FP), R4
	MOVD starts+40(FP), R5
	MOVD keyLens+48(FP), R6
	MOVD values+56(FP), R7
	MOVD odd+64(FP), R8
	SUB  $8, R0
	SUB  $4, R1, R9 // the ends of the rows before

	MOVBU Shape_delimiter(R4), R10
	MOVBU (Shape_pattern+6)(R4), R11
	VDUP  R10, V16.B16
	VDUP  R11, V17.B16   // the decimal mark
	VMOVI $'0', V18.B16
	VMOVI $'-', V19.B16
	VMOVI $9, V20.B16
	VMOVI $10, V21.B16
	VMOVI $1, V22.B16
	VMOVI $4, V23.B16    // the size of ";0.0"
	SPLAT32(1, V24)

sixteenRows:
	FOUR_TAILS(0, V4, V5)
	FOUR_TAILS(16, V6, V7)
	FOUR_TAILS(32, V8, V9)
	FOUR_TAILS(48, V10, V11)
	VZIP2 V6.S4, V4.S4, V0.S4   // bytes 2 and 3 of eight rows
	VZIP1 V7.S4, V5.S4, V1.S4   // bytes 4 and 5
	VZIP2 V7.S4, V5.S4, V12.S4  // bytes 6 and 7
	VZIP2 V10.S4, V8.S4, V13.S4 // the same of the other eight
	VZIP1 V11.S4, V9.S4, V14.S4
	VZIP2 V11.S4, V9.S4, V15.S4
	VZIP1 V13.D2, V0.D2, V2.D2  // V2 to V7 are bytes 2 to 7, as in ";-12.3"
	VZIP2 V13.D2, V0.D2, V3.D2
	VZIP1 V14.D2, V1.D2, V4.D2
	VZIP2 V14.D2, V1.D2, V5.D2
	VZIP1 V15.D2, V12.D2, V6.D2
	VZIP2 V15.D2, V12.D2, V7.D2

	VSUB  V18.B16, V4.B16, V8.B16  // tens
	VSUB  V18.B16, V5.B16, V5.B16  // units
	VSUB  V18.B16, V7.B16, V7.B16  // tenths
	VCMHS(U8, 8, 20, 9)            // whether there are tens
	VAND  V9.B16, V8.B16, V8.B16
	VBIT  V9.B16, V3.B16, V4.B16   // the byte before the digits
	VBIT  V9.B16, V2.B16, V3.B16   // and the one before that
	VCMEQ V19.B16, V4.B16, V10.B16 // whether there is a sign
	VBIT  V10.B16, V3.B16, V4.B16  // the byte before the value

	// R12 gets four bits for each row, which are set if it is good.
	VCMEQ V16.B16, V4.B16, V4.B16
	VCMEQ V17.B16, V6.B16, V6.B16
	VUMAX V5.B16, V7.B16, V0.B16
	VCMHS(U8, 0, 20, 0)
	VAND  V6.B16, V4.B16, V4.B16
	VAND  V0.B16, V4.B16, V4.B16
	VSHRN(U8, 4, 4, 4)
	FMOVD F4, R12

	// The value is tenths times 1 or -1, plus the whole part times 10 or -10.
	VMLA(U8, 21, 8, 5)
	VORR   V22.B16, V10.B16, V0.B16
	VMUL(U8, 21, 0, 1)
	VSMULL(U8, 0, 7, 11)
	VSMULL2(U8, 0, 7, 12)
	VSMLAL(U8, 1, 5, 11)
	VSMLAL2(U8, 1, 5, 12)
	VSXTL(U16, 11, 1)
	VSXTL2(U16, 11, 3)
	VSXTL(U16, 12, 5)
	VSXTL2(U16, 12, 7)
	VSXTL(U32, 1, 0)
	VSXTL2(U32, 1, 1)
	VSXTL(U32, 3, 2)
	VSXTL2(U32, 3, 3)
	VSXTL(U32, 5, 4)
	VSXTL2(U32, 5, 5)
	VSXTL(U32, 7, 6)
	VSXTL2(U32, 7, 7)
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(R7)
	VST1.P [V4.D2, V5.D2, V6.D2, V7.D2], 64(R7)

	// A key is its row but for the value and the delimiter, whose size is in V8 and V9.
	VSUB   V9.B16, V23.B16, V9.B16
	VSUB   V10.B16, V9.B16, V9.B16
	VUXTL  V9.B8, V8.H8
	VUXTL2 V9.B16, V9.H8
	VLD1.P 64(R9), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	VADD   V24.S4, V0.S4, V0.S4
	VADD   V24.S4, V1.S4, V1.S4
	VADD   V24.S4, V2.S4, V2.S4
	VADD   V24.S4, V3.S4, V3.S4
	VSUB   V0.S4, V4.S4, V4.S4
	VSUB   V1.S4, V5.S4, V5.S4
	VSUB   V2.S4, V6.S4, V6.S4
	VSUB   V3.S4, V7.S4, V7.S4
	VUSUBW(U16, 8, 4, 4)
	VUSUBW2(U16, 8, 5, 5)
	VUSUBW(U16, 9, 6, 6)
	VUSUBW2(U16, 9, 7, 7)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R5)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R6)

	MVN  R12, R12
	CBNZ R12, someOdd

next:
	ADD $16, R2
	CMP R3, R2
	BLT sixteenRows

	MOVD odd+64(FP), R0
	COUNT_ROWS(R0, R8)
	MOVD R8, odds+72(FP)
	MOVD $5, R0 // the size of "-99.9"
	MOVD R0, longest+80(FP)
	RET

someOdd:
	AND $0x1111111111111111, R12
	LIST_ROWS(R12, 2, R2, R8)
	B   next

// REVERSED sets both halves of a vector to a word of the Shape at R4, last byte first.
#define REVERSED(field, vector) \
	MOVD field(R4), R10 \
	REV  R10, R10       \
	VDUP R10, vector.D2

// Each tail has a 64-bit lane of V0 or V1. Its bytes are reversed, so that the value
// comes first and a subtraction finds where it ends.
//
// func decodeAnyNEON(text *byte, ends *uint32, first, stop int, shape *Shape, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)
TEXT ·decodeAnyNEON(SB), NOSPLIT, $0-88
	MOVD text+0(FP), R0
	MOVD ends+8(FP), R1
	MOVD first+16(FP), R2
	MOVD stop+24(FP), R3
	MOVD shape+32(FP), R4
	MOVD starts+40(FP), R5
	MOVD keyLens+48(FP), R6
	MOVD values+56(FP), R7
	MOVD odd+64(FP), R8
	SUB  $8, R0

	REVERSED(Shape_delimiter, V16)
	REVERSED(Shape_pattern, V17)
	REVERSED(Shape_limit, V18)
	REVERSED(Shape_required, V19)
	REVERSED(Shape_byteWeights, V20)
	REVERSED(Shape_pairWeights, V21)
	VUZP2 V21.B16, V21.B16, V21.B16 // each fits in a byte
	MOVD  Shape_halfWeight(R4), R10
	LSL   $16, R10
	ORR   $1, R10
	VDUP  R10, V22.S4
	VMOVI $'-', V23.B16
	VMOVI $0xff, V24.B16
	VMOVI $0, V25.B16
	SPLAT32(9, V26)
	VMOVI $0xff, V27.B16            // the fewest bytes before any value

fourRows:
	LOAD_TAILS(0, F0, F2)
	LOAD_TAILS(8, F1, F3)
	VZIP1  V2.D2, V0.D2, V0.D2
	VZIP1  V3.D2, V1.D2, V1.D2
	VREV64 V0.B16, V0.B16
	VREV64 V1.B16, V1.B16

	// V2 and V3 cover the value. V8 counts the other bytes, and is zero with no delimiter.
	VCMEQ V16.B16, V0.B16, V4.B16
	VCMEQ V16.B16, V1.B16, V5.B16
	VADD  V24.D2, V4.D2, V2.D2
	VADD  V24.D2, V5.D2, V3.D2
	VBIC(4, 2, 2)
	VBIC(5, 3, 3)
	VCLZ(U32, 2, 4)
	VCLZ(U32, 3, 5)
	VADDP V5.S4, V4.S4, V8.S4
	VUSHR $3, V8.S4, V8.S4
	VUMIN V8.S4, V27.S4, V27.S4

	// A sign that starts the value is taken out of it. V9 is all ones if there was one.
	VCMEQ  V23.B16, V0.B16, V4.B16
	VCMEQ  V23.B16, V1.B16, V5.B16
	VUSHR  $8, V2.D2, V6.D2
	VUSHR  $8, V3.D2, V7.D2
	VBIC(6, 4, 4)
	VBIC(7, 5, 5)
	VAND   V2.B16, V4.B16, V4.B16
	VAND   V3.B16, V5.B16, V5.B16
	VEOR   V4.B16, V2.B16, V2.B16
	VEOR   V5.B16, V3.B16, V3.B16
	VADDP  V5.S4, V4.S4, V9.S4
	VCMTST V9.S4, V9.S4, V9.S4

	VEOR V17.B16, V0.B16, V0.B16
	VEOR V17.B16, V1.B16, V1.B16
	VAND V2.B16, V0.B16, V0.B16
	VAND V3.B16, V1.B16, V1.B16

	// A row is odd if a byte of its value is over the limit, if the value lacks a
	// byte that is required, or if there is no delimiter. R12 gets 16 bits for each.
	VCMHI(U8, 18, 0, 4)
	VCMHI(U8, 18, 1, 5)
	VBIF   V2.B16, V19.B16, V4.B16
	VBIF   V3.B16, V19.B16, V5.B16
	VUMAXP(U32, 5, 4, 4)
	VCMTST V4.S4, V4.S4, V4.S4
	VCMEQ  V25.S4, V8.S4, V5.S4
	VORR   V5.B16, V4.B16, V4.B16
	VSHRN(U16, 16, 4, 4)
	FMOVD  F4, R12

	WEIGH_DIGITS(20, 21, 22)
	VEOR   V9.B16, V0.B16, V0.B16
	VSUB   V9.S4, V0.S4, V1.S4
	VSXTL(U32, 1, 0)
	VSXTL2(U32, 1, 1)
	VST1.P [V0.D2, V1.D2], 32(R7)

	// The delimiter is 9-V8 bytes before the end.
	FMOVQ  -4(R1), F0
	VLD1.P 16(R1), [V1.S4]
	VSUB   V24.S4, V0.S4, V0.S4
	VSUB   V26.S4, V1.S4, V1.S4
	VADD   V8.S4, V1.S4, V1.S4
	VSUB   V0.S4, V1.S4, V1.S4
	VST1.P [V0.S4], 16(R5)
	VST1.P [V1.S4], 16(R6)
	CBNZ   R12, someOdd

next:
	ADD $4, R2
	CMP R3, R2
	BLT fourRows

	MOVD  odd+64(FP), R0
	COUNT_ROWS(R0, R8)
	MOVD  R8, odds+72(FP)
	SPLAT32(8, V0)
	VSUB  V27.S4, V0.S4, V0.S4
	VUMAXV(U32, 0, 0)
	FMOVS F0, R0
	MOVD  R0, longest+80(FP)
	RET

someOdd:
	AND $0x0001000100010001, R12
	LIST_ROWS(R12, 4, R2, R8)
	B   next
