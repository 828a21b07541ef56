package split

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/reader/split/internal/logtext"
)

// logfmtSplitter cuts logfmt. Mask arithmetic finds where all keys start and
// end. Then each wanted key is compared only with those of its length and first
// letter, so that neither the other keys nor their order cost anything.
type logfmtSplitter struct {
	logLines
	keys    []logfmtKey
	record  logfmtRecord
	anyBare bool // whether some cell of the batch is a bare key

	gaps               logtext.Bitmap // white space outside quotes
	keyStarts, keyEnds logtext.Bitmap
	odd                logtext.Bitmap // some byte of each line that needs the general parser
	quotes, equals     logtext.Bitmap
	spare              logtext.Bitmap
	rowsBefore         []uint32 // for each word of the bitmaps
	positions, others  []uint32
}

type logfmtKey struct {
	logtext.Literal
	anyCase  bool
	possible bool // whether a line could have such a key
}

func newLogfmt(layout Layout, fields []field.Field, k kernel.Kernel) (splitter, error) { //nolint:unparam // as every splitter is made
	s := new(logfmtSplitter)
	s.init(k)
	s.marker.Want(&s.gaps, ' ', ' ')
	s.marker.Want(&s.spare, '\t', '\r')
	s.marker.Want(&s.equals, '=', '=')
	s.marker.Want(&s.quotes, '"', '"')
	s.marker.Want(&s.odd, 0, 0)
	for _, f := range fields {
		key := columnName(f.Path)
		exact := slices.Contains(layout.Names, field.Field{Path: logfmtPath(key)}.String())
		s.keys = append(s.keys, logfmtKey{
			Literal:  logtext.NewLiteral(key),
			anyCase:  !exact,
			possible: key != "" && !strings.ContainsAny(key, "= \t\n\v\f\r"),
		})
	}
	return s, nil
}

func (s *logfmtSplitter) split(b *batch.Batch) int {
	s.begin(b)
	s.markWords()
	for i := range s.keys {
		if key := &s.keys[i]; key.possible {
			s.fillColumn(&b.Columns[i], key)
		}
	}
	s.anyBare = false
	if !s.odd.Empty() {
		s.redoOddLines(b)
	}
	s.finish(b)
	for i := range b.Columns {
		if c := &b.Columns[i]; s.anyBare || s.hasBackslash(c) {
			c.Rewrite(func(dst []byte, row int) []byte { return appendLogfmtCell(dst, c, row) })
		}
	}
	return len(b.Text)
}

func (s *logfmtSplitter) redoOddLines(b *batch.Batch) {
	s.positions = scan.Positions(s.kernel, s.positions, s.odd)
	last := -1
	for _, at := range s.positions {
		if row := logfmtRow(s.rowsBefore, s.newlines, at); row > last {
			s.redo(b, row, s)
			last = row
		}
	}
}

// markWords finds the gaps and keys of all lines whose quotes are regular: each
// opens straight after a key's equals sign, and closes before a gap.
func (s *logfmtSplitter) markWords() {
	s.gaps.Add(s.spare)
	s.dropEscaped(s.quotes)
	s.maskQuoted()

	n := len(s.gaps)
	s.keyStarts, s.keyEnds = batch.Sized(s.keyStarts, n), batch.Sized(s.keyEnds, n)
	keyStarts, keyEnds := s.keyStarts[:n], s.keyEnds[:n]
	equals, opens, odd := s.equals[:n], s.quotes[:n], s.odd[:n]
	lastGaps, lastAssigns, carry := uint64(1<<63), uint64(0), uint64(0)
	for i, gaps := range s.gaps {
		starts := ^gaps & (gaps<<1 | lastGaps>>63)
		// Adding one at the start of a key carries to the byte after it.
		inKey := ^(gaps | equals[i])
		var sum uint64
		sum, carry = bits.Add64(inKey, starts, carry)
		ends := sum &^ inKey
		assigns := ends &^ gaps
		odd[i] |= opens[i] &^ (assigns<<1 | lastAssigns>>63)
		keyStarts[i], keyEnds[i] = starts, ends
		lastGaps, lastAssigns = gaps, assigns
	}
}

// maskQuoted drops the gaps that are inside quotes and leaves only the opening
// quotes marked. It also counts rows, and marks as odd the lines that may be
// blank and those whose quotes close badly.
func (s *logfmtSplitter) maskQuoted() {
	n := len(s.newlines)
	s.rowsBefore = batch.Sized(s.rowsBefore, n)
	gaps, quotes, odd, rowsBefore := s.gaps[:n], s.quotes[:n], s.odd[:n], s.rowsBefore[:n]
	var open, lastCloses uint64
	lastNewlines, rows := uint64(1<<63), 0
	for i, newlines := range s.newlines {
		quoted := scan.Parity(quotes[i]) ^ open
		for left := quoted & newlines; left != 0; left = quoted & newlines {
			// A quote left open ends with its line, and spoils no other.
			odd[i] |= left & -left
			quoted ^= left | -left
		}
		closes, spaces := quotes[i]&^quoted, gaps[i]
		odd[i] |= (closes<<1|lastCloses>>63)&^spaces | (newlines<<1|lastNewlines>>63)&spaces
		gaps[i], quotes[i] = spaces&^quoted, quotes[i]&quoted
		rowsBefore[i] = uint32(rows)
		rows += bits.OnesCount64(newlines)
		open, lastCloses, lastNewlines = uint64(int64(quoted)>>63), closes, newlines
	}
}

// logfmtRow returns the row that a position is in.
func logfmtRow(rowsBefore []uint32, newlines []uint64, at uint32) int {
	return int(rowsBefore[at/64]) + bits.OnesCount64(newlines[at/64]&(1<<(at%64)-1))
}

// candidates lists the keys of the batch that may be the wanted one.
func (s *logfmtSplitter) candidates(text []byte, key *logfmtKey) []uint32 {
	marks := &s.spare
	if first := key.Text[0]; key.anyCase || first >= utf8.RuneSelf {
		*marks = append((*marks)[:0], s.keyStarts...)
	} else {
		marks.Mark(s.kernel, text, first, first)
	}
	marks.KeepSpans(s.keyStarts, s.keyEnds, len(key.Text))
	s.positions = scan.Positions(s.kernel, s.positions, *marks)
	return s.positions
}

func (s *logfmtSplitter) fillColumn(c *batch.Column, key *logfmtKey) {
	candidates := s.candidates(c.Text, key)
	if key.anyCase {
		// Keys in another case go first, so that exact ones overwrite them.
		s.others = s.others[:0]
		for _, at := range candidates {
			if name := c.Text[at:s.keyEnds.Next(at)]; string(name) != key.Text && equalButForCase(name, key.Text) {
				s.others = append(s.others, at)
			}
		}
		s.takeValues(c, s.others, uint32(len(key.Text)))
	}
	s.takeValues(c, key.keepExact(c.Text, candidates), uint32(len(key.Text)))
}

func (k *logfmtKey) keepExact(text []byte, candidates []uint32) []uint32 {
	n := 0
	for _, at := range candidates {
		if k.HeadAt(text, at) && k.TailAt(text, at) {
			candidates[n] = at
			n++
		}
	}
	return candidates[:n]
}

// takeValues sets cells to the values of the keys of some size at the given positions.
func (s *logfmtSplitter) takeValues(c *batch.Column, keys []uint32, size uint32) {
	for _, at := range keys {
		keyEnd := at + size
		next := logtext.Word(c.Text, keyEnd)
		if byte(next) != '=' {
			s.odd.Set(at) // a bare key, or a word of prose
			continue
		}
		var quote uint32
		if byte(next>>8) == '"' {
			quote = 1
		}
		c.SetSpan(logfmtRow(s.rowsBefore, s.newlines, at), keyEnd+1+quote, s.gaps.Next(keyEnd)-quote)
	}
}

func (s *logfmtSplitter) parseLine(b *batch.Batch, row int, line []byte) error {
	if err := s.record.parse(line); err != nil || s.record.isProse() {
		return err
	}
	for i := range s.keys {
		if pair, ok := s.keys[i].find(line, s.record.pairs); ok {
			b.Columns[i].SetSpan(row, b.Starts[row]+pair.start, b.Starts[row]+pair.end)
			s.anyBare = s.anyBare || pair.isBare()
		}
	}
	return nil
}

// find returns the last pair with exactly this key, or else the last in another case.
func (k *logfmtKey) find(line []byte, pairs []logfmtPair) (found logfmtPair, ok bool) {
	for _, pair := range slices.Backward(pairs) {
		switch name := line[pair.keyStart:pair.keyEnd]; {
		case string(name) == k.Text:
			return pair, true
		case !ok && k.anyCase && equalButForCase(name, k.Text):
			found, ok = pair, true
		}
	}
	return found, ok
}

func appendLogfmtCell(dst []byte, c *batch.Column, row int) []byte {
	if start := c.Starts[row]; c.Lens[row] > 0 && (start == 0 || isLogSpace(c.Text[start-1])) {
		return append(dst, "true"...) // the cell is a bare key
	}
	return appendLogCell(dst, c, row)
}
