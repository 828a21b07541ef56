package blocks

import (
	"encoding/binary"

	"github.com/rowfold/rowfold/internal/times"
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
