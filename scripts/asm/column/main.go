// Command column generates the decode kernels of internal/column.
//
// Each cell gets a lane of its own, holding the 16 bytes that end where it does.
// One shuffle drops the decimal mark and appends zeros up to the column's scale,
// and multiplications then join the digits in twos, fours, eights and all.
package main

//go:generate go run . -out ../../../aggregate/internal/column/decode_amd64.s -stubs ../../../aggregate/internal/column/stubs_amd64.go -pkg column

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// What is no digit adds to a cell's summary, so that one sum of its bytes tells all.
const (
	placeBits = 31  // one more than the mark's place in the lane
	isSigned  = 32  // it starts with a minus
	isMarked  = 64  // it has the mark; two marks make isFaulty
	isFaulty  = 128 // or more
)

func main() {
	ConstraintExpr("!purego")
	for _, w := range []simd.Width{simd.AVX2, simd.AVX512} {
		decode(w)
		decodeShort("decodeShort", w, true)
		decodeShort("decodeWhole", w, false)
	}
	join()
	Generate()
}

type decoder struct {
	simd.Width
	mark, scale reg.VecVirtual // in every byte
}

func bytesOf(b uint64) Mem { return simd.Repeat(b * simd.EveryByte) }

func decode(w simd.Width) {
	TEXT("decode"+w.String(), NOSPLIT, "func(text *byte, starts, lens *uint32, rows int, marks, scales uint64, ints *int64, union *[8]int64)")
	Doc("Does the work of decodePortable for cells of up to 16 characters. A row that it cannot read gets Missing.",
		"The words of union together have each bit that is set in any magnitude, or in Missing.")
	Pragma("noescape")
	text, starts, lens, ints := simd.Pointer("text"), simd.Pointer("starts"), simd.Pointer("lens"), simd.Pointer("ints")
	d := decoder{w, w.Broadcast(simd.InPlace(Param("marks"))), w.Broadcast(simd.InPlace(Param("scales")))}
	union := w.Splat(0)

	// Two vectors of cells, the even rows and the odd ones, make one of values.
	// AVX-512 has the registers to work on two of those at once.
	perVector, vectors := 2*w.Lanes(), w.Lanes()/2
	simd.Loop(simd.Pointer("rows"), vectors*perVector, func(row reg.GPVirtual) {
		lengths := make([]reg.VecVirtual, vectors)
		for v := range lengths {
			lengths[v] = w.New()
			VPMOVZXDQ(simd.At(lens, row, 4).Offset(4*v*perVector), lengths[v])
			VPMINUD(simd.Repeat(17), lengths[v], lengths[v])
		}
		fours, summaries := make([]reg.VecVirtual, 2*vectors), make([]reg.VecVirtual, 2*vectors)
		simd.Interleave(2*vectors, func(i int) {
			v, half := i/2, i%2
			cells := w.Gather(func(lane int) Mem {
				end, offset := GP64(), 4*(v*perVector+2*lane+half)
				MOVL(simd.At(starts, row, 4).Offset(offset), end.As32())
				ADDL(simd.At(lens, row, 4).Offset(offset), end.As32())
				return simd.At(text, end, 1).Offset(-16)
			})
			digits, summary := d.classify(cells, w.Do(VPSHUFB, bytesOf(uint64(8*half)), lengths[v]))
			twos := w.Do(VPMADDUBSW, simd.Repeat(0x010a_010a_010a_010a), d.align(digits, summary))
			fours[i], summaries[i] = w.Do(VPMADDWD, simd.Repeat(0x0001_0064_0001_0064), twos), summary
		})
		simd.Interleave(vectors, func(v int) {
			eights := w.Do(VPMADDWD, simd.Repeat(0x0001_2710_0001_2710), w.Do(VPACKUSDW, fours[2*v+1], fours[2*v]))
			values := w.Do(VPADDQ, w.Do(VPMULUDQ, simd.Repeat(1e8), eights), w.Do(VPSRLQ, Imm(32), eights))
			summary := w.Do(VPUNPCKLQDQ, summaries[2*v+1], summaries[2*v])

			// Missing is the sign bit alone, and its own negative.
			faulty := d.faulty(summary, lengths[v])
			values = w.Do(w.Or, w.Do(w.AndNot, values, faulty), w.Do(VPSLLQ, Imm(63), faulty))
			w.Or(values, union, union)
			negative := d.everyBit(w.Do(VPSLLD, Imm(31-5), summary))
			w.Move(w.Do(VPSUBQ, negative, w.Do(w.Xor, negative, values)), simd.At(ints, row, 8).Offset(v*int(w)))
		})
	})
	w.Move(union, Mem{Base: simd.Pointer("union")})
	simd.Finish()
}

// classify returns each cell's digits, with zeros for all else, and its summary
// in both words of its lane.
func (d decoder) classify(cells, lengths reg.VecVirtual) (digits, summary reg.VecVirtual) {
	w := d.Width
	inCell := w.CompareBytes(VPCMPGTB, simd.Bytes("bytesAfter", func(i int) int { return 15 - i%16 }), lengths)
	isFirst := w.CompareBytes(VPCMPEQB, simd.Bytes("bytesFrom", func(i int) int { return 16 - i%16 }), lengths)
	sign := w.CompareBytes(VPCMPEQB, bytesOf('-'), w.Do(w.And, isFirst, cells))
	digits = w.Do(w.And, inCell, w.Do(w.Xor, bytesOf('0'), cells))
	mark := w.CompareBytes(VPCMPEQB, d.mark, digits)
	digits = w.Do(w.AndNot, digits, w.Do(w.Or, sign, mark))

	weights := w.Do(w.And, bytesOf(isFaulty), w.Do(VPADDUSB, bytesOf(isFaulty-10), digits))
	w.Or(w.Do(w.And, bytesOf(isSigned), sign), weights, weights)
	w.Or(w.Do(w.And, simd.Bytes("markWeights", func(i int) int { return isMarked + i%16 + 1 }), mark), weights, weights)
	sums, swapped := w.New(), w.New()
	VPSADBW(bytesOf(0), weights, sums)
	VPSHUFD(Imm(0b01_00_11_10), sums, swapped)
	return digits, w.Do(VPADDD, swapped, sums)
}

// zerosNeeded is how many fewer decimals a cell has than the column, byte by byte.
func (d decoder) zerosNeeded(place reg.VecVirtual) reg.VecVirtual {
	decimals := d.Do(VPSHUFB, place, d.Load(simd.Bytes("decimalsAfter", func(i int) int { return -i & 15 })))
	return d.Do(VPSUBB, decimals, d.scale)
}

// align closes the gap that the mark left, and shifts in zeros.
func (d decoder) align(digits, summary reg.VecVirtual) reg.VecVirtual {
	w := d.Width
	place := w.Do(VPSHUFB, bytesOf(0), w.Do(w.And, bytesOf(placeBits), summary))
	from := w.Do(VPADDB, simd.Bytes("placesInLane", func(i int) int { return i % 16 }), d.zerosNeeded(place))
	VPADDB(w.CompareBytes(VPCMPGTB, from, place), from, from)
	VPADDUSB(bytesOf(0x70), from, from) // so that a place outside the lane gives zero
	return w.Do(VPSHUFB, from, digits)
}

// faulty is all ones for the cells that the result would be wrong for. Each test
// is a difference that goes below zero.
func (d decoder) faulty(summary, lengths reg.VecVirtual) reg.VecVirtual {
	w := d.Width
	zeros := d.zerosNeeded(w.Do(w.And, simd.Repeat(placeBits), summary))
	tooManyDecimals := w.Do(VPSLLD, Imm(24), zeros)
	tooLong := w.Do(VPSUBD, w.Do(VPADDD, lengths, w.Do(w.And, simd.Repeat(0xff), zeros)), w.Splat(16))
	strayByte := w.Do(VPSUBD, summary, w.Splat(isFaulty-1))
	leastLength := w.Do(VPSHUFB, w.Do(VPSRLD, Imm(5), summary), w.Load(simd.Bytes("leastLengths", func(i int) int { return 1 + i&1 + i>>1&1 })))
	noDigit := w.Do(VPSUBD, w.Do(w.And, simd.Repeat(0xff), leastLength), lengths)
	return d.everyBit(w.Do(w.Or, w.Do(w.Or, tooManyDecimals, tooLong), w.Do(w.Or, strayByte, noDigit)))
}

// everyBit fills each word with the sign bit of its lower half.
func (d decoder) everyBit(v reg.VecVirtual) reg.VecVirtual {
	filled := d.Do(VPSRAD, Imm(31), v)
	VPSHUFD(Imm(0b10_10_00_00), filled, filled)
	return filled
}
