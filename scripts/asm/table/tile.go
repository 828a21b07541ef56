package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// The layouts of a tile, a denseHash and a slot.
const (
	tileRows    = 512
	tileHomes   = 16 * tileRows
	tileBuckets = tileHomes + 4*tileRows

	hashHomeMask, hashBucketShift, hashPilots = 16, 20, 24

	slotCell, wordsPerSlot = 16, 4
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
	pilotOf, long := newPilotFinder(w, Mem{Base: hash, Disp: hashPilots}), w.NewRowList("long")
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
		buckets := w.Do(VPSRLVD, bucketShift, mixed)
		w.Move(buckets, simd.At(tile, row, 4).Offset(tileBuckets))
		w.Move(w.Do(w.Xor, pilotOf(buckets, mixed), w.Do(w.And, homeMask, mixed)), simd.At(tile, row, 4).Offset(tileHomes))
		ADDQ(U32(4*w), records)
		return isLong
	})
	simd.Finish(long.Count)
}

// newPilotFinder returns the code that looks buckets up among 16 pilots. A bucket's
// top bit is the sign of its hash.
func newPilotFinder(w simd.Width, pilots Mem) func(buckets, hashes reg.VecVirtual) reg.VecVirtual {
	if w == simd.AVX512 {
		all := w.Load(pilots)
		return func(buckets, _ reg.VecVirtual) reg.VecVirtual { return w.Do(VPERMD, all, buckets) }
	}
	return func(buckets, hashes reg.VecVirtual) reg.VecVirtual {
		found := w.Do(VPERMD, pilots, buckets)
		VBLENDVPS(hashes, w.Do(VPERMD, pilots.Offset(int(w)), buckets), found, found)
		return found
	}
}

// nameFor names the variant for few keys, whose pilots packing has already applied.
func nameFor(verb string, w simd.Width, few bool) string {
	return verb + map[bool]string{false: "Many", true: "Few"}[few] + w.String()
}

const matchTileParams = "tile *uint64, first, rows int, slots *uint64, pilots, missed *uint32"

// matchTile finds the slots of a tile's keys, a step at a time, and emits use for
// them. It lists each unknown key, and gives it the spare slot before the table.
// Use is given twice the row, with which 16-byte elements can be addressed.
func matchTile(w simd.Width, few bool, tile reg.Register, use func(twiceRow, slots reg.Register, found [step]reg.GPVirtual)) {
	slots, pilots := simd.Pointer("slots"), simd.Pointer("pilots")
	missed, end, rows := AllocLocal(8), AllocLocal(8), simd.Pointer("rows")
	MOVQ(U32(0), missed)
	ADDQ(rows, rows)
	MOVQ(rows, end)

	var twiceRow reg.GPVirtual
	var found [step]reg.GPVirtual
	simd.Loop(end, 2*step, func(at reg.GPVirtual) {
		twiceRow = at
		for i := range found {
			found[i] = GP64()
			if few {
				MOVL(simd.At(tile, at, 2).Offset(tileHomes+4*i), found[i].As32())
				continue
			}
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
		Label("matched")
		use(at, slots, found)
	})
	count := GP64()
	MOVQ(missed, count)
	simd.Finish(count)

	Label("missed")
	for place := range step {
		i, known, differences := rowInTile(w, place/w.Lanes(), place%w.Lanes()), fmt.Sprint("known", place), XMM()
		VMOVDQU(simd.At(slots, found[i], 8), differences)
		VPXOR(simd.At(tile, twiceRow, 8).Offset(16*place), differences, differences)
		VPTEST(differences, differences)
		JEQ(LabelRef(known))
		row, end := found[i], GP64()
		LEAQ(Mem{Base: twiceRow, Disp: 2 * i}, row)
		SHRQ(Imm(1), row)
		ADDQ(simd.InPlace(Param("first")), row)
		MOVQ(missed, end)
		SHLQ(Imm(2), end)
		ADDQ(simd.InPlace(Param("missed")), end)
		MOVL(row.As32(), Mem{Base: end})
		INCQ(missed)
		MOVQ(I32(-wordsPerSlot), found[i])
		Label(known)
	}
	JMP(LabelRef("matched"))
}

func numberTile(w simd.Width, few bool) {
	TEXT(nameFor("number", w, few), NOSPLIT, "func("+matchTileParams+", slotIDs, ids *uint32) int")
	Doc("Does the work of numberTilePortable, and returns how many rows it listed.")
	Pragma("noescape")
	slotIDs, ids := simd.Pointer("slotIDs"), simd.Pointer("ids")
	matchTile(w, few, simd.Pointer("tile"), func(twiceRow, _ reg.Register, found [step]reg.GPVirtual) {
		for i, slot := range found {
			MOVL(simd.At(slotIDs, slot, 1), slot.As32()) // a slot has as many words as an id has bytes
			MOVL(slot.As32(), simd.At(ids, twiceRow, 2).Offset(4*i))
		}
	})
}

func foldTile(w simd.Width, few bool) {
	TEXT(nameFor("fold", w, few), NOSPLIT, "func("+matchTileParams+", values *int64) int")
	Doc("Does the work of foldTilePortable, and returns how many rows it listed.")
	Pragma("noescape")
	values, cellsOf, add := simd.Pointer("values"), newCellMaker(w), newCellAdder(w)
	matchTile(w, few, simd.Pointer("tile"), func(twiceRow, slots reg.Register, found [step]reg.GPVirtual) {
		for first := 0; first < step; first += 2 * w.Lanes() {
			cells := cellsOf(simd.At(values, twiceRow, 4).Offset(8 * first))
			for i := range 2 * w.Lanes() {
				add(w.Lane(cells[i%2], i/2), simd.At(slots, found[first+i], 8).Offset(slotCell))
			}
		}
	})
}

// newCellMaker returns the code that turns each of a vector of values into a
// narrow cell of its own: one shuffle spreads its bytes, and one xor does the rest.
func newCellMaker(w simd.Width) func(values Mem) (evenAndOdd [2]reg.VecVirtual) {
	const zero = 0x80
	spread := [16]int{zero, zero, zero, 0, 1, 2, 3, 4, 0, 1, 2, 3, 0, 1, 2, 3}
	even := w.Load(simd.Bytes("spreadEven", func(i int) int { return spread[i%16] }))
	odd := w.Load(simd.Bytes("spreadOdd", func(i int) int { return spread[i%16] + 8 }))
	flip := w.Load(simd.Dwords("countAndInvert", func(i int) int { return [4]int{1, 0, 0, -1}[i%4] }))
	return func(values Mem) [2]reg.VecVirtual {
		vector := w.Load(values)
		return [2]reg.VecVirtual{w.Do(w.Xor, flip, w.Do(VPSHUFB, even, vector)), w.Do(w.Xor, flip, w.Do(VPSHUFB, odd, vector))}
	}
}

// newCellAdder returns the code that adds one narrow cell to another.
func newCellAdder(w simd.Width) func(row reg.Register, to Mem) {
	const upperHalf = 0b1100
	extremes := K()
	if w == simd.AVX512 {
		bits := GP32()
		MOVL(U32(upperHalf), bits)
		KMOVW(bits, extremes)
	}
	return func(row reg.Register, to Mem) {
		old, sum := XMM(), XMM()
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
