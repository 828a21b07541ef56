package groups

import (
	"bytes"
	"encoding/binary"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/wire"
)

// A group's key is its cells end to end, each but the last after its length. So
// one key needs no copy at all. A missing cell is empty, a number is written
// out, and a time is in a binary form that sorts as bytes.

// SplitKey fills cells with those of a key.
func SplitKey(cells [][]byte, key []byte) {
	r := wire.NewReader(key)
	for i := range len(cells) - 1 {
		cells[i] = r.Bytes()
	}
	cells[len(cells)-1] = r.Rest()
}

// KeyCell returns one of the cells of a key that has so many.
func KeyCell(key []byte, cell, cells int) []byte {
	r := wire.NewReader(key)
	for range cell {
		r.Bytes()
	}
	if cell == cells-1 {
		return r.Rest()
	}
	return r.Bytes()
}

// AppendKey appends the key that has these cells.
func AppendKey(dst []byte, cells [][]byte) []byte {
	for _, cell := range cells[:len(cells)-1] {
		dst = wire.AppendBytes(dst, cell)
	}
	return append(dst, cells[len(cells)-1]...)
}

// A time's cell is five bytes of biased seconds, then four of nanoseconds if it has any.
const (
	SecondsKeySize = 5
	TimeKeySize    = 9
	SecondsBias    = 1 << 39
)

// ReadTime reads a cell that holds a time.
func ReadTime(cell []byte) times.Instant {
	var key [TimeKeySize]byte
	copy(key[:], cell)
	return times.Instant{
		Sec:   int64(binary.BigEndian.Uint64(key[:])>>24) - SecondsBias,
		Nanos: int32(binary.BigEndian.Uint32(key[SecondsKeySize:])),
	}
}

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
		SplitKey(cells, t.Keys.Key(id))
		for i, cell := range cells {
			switch c := &columns[i]; {
			case len(cell) == 0 || c.Kind == typed.Text:
				c.AppendText(cell)
			case c.Kind == typed.Time:
				at := ReadTime(cell)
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
