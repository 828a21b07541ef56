//go:build !purego

#include "textflag.h"
#include "../../../internal/kernel/neon_arm64.h"

// ADD_ROW adds one row to the cell with this id. Zip picks the row's lane of values,
// and of their inverses. NEON has no maximum of 64-bit lanes, so it compares and selects.
#define ADD_ROW(id, zip, values, inverses) \
	ADD   id<<5, R0, R8                 \
	FLDPQ (R8), (F4, F5)                \
	zip   V16.D2, values.D2, V6.D2      \
	zip   inverses.D2, values.D2, V7.D2 \
	VADD  V6.D2, V4.D2, V4.D2           \
	VCMGT(U64, 5, 7, 6)                 \
	VBIT  V6.B16, V7.B16, V5.B16        \
	FSTPQ (F4, F5), (R8)

// func foldNEON(cells *Cell, ids []uint32, values []int64)
TEXT ·foldNEON(SB), NOSPLIT, $0-56
	MOVD  cells+0(FP), R0
	MOVD  ids_base+8(FP), R1
	MOVD  ids_len+16(FP), R2
	MOVD  values_base+32(FP), R3
	VMOVQ $1, $1, V16 // what a row adds to the count

fourRows:
	LDPW   8(R1), (R6, R7)
	LDPW.P 16(R1), (R4, R5)
	VLD1.P 32(R3), [V0.D2, V1.D2]
	VNOT(0, 2)
	VNOT(1, 3)
	ADD_ROW(R4, VZIP1, V0, V2)
	ADD_ROW(R5, VZIP2, V0, V2)
	ADD_ROW(R6, VZIP1, V1, V3)
	ADD_ROW(R7, VZIP2, V1, V3)
	SUBS   $4, R2
	BNE    fourRows
	RET
