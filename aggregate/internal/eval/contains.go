package eval

import (
	"math/bits"
	resyntax "regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/scan"
)

// plainLiteral returns the text that a regexp stands for, if it is only some ASCII
// that is short enough for contains.
func plainLiteral(e *syntax.Expr) (literal string, ok bool) {
	tree, err := resyntax.Parse(e.Text, resyntax.Perl)
	if e.Op != syntax.Text || err != nil || tree.Op != resyntax.OpLiteral || tree.Flags&resyntax.FoldCase != 0 {
		return "", false
	}
	return string(tree.Rune), len(tree.Rune) <= 64 && slices.Max(tree.Rune) < utf8.RuneSelf
}

// contains compiles ~ for a literal. Bitmaps of a column's whole text show where the
// literal's first and last bytes are as far apart as they should be, and only those
// places are compared.
func (p *Program) contains(e *syntax.Expr, literal string) Numbers {
	source, last := p.Texts(e), len(literal)-1
	var firsts, lasts, places []uint64
	ends := []scan.Range{{Marks: &firsts, Lo: literal[0], Hi: literal[0]}, {Marks: &lasts, Lo: literal[last], Hi: literal[last]}}
	return p.truths(func(truths []int64) {
		cells := source()
		scan.MarkEach(p.Kernel, cells.Text, ends)
		lasts, places = append(lasts, 0), batch.Sized(places, len(firsts))
		scan.AndAhead(p.Kernel, places, firsts, lasts, last)
		for row := range truths {
			start, size := int(cells.Starts[row]), int(cells.Lens[row])
			if truths[row] = truth(isAtAny(cells.Text, literal, places, start, start+size-last)); size == 0 {
				truths[row] = column.Missing
			}
		}
	})
}

// isAtAny says whether a literal is in text at one of the places from start up to end.
func isAtAny(text []byte, literal string, places []uint64, start, end int) bool {
	for ; start < end; start = start&^63 + 64 {
		for word := places[start/64] >> (start % 64); word != 0; word &= word - 1 {
			at := start + bits.TrailingZeros64(word)
			if at >= end {
				return false
			}
			if string(text[at:at+len(literal)]) == literal {
				return true
			}
		}
	}
	return false
}
