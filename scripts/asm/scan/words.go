package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// combineWords emits the operations on whole bitmaps. A bitmap is so much smaller
// than its text that wider vectors would add nothing.
func combineWords() {
	const w = simd.AVX2
	begin := func(name, signature string) reg.Register {
		TEXT(name+w.String(), NOSPLIT, "func"+signature)
		Pragma("noescape")
		return simd.Pointer("words")
	}
	each := func(body func(at func(bitmap reg.Register) Mem)) {
		simd.Loop(simd.Pointer("count"), 8, func(word reg.GPVirtual) {
			for half := range 2 {
				body(func(bitmap reg.Register) Mem { return simd.At(bitmap, word, 8).Offset(half * int(w)) })
			}
		})
	}

	words, other := begin("or", "(words *uint64, count int, other *uint64)"), simd.Pointer("other")
	each(func(at func(reg.Register) Mem) { w.Move(w.Do(w.Or, at(other), w.Load(at(words))), at(words)) })
	simd.Finish()

	words, ones := begin("not", "(words *uint64, count int)"), w.Splat(^uint64(0))
	each(func(at func(reg.Register) Mem) { w.Move(w.Do(w.Xor, at(words), ones), at(words)) })
	simd.Finish()

	words, all, found := begin("any", "(words *uint64, count int) bool"), w.Splat(0), GP8()
	each(func(at func(reg.Register) Mem) { VPOR(at(words), all, all) })
	w.Test(all)
	SETNE(found)
	simd.Finish(found)

	words, a, b := begin("andAhead", "(words *uint64, count int, a, b *uint64, places int)"), simd.Pointer("a"), simd.Pointer("b")
	down := w.Broadcast(simd.InPlace(Param("places")))
	up := w.Do(VPSUBQ, down, w.Splat(64))
	each(func(at func(reg.Register) Mem) {
		ahead := w.Do(w.Or, w.Do(VPSRLVQ, down, w.Load(at(b))), w.Do(VPSLLVQ, up, w.Load(at(b).Offset(8))))
		w.Move(w.Do(w.And, at(a), ahead), at(words))
	})
	simd.Finish()

	words, starts, ends := begin("lengths", "(words *uint32, count int, starts, ends *uint32)"), simd.Pointer("starts"), simd.Pointer("ends")
	each(func(at func(reg.Register) Mem) { w.Move(w.Do(VPSUBD, at(starts), w.Load(at(ends))), at(words)) })
	simd.Finish()
}
