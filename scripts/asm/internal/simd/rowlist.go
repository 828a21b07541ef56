package simd

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A RowList collects the rows that need another look, without a branch: one
// mispredicted branch costs more than a whole row.
type RowList struct {
	Count reg.GPVirtual

	width      Width
	list       reg.Register
	rows, step reg.VecVirtual
	shuffles   reg.GPVirtual
}

// NewRowList starts a list at row 0, in the parameter so named.
func (w Width) NewRowList(param string) *RowList {
	l := &RowList{Count: Zero(), width: w, list: Pointer(param), step: w.Splat32(uint32(w.Rows()))}
	if w == AVX512 {
		l.rows = w.Load(Dwords("rowNumbers", func(i int) int { return i }))
		return l
	}
	l.rows, l.shuffles = w.Splat32(0), GP64()
	LEAQ(SetBits(), l.shuffles)
	return l
}

// StartAt has the list number its rows from the parameter so named.
func (l *RowList) StartAt(param string) {
	first := l.width.New()
	VPBROADCASTD(InPlace(Param(param)), first)
	VPADDD(first, l.rows, l.rows)
}

// Add lists those of the next vector of rows that chosen marks: a mask register
// under AVX-512, and a general one under AVX2.
func (l *RowList) Add(chosen reg.Register) {
	picked, bits := l.width.New(), GP64()
	if l.width == AVX512 {
		VMOVDQA32(l.rows, picked) // merging, as the zeroing form waits on its target on Zen
		VPCOMPRESSD(l.rows, chosen, picked)
		KMOVW(chosen, bits.As32())
	} else {
		MOVQ(chosen, bits)
		VPMOVZXBD(At(l.shuffles, bits, 8), picked)
		VPADDD(l.rows, picked, picked)
	}
	l.width.Move(picked, At(l.list, l.Count, 4))
	POPCNTQ(bits, bits)
	ADDQ(bits, l.Count)
	VPADDD(l.step, l.rows, l.rows)
}

// SetBits declares, for each byte, the numbers of its set bits.
func SetBits() Mem {
	words := make([]uint64, 256)
	for mask := range words {
		for bit := 7; bit >= 0; bit-- {
			if mask>>bit&1 == 1 {
				words[mask] = words[mask]<<8 | uint64(bit)
			}
		}
	}
	return Words("setBits", words)
}

// StoreChosen stores the 32-bit elements of an AVX2 vector whose bits are set in chosen,
// which it spoils, and moves out past them. SetBits must be the address of [SetBits].
func StoreChosen(out reg.Register, v reg.VecVirtual, chosen reg.GPVirtual, setBits reg.Register) {
	order := YMM()
	VPMOVZXBD(At(setBits, chosen, 8), order)
	VMOVDQU(AVX2.Do(VPERMD, v, order), Mem{Base: out})
	POPCNTQ(chosen, chosen)
	LEAQ(At(out, chosen, 4), out)
}

// SignBits returns the top bit of each 32-bit element of an AVX2 vector.
func SignBits(v reg.VecVirtual) reg.GPVirtual {
	bits := GP64()
	VMOVMSKPS(v, bits.As32())
	return bits
}

// ListingLoop runs body for each vector of rows, so many interleaved, and lists
// the rows that it marks. Body is given the first row of the round, and how many
// rows its own vector is past that.
func (l *RowList) ListingLoop(rows Op, streams int, body func(row reg.GPVirtual, past int) reg.Register) {
	Loop(rows, streams*l.width.Rows(), func(row reg.GPVirtual) {
		marks := make([]reg.Register, streams)
		Interleave(streams, func(i int) { marks[i] = body(row, i*l.width.Rows()) })
		for _, m := range marks {
			l.Add(m)
		}
	})
}
