package simd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// Interleave emits several independent streams of code, an instruction of each
// in turn. One long chain would fill the processor's scheduler with instructions
// that are not ready, and halve its pace. No stream may branch or read flags.
// Within another Interleave, the streams simply follow one another.
func Interleave(streams int, emit func(stream int)) {
	mark := build.Comment
	if interleaving || streams == 1 {
		mark = func(...string) {}
	} else {
		interleaving = true
		defer func() { interleaving = false }()
	}
	for stream := range streams {
		mark(streamMark)
		emit(stream)
	}
	mark(endMark)
}

var interleaving bool

// Held returns a constant as an operand, and loads it only once if there is a register
// to spare. That matters most under AVX-512: the linker aligns data to 32 bytes,
// and a load of 64 that straddles two cache lines costs double.
func (w Width) Held(constant operand.Mem) operand.Op {
	if held[constant] == nil && len(held) >= spare[w] {
		return constant
	}
	if held[constant] == nil {
		build.Comment(hoistMark)
		held[constant] = w.Load(constant)
	}
	return held[constant]
}

// Spare says how many constants the function being built has registers for.
func (w Width) Spare(registers int) { spare[w] = registers }

// These are of the function being built.
var (
	held  = map[operand.Mem]reg.VecVirtual{}
	spare = usualSpare()
)

func usualSpare() map[Width]int { return map[Width]int{AVX512: 10} }

const streamMark, endMark, hoistMark = "stream", "end of streams", "hoist"

func init() {
	pass.Compile = pass.Concat(pass.FunctionPass(zip), pass.Compile, pass.FunctionPass(checkAVX2))
}

// checkAVX2 refuses the upper sixteen registers in an AVX2 kernel. The allocator
// takes them when it runs short, and the assembler then quietly emits AVX-512.
func checkAVX2(f *ir.Function) error {
	for _, register := range f.Allocation {
		if strings.HasSuffix(f.Name, AVX2.String()) && register.Kind() == reg.KindVector && register.Index() >= 16 {
			return fmt.Errorf("%s needs more than 16 vector registers", f.Name)
		}
	}
	return nil
}

func zip(f *ir.Function) error {
	var zipped, hoisted []ir.Node
	var streams [][]ir.Node
	for i := 0; i < len(f.Nodes); i++ {
		node := f.Nodes[i]
		comment, _ := node.(*ir.Comment)
		switch {
		case comment != nil && comment.Lines[0] == hoistMark:
			i++
			hoisted = append(hoisted, f.Nodes[i])
		case comment != nil && comment.Lines[0] == streamMark:
			streams = append(streams, nil)
		case comment != nil && comment.Lines[0] == endMark:
			for len(streams) > 0 {
				for i, stream := range streams {
					zipped, streams[i] = append(zipped, stream[0]), stream[1:]
				}
				streams = slices.DeleteFunc(streams, func(stream []ir.Node) bool { return len(stream) == 0 })
			}
		case len(streams) > 0:
			streams[len(streams)-1] = append(streams[len(streams)-1], node)
		default:
			zipped = append(zipped, node)
		}
	}
	f.Nodes = slices.Concat(hoisted, zipped)
	return nil
}
