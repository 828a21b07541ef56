package layer

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
)

// records says which of an envelope's rows make up each inner record. A container
// runtime splits a long line in parts, and those of two streams may interleave.
type records struct {
	list []record // in the order of their first parts
	next []uint32 // for each part of a split record, the row of the next, or 0
	open []openRecord
}

type record struct {
	first, last uint32 // the rows of its first part, and of the last that no other row comes before
	split       bool
	interleaved bool // it starts between the parts of another
}

type openRecord struct {
	record int
	latest uint32 // the row of its latest part
}

// maxOpen is how far the parts of records may run on. It is less than
// batch.MaxRecord, past which the scanner would try again from each next line.
const maxOpen = batch.MaxRecord / 4

// takeEach makes a record of each row.
func (r *records) takeEach(outer *batch.Batch) {
	r.list = batch.Sized(r.list, outer.Rows())
	for row := range r.list {
		r.list[row] = record{first: uint32(row), last: uint32(row)}
	}
}

// join lists the records up to a place where none is open, and returns that place.
// The end of the input closes those whose last part is under partSize.
func (r *records) join(outer *batch.Batch, partSize uint32) (used int) {
	continued, streams := outer.Columns[continuedColumn].Lens, &outer.Columns[streamColumn]
	if outer.Limit >= len(outer.Text) && !slices.ContainsFunc(continued, func(n uint32) bool { return n != 0 }) {
		r.takeEach(outer)
		return len(outer.Text)
	}
	r.list, r.open, r.next = r.list[:0], r.open[:0], batch.Sized(r.next, outer.Rows())
	clear(r.next)
	whole := 0 // how many records come before used
	for row, start := range outer.Starts {
		if len(r.open) == 0 {
			if used, whole = lineStart(outer.Text, start), len(r.list); used >= outer.Limit {
				return used
			}
		}
		i := slices.IndexFunc(r.open, func(o openRecord) bool { return bytes.Equal(streams.Cell(int(o.latest)), streams.Cell(row)) })
		if i < 0 {
			r.list = append(r.list, record{first: uint32(row), last: uint32(row), interleaved: len(r.open) > 0})
			i, r.open = len(r.open), append(r.open, openRecord{len(r.list) - 1, uint32(row)})
		} else {
			r.extend(&r.open[i], uint32(row))
		}
		if continued[row] == 0 {
			r.open = slices.Delete(r.open, i, i+1)
		}
	}
	if len(r.open) == 0 || !outer.More {
		r.refuseOpen(outer, partSize)
		return len(outer.Text)
	}
	if len(outer.Text)-used > maxOpen {
		first := r.list[r.open[0].record].first
		cause := fmt.Sprintf("the line is part of a record that does not end within the limit of %d MiB", maxOpen>>20)
		outer.Bad = append(outer.Bad, batch.BadRow{Start: outer.Starts[first], End: outer.Ends[first], Cause: cause, Fatal: true})
		used = len(outer.Text)
	}
	r.list = r.list[:whole]
	return used
}

// refuseOpen makes a bad row of each record that has lost its end.
func (r *records) refuseOpen(outer *batch.Batch, partSize uint32) {
	const cause = "the line starts a record in parts, and the input ends before the last: if the log was rotated there, join its files with cat"
	for _, o := range slices.Backward(r.open) {
		if cut := r.list[o.record]; outer.Columns[payloadColumn].Lens[o.latest] >= partSize {
			outer.Bad = append(outer.Bad, batch.BadRow{Start: outer.Starts[cut.first], End: outer.Ends[cut.last], Cause: cause, Apart: true})
			r.list = slices.Delete(r.list, o.record, o.record+1)
		}
	}
}

func (r *records) extend(o *openRecord, row uint32) {
	extended := &r.list[o.record]
	if extended.last+1 == row {
		extended.last = row
	}
	extended.split, r.next[o.latest], o.latest = true, row, row
}

// lineStart returns where a row's line starts, which is before any byte order mark.
func lineStart(text []byte, rowStart uint32) int {
	if bytes.HasSuffix(text[:rowStart], []byte(batch.ByteOrderMark)) {
		return int(rowStart) - len(batch.ByteOrderMark)
	}
	return int(rowStart)
}
