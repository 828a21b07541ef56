package simd

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A RareList is a RowList for rows that are so rare, and so slow to deal with,
// that it is better to branch around the listing.
type RareList struct {
	Count reg.GPVirtual

	width       Width
	list, first string
	row         reg.Register
	verdicts    []reg.Register
}

// NewRareList starts a list in one parameter, with rows numbered from another, or from zero.
func (w Width) NewRareList(list, first string) *RareList {
	return &RareList{Count: Zero(), width: w, list: list, first: first}
}

// Add lists the rare ones among some vectors of rows, from row on. Under AVX-512 a
// verdict is a mask of those rows. Under AVX2 it is a vector, negative for the others.
// A function can use it once.
func (l *RareList) Add(row reg.Register, verdicts []reg.Register) {
	l.row, l.verdicts = row, verdicts
	first, last := verdicts[0], verdicts[len(verdicts)-1] // there are at most two
	if l.width == AVX512 {
		KORTESTW(first, last)
	} else {
		both := first.(reg.VecVirtual)
		if len(verdicts) > 1 {
			both = l.width.Do(l.width.And, first, last)
		}
		CMPL(SignBits(both).As32(), U32(0xff))
	}
	JNE(LabelRef("rare"))
	Label("listed")
}

// EmitListing emits the code that Add jumps to, after the function's end.
func (l *RareList) EmitListing() {
	Label("rare")
	chosen := Zero()
	for _, verdict := range slices.Backward(l.verdicts) {
		bits := GP64()
		if l.width == AVX512 {
			KMOVW(verdict, bits.As32())
		} else {
			VMOVMSKPS(verdict, bits.As32())
			XORQ(U32(0xff), bits)
		}
		SHLQ(Imm(uint64(l.width.Rows())), chosen)
		ORQ(bits, chosen)
	}
	Label("nextRare")
	row := GP64()
	TZCNTQ(chosen, row)
	ADDQ(l.row, row)
	if l.first != "" {
		ADDQ(InPlace(Param(l.first)), row)
	}
	MOVL(row.As32(), At(Pointer(l.list), l.Count, 4))
	INCQ(l.Count)
	BLSRQ(chosen, chosen)
	JNE(LabelRef("nextRare"))
	JMP(LabelRef("listed"))
}
