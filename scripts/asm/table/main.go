// Command table generates the look-up kernels of internal/table.
//
// Rows go through in groups of four vectors, where lane l of vector j holds the
// record of row 4l+j. In that order, four vectors reduce to one 32-bit value for
// each row, in row order, with no shuffle that crosses lanes.
package main

//go:generate go run . -out ../../../internal/table/lookup_amd64.s -stubs ../../../internal/table/stubs_amd64.go -pkg table

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

const (
	maxShort = 15
	scramble = 0x9e3779b1

	evens, odds = 0b10_00_10_00, 0b11_01_11_01 // as shuffles choose them
)

func main() {
	ConstraintExpr("!purego")
	for _, w := range []simd.Width{simd.AVX2, simd.AVX512} {
		pack(w)
		match(w)
	}
	hashLong()
	matchLong()
	Generate()
}

func pack(w simd.Width) {
	TEXT("pack"+w.String(), NOSPLIT, "func(text *byte, starts, lens *uint32, rows int, seed, records *uint64, hashes, long *uint32) int")
	Doc("Makes each key's record and hash, and lists the rows whose keys are long.")
	Pragma("noescape")
	text, starts, lens := simd.Pointer("text"), simd.Pointer("starts"), simd.Pointer("lens")
	records, hashes, long := simd.Pointer("records"), simd.Pointer("hashes"), w.NewRowList("long")
	secret := w.BroadcastLane(Mem{Base: simd.Pointer("seed")})
	longest, tooLong, trim := w.Splat32(maxShort), w.Splat32(maxShort+1), newTrimmer(w)

	long.ListingLoop(simd.InPlace(Param("rows")), 1, func(row reg.GPVirtual, _ int) reg.Register {
		at := func(array reg.Register, i int) Mem { return simd.At(array, row, 4).Offset(4 * i) }
		lengths := w.Do(VPMINUD, at(lens, 0), tooLong)
		sums := reduce(w, VPADDQ, w.Xor, func(j int) reg.VecVirtual {
			keys := w.Gather(func(lane int) Mem {
				i := 4*lane + j
				start := GP64()
				MOVL(at(starts, i), start.As32())
				return simd.At(text, start, 1)
			})
			keys = trim(keys, w.Do(VPSHUFB, lengthOfRow(j), lengths))
			w.Move(keys, Mem{Base: records, Disp: j * int(w)})
			return products(w, keys, secret)
		})
		w.Move(finish(w, sums), at(hashes, 0))
		ADDQ(U32(4*w), records)
		return greater(w, lengths, longest)
	})
	simd.Finish(long.Count)
}

// lengthOfRow is the shuffle that fills each lane with the length of its row j.
func lengthOfRow(j int) Mem {
	return simd.Bytes(fmt.Sprint("lengthOfRow", j), func(int) int { return 4 * j })
}

// newTrimmer returns the code that clears what follows each key and puts its
// length in the last byte. A long key gets 16 there, which no stored record has.
func newTrimmer(w simd.Width) func(keys, lengths reg.VecVirtual) reg.VecVirtual {
	places := w.Load(simd.Bytes("places", func(i int) int { return i%16 + i%16/15*100 }))
	lastByte := w.Load(simd.Bytes("lastByte", func(i int) int { return i % 16 / 15 * 0xff }))
	return func(keys, lengths reg.VecVirtual) reg.VecVirtual {
		record := w.Do(w.And, lengths, lastByte)
		if w == simd.AVX512 {
			inKey := K()
			VPCMPGTB(places, lengths, inKey)
			VMOVDQU8(keys, inKey, record)
		} else {
			VPOR(w.Do(w.And, w.Do(VPCMPGTB, places, lengths), keys), record, record)
		}
		return record
	}
}

func match(w simd.Width) {
	TEXT("match"+w.String(), NOSPLIT, "func(records *uint64, hashes, lens *uint32, rows int, index *uint32, mask uint32, stored *uint64, ids, missed *uint32) int")
	Doc("Gives each row the id in its first slot, and lists the short keys that differ from the one stored there.")
	Pragma("noescape")
	records, hashes := simd.Pointer("records"), simd.Pointer("hashes")
	stored, ids, missed := simd.Pointer("stored"), simd.Pointer("ids"), w.NewRowList("missed")
	firstSlot, minusTooLong := newProbe(), w.Splat32(^uint32(maxShort))

	missed.ListingLoop(simd.InPlace(Param("rows")), 1, func(row reg.GPVirtual, _ int) reg.Register {
		at := func(array reg.Register, i int) Mem { return simd.At(array, row, 4).Offset(4 * i) }
		differences := reduce(w, w.Or, w.Or, func(j int) reg.VecVirtual {
			candidates := w.Gather(func(lane int) Mem {
				id := firstSlot(at(hashes, 4*lane+j))
				MOVL(id.As32(), at(ids, 4*lane+j))
				ADDQ(id, id)
				return simd.At(stored, id, 8)
			})
			return w.Do(w.Xor, Mem{Base: records, Disp: j * int(w)}, candidates)
		})
		ADDQ(U32(4*w), records)
		isShort := w.Do(VPSRAD, Imm(31), w.Do(VPADDD, at(simd.Pointer("lens"), 0), minusTooLong))
		return w.NonZero(w.Do(w.And, isShort, differences))
	})
	simd.Finish(missed.Count)
}

// newProbe returns the code that loads the id in a hash's first slot.
func newProbe() func(hash Op) reg.GPVirtual {
	index, notMask := simd.Pointer("index"), Load(Param("mask"), GP32())
	NOTL(notMask)
	return func(hash Op) reg.GPVirtual {
		id := GP64()
		ANDNL(hash, notMask, id.As32()) // unlike AND, it leaves the mask whole
		ANDNL(simd.At(index, id, 4), notMask, id.As32())
		return id
	}
}

// reduce makes one 32-bit value of each lane of a group's vectors: it joins the
// lane's two words, and then the halves of the result.
func reduce(w simd.Width, joinWords, joinHalves func(...Op), vector func(j int) reg.VecVirtual) reg.VecVirtual {
	var vectors [4]reg.VecVirtual
	for first := 0; first < len(vectors); first += w.Lanes() { // AVX2 has registers for two at once
		simd.Interleave(w.Lanes(), func(j int) { vectors[first+j] = vector(first + j) })
	}
	var pairs [2]reg.VecVirtual
	for i := range pairs {
		a, b := vectors[2*i], vectors[2*i+1]
		pairs[i] = w.Do(joinWords, w.Do(VPUNPCKLQDQ, b, a), w.Do(VPUNPCKHQDQ, b, a))
	}
	low, high := w.New(), w.New()
	VSHUFPS(Imm(evens), pairs[1], pairs[0], low)
	VSHUFPS(Imm(odds), pairs[1], pairs[0], high)
	return w.Do(joinHalves, low, high)
}

// products is the hash's step for each word: see product in hash.go.
func products(w simd.Width, words, secret reg.VecVirtual) reg.VecVirtual {
	offset := w.Do(VPADDD, secret, words)
	return w.Do(VPMULUDQ, w.Do(VPSRLQ, Imm(32), offset), offset)
}

// finish mixes folded sums into hashes: see finish in hash.go.
func finish(w simd.Width, folded reg.VecVirtual) reg.VecVirtual {
	mixed := w.Do(VPMULLD, simd.Dwords("scramble", func(int) int { return scramble }), folded)
	return w.Do(w.Xor, w.Do(VPSRLD, Imm(16), mixed), mixed)
}

// greater marks the rows where a > b, in the form that a RowList takes.
func greater(w simd.Width, a reg.VecVirtual, b Op) reg.Register {
	if w == simd.AVX2 {
		return simd.SignBits(w.Do(VPCMPGTD, b, a))
	}
	marks := K()
	VPCMPGTD(b, a, marks)
	return marks
}
