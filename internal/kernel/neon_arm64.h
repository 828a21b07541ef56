// What the NEON kernels share. Go's build cache does not see that other packages
// include this file, so build with -a after changing a macro.
//
// The kernels leave alone R18, which the platform owns, and R26 to R30, which Go does.

// Instructions that Go's assembler lacks
//
// Each has its name in the Arm manual after a V, and its operands in Go's order,
// with the result last. Registers are given by number, after the width of a lane:
// VMUL(U32, 1, 2, 3) stands for VMUL V1.S4, V2.S4, V3.S4.

#define U8  0
#define U16 1
#define U32 2
#define U64 3

#define ENCODE(opcode, lane, m, n, d) WORD $((opcode) | (lane)<<22 | (m)<<16 | (n)<<5 | (d))

#define VCMHI(lane, m, n, d) ENCODE(0x6e203400, lane, m, n, d) // d = n > m, unsigned
#define VCMHS(lane, m, n, d) ENCODE(0x6e203c00, lane, m, n, d) // d = n >= m, unsigned
#define VCMGT(lane, m, n, d) ENCODE(0x4e203400, lane, m, n, d) // d = n > m, signed
#define VSMAX(lane, m, n, d) ENCODE(0x4e206400, lane, m, n, d) // d = max(n, m), signed
#define VMUL(lane, m, n, d)  ENCODE(0x4e209c00, lane, m, n, d) // d = n * m
#define VMLA(lane, m, n, d)  ENCODE(0x4e209400, lane, m, n, d) // d += n * m
#define VUSHL(lane, m, n, d) ENCODE(0x6e204400, lane, m, n, d) // d = n << m, or n >> -m
#define VBIC(m, n, d)        ENCODE(0x4e601c00, 0, m, n, d)    // d = n &^ m
#define VNOT(n, d)           ENCODE(0x6e205800, 0, 0, n, d)    // d = ^n
#define VCLZ(lane, n, d)     ENCODE(0x6e204800, lane, 0, n, d) // d = the leading zeros of n

// These work across lanes.
#define VUMAXP(lane, m, n, d) ENCODE(0x6e20a400, lane, m, n, d) // the larger of each pair of n, then of m
#define VUMAXV(lane, n, d)    ENCODE(0x6e30a800, lane, 0, n, d) // the largest lane
#define VUADDLP(lane, n, d)   ENCODE(0x6e202800, lane, 0, n, d) // the sum of each pair, twice as wide

// These widen the lower half of a vector, or with a 2 the upper. The lane is the narrow one.
#define VUMULL(lane, m, n, d)  ENCODE(0x2e20c000, lane, m, n, d) // d = n * m, unsigned
#define VUMULL2(lane, m, n, d) ENCODE(0x6e20c000, lane, m, n, d)
#define VUMLAL(lane, m, n, d)  ENCODE(0x2e208000, lane, m, n, d) // d += n * m, unsigned
#define VUMLAL2(lane, m, n, d) ENCODE(0x6e208000, lane, m, n, d)
#define VSMULL(lane, m, n, d)  ENCODE(0x0e20c000, lane, m, n, d) // d = n * m, signed
#define VSMULL2(lane, m, n, d) ENCODE(0x4e20c000, lane, m, n, d)
#define VSMLAL(lane, m, n, d)  ENCODE(0x0e208000, lane, m, n, d) // d += n * m, signed
#define VSMLAL2(lane, m, n, d) ENCODE(0x4e208000, lane, m, n, d)
#define VUSUBW(lane, m, n, d)  ENCODE(0x2e203000, lane, m, n, d) // d = n - m, where n is already wide
#define VUSUBW2(lane, m, n, d) ENCODE(0x6e203000, lane, m, n, d)
#define VSXTL(lane, n, d)      ENCODE(0x0f00a400, 0, 8<<(lane), n, d) // d = n, signed
#define VSXTL2(lane, n, d)     ENCODE(0x4f00a400, 0, 8<<(lane), n, d)

// These narrow into the lower half of a vector, or with a 2 the upper.
#define VUQXTN(lane, n, d)       ENCODE(0x2e214800, lane, 0, n, d) // d = n, or the most that fits
#define VUQXTN2(lane, n, d)      ENCODE(0x6e214800, lane, 0, n, d)
#define VSHRN(lane, shift, n, d) ENCODE(0x0f008400, 0, (16<<(lane))-(shift), n, d) // d = n >> shift

// VLDR loads Vd from the address Rn+Rm.
#define VLDR(n, m, d) ENCODE(0x3ce06800, 0, m, n, d)

// VSMOV moves the 32-bit lane i of Vn to Rd, with its sign.
#define VSMOV(n, i, d) ENCODE(0x4e042c00, 0, (i)<<3, n, d)

// VST4_LANE stores the 32-bit lane i of four vectors, from Vt on, at Rn. It then
// adds Rm to Rn, or 16 if m is NEXT.
#define VST4_LANE(t, i, n, m) ENCODE(0x0da0a000 | ((i)>>1)<<30 | ((i)&1)<<12, 0, m, n, t)
#define NEXT 31

// Sequences

// BITMAP turns V4 to V7 into 64 bits in F4, one for each byte of text. They must be
// comparisons of vectors from VLD4, which deals the bytes out to the four in turn.
// NEON has no instruction that gathers bits, but it can shift them in beside others.
#define BITMAP \
	VSRI $1, V4.B16, V5.B16 \
	VSRI $1, V6.B16, V7.B16 \
	VSRI $2, V5.B16, V7.B16 \
	VSRI $4, V7.B16, V7.B16 \
	VSHRN(U8, 4, 7, 4)

// EQUAL compares V0 to V3 with the bytes of a vector, into V4 to V7.
#define EQUAL(bytes) \
	VCMEQ bytes.B16, V0.B16, V4.B16 \
	VCMEQ bytes.B16, V1.B16, V5.B16 \
	VCMEQ bytes.B16, V2.B16, V6.B16 \
	VCMEQ bytes.B16, V3.B16, V7.B16

// SPLAT32 sets each 32-bit lane of a vector to a constant. It overwrites R25.
#define SPLAT32(constant, vector) \
	MOVW $(constant), R25 \
	VDUP R25, vector.S4

// LIST_ROWS appends row+i to list for each set bit of flags, where i is the bit's
// place >> shift. Some bit must be set. It overwrites flags and R25.
#define LIST_ROWS(flags, shift, row, list) \
listRow:                      \
	RBIT   flags, R25           \
	CLZ    R25, R25             \
	ADD    R25>>shift, row, R25 \
	MOVW.P R25, 4(list)         \
	SUB    $1, flags, R25       \
	AND    R25, flags           \
	CBNZ   flags, listRow

// COUNT_ROWS replaces the end of a list with how many rows it has.
#define COUNT_ROWS(start, end) \
	SUB start, end \
	LSR $2, end

// WEIGH_DIGITS turns four rows of eight digits, in V0 and V1, into four 32-bit numbers
// in V0. It multiplies digits, pairs and fours by the weights in the numbered
// vectors, and adds neighbours after each step.
#define WEIGH_DIGITS(digits, pairs, fours) \
	VMUL(U8, digits, 0, 0)       \
	VMUL(U8, digits, 1, 1)       \
	VADDP V1.B16, V0.B16, V1.B16 \
	VUMULL(U8, pairs, 1, 0)      \
	VUMULL2(U8, pairs, 1, 1)     \
	VADDP V1.H8, V0.H8, V1.H8    \
	VUMULL(U16, fours, 1, 0)     \
	VUMULL2(U16, fours, 1, 1)    \
	VADDP V1.S4, V0.S4, V0.S4
