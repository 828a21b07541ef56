// Package wire reads the varints and strings that partial results are made of.
package wire

import (
	"encoding/binary"
	"errors"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// ErrDamaged reports bytes that no encoder wrote.
var ErrDamaged = errors.New("the partial result is damaged")

// Version is that of the bytes that this release writes. See internal/saved/FORMAT.md.
const Version = 3

// A Provenance tells what decoders must know of where bytes came from.
type Provenance struct {
	Version int

	// These give the inputs of a result their places among those of the results that were merged before
	// it. Shared has the places of its first few, which are there already. The rest count up from FirstInput.
	Shared     []int64
	FirstInput int64
}

// Place returns the new place of an input.
func (p *Provenance) Place(input int64) int64 {
	if uint64(input) < uint64(len(p.Shared)) {
		return p.Shared[input]
	}
	return p.FirstInput + input - int64(len(p.Shared))
}

// A Reader reads values from the front of a slice. After a fault it returns
// zeros, so that callers need check only once, with Err.
type Reader struct {
	Provenance

	data   []byte
	at     int
	failed bool
}

// NewReader returns a Reader of data that this release wrote.
func NewReader(data []byte) *Reader {
	return &Reader{Provenance: Provenance{Version: Version}, data: data}
}

// Len is the number of bytes left.
func (r *Reader) Len() int { return len(r.data) - r.at }

// Fail records a fault.
func (r *Reader) Fail() { r.at, r.failed = len(r.data), true }

// Err returns ErrDamaged after any fault.
func (r *Reader) Err() error {
	if r.failed {
		return ErrDamaged
	}
	return nil
}

// Uint reads what binary.AppendUvarint wrote.
func (r *Reader) Uint() uint64 {
	if at := r.at; at < len(r.data) && r.data[at] < 0x80 {
		r.at++
		return uint64(r.data[at])
	}
	return r.longUint()
}

func (r *Reader) longUint() uint64 {
	v, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.at += size
	return v
}

// Int reads what binary.AppendVarint wrote.
func (r *Reader) Int() int64 {
	v := r.Uint()
	return int64(v>>1) ^ -int64(v&1)
}

// UpTo reads an unsigned number that must not be over limit.
func (r *Reader) UpTo(limit int) int {
	v := r.Uint()
	if v > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(v)
}

// Count reads a number of rows.
func (r *Reader) Count() int64 { return int64(r.UpTo(maxCount - 1)) }

const maxCount = 1 << 56

// Rest returns what has not been read.
func (r *Reader) Rest() []byte { return r.data[r.at:] }

// Fixed reads a length that was written in eight bytes, to be filled in later.
func (r *Reader) Fixed() int {
	if size := r.Take(8); size != nil {
		return int(min(binary.LittleEndian.Uint64(size), uint64(r.Len())+1))
	}
	return 0
}

// Take reads the next n bytes.
func (r *Reader) Take(n int) []byte {
	if n > r.Len() {
		r.Fail()
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

// Bytes reads what AppendBytes wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.UpTo(r.Len())) }

// Decimal reads what Decimal.Encode wrote.
func (r *Reader) Decimal() decimal.Decimal {
	d, size, ok := decimal.Decode(r.data[r.at:])
	if !ok {
		r.Fail()
		return decimal.Decimal{}
	}
	r.at += size
	return d
}

// AppendUint appends a length or a count.
func AppendUint[T int | int64 | uint32 | uint64](dst []byte, v T) []byte {
	return binary.AppendUvarint(dst, uint64(v))
}

// AppendBytes appends text after its length.
func AppendBytes[T []byte | string](dst []byte, text T) []byte {
	return append(AppendUint(dst, len(text)), text...)
}
