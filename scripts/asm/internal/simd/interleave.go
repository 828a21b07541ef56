package simd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// Interleave emits several independent streams of code, an instruction of each
// in turn. One long chain would fill the processor's scheduler with instructions
// that are not ready, and halve its pace. No stream may branch or read flags.
func Interleave(streams int, emit func(stream int)) {
	for stream := range streams {
		build.Comment(streamMark)
		emit(stream)
	}
	build.Comment(endMark)
}

const streamMark, endMark = "stream", "end of streams"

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
	var zipped []ir.Node
	var streams [][]ir.Node
	for _, node := range f.Nodes {
		comment, _ := node.(*ir.Comment)
		switch {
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
	f.Nodes = zipped
	return nil
}
