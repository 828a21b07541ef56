package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// The layouts of a tile, a denseHash and a slot.
const (
	tileRows    = 256
	tileHomes   = 16 * tileRows
	tileBuckets = tileHomes + 4*tileRows
	tileCells   = tileBuckets + 4*tileRows

	hashHomeMask, hashBucketShift = 16, 20

	slotCell = 16
)

// step is how many rows one branch checks. Their slots fill the general registers.
const step = 8

// rowInTile says whose record is in a lane of vector j. Under AVX-512 the records
// are in order, so that each step has whole vectors of them.
func rowInTile(w simd.Width, j, lane int) int {
	if w == simd.AVX512 {
		return 4*j + lane
	}
	return 4*lane + j
}

// transposed turns the order of rows into that of the lanes, or back again.
func transposed(w simd.Width, v reg.VecVirtual) reg.VecVirtual {
	if w == simd.AVX2 {
		return v
	}
	return w.Do(VPERMD, v, w.Held(simd.Dwords("transpose", func(i int) int { return i%4*4 + i/4 })))
}

func packTile(w simd.Width) {
	TEXT("packTile"+w.String(), NOSPLIT, "func(text *byte, starts, lens *uint32, first, rows int, hash, tile *uint64, long *uint32) int")
	Doc("Does the work of packTilePortable. Its hash multiplies each two bytes by two of the secret, and adds all up.")
	Pragma("noescape")
	keys, tile, records, hash := newPacker(w), simd.Pointer("tile"), simd.Pointer("tile"), simd.Pointer("hash")
	secret, homeMask, bucketShift := w.BroadcastLane(Mem{Base: hash}), w.New(), w.New()
	VPBROADCASTD(Mem{Base: hash, Disp: hashHomeMask}, homeMask)
	VPBROADCASTD(Mem{Base: hash, Disp: hashBucketShift}, bucketShift)
	long := w.NewRowList("long")
	long.StartAt("first")

	long.ListingLoop(simd.InPlace(Param("rows")), 1, func(row reg.GPVirtual, _ int) reg.Register {
		lengths, isLong := keys.lengths(row)
		lengths = transposed(w, lengths)
		sums := reduce(w, VPADDD, VPADDD, func(j int) reg.VecVirtual {
			packed := keys.records(row, lengths, j, func(lane int) int { return rowInTile(w, j, lane) })
			w.Move(packed, Mem{Base: records, Disp: j * int(w)})
			return w.Do(VPMADDWD, secret, packed)
		})
		mixed := transposed(w, scrambled(w, sums))
		w.Move(w.Do(w.And, homeMask, mixed), simd.At(tile, row, 4).Offset(tileHomes))
		w.Move(w.Do(VPSRLVD, bucketShift, mixed), simd.At(tile, row, 4).Offset(tileBuckets))
		ADDQ(U32(4*w), records)
		return isLong
	})
	simd.Finish(long.Count)
}

const matchTileParams = "tile *uint64, first, rows int, slots *uint64, pilots, missed *uint32"

// matchTile finds the slots of a tile's keys, a step at a time, and emits use for
// the steps where all keys match. It lists all the rows of the other steps.
// Use is given twice the row, with which 16-byte elements can be addressed.
func matchTile(w simd.Width, tile reg.Register, use func(twiceRow, slots reg.Register, found [step]reg.GPVirtual)) {
	slots, pilots := simd.Pointer("slots"), simd.Pointer("pilots")
	missed, end, rows := AllocLocal(8), AllocLocal(8), simd.Pointer("rows")
	MOVQ(U32(0), missed)
	ADDQ(rows, rows)
	MOVQ(rows, end)

	var twiceRow reg.GPVirtual
	simd.Loop(end, 2*step, func(at reg.GPVirtual) {
		twiceRow = at
		var found [step]reg.GPVirtual
		for i := range found {
			found[i] = GP64()
			MOVL(simd.At(tile, at, 2).Offset(tileBuckets+4*i), found[i].As32())
			MOVL(simd.At(pilots, found[i], 4), found[i].As32())
			XORL(simd.At(tile, at, 2).Offset(tileHomes+4*i), found[i].As32())
		}
		var differences reg.VecVirtual
		for j := range step / w.Lanes() {
			keys := w.Gather(func(lane int) Mem { return simd.At(slots, found[rowInTile(w, j, lane)], 8) })
			if differ := w.Do(w.Xor, simd.At(tile, at, 8).Offset(j*int(w)), keys); j == 0 {
				differences = differ
			} else {
				w.Or(differ, differences, differences)
			}
		}
		w.Test(differences)
		JNE(LabelRef("missed"))
		use(at, slots, found)
		Label("next")
	})
	count := GP64()
	MOVQ(missed, count)
	simd.Finish(count)

	Label("missed")
	first, listed, numbers := GP64(), GP64(), YMM()
	MOVQ(twiceRow, first)
	SHRQ(Imm(1), first)
	ADDQ(simd.InPlace(Param("first")), first)
	VMOVQ(first, numbers.AsX())
	VPBROADCASTD(numbers.AsX(), numbers)
	VPADDD(simd.RowNumbers(), numbers, numbers)
	MOVQ(missed, listed)
	VMOVDQU(numbers, simd.At(simd.Pointer("missed"), listed, 4))
	ADDQ(Imm(step), missed)
	JMP(LabelRef("next"))
}

func numberTile(w simd.Width) {
	TEXT("numberTile"+w.String(), NOSPLIT, "func("+matchTileParams+", slotIDs, ids *uint32) int")
	Doc("Does the work of numberTilePortable, and returns how many rows it listed.")
	Pragma("noescape")
	slotIDs, ids := simd.Pointer("slotIDs"), simd.Pointer("ids")
	matchTile(w, simd.Pointer("tile"), func(twiceRow, _ reg.Register, found [step]reg.GPVirtual) {
		for i, slot := range found {
			MOVL(simd.At(slotIDs, slot, 1), slot.As32()) // a slot has as many words as an id has bytes
			MOVL(slot.As32(), simd.At(ids, twiceRow, 2).Offset(4*i))
		}
	})
}

func foldTile(w simd.Width) {
	TEXT("foldTile"+w.String(), NOSPLIT, "func("+matchTileParams+", values *int64) int")
	Doc("Does the work of foldTilePortable, and returns how many rows it listed.")
	Pragma("noescape")
	tile := simd.Pointer("tile")
	makeCells(w, tile)
	add := newCellAdder(w)
	matchTile(w, tile, func(twiceRow, slots reg.Register, found [step]reg.GPVirtual) {
		for i, slot := range found {
			perVector := 2 * w.Lanes()
			place := i/perVector*perVector + i%2*w.Lanes() + i%perVector/2
			add(simd.At(tile, twiceRow, 8).Offset(tileCells+16*place), simd.At(slots, slot, 8).Offset(slotCell))
		}
	})
}

// makeCells turns each value into a narrow cell of its own. Each vector of values
// gives one of the even rows' cells, and then one of the odd rows'.
func makeCells(w simd.Width, tile reg.Register) {
	const zero = 0x80
	spread := [16]int{zero, zero, zero, 0, 1, 2, 3, 4, 0, 1, 2, 3, 0, 1, 2, 3}
	shuffles := [2]reg.VecVirtual{
		w.Load(simd.Bytes("spreadEven", func(i int) int { return spread[i%16] })),
		w.Load(simd.Bytes("spreadOdd", func(i int) int { return spread[i%16] + 8 })),
	}
	flip := w.Load(simd.Dwords("countAndInvert", func(i int) int { return [4]int{1, 0, 0, -1}[i%4] }))
	values, cells := simd.Pointer("values"), GP64()
	LEAQ(Mem{Base: tile, Disp: tileCells}, cells)
	const together = 2 * step
	simd.Loop(simd.Pointer("rows"), together, func(row reg.GPVirtual) {
		for at := 0; at < 8*together; at += int(w) {
			vector := w.Load(simd.At(values, row, 8).Offset(at))
			for half, shuffle := range shuffles {
				w.Move(w.Do(w.Xor, flip, w.Do(VPSHUFB, shuffle, vector)), Mem{Base: cells, Disp: 2*at + half*int(w)})
			}
		}
		ADDQ(U32(16*together), cells)
	})
}

// newCellAdder returns the code that adds one narrow cell to another.
func newCellAdder(w simd.Width) func(from, to Mem) {
	const upperHalf = 0b1100
	extremes := K()
	if w == simd.AVX512 {
		bits := GP32()
		MOVL(U32(upperHalf), bits)
		KMOVW(bits, extremes)
	}
	return func(from, to Mem) {
		row, old, sum := XMM(), XMM(), XMM()
		VMOVDQU(from, row)
		VMOVDQU(to, old)
		VPADDQ(row, old, sum)
		if w == simd.AVX512 {
			VPMAXSD(row, old, extremes, sum)
		} else {
			VPMAXSD(row, old, old)
			VPBLENDD(Imm(upperHalf), old, sum, sum)
		}
		VMOVDQU(sum, to)
	}
}
