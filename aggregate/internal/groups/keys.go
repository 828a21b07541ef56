package groups

import (
	"bytes"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/typed"
)

// ReadKeys appends the keys of a run of groups to a column for each cell.
func (t *Table) ReadKeys(columns []typed.Column, from, to uint32) {
	if len(columns) == 0 {
		return
	}
	if len(columns) == 1 && columns[0].Kind == typed.Text {
		for id := from; id < to; id++ {
			columns[0].AppendText(t.Keys.Key(id))
		}
		return
	}
	cells := make([][]byte, len(columns))
	for id := from; id < to; id++ {
		blocks.SplitKey(cells, t.Keys.Key(id))
		for i, cell := range cells {
			switch c := &columns[i]; {
			case len(cell) == 0 || c.Kind == typed.Text:
				c.AppendText(cell)
			case c.Kind == typed.Time:
				at := blocks.ReadTime(cell)
				c.AppendTime(at.Sec, int(at.Nanos))
			default:
				c.AppendNumber(readNumber(cell))
			}
		}
	}
}

// readNumber reads a computed number, which may have more digits than one in the input may.
func readNumber(cell []byte) decimal.Decimal {
	d, err := decimal.Parse(cell, 0)
	if err == nil {
		return d
	}
	digits, negative := bytes.CutPrefix(cell, []byte("-"))
	_, fraction, _ := bytes.Cut(digits, []byte("."))
	for _, digit := range digits {
		if digit != '.' {
			d = d.Mul(decimal.New(10, 0)).Add(decimal.New(int64(digit-'0'), 0))
		}
	}
	if negative {
		d = d.Neg()
	}
	return d.Mul(decimal.New(1, len(fraction)))
}
