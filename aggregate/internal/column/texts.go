package column

import (
	"encoding/binary"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate/internal/grow"
	"github.com/rowfold/rowfold/reader/split"
)

// Texts builds a padded column of text, cell by cell.
type Texts struct {
	// Buffer is where the open cell is appended.
	Buffer []byte

	column split.Column
	start  int // of the open cell
	row    int
}

// MergeRows is a good size for a batch that does not come from a splitter.
const MergeRows = 1024

// Start begins a column of up to so many cells.
func (t *Texts) Start(rows int) {
	t.column.Resize(rows)
	t.Buffer = grow.Zeroed(t.Buffer[:0], split.Pad)
	t.start, t.row = split.Pad, 0
}

// short is the size of a fixed move.
const short = 32

// Copy adds a row of a padded column to the open cell. Most cells are short,
// and one fixed move of those beats a call.
func (t *Texts) Copy(from *split.Column, row int) {
	n, end := int(from.Lens[row]), len(t.Buffer)
	if n > short || cap(t.Buffer)-end < short {
		t.Buffer = append(t.Buffer, from.Cell(row)...)
		return
	}
	source := unsafe.Add(unsafe.Pointer(unsafe.SliceData(from.Text)), from.Starts[row])
	*(*[short]byte)(t.Buffer[end : end+short]) = *(*[short]byte)(source)
	t.Buffer = t.Buffer[:end+n]
}

// EndCell closes the open cell and opens the next.
func (t *Texts) EndCell() {
	t.column.Starts[t.row], t.column.Lens[t.row] = uint32(t.start-split.Pad), uint32(len(t.Buffer)-t.start)
	t.start, t.row = len(t.Buffer), t.row+1
}

// Full says whether the column has all its cells, or as much text as a batch should.
func (t *Texts) Full() bool { return t.row == len(t.column.Lens) || len(t.Buffer) > split.MaxRecord }

// Column returns the finished column, which is valid until the next Start.
func (t *Texts) Column() *split.Column {
	t.Buffer = grow.Room(t.Buffer, split.Pad)
	t.column.Text = t.Buffer[split.Pad:]
	t.column.Resize(t.row)
	return &t.column
}

// Join returns a column whose every cell is the cells of that row in the given
// columns, each but the last after its length as a varint.
func (t *Texts) Join(columns []*split.Column) *split.Column {
	last := columns[len(columns)-1]
	t.Start(len(last.Lens))
	room, union := uint32(short), uint32(0)
	for _, c := range columns {
		bound := lengthBound(c.Lens)
		room, union = room+1+bound, union|bound
	}
	if union < 2*short && len(last.Lens) > 0 {
		t.joinShort(columns, room)
		return t.Column()
	}
	for row := range last.Lens {
		for _, c := range columns[:len(columns)-1] {
			t.Buffer = binary.AppendUvarint(t.Buffer, uint64(c.Lens[row]))
			t.Copy(c, row)
		}
		t.Copy(last, row)
		t.EndCell()
	}
	return t.Column()
}

// joinShort is Join for cells that fixed moves cover. It gives every row the same
// room, so that it can go column by column and no move overwrites another row.
func (t *Texts) joinShort(columns []*split.Column, stride uint32) {
	lens := t.column.Lens
	t.Buffer = grow.Room(t.Buffer, int(stride)*len(lens))[:split.Pad+int(stride)*len(lens)]
	target := unsafe.Pointer(&t.Buffer[split.Pad])
	clear(lens)
	for i, c := range columns {
		source, prefix := unsafe.Pointer(unsafe.SliceData(c.Text)), uint32(min(len(columns)-1-i, 1))
		starts := c.Starts[:len(lens)]
		for row, n := range c.Lens[:len(lens)] {
			from, to := unsafe.Add(source, starts[row]), unsafe.Add(target, uint32(row)*stride+lens[row])
			*(*byte)(to) = byte(n)
			to = unsafe.Add(to, prefix)
			cell := *(*[short]byte)(from)
			*(*[short]byte)(to) = cell
			if n > short {
				cell = *(*[short]byte)(unsafe.Add(from, short))
				*(*[short]byte)(unsafe.Add(to, short)) = cell
			}
			lens[row] += prefix + n
		}
	}
	for row := range lens {
		t.column.Starts[row] = uint32(row) * stride
	}
	t.row = len(lens)
}

// lengthBound returns a length that is at least that of every cell, and under twice the longest.
func lengthBound(lens []uint32) (union uint32) {
	for _, n := range lens {
		union |= n
	}
	return union
}
