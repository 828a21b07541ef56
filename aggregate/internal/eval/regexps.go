package eval

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/pattern"
	"github.com/rowfold/rowfold/internal/typed"
)

// match compiles the operator ~.
func (p *Program) match(e *syntax.Expr) Numbers {
	if p.holdsLevels(e.Args[0]) { // the log's own spelling is gone, so any usual one matches
		re := setting(p, e.Args[1], pattern.Compile)
		words := append(typed.Fatal.Spellings(), "alert", "emerg")
		p.refuseLostGrades(e.Args[0], e.Args[1], slices.DeleteFunc(words, func(s string) bool { return !re.Match([]byte(s)) })...)
		return p.judgeDistinct(e.Args[0], func(cell []byte) verdict {
			level, _ := typed.ParseLevel(cell)
			return verdict{truth: truth(slices.ContainsFunc(level.Spellings(), func(s string) bool { return re.Match([]byte(s)) }))}
		})
	}
	if literal, ok := plainLiteral(e.Args[1]); ok {
		return p.contains(e.Args[0], literal)
	}
	re := setting(p, e.Args[1], pattern.Compile)
	return p.judgeDistinct(e.Args[0], func(cell []byte) verdict { return verdict{truth: truth(re.Match(cell))} })
}

// extract gives the first group of the match or, with no groups, all of it.
func (p *Program) extract(e *syntax.Expr) Texts {
	re := setting(p, e.Args[1], pattern.Compile)
	find := memoize(p, p.Texts(e.Args[0]), func(cell []byte) (span [2]uint32) {
		if match := re.Find(cell); match != nil {
			if match = match[min(2, len(match)-2):]; match[0] >= 0 {
				span = [2]uint32{uint32(match[0]), uint32(match[1])}
			}
		}
		return span
	})
	var spans [][2]uint32
	source := func() (cells *batch.Column) {
		cells, spans = find()
		return cells
	}
	return p.cut(source, func(cell []byte, row int) []byte { return cell[spans[row][0]:spans[row][1]] })
}

func (p *Program) replace(e *syntax.Expr) Texts {
	source, re := p.Texts(e.Args[0]), setting(p, e.Args[1], pattern.Compile)
	if re == nil {
		return nil
	}
	replacer := setting(p, e.Args[2], re.Replacer)
	return rewrite(p, source, func(dst []byte, cells *batch.Column, row int) []byte {
		if cells.Lens[row] == 0 {
			return dst
		}
		dst, err := replacer.Append(dst, cells.Cell(row), p.textLimit())
		if err != nil {
			p.fault(row, e, err)
		}
		return dst
	})
}
