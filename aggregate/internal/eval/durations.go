package eval

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
)

// milliseconds leaves the durations that need no conversion to the kernel that
// reads plain numbers, and parses the others one by one.
func (p *Program) milliseconds(e *syntax.Expr) Numbers {
	origin := p.markCheck(e.Args[0])
	if TypeOf(e.Args[0]) == Text && p.markOf(e.Args[0]) == ',' && !p.writesMark(e.Args[0]) {
		return p.readNumbers(e.Args[0], millisecondsWithComma)
	}
	source, out := p.Texts(e.Args[0]), p.newNumbers()
	var numbers batch.Column
	var odd []uint32
	return func() *column.Numbers {
		cells := source()
		for row := 0; row < p.rows && origin.markIsOpen(); row++ {
			origin.noteMarkOfMeasure(cells.Cell(row))
		}
		cutMilliseconds(&numbers, cells)
		odd = out.Decode(p.Kernel, &numbers, '.', odd)
		for _, row := range odd {
			p.readNumber(out, int(row), e.Args[0], cells.Cell(int(row)), times.Milliseconds)
		}
		return out
	}
}

// millisecondsWithComma reads a duration where numbers have decimal commas. One that only
// a point explains, such as 1.5s, is as some program wrote it.
func millisecondsWithComma(cell []byte) (decimal.Decimal, error) {
	number, unit := cutUnit(cell)
	if d, err := decimal.Parse(number, ','); err == nil {
		cell = append(d.Append(nil), unit...)
	}
	return times.Milliseconds(cell)
}

// cutMilliseconds sets numbers to what comes before "ms" in each cell, or to
// nothing if the cell ends otherwise.
func cutMilliseconds(numbers, cells *batch.Column) {
	const unit = "ms"
	numbers.Text = cells.Text
	numbers.Resize(len(cells.Lens))
	copy(numbers.Starts, cells.Starts)
	for row := range numbers.Lens {
		cell := cells.Cell(row)
		size := len(cell) - len(unit)
		if size < 0 || string(cell[size:]) != unit {
			size = 0
		}
		numbers.Lens[row] = uint32(size)
	}
}

// readNumbers compiles e as the numbers that parse makes of its cells.
func (p *Program) readNumbers(e *syntax.Expr, parse func([]byte) (decimal.Decimal, error)) Numbers {
	source, out := p.Texts(e), p.newNumbers()
	return func() *column.Numbers {
		cells := source()
		out.Start(p.rows)
		for row := range p.rows {
			p.readNumber(out, row, e, cells.Cell(row), parse)
		}
		return out
	}
}
