// Package mask takes the numbers and ids out of log messages, so that millions of rows
// make few groups. It is the first step of template(x), and does only what can be done
// 64 bytes at a time. The second step reads each distinct result with more care.
//
// A word is a run of ASCII letters, digits and the characters - . / @ _, and each word
// that has a digit becomes [blocks.MaskedValue]. Saved results hold masked messages,
// so a change to this rule changes what they mean.
package mask

import (
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// A Masker masks columns of messages. It is for one goroutine.
//
// No step branches on what a message holds. The messages are copied end to end, bitmaps
// find the words to cut out, and one flat loop copies the pieces between the cuts.
type Masker struct {
	Kernel kernel.Kernel

	joined []byte // the messages, each followed by a separator

	// Bitmaps of joined.
	separators, digits, words, other []uint64
	cutStarts, cutEnds               []uint64

	starts, ends []uint32 // the positions of those last two
	text         []byte
	masked       batch.Column
}

// separator may be any byte that is no part of a word. Messages may hold it too.
const separator = '\n'

// Mask returns the masked messages, which are valid until the next call.
func (m *Masker) Mask(messages *batch.Column) *batch.Column {
	m.join(messages)
	m.markWords()
	m.findCuts()
	m.copyPieces(len(messages.Lens))
	return &m.masked
}

func (m *Masker) join(messages *batch.Column) {
	size := len(messages.Lens)
	for _, n := range messages.Lens {
		size += int(n)
	}
	m.joined = grow.Room(m.joined[:0], size+batch.Pad)[:size]
	m.separators = grow.Zeroed(m.separators[:0], (size+63)/64)

	joined, separators, end := m.joined, m.separators, uint32(0)
	to, from := unsafe.Pointer(unsafe.SliceData(joined)), unsafe.Pointer(unsafe.SliceData(messages.Text))
	starts := messages.Starts[:len(messages.Lens)]
	for row, n := range messages.Lens {
		for done := uint32(0); ; done += moveSize {
			move(unsafe.Add(to, end+done), unsafe.Add(from, starts[row]+done))
			if done+moveSize >= n {
				break
			}
		}
		end += n
		joined[end] = separator
		separators[end/64] |= 1 << (end % 64)
		end++
	}
}

func (m *Masker) markWords() {
	m.digits = scan.Mark(m.Kernel, m.digits, m.joined, '0', '9')
	m.words = scan.Mark(m.Kernel, m.words, m.joined, '-', '9') // - . / and the digits
	for _, r := range [...][2]byte{{'@', 'Z'}, {'_', '_'}, {'a', 'z'}} {
		m.other = scan.Mark(m.Kernel, m.other, m.joined, r[0], r[1])
		scan.Or(m.Kernel, m.words, m.other)
	}
}

// findCuts lists where each word with a digit, and each separator, starts and ends.
func (m *Masker) findCuts() {
	n := len(m.words)
	m.cutStarts, m.cutEnds = batch.Sized(m.cutStarts, n), batch.Sized(m.cutEnds, n+1)
	words, digits, separators, starts, ends := m.words, m.digits[:n], m.separators[:n], m.cutStarts[:n], m.cutEnds[:n]

	// Adding a digit's bit to its word's bits carries into the byte after the word.
	var carry, afterSeparator uint64
	for i, word := range words {
		var sum uint64
		sum, carry = bits.Add64(word, digits[i], carry)
		ends[i] = sum&^word | separators[i]<<1 | afterSeparator
		afterSeparator = separators[i] >> 63
	}
	m.cutEnds[n] = afterSeparator

	// No carry runs the other way, so digits spread to the starts of their words by shifts.
	var continued uint64 // the top bit, if the next 64 bytes start inside a word with a digit
	for i := n - 1; i >= 0; i-- {
		word := words[i]
		value := spreadDown(digits[i]|continued&word, word)
		inside := word << 1
		if i > 0 {
			inside |= words[i-1] >> 63
		}
		starts[i], continued = value&^inside|separators[i], value<<63
	}
	m.starts, m.ends = scan.Positions(m.Kernel, m.starts, m.cutStarts), scan.Positions(m.Kernel, m.ends, m.cutEnds)
}

// spreadDown extends each of the seeds toward bit 0, for as far as its run of bits in within goes.
func spreadDown(seeds, within uint64) uint64 {
	seeds, within = seeds|seeds>>1&within, within&(within>>1)
	seeds, within = seeds|seeds>>2&within, within&(within>>2)
	seeds, within = seeds|seeds>>4&within, within&(within>>4)
	seeds, within = seeds|seeds>>8&within, within&(within>>8)
	seeds, within = seeds|seeds>>16&within, within&(within>>16)
	return seeds | seeds>>32&within
}

// copyPieces writes the text before each cut, and one byte in place of the cut.
func (m *Masker) copyPieces(rows int) {
	m.text = batch.Sized(m.text, batch.Pad+len(m.joined)+batch.Pad)
	out := &m.masked
	out.Resize(rows)
	out.Text = m.text[batch.Pad:]

	to, from := unsafe.Pointer(unsafe.SliceData(out.Text)), unsafe.Pointer(unsafe.SliceData(m.joined))
	cutEnds, rowEnds := m.ends[:len(m.starts)], out.Lens
	var read, written uint32
	row := 0
	for i, cut := range m.starts {
		n := cut - read
		move(unsafe.Add(to, written), unsafe.Add(from, read))
		for done := uint32(moveSize); done < n; done += moveSize {
			move(unsafe.Add(to, written+done), unsafe.Add(from, read+done))
		}
		written += n
		*(*byte)(unsafe.Add(to, written)) = blocks.MaskedValue
		rowEnds[row] = written // the row's last cut is its separator, and overwrites the others
		if *(*byte)(unsafe.Add(from, cut)) == separator {
			row++
		}
		read, written = cutEnds[i], written+1
	}

	start := uint32(0)
	for row, end := range rowEnds {
		out.SetSpan(row, start, end)
		start = end + 1
	}
}

// moveSize is the size of a fixed move, which a column's padding allows for.
const moveSize = batch.Pad

func move(target, source unsafe.Pointer) {
	type pieces = [moveSize / 16][16]byte // the compiler moves no more at once without a check for overlap
	to, from := (*pieces)(target), (*pieces)(source)
	to[0] = from[0]
	to[1] = from[1]
	to[2] = from[2]
	to[3] = from[3]
}
