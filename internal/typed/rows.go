package typed

import (
	"encoding/binary"
	"math/bits"

	"github.com/rowfold/rowfold/internal/wire"
)

// A row is encoded only to be sorted, and is never saved. Each cell starts with its byte of
// scales, which is all of a missing one. Then come its text or its number, and any count.

// EncodeRow appends a row for DecodeRow.
func (p *Page) EncodeRow(dst []byte, row int) []byte {
	for i := range p.Columns {
		c := &p.Columns[i]
		scale := c.scales[row]
		switch dst = append(dst, scale); {
		case scale == missingScale:
			continue
		case c.Kind == Text:
			text := c.Text(row)
			if dst = append(appendInt(dst, int64(len(text))), text...); scale != uint8(Unknown) {
				dst = c.wide[row].Encode(dst)
			}
		case scale == wideScale:
			dst = c.Number(row).Encode(dst)
		default:
			dst = appendInt(dst, c.ints[row])
		}
		if c.Kind == Ratio {
			dst = appendInt(dst, c.counts[row])
		}
	}
	return dst
}

// DecodeRow appends a row that a page with the same kinds of column encoded.
func (p *Page) DecodeRow(encoded []byte) {
	at := 0
	for i := range p.Columns {
		c, scale := &p.Columns[i], encoded[at]
		var n int64
		switch at++; {
		case scale == missingScale:
			c.AppendMissing()
			continue
		case c.Kind == Text:
			n, at = readInt(encoded, at)
			c.AppendText(encoded[at:][:n])
			if at += int(n); scale != uint8(Unknown) {
				r := wire.NewReader(encoded[at:])
				c.Explain(Meaning(scale), r.Decimal())
				at = len(encoded) - r.Len()
			}
		case scale == wideScale:
			r := wire.NewReader(encoded[at:])
			c.AppendNumber(r.Decimal())
			at = len(encoded) - r.Len()
		default:
			n, at = readInt(encoded, at)
			c.AppendScaled(n, int(scale))
		}
		if c.Kind == Ratio {
			n, at = readInt(encoded, at)
			c.counts = append(c.counts, n)
		}
	}
	p.Rows++
}

// appendInt appends how many bytes n takes, and then those. Unlike a varint, it
// takes no branch on the size, which differs from row to row.
func appendInt(dst []byte, n int64) []byte {
	size := bits.Len64(uint64(n^n>>63))/8 + 1
	return binary.LittleEndian.AppendUint64(append(dst, byte(size)), uint64(n))[:len(dst)+1+size]
}

// readInt reads what appendInt wrote at a place, and returns the place after it.
func readInt(encoded []byte, at int) (n int64, end int) {
	size, rest := int(encoded[at]), encoded[at+1:]
	if cap(rest) < 8 {
		rest = append(make([]byte, 0, 8), rest...)
	}
	spare := (64 - 8*size) & 63
	return int64(binary.LittleEndian.Uint64(rest[:8])) << spare >> spare, at + 1 + size
}
