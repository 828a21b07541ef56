package column

import (
	"encoding/binary"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/kernel"
)

// Texts builds a padded column of text, cell by cell.
type Texts struct {
	// Buffer is where the open cell is appended.
	Buffer []byte

	// Kernel speeds up Join. The zero value is the portable one.
	Kernel kernel.Kernel

	rest   *Texts // where Join puts all columns but the first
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
	first, rest := columns[0], columns[len(columns)-1]
	if len(columns) == 1 {
		return first
	}
	if len(columns) > 2 {
		if t.rest == nil {
			t.rest = &Texts{Kernel: t.Kernel}
		}
		rest = t.rest.Join(columns[1:])
	}
	rows := len(first.Lens)
	t.Start(rows)
	for t.joinShort(first, rest); t.row < rows; t.joinShort(first, rest) {
		t.Buffer = binary.AppendUvarint(t.Buffer, uint64(first.Lens[t.row]))
		t.Copy(first, t.row)
		t.Copy(rest, t.row)
		t.EndCell()
	}
	return t.Column()
}

// joinShort adds the next rows of two columns, for as long as fixed moves cover their cells.
func (t *Texts) joinShort(first, rest *batch.Column) {
	from, rows := t.row, len(first.Lens)-t.row
	if rows == 0 {
		return
	}
	t.Buffer = grow.Room(t.Buffer, rows*(1+2*longestFixed))
	a := cursor{unsafe.SliceData(first.Text), &first.Starts[from], &first.Lens[from]}
	b := cursor{unsafe.SliceData(rest.Text), &rest.Starts[from], &rest.Lens[from]}
	out := cursor{&t.Buffer[:batch.Pad+1][batch.Pad], &t.column.Starts[from], &t.column.Lens[from]}
	joined, end := joinCells(t.Kernel, out, a, b, rows, len(t.Buffer)-batch.Pad)
	t.Buffer = t.Buffer[:batch.Pad+end]
	t.row, t.start = from+joined, len(t.Buffer)
}

// longestFixed is the longest cell that fixed moves take. Its length fits in a byte.
const longestFixed = 2 * short

// A cursor is a column's text, and its cells from some row on.
type cursor struct {
	text         *byte
	starts, lens *uint32
}

// joinCellsPortable writes rows to out from end on, and stops at one with a cell over
// longestFixed. It returns how many it wrote, and where the last one ends.
func joinCellsPortable(out, a, b cursor, rows, end int) (joined, newEnd int) {
	starts, lens, text := unsafe.Slice(out.starts, rows), unsafe.Slice(out.lens, rows), unsafe.Pointer(out.text)
	aStarts, aLens := unsafe.Slice(a.starts, rows), unsafe.Slice(a.lens, rows)
	bStarts, bLens := unsafe.Slice(b.starts, rows), unsafe.Slice(b.lens, rows)
	for row, aLen := range aLens {
		bLen := bLens[row]
		if aLen > longestFixed || bLen > longestFixed {
			return row, end
		}
		starts[row], lens[row] = uint32(end), 1+aLen+bLen
		*(*byte)(unsafe.Add(text, end)) = byte(aLen)
		move(unsafe.Add(text, end+1), unsafe.Add(unsafe.Pointer(a.text), aStarts[row]), aLen)
		end += 1 + int(aLen)
		move(unsafe.Add(text, end), unsafe.Add(unsafe.Pointer(b.text), bStarts[row]), bLen)
		end += int(bLen)
	}
	return rows, end
}

// move copies n bytes, and more up to short or to longestFixed.
func move(target, source unsafe.Pointer, n uint32) {
	type piece = [short / 2]byte // the compiler moves no more than this without a check for overlap
	to, from := (*[4]piece)(target), (*[4]piece)(source)
	to[0] = from[0]
	to[1] = from[1]
	if n > short {
		to[2] = from[2]
		to[3] = from[3]
	}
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
