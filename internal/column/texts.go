package column

import (
	"encoding/binary"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
)

// Texts builds a padded column of text, cell by cell.
type Texts struct {
	// Buffer is where the open cell is appended.
	Buffer []byte

	column batch.Column
	start  int // of the open cell
	row    int
}

// MergeRows is a good size for a batch that does not come from a splitter.
const MergeRows = 1024

// Start begins a column of up to so many cells.
func (t *Texts) Start(rows int) {
	t.column.Resize(rows)
	t.Buffer = grow.Zeroed(t.Buffer[:0], batch.Pad)
	t.start, t.row = batch.Pad, 0
}

// short is the size of a fixed move.
const short = 32

// Copy adds a row of a padded column to the open cell. Most cells are short,
// and one fixed move of those beats a call.
func (t *Texts) Copy(from *batch.Column, row int) {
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
	t.column.Starts[t.row], t.column.Lens[t.row] = uint32(t.start-batch.Pad), uint32(len(t.Buffer)-t.start)
	t.start, t.row = len(t.Buffer), t.row+1
}

// Full says whether the column has all its cells, or as much text as a batch should.
func (t *Texts) Full() bool { return t.row == len(t.column.Lens) || len(t.Buffer) > batch.MaxRecord }

// Column returns the finished column, which is valid until the next Start.
func (t *Texts) Column() *batch.Column {
	t.Buffer = grow.Room(t.Buffer, batch.Pad)
	t.column.Text = t.Buffer[batch.Pad:]
	t.column.Resize(t.row)
	return &t.column
}

// Join returns a column whose every cell is the cells of that row in the given
// columns, each but the last after its length as a varint.
func (t *Texts) Join(columns []*batch.Column) *batch.Column {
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
func (t *Texts) joinShort(columns []*batch.Column, stride uint32) {
	lens := t.column.Lens
	t.Buffer = grow.Room(t.Buffer, int(stride)*len(lens)+batch.Pad)[:batch.Pad+int(stride)*len(lens)]
	target, ends := unsafe.Pointer(&t.Buffer[batch.Pad]), lens
	for row := range ends {
		t.column.Starts[row], ends[row] = uint32(row)*stride, uint32(row)*stride
	}
	for i, c := range columns {
		appendCells(target, ends, c, uint32(min(len(columns)-1-i, 1)))
	}
	for row, start := range t.column.Starts {
		lens[row] -= start
	}
	t.row = len(lens)
}

// appendCells copies each cell to the end of its row, after its length if prefix is 1.
func appendCells(target unsafe.Pointer, ends []uint32, c *batch.Column, prefix uint32) {
	type piece = [short / 2]byte // the compiler moves no more than this without a check for overlap
	source, starts, lens := unsafe.Pointer(unsafe.SliceData(c.Text)), c.Starts[:len(ends)], c.Lens[:len(ends)]
	for row, end := range ends {
		n := lens[row]
		*(*byte)(unsafe.Add(target, end)) = byte(n)
		from, to := (*[4]piece)(unsafe.Add(source, starts[row])), (*[4]piece)(unsafe.Add(target, end+prefix))
		to[0] = from[0]
		to[1] = from[1]
		if n > short {
			to[2] = from[2]
			to[3] = from[3]
		}
		ends[row] = end + prefix + n
	}
}

// lengthBound returns a length that is at least that of every cell, and under twice the longest.
func lengthBound(lens []uint32) (union uint32) {
	for _, n := range lens {
		union |= n
	}
	return union
}

// Repeats counts the cells straight after a row that are the same as its own. It
// gives zero for a cell of under 8 or over 32 bytes.
func Repeats(c *batch.Column, row int) (repeats int) {
	n := c.Lens[row]
	if n < 8 || n > short {
		return 0
	}
	// Four words, which may overlap, cover the cell.
	text, last := unsafe.Pointer(unsafe.SliceData(c.Text)), n-8
	second, third := min(8, last), min(16, last)
	word := func(at uint32) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(text, at))[:]) }
	start := c.Starts[row]
	a, b, d, e := word(start), word(start+second), word(start+third), word(start+last)
	lens := c.Lens[row+1:]
	for i, start := range c.Starts[row+1:][:len(lens)] {
		if lens[i] != n || (word(start)^a)|(word(start+second)^b)|(word(start+third)^d)|(word(start+last)^e) != 0 {
			return i
		}
	}
	return len(lens)
}
