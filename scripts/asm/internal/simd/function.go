package simd

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Pointer loads a pointer or integer parameter.
func Pointer(name string) reg.Register { return Load(Param(name), GP64()) }

// InPlace addresses a parameter where it is, to spare a register.
func InPlace(param gotypes.Component) Mem {
	basic, err := param.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// Zero returns a cleared general register.
func Zero() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

// At addresses element row of an array of size-byte elements.
func At(array, row reg.Register, size uint8) Mem { return Mem{Base: array, Index: row, Scale: size} }

// Loop emits body for row = 0, step, 2*step and so on, below rows.
func Loop(rows Op, step int, body func(row reg.GPVirtual)) {
	loops++
	row, loop, test := Zero(), fmt.Sprint("loop", loops), fmt.Sprint("test", loops)
	JMP(LabelRef(test))
	Label(loop)
	body(row)
	ADDQ(Imm(uint64(step)), row)
	Label(test)
	CMPQ(row, rows)
	JLT(LabelRef(loop))
}

var loops int // in the function being built

// Prefetch asks for the text of about a batch later. Input is a mapped file, and the
// processor's own prefetcher stops at every page.
func Prefetch(text reg.Register) { PREFETCHT0(nextBatch(text)) }

// PrefetchAside is Prefetch for text that is gone over many times. It leaves the
// next batch in the second cache, so as not to push this one out of the first.
func PrefetchAside(text reg.Register) { PREFETCHT1(nextBatch(text)) }

// PrefetchFurther asks for text beyond what marking has asked for. Marking is over
// before memory can deliver a whole batch, so a later stage takes on part of that.
func PrefetchFurther(text Mem) { PREFETCHT1(text.Offset(2 * batchSize)) }

const batchSize = 33 << 10

func nextBatch(text reg.Register) Mem { return Mem{Base: text, Disp: batchSize} }

// Finish ends a function, with its one result if it has any.
func Finish(results ...reg.Register) {
	for i, r := range results {
		Store(r, ReturnIndex(i))
	}
	clear(held)
	loops, spare = 0, usualSpare()
	VZEROUPPER()
	RET()
}
