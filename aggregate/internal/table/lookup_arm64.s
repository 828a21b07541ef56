//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "../../../internal/kernel/neon_arm64.h"

// TRIM writes a key's length, which is a byte of V8, over all that follows the key.
// The length of a long key is -1, which is below every place and so covers it all.
#define TRIM(row, key) \
	VDUP V8.B[row], V4.B16       \
	VCMGT(U8, 16, 4, 5)          \
	VBIF V5.B16, V4.B16, key.B16

#define PACK_FOUR(a, b, c, d) \
	LDPW   8(R1), (R10, R11)                        \
	LDPW.P 16(R1), (R8, R9)                         \
	VLDR(0, 8, 0)                                   \
	VLDR(0, 9, 1)                                   \
	VLDR(0, 10, 2)                                  \
	VLDR(0, 11, 3)                                  \
	TRIM(a, V0)                                     \
	TRIM(b, V1)                                     \
	TRIM(c, V2)                                     \
	TRIM(d, V3)                                     \
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R5)

// LIST_EIGHT lists the long keys among the next eight rows, with no branch. The two
// bytes of V9 that it is given are a bit for each such row, and their count.
#define LIST_EIGHT(flags, count) \
	VMOV    V9.B[flags], R8        \
	VMOV    V9.B[count], R9        \
	FMOVD   (R7)(R8<<3), F0        \
	VUXTL   V0.B8, V1.H8           \
	VUADDW  V1.H4, V20.S4, V0.S4   \
	VUADDW2 V1.H8, V20.S4, V1.S4   \
	VST1    [V0.S4, V1.S4], (R6)   \
	ADD     R9<<2, R6              \
	VADD    V21.S4, V20.S4, V20.S4

// func packNEON(text *byte, starts, lens *uint32, first, rows int, records *record, long *uint32, setBits *[256]uint64) int
TEXT ·packNEON(SB), NOSPLIT, $0-72
	MOVD  text+0(FP), R0
	MOVD  starts+8(FP), R1
	MOVD  lens+16(FP), R2
	MOVD  first+24(FP), R3
	MOVD  rows+32(FP), R4
	MOVD  records+40(FP), R5
	MOVD  long+48(FP), R6
	MOVD  setBits+56(FP), R7
	VMOVQ $0x0706050403020100, $0x0f0e0d0c0b0a0908, V16 // each byte's place
	VMOVI $const_maxShort, V17.B16
	VMOVQ $0x8040201008040201, $0x8040201008040201, V18 // each row's bit
	VMOVI $1, V19.B16
	VDUP  R3, V20.S4                                    // the next row to list
	SPLAT32(8, V21)

sixteenRows:
	// V8 gets each length in a byte, and V9 whether the key is long.
	VLD1.P 64(R2), [V0.S4, V1.S4, V2.S4, V3.S4]
	VUQXTN(U16, 0, 0)
	VUQXTN2(U16, 1, 0)
	VUQXTN(U16, 2, 2)
	VUQXTN2(U16, 3, 2)
	VUQXTN(U8, 0, 8)
	VUQXTN2(U8, 2, 8)
	VCMHI(U8, 17, 8, 9)
	VORR   V9.B16, V8.B16, V8.B16

	PACK_FOUR(0, 1, 2, 3)
	PACK_FOUR(4, 5, 6, 7)
	PACK_FOUR(8, 9, 10, 11)
	PACK_FOUR(12, 13, 14, 15)

	// Adding neighbours three times sums each eight bytes.
	VAND  V18.B16, V9.B16, V0.B16
	VAND  V19.B16, V9.B16, V1.B16
	VADDP V1.B16, V0.B16, V9.B16
	VADDP V9.B16, V9.B16, V9.B16
	VADDP V9.B16, V9.B16, V9.B16
	LIST_EIGHT(0, 2)
	LIST_EIGHT(1, 3)

	SUBS $16, R4
	BGT  sixteenRows

	MOVD long+48(FP), R0
	COUNT_ROWS(R0, R6)
	MOVD R6, ret+64(FP)
	RET

// LOAD_SECRET spreads the four 32-bit parts of a secret over V16 to V19.
#define LOAD_SECRET(address) \
	VLD4R (address), [V16.S4, V17.S4, V18.S4, V19.S4] \
	SPLAT32(const_scramble, V20)

// HASH_FOUR is seed.short of the next four records at R0, in V0. The load gives each
// vector the same part of all four.
#define HASH_FOUR \
	VLD4.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4] \
	VADD   V16.S4, V0.S4, V0.S4                 \
	VADD   V17.S4, V1.S4, V1.S4                 \
	VADD   V18.S4, V2.S4, V2.S4                 \
	VADD   V19.S4, V3.S4, V3.S4                 \
	VUMULL(U32, 1, 0, 4)                        \
	VUMULL2(U32, 1, 0, 5)                       \
	VUMLAL(U32, 3, 2, 4)                        \
	VUMLAL2(U32, 3, 2, 5)                       \
	VUZP1  V5.S4, V4.S4, V0.S4                  \
	VUZP2  V5.S4, V4.S4, V1.S4                  \
	VEOR   V1.B16, V0.B16, V0.B16               \
	VMUL(U32, 20, 0, 0)                         \
	VUSHR  $16, V0.S4, V1.S4                    \
	VEOR   V1.B16, V0.B16, V0.B16

// func hashNEON(records *record, rows int, s *seed, hashes *uint32)
TEXT ·hashNEON(SB), NOSPLIT, $0-32
	MOVD records+0(FP), R0
	MOVD rows+8(FP), R1
	MOVD s+16(FP), R2
	MOVD hashes+24(FP), R3
	ADD  $seed_words, R2
	LOAD_SECRET(R2)

fourRows:
	HASH_FOUR
	VST1.P [V0.S4], 16(R3)
	SUBS   $4, R1
	BGT    fourRows
	RET

// func hashTileNEON(t *tile, rows int, hash *denseHash)
TEXT ·hashTileNEON(SB), NOSPLIT, $0-24
	MOVD  t+0(FP), R0
	MOVD  rows+8(FP), R1
	MOVD  hash+16(FP), R2
	MOVWU denseHash_homeMask(R2), R3
	MOVWU denseHash_bucketShift(R2), R4
	NEG   R4, R4
	VDUP  R3, V21.S4
	VDUP  R4, V22.S4
	ADD   $denseHash_secret, R2
	LOAD_SECRET(R2)
	ADD   $tile_homes, R0, R3
	ADD   $tile_buckets, R0, R4
	ADD   $tile_records, R0

fourRows:
	HASH_FOUR
	VUSHL(U32, 22, 0, 1)
	VAND   V21.B16, V0.B16, V0.B16
	VST1.P [V0.S4], 16(R3)
	VST1.P [V1.S4], 16(R4)
	SUBS   $4, R1
	BGT    fourRows
	RET

// func matchNEON(t *Table, records *record, hashes *uint32, ids []uint32, missed *uint32) int
TEXT ·matchNEON(SB), NOSPLIT, $0-64
	MOVD  t+0(FP), R0
	MOVD  records+8(FP), R1
	MOVD  hashes+16(FP), R2
	MOVD  ids_base+24(FP), R3
	MOVD  ids_len+32(FP), R4
	MOVD  missed+48(FP), R5
	MOVD  Table_index(R0), R6
	MOVWU Table_mask(R0), R7
	MOVD  Table_records(R0), R8

row:
	MOVWU.P 4(R2), R9
	AND     R7, R9
	MOVWU   (R6)(R9<<2), R9
	AND     R7, R9
	MOVW.P  R9, 4(R3)
	ADD     R9<<4, R8, R9
	LDP     (R9), (R10, R11)
	LDP.P   16(R1), (R12, R13)

	// A key passes if it is the stored one, or else if it is long.
	CMP  R10, R12
	CCMP EQ, R11, R13, $0
	CCMN NE, R13, $1, $4
	BNE  miss

next:
	SUBS $1, R4
	BNE  row

	MOVD missed+48(FP), R0
	COUNT_ROWS(R0, R5)
	MOVD R5, ret+56(FP)
	RET

miss:
	MOVD   ids_len+32(FP), R9
	SUB    R4, R9
	MOVW.P R9, 4(R5)
	B      next

// Both loops over a key take 16 bytes of each half at a time, from the last to the
// first. They run as often for every key of a pile, so they are well predicted.
//
// func matchLongNEON(t *Table, text *byte, starts, lens *uint32, rows []uint32, half int, hashes, ids, missed *uint32) int
TEXT ·matchLongNEON(SB), NOSPLIT, $0-96
	MOVD  t+0(FP), R0
	MOVD  text+8(FP), R1
	MOVD  starts+16(FP), R2
	MOVD  lens+24(FP), R3
	MOVD  rows_base+32(FP), R4
	MOVD  rows_len+40(FP), R5
	MOVD  half+56(FP), R6
	MOVD  ids+72(FP), R7
	MOVD  missed+80(FP), R8
	MOVD  Table_index(R0), R19
	MOVWU Table_mask(R0), R20
	MOVD  Table_records(R0), R21
	MOVD  Table_arena(R0), R22
	ADD   $(Table_seed+seed_words), R0 // the secrets of the first half
	ADD   R6, R0, R23                  // and of the second
	MOVW  $const_scramble, R24
	SUB   $16, R6, R25

row:
	MOVWU.P 4(R4), R9
	MOVWU   (R2)(R9<<2), R10
	MOVWU   (R3)(R9<<2), R11 // the key's length
	ADD     R1, R10          // its first half
	SUB     R6, R11, R12
	ADD     R12, R10, R13    // its second half
	VMOVI   $0, V4.B16
	MOVD    R25, R14

hash:
	VLDR(10, 14, 0)
	VLDR(13, 14, 1)
	VLDR(0, 14, 2)
	VLDR(23, 14, 3)
	VADD  V2.S4, V0.S4, V0.S4
	VADD  V3.S4, V1.S4, V1.S4
	VUZP1 V1.S4, V0.S4, V2.S4
	VUZP2 V1.S4, V0.S4, V3.S4
	VUMLAL(U32, 3, 2, 4)
	VUMLAL2(U32, 3, 2, 4)
	SUBS  $16, R14
	BGE   hash

	VADDP V4.D2, V4.D2, V4.D2
	FMOVD F4, R15
	EOR   R15>>32, R15
	MULW  R24, R15
	EORW  R15>>16, R15 // the hash

	AND   R20, R15, R14
	MOVWU (R19)(R14<<2), R14
	AND   R20, R14
	MOVW  R14, (R7)(R9<<2)

	// The arena is read only for a stored key that is as long as this one.
	ADD  R14<<4, R21, R14
	LDP  (R14), (R16, R17)
	EOR  $const_longMark, R17
	CMP  R11, R17
	BNE  miss
	ADD  R22, R16
	ADD  R12, R16, R17
	MOVD R25, R14

compare:
	VLDR(10, 14, 0)
	VLDR(13, 14, 1)
	VLDR(16, 14, 2)
	VLDR(17, 14, 3)
	VEOR  V2.B16, V0.B16, V0.B16
	VEOR  V3.B16, V1.B16, V1.B16
	VORR  V1.B16, V0.B16, V0.B16
	VUMAXP(U32, 0, 0, 0)
	FMOVD F0, R11
	CBNZ  R11, miss
	SUBS  $16, R14
	BGE   compare

next:
	SUBS $1, R5
	BNE  row

	MOVD missed+80(FP), R0
	COUNT_ROWS(R0, R8)
	MOVD R8, ret+88(FP)
	RET

miss:
	MOVD   hashes+64(FP), R14
	MOVW   R15, (R14)(R9<<2)
	MOVW.P R9, 4(R8)
	B      next
