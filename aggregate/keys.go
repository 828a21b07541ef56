package aggregate

import (
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/wire"
)

// A group's key is its cells end to end, each but the last after its length. So
// one key needs no copy at all. A missing cell is empty, a number is written
// out, and a time is in a binary form that sorts as bytes.

// compileKey compiles one cell of the key.
func compileKey(p *eval.Program, e *syntax.Expr) eval.Texts {
	if eval.TypeOf(e) != eval.Time {
		return p.Texts(e)
	}
	source := p.Instants(e)
	var out batch.Column
	var text []byte
	return func() *batch.Column {
		instants := source()
		out.Resize(len(instants))
		text = batch.Sized(text, batch.Pad+timeKeySize*(1+len(instants)))
		out.Text = text[batch.Pad:]
		starts, lens := out.Starts[:len(instants)], out.Lens[:len(instants)]
		last, start, size := eval.NoTime, uint32(0), uint32(0)
		for row, t := range instants {
			if t != last { // rows of one bucket share its key
				start += timeKeySize
				last, size = t, putTimeKey((*[timeKeySize]byte)(out.Text[start:]), t)
			}
			starts[row], lens[row] = start, size
		}
		return &out
	}
}

// A time's key is five bytes of biased seconds, then four of nanoseconds if it has any.
const (
	secondsKeySize = 5
	timeKeySize    = 9
	secondsBias    = 1 << 39
)

func putTimeKey(key *[timeKeySize]byte, t times.Instant) (size uint32) {
	binary.BigEndian.PutUint64(key[:], uint64(t.Sec+secondsBias)<<24|uint64(uint32(t.Nanos)>>8))
	key[8] = byte(t.Nanos)
	switch {
	case t.Nanos == 0:
		return secondsKeySize
	case t == eval.NoTime:
		return 0
	}
	return timeKeySize
}

func readTimeKey(cell []byte) times.Instant {
	var key [timeKeySize]byte
	copy(key[:], cell)
	return times.Instant{
		Sec:   int64(binary.BigEndian.Uint64(key[:])>>24) - secondsBias,
		Nanos: int32(binary.BigEndian.Uint32(key[secondsKeySize:])),
	}
}

// joinKeys compiles the whole key from its cells.
func joinKeys(cells []eval.Texts) eval.Texts {
	if len(cells) == 1 {
		return cells[0]
	}
	var out column.Texts
	columns := make([]*batch.Column, len(cells))
	return func() *batch.Column {
		for i, cell := range cells {
			columns[i] = cell()
		}
		return out.Join(columns)
	}
}

// appendKey is joinKeys for one group.
func appendKey(key []byte, cells [][]byte) []byte {
	for _, cell := range cells[:len(cells)-1] {
		key = wire.AppendBytes(key, cell)
	}
	return append(key, cells[len(cells)-1]...)
}

// keyCell returns one of the cells of a key.
func keyCell(key []byte, cell, cells int) []byte {
	if cells == 1 {
		return key
	}
	r := wire.NewReader(key)
	for range cell {
		r.Bytes()
	}
	if cell == cells-1 {
		return r.Take(r.Len())
	}
	return r.Bytes()
}

// keyValue reads a cell of a key. Text shares the cell's memory.
func keyValue(cell []byte, t eval.Type, zone *time.Location) Value {
	switch {
	case len(cell) == 0:
		return Value{}
	case t == eval.Time:
		at := readTimeKey(cell)
		return Value{Kind: Time, Time: time.Unix(at.Sec, int64(at.Nanos)).In(zone)}
	case t == eval.Number:
		if d, err := decimal.Parse(cell, 0); err == nil {
			return Value{Kind: Number, Number: d}
		}
	}
	return Value{Kind: Text, Text: unsafe.String(&cell[0], len(cell))}
}
