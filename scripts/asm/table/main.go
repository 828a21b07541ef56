// Command table generates the look-up kernels of internal/table.
//
// Short keys go through in groups of four vectors, where lane l of vector j holds the
// record of row 4l+j. In that order, four vectors reduce to one 32-bit value for
// each row, in row order, with no shuffle that crosses lanes.
package main

//go:generate go run . -out ../../../aggregate/internal/table/lookup_amd64.s -stubs ../../../aggregate/internal/table/stubs_amd64.go -pkg table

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
)

func main() {
	ConstraintExpr("!purego")
	for _, w := range []simd.Width{simd.AVX2, simd.AVX512} {
		pack(w)
		match(w)
		packTile(w)
		for _, few := range []bool{false, true} {
			numberTile(w, few)
			foldTile(w, few)
		}
	}
	sortIntoPiles()
	for _, size := range []int{32, 64, 128} {
		hashPile(size)
		matchPile(size)
	}
	Generate()
}

func pack(w simd.Width) {
	TEXT("pack"+w.String(), NOSPLIT, "func(text *byte, starts, lens *uint32, rows int, seed, records *uint64, hashes, long *uint32) int")
	Doc("Makes each key's record and hash, and lists the rows whose keys are long.")
	Pragma("noescape")
	keys, records, hashes, long := newPacker(w), simd.Pointer("records"), simd.Pointer("hashes"), w.NewRowList("long")
	secret := w.BroadcastLane(Mem{Base: simd.Pointer("seed")})

	long.ListingLoop(simd.InPlace(Param("rows")), 1, func(row reg.GPVirtual, _ int) reg.Register {
		lengths, isLong := keys.lengths(row)
		sums := reduce(w, VPADDQ, w.Xor, func(j int) reg.VecVirtual {
			packed := keys.records(row, lengths, j, func(lane int) int { return 4*lane + j })
			w.Move(packed, Mem{Base: records, Disp: j * int(w)})
			return products(w, packed, secret)
		})
		w.Move(finish(w, sums), simd.At(hashes, row, 4))
		ADDQ(U32(4*w), records)
		return isLong
	})
	simd.Finish(long.Count)
}

// A packer makes records of the keys in the parameters text, starts and lens.
type packer struct {
	simd.Width
	text, starts, lens reg.Register
	places, longest    reg.VecVirtual
}

func newPacker(w simd.Width) packer {
	places := w.Load(simd.Bytes("places", func(i int) int { return i % 16 }))
	return packer{w, simd.Pointer("text"), simd.Pointer("starts"), simd.Pointer("lens"), places, w.Splat32(maxShort)}
}

// lengths loads a vector of lengths, with all ones for each long key, and marks
// those keys in the form that a RowList takes.
func (p packer) lengths(row reg.Register) (reg.VecVirtual, reg.Register) {
	lengths := p.Load(simd.At(p.lens, row, 4))
	if p.Width == simd.AVX2 {
		isLong := p.Do(VPCMPGTD, p.longest, lengths)
		return p.Do(p.Or, isLong, lengths), simd.SignBits(isLong)
	}
	isLong := K()
	VPCMPGTD(p.longest, lengths, isLong)
	VMOVDQA32(p.Held(simd.Repeat(^uint64(0))), isLong, lengths)
	return lengths, isLong
}

// records loads the key of one row into each lane, and overwrites what follows it
// with its length, which is element j of the same lane of lengths.
func (p packer) records(row reg.Register, lengths reg.VecVirtual, j int, rowIn func(lane int) int) reg.VecVirtual {
	keys := p.Gather(func(lane int) Mem {
		start := GP64()
		MOVL(simd.At(p.starts, row, 4).Offset(4*rowIn(lane)), start.As32())
		return simd.At(p.text, start, 1)
	})
	records := p.Do(VPSHUFB, simd.Bytes(fmt.Sprint("lengthOfRow", j), func(int) int { return 4 * j }), lengths)
	if p.Width == simd.AVX2 {
		VPBLENDVB(p.Do(VPCMPGTB, p.places, records), keys, records, records)
	} else {
		inKey := K()
		VPCMPGTB(p.places, records, inKey)
		VMOVDQU8(keys, inKey, records)
	}
	return records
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
	return joinNeighbours(w, joinHalves, pairs[0], pairs[1])
}

// joinNeighbours joins the halves of each word: in each lane, a's two and then b's.
func joinNeighbours(w simd.Width, join func(...Op), a, b reg.VecVirtual) reg.VecVirtual {
	low, high := w.New(), w.New()
	VSHUFPS(Imm(simd.Evens), b, a, low)
	VSHUFPS(Imm(simd.Odds), b, a, high)
	return w.Do(join, low, high)
}

// products is the hash's step for each word: see product in hash.go.
func products(w simd.Width, words, secret reg.VecVirtual) reg.VecVirtual {
	offset := w.Do(VPADDD, secret, words)
	return w.Do(VPMULUDQ, w.Do(VPSRLQ, Imm(32), offset), offset)
}

// finish mixes folded sums into hashes: see finish in hash.go.
func finish(w simd.Width, folded reg.VecVirtual) reg.VecVirtual {
	mixed := scrambled(w, folded)
	return w.Do(w.Xor, w.Do(VPSRLD, Imm(16), mixed), mixed)
}

func scrambled(w simd.Width, v reg.VecVirtual) reg.VecVirtual {
	return w.Do(VPMULLD, simd.Dwords("scramble", func(int) int { return scramble }), v)
}
