//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../kernel/neon_arm64.h"

// func markByteNEON(marks []uint64, text *byte, c byte)
TEXT ·markByteNEON(SB), NOSPLIT, $0-33
	MOVD  marks_base+0(FP), R0
	MOVD  marks_len+8(FP), R1
	MOVD  text+24(FP), R2
	MOVBU c+32(FP), R3
	VDUP  R3, V16.B16

word:
	VLD4.P  64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	EQUAL(V16)
	BITMAP
	FMOVD.P F4, 8(R0)
	SUBS    $1, R1
	BNE     word
	RET

// func markRangeNEON(marks []uint64, text *byte, lo, span byte)
TEXT ·markRangeNEON(SB), NOSPLIT, $0-34
	MOVD  marks_base+0(FP), R0
	MOVD  marks_len+8(FP), R1
	MOVD  text+24(FP), R2
	MOVBU lo+32(FP), R3
	MOVBU span+33(FP), R4
	VDUP  R3, V16.B16
	VDUP  R4, V17.B16

word:
	// A byte below lo wraps round, so one comparison tests both ends.
	VLD4.P  64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	VSUB    V16.B16, V0.B16, V0.B16
	VSUB    V16.B16, V1.B16, V1.B16
	VSUB    V16.B16, V2.B16, V2.B16
	VSUB    V16.B16, V3.B16, V3.B16
	VCMHS(U8, 0, 17, 4)
	VCMHS(U8, 1, 17, 5)
	VCMHS(U8, 2, 17, 6)
	VCMHS(U8, 3, 17, 7)
	BITMAP
	FMOVD.P F4, 8(R0)
	SUBS    $1, R1
	BNE     word
	RET

// CLASSIFY replaces the bytes of V0 to V3 with their classes, which V20 to V22 list.
#define CLASSIFY \
	VTBL V0.B16, [V20.B16, V21.B16, V22.B16], V0.B16 \
	VTBL V1.B16, [V20.B16, V21.B16, V22.B16], V1.B16 \
	VTBL V2.B16, [V20.B16, V21.B16, V22.B16], V2.B16 \
	VTBL V3.B16, [V20.B16, V21.B16, V22.B16], V3.B16

// func markCutsNEON(cuts []uint64, details *Detail, text *byte, classes *byteClasses, delimiter byte) (plain bool)
TEXT ·markCutsNEON(SB), NOSPLIT, $0-57
	MOVD  cuts_base+0(FP), R0
	MOVD  cuts_len+8(FP), R1
	MOVD  details+24(FP), R2
	MOVD  text+32(FP), R3
	MOVD  classes+40(FP), R4
	MOVBU delimiter+48(FP), R5
	VLD1  (R4), [V20.B16, V21.B16, V22.B16]
	VDUP  R5, V16.B16
	VMOVI $'\n', V17.B16
	VMOVI $0, V18.B16    // the classes seen

word:
	VLD4.P  64(R3), [V0.B16, V1.B16, V2.B16, V3.B16]
	EQUAL(V17)
	BITMAP
	FMOVD.P F4, Detail__size(R2) // Newlines comes first
	VMOV    V4.B16, V8.B16
	EQUAL(V16)
	BITMAP
	VORR    V8.B8, V4.B8, V4.B8
	FMOVD.P F4, 8(R0)

	CLASSIFY
	VORR V1.B16, V0.B16, V0.B16
	VORR V3.B16, V2.B16, V2.B16
	VORR V2.B16, V0.B16, V0.B16
	VORR V0.B16, V18.B16, V18.B16
	SUBS $1, R1
	BNE  word

	VUMAXV(U8, 18, 18)
	FMOVD F18, R0
	CMP   $0, R0
	CSET  EQ, R0
	MOVB  R0, plain+56(FP)
	RET

// func markDetailsNEON(cuts []uint64, details *Detail, text *byte, classes *byteClasses) (padded, trailing, quoted uint64)
TEXT ·markDetailsNEON(SB), NOSPLIT, $0-72
	MOVD  cuts_base+0(FP), R0
	MOVD  cuts_len+8(FP), R1
	MOVD  details+24(FP), R2
	MOVD  text+32(FP), R3
	MOVD  classes+40(FP), R4
	VLD1  (R4), [V20.B16, V21.B16, V22.B16]
	VMOVI $const_spaceClass, V16.B16
	VMOVI $const_quoteClass, V17.B16
	MOVD  $-1, R10 // the cuts of the word before; the text starts as if after one
	MOVD  ZR, R11  // the spaces of the word before
	MOVD  ZR, R12  // padded
	MOVD  ZR, R13  // trailing
	MOVD  ZR, R14  // quoted

word:
	VLD4.P 64(R3), [V0.B16, V1.B16, V2.B16, V3.B16]
	CLASSIFY
	EQUAL(V16)
	BITMAP
	FMOVD  F4, R4    // spaces
	EQUAL(V17)
	BITMAP
	FMOVD  F4, R5    // quotes
	MOVD.P 8(R0), R6 // cuts
	MOVD   Detail_Newlines(R2), R7
	MOVD   R4, Detail_Spaces(R2)
	MOVD   R5, Detail_Quotes(R2)
	ADD    $Detail__size, R2

	EXTR $63, R10, R6, R8 // the bytes after a cut
	EXTR $63, R11, R4, R9 // the bytes after a space
	MOVD R6, R10
	MOVD R4, R11

	AND R8, R4
	BIC R7, R6
	AND R9, R6
	ORR R4, R12 // a space after a cut
	ORR R6, R12 // a delimiter after a space
	AND R9, R7
	ORR R7, R13 // a newline after a space
	ORR R9, R8
	AND R8, R5
	ORR R5, R14 // a quote after a cut or a space

	SUBS $1, R1
	BNE  word
	MOVD R12, padded+48(FP)
	MOVD R13, trailing+56(FP)
	MOVD R14, quoted+64(FP)
	RET

// NEXT_POSITION finds the next set bit in each lane of V16, whose bits are reversed.
// It shifts that bit to the top and clears it, so the next count of zeros is the
// distance from there.
#define NEXT_POSITION(last, next) \
	VCLZ(U32, 16, 17)              \
	VUSHL(U32, 17, 16, 16)         \
	VAND V21.B16, V16.B16, V16.B16 \
	VADD V17.S4, last.S4, next.S4

#define FOUR_POSITIONS(last, a, b, c, d) \
	NEXT_POSITION(last, a) \
	NEXT_POSITION(a, b)    \
	NEXT_POSITION(b, c)    \
	NEXT_POSITION(c, d)

// Each of these stores so many positions of one lane at R0, and moves R0 past those
// that are real. V18 says by how many bytes, after the last store but one.
#define STORE_4(lane) \
	VSMOV(18, lane, 5)       \
	VST4_LANE(0, lane, 0, 5)

#define STORE_8(lane) \
	VSMOV(18, lane, 5)          \
	VST4_LANE(0, lane, 0, NEXT) \
	VST4_LANE(4, lane, 0, 5)

#define STORE_16(lane) \
	VSMOV(18, lane, 5)          \
	VST4_LANE(0, lane, 0, NEXT) \
	VST4_LANE(4, lane, 0, NEXT) \
	VST4_LANE(8, lane, 0, NEXT) \
	VST4_LANE(12, lane, 0, 5)

// Two words are four lanes of 32 bits, which give up their positions side by side.
// Each lane then stores 4, 8 or 16 of them, and the next lane overwrites the spare ones.
//
// func positionsNEON(out *uint32, marks []uint64, base uint32, burst int) int
TEXT ·positionsNEON(SB), NOSPLIT, $0-56
	MOVD  out+0(FP), R0
	MOVD  marks_base+8(FP), R1
	MOVD  marks_len+16(FP), R2
	MOVWU base+32(FP), R3
	MOVD  burst+40(FP), R4
	VDUP  R3, V20.S4
	VMOVQ $0x0000002000000000, $0x0000006000000040, V0
	VADD  V0.S4, V20.S4, V20.S4 // where each lane starts
	SPLAT32(0x7fffffff, V21)
	SPLAT32(128, V22)
	SPLAT32(16, V23)
	SPLAT32(48, V24)

	// R6 and R7 are the most bits for which 4 and 8 positions are stored. A size
	// below the burst is ruled out, or the choice would often be mispredicted.
	MOVD $4, R6
	MOVD $8, R7
	CMP  R6, R4
	CSEL GT, ZR, R6, R6
	CMP  R7, R4
	CSEL GT, ZR, R7, R7

twoWords:
	VLD1.P 16(R1), [V16.B16]
	VCNT   V16.B16, V18.B16
	VUADDLP(U8, 18, 18)
	VUADDLP(U16, 18, 18)
	VUMAXV(U32, 18, 19)
	FMOVS  F19, R4 // the most bits in a lane
	VSHL   $2, V18.S4, V18.S4
	VRBIT  V16.B16, V16.B16
	VREV32 V16.B16, V16.B16

	FOUR_POSITIONS(V20, V0, V1, V2, V3)
	CMP R6, R4
	BGT over4
	STORE_4(0)
	STORE_4(1)
	STORE_4(2)
	STORE_4(3)

next:
	VADD V22.S4, V20.S4, V20.S4
	SUBS $2, R2
	BNE  twoWords
	MOVD out+0(FP), R1
	COUNT_ROWS(R1, R0)
	MOVD R0, ret+48(FP)
	RET

over4:
	FOUR_POSITIONS(V3, V4, V5, V6, V7)
	CMP  R7, R4
	BGT  over8
	VSUB V23.S4, V18.S4, V18.S4
	STORE_8(0)
	STORE_8(1)
	STORE_8(2)
	STORE_8(3)
	B    next

over8:
	CMP  $16, R4
	BGT  over16
	FOUR_POSITIONS(V7, V8, V9, V10, V11)
	FOUR_POSITIONS(V11, V12, V13, V14, V15)
	VSUB V24.S4, V18.S4, V18.S4
	STORE_16(0)
	STORE_16(1)
	STORE_16(2)
	STORE_16(3)
	B    next

over16:
	// So dense a bitmap is listed a bit at a time.
	LDP  -16(R1), (R4, R5)
	VMOV V20.S[0], R3

denseWord:
	CBZ R4, denseNext
	LIST_ROWS(R4, 0, R3, R0)

denseNext:
	CBZ  R5, next
	MOVD R5, R4
	MOVD ZR, R5
	ADD  $64, R3
	B    denseWord

// func spansNEON(starts []uint32, lens, cuts *uint32, stride int)
TEXT ·spansNEON(SB), NOSPLIT, $0-48
	MOVD starts_base+0(FP), R0
	MOVD starts_len+8(FP), R1
	MOVD lens+24(FP), R2
	MOVD cuts+32(FP), R3
	MOVD stride+40(FP), R4
	LSL  $2, R4
	SPLAT32(1, V16)

fourRows:
	// Each load has the two cuts round a cell.
	VLD1.P (R3)(R4), [V0.S2]
	VLD1.P (R3)(R4), V0.D[1]
	VLD1.P (R3)(R4), [V1.S2]
	VLD1.P (R3)(R4), V1.D[1]
	VUZP1  V1.S4, V0.S4, V2.S4
	VUZP2  V1.S4, V0.S4, V3.S4
	VADD   V16.S4, V2.S4, V2.S4
	VSUB   V2.S4, V3.S4, V3.S4
	VST1.P [V2.S4], 16(R0)
	VST1.P [V3.S4], 16(R2)
	SUBS   $4, R1
	BGT    fourRows
	RET
