//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../../../internal/kernel/neon_arm64.h"

// Both functions walk a tile four rows at a time. They are given the dense table in R0,
// the first row in R1, the count of rows in R3, and the list of missed rows in R4.

// START_TILE also makes R1 the row after the last, since R3 counts down.
#define START_TILE \
	ADD   R3, R1                                        \
	MOVD  dense_slots(R0), R5                           \
	MOVD  dense_pilots(R0), R6                          \
	MOVD  dense_tile(R0), R7                            \
	ADD   $tile_homes, R7, R8                           \
	ADD   $tile_buckets, R7, R9                         \
	ADD   $tile_records, R7                             \
	VMOVQ $0x0000000100000000, $0x0000000300000002, V16

// FIND_TWO gives the places, in words, and the addresses of the next two rows' slots.
#define FIND_TWO(placeA, placeB, slotA, slotB) \
	LDPW.P 8(R8), (placeA, placeB) \
	LDPW.P 8(R9), (R14, R15)       \
	MOVWU  (R6)(R14<<2), R14       \
	MOVWU  (R6)(R15<<2), R15       \
	EOR    R14, placeA             \
	EOR    R15, placeB             \
	ADD    placeA<<3, R5, slotA    \
	ADD    placeB<<3, R5, slotB

// ALSO_MATCH leaves the flags equal if they were, and if the slot has the next record.
#define ALSO_MATCH(slot) \
	LDP   slot_key(slot), (R14, R15) \
	LDP.P 16(R7), (R16, R17)         \
	CCMP  EQ, R14, R16, $0           \
	CCMP  EQ, R15, R17, $0

// MATCH_FOUR leaves the places of four slots in R10 to R13, and their addresses in R19
// to R22. The flags are equal if all four have their row's key.
#define MATCH_FOUR \
	FIND_TWO(R10, R11, R19, R20) \
	FIND_TWO(R12, R13, R21, R22) \
	CMP R7, R7                   \
	ALSO_MATCH(R19)              \
	ALSO_MATCH(R20)              \
	ALSO_MATCH(R21)              \
	ALSO_MATCH(R22)

#define LIST_FOUR \
	SUB    R3, R1, R14          \
	VDUP   R14, V0.S4           \
	VADD   V16.S4, V0.S4, V0.S4 \
	VST1.P [V0.S4], 16(R4)

// func numberTileNEON(d *dense, first int, ids []uint32, missed *uint32) int
TEXT ·numberTileNEON(SB), NOSPLIT, $0-56
	MOVD d+0(FP), R0
	MOVD first+8(FP), R1
	MOVD ids_base+16(FP), R2
	MOVD ids_len+24(FP), R3
	MOVD missed+40(FP), R4
	START_TILE
	MOVD dense_ids(R0), R0

fourRows:
	MATCH_FOUR
	MOVWU  (R0)(R10), R10 // a slot has as many words as an id has bytes
	MOVWU  (R0)(R11), R11
	MOVWU  (R0)(R12), R12
	MOVWU  (R0)(R13), R13
	STPW   (R12, R13), 8(R2)
	STPW.P (R10, R11), 16(R2)
	BNE    miss

next:
	SUBS $4, R3
	BGT  fourRows

	MOVD missed+40(FP), R0
	COUNT_ROWS(R0, R4)
	MOVD R4, ret+48(FP)
	RET

miss:
	LIST_FOUR
	B next

// ADD_ROW makes a narrow cell of one value, and adds it to that of a slot. A shuffle
// spreads the value's bytes, and an xor sets the count and inverts the minimum.
#define ADD_ROW(values, spread, slot) \
	VTBL  spread.B16, [values.B16], V2.B16 \
	VEOR  V19.B16, V2.B16, V2.B16          \
	FMOVQ slot_cell(slot), F3              \
	VSMAX(U32, 2, 3, 4)                    \
	VADD  V2.D2, V3.D2, V3.D2              \
	VMOV  V4.D[1], V3.D[1]                 \
	FMOVQ F3, slot_cell(slot)

// func foldTileNEON(d *dense, first int, values []int64, missed *uint32) int
TEXT ·foldTileNEON(SB), NOSPLIT, $0-56
	MOVD  d+0(FP), R0
	MOVD  first+8(FP), R1
	MOVD  values_base+16(FP), R2
	MOVD  values_len+24(FP), R3
	MOVD  missed+40(FP), R4
	START_TILE
	VMOVQ $0x0403020100ffffff, $0x0302010003020100, V17 // spreads the first of two values
	VMOVQ $0x0c0b0a0908ffffff, $0x0b0a09080b0a0908, V18 // and the second
	VMOVQ $1, $0xffffffff00000000, V19

fourRows:
	MATCH_FOUR
	VLD1.P 32(R2), [V0.D2, V1.D2]
	BNE    miss
	ADD_ROW(V0, V17, R19)
	ADD_ROW(V0, V18, R20)
	ADD_ROW(V1, V17, R21)
	ADD_ROW(V1, V18, R22)

next:
	SUBS $4, R3
	BGT  fourRows

	MOVD missed+40(FP), R0
	COUNT_ROWS(R0, R4)
	MOVD R4, ret+48(FP)
	RET

miss:
	LIST_FOUR
	B next
