package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// Values is a column that a tally keeps as text. Only the rows that it keeps
// have to be written out.
type Values struct {
	Lens   []uint32 // zero where a row has no value, and otherwise not zero
	Append func(dst []byte, row int) []byte
}

// appendValues appends a column of the lengths of some items' values, and then the
// values. Sizes is scratch space, as long as items.
func appendValues(dst []byte, sizes []int64, items []uint32, valueOf func(item uint32) []byte) []byte {
	var total int64
	for i, item := range items {
		sizes[i] = int64(len(valueOf(item)))
		total += sizes[i]
	}
	dst = grow.Room(wire.AppendInts(dst, sizes), int(total))
	for _, item := range items {
		dst = append(dst, valueOf(item)...)
	}
	return dst
}

// A valueReader reads what appendValues wrote.
type valueReader struct {
	starts []int64
	lens   []uint32
}

// read returns n values, which are valid until the next call, and only if r has no error.
func (v *valueReader) read(r *wire.Reader, n int) Values {
	v.starts, v.lens = r.Counts(v.starts, n), batch.Sized(v.lens, n)
	text, before := r.Rest(), r.Len()
	for i, size := range v.starts {
		v.starts[i] = int64(before - r.Len())
		v.lens[i] = uint32(len(r.Take(int(size))))
	}
	return Values{v.lens, func(dst []byte, row int) []byte { return append(dst, text[v.starts[row]:][:v.lens[row]]...) }}
}

// appendNumbers appends a number for each item: a scale, a column of integers at that
// scale, and a decimal for each of them that is column.Wide. N is scratch space.
func appendNumbers(dst []byte, n *column.Numbers, items []uint32, numberOf func(item uint32) decimal.Decimal) []byte {
	n.Forget()
	n.Start(len(items))
	for row, item := range items {
		n.Set(row, numberOf(item))
	}
	dst = wire.AppendInts(wire.AppendUint(dst, n.Scale), n.Ints)
	for row, v := range n.Ints {
		if v == column.Wide {
			dst = n.At(row).Encode(dst)
		}
	}
	return dst
}

// readNumbers reads what appendNumbers wrote. It leaves n without a Bound.
func readNumbers(r *wire.Reader, n *column.Numbers, rows int) {
	n.Start(rows)
	n.Scale = r.UpTo(column.MaxScale)
	r.Ints(n.Ints, rows)
	var wide []int // setting one may widen others, which have no decimal to read
	for row, v := range n.Ints {
		if v == column.Wide {
			wide = append(wide, row)
		} else if v <= -column.Limit || v >= column.Limit {
			r.Fail()
		}
	}
	for _, row := range wide {
		n.Set(row, r.Decimal())
	}
}
