// Package logfmt splits lines of key=value pairs.
package logfmt

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/keyvalue"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// Splitter cuts logfmt. Mask arithmetic finds where all keys start and
// end. Then each wanted key is compared only with those of its length,
// so that neither the other keys nor their order cost anything.
type Splitter struct {
	lines.Lines
	Options

	keys        []key
	levelColumn int // or -1
	record      keyvalue.Record
	anyWords    bool // whether the batch has a bare word after a pair
	anyMissing  bool // whether some row of the batch may lack a wanted key
	anyBare     bool // whether some cell of the batch is a bare key

	gaps               logtext.Bitmap // white space outside quotes
	keyStarts, keyEnds logtext.Bitmap
	odd                logtext.Bitmap // some byte of each line that needs the general parser
	quotes, equals     logtext.Bitmap
	spare              logtext.Bitmap
	punctuation        logtext.Bitmap // single quotes, commas, and the few bytes between them in ASCII
	stops              logtext.Bitmap // the ends of keys and of lines, if anyWords
	positions          []uint32
}

type key struct {
	logtext.Literal
	isMessage   bool
	isNumber    bool // it is one of NumberKeys
	takesValues bool // it is one of ValuedKeys
	possible    bool // whether a line could have such a key without quotes
}

// New returns a splitter for these fields.
func New(fields []field.Field, o Options, k kernel.Kernel) *Splitter {
	s := &Splitter{Options: o}
	s.levelColumn = slices.IndexFunc(fields, func(f field.Field) bool { return logtext.LevelNames.Has(f.Flat()) })
	s.Init(k)
	s.Marker.Want(&s.gaps, ' ', ' ')
	s.Marker.Want(&s.equals, '=', '=')
	s.Marker.Want(&s.quotes, '"', '"')
	s.Marker.Want(&s.punctuation, '\'', ',')
	for _, f := range fields {
		name := f.Flat()
		s.keys = append(s.keys, key{
			Literal:     logtext.NewLiteral(name),
			isMessage:   keyvalue.IsMessage(name),
			isNumber:    slices.Contains(o.NumberKeys, name),
			takesValues: slices.Contains(o.ValuedKeys, strings.ToLower(name)),
			possible:    name != "" && !strings.ContainsAny(name, "= \t\n\v\f\r"),
		})
	}
	return s
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	s.Begin(b)
	s.odd = batch.Sized(s.odd, len(s.Newlines))
	if clear(s.odd); s.HasNULs {
		s.odd.Mark(s.Kernel, b.Text, 0, 0)
	}
	if b.NoControls { // which spares a pass over the text
		s.gaps.Add(s.Kernel, s.Newlines)
	} else {
		s.spare.Mark(s.Kernel, b.Text, '\t', '\r')
		s.gaps.Add(s.Kernel, s.spare)
	}
	s.markWords()
	if s.anyWords {
		s.stops = append(s.stops[:0], s.keyEnds...)
		s.stops.Add(s.Kernel, s.Newlines)
	}
	for _, row := range s.Unusual {
		s.odd.Set(b.Starts[row])
	}
	s.anyMissing = false
	for i := range s.keys {
		if key := &s.keys[i]; key.possible {
			s.fillColumn(b, &b.Columns[i], key)
		}
	}
	if s.anyMissing { // a key after a bracket counts only where the line has no other
		s.markOpeners(b.Text, '[')
		s.markOpeners(b.Text, '{')
	}
	s.markLevelless(b)
	s.anyBare = false
	if !s.odd.Empty(s.Kernel) {
		s.redoOddLines(b)
	}
	s.Finish(b)
	for i := range b.Columns {
		if c := &b.Columns[i]; s.anyBare || s.HasBackslash(c) {
			c.Rewrite(func(dst []byte, row int) []byte { return appendCell(dst, c, row) })
		}
	}
	return len(b.Text)
}

func (s *Splitter) redoOddLines(b *batch.Batch) {
	s.positions = scan.Positions(s.Kernel, s.positions, s.odd)
	last := -1
	for _, at := range s.positions {
		if row := rowAt(b.Ends, max(last, 0), at); row > last {
			s.Redo(b, row, s)
			last = row
		}
	}
}

// markWords finds the gaps and keys of all lines whose quotes are regular: each
// opens straight after a key's equals sign, and closes before a gap. It marks
// the other lines as odd, and so too prose and lines that may have single quotes
// or commas round their pairs.
func (s *Splitter) markWords() {
	if !s.quotes.Empty(s.Kernel) {
		s.DropEscaped(s.quotes)
		s.maskQuoted()
	}

	n := len(s.gaps)
	s.keyStarts, s.keyEnds = batch.Sized(s.keyStarts, n), batch.Sized(s.keyEnds, n)
	keyStarts, keyEnds := s.keyStarts[:n], s.keyEnds[:n]
	equals, opens, odd := s.equals[:n], s.quotes[:n], s.odd[:n]
	punctuation := s.punctuation[:n]
	var lastAssigns, lastMarks, carry, markCarry, loose uint64
	lastGaps := uint64(1 << 63)
	for i, gaps := range s.gaps {
		afterGaps := gaps<<1 | lastGaps>>63
		starts := afterGaps &^ gaps
		// Adding one at the start of a key carries to the byte after it.
		inKey := ^(gaps | equals[i])
		var sum uint64
		sum, carry = bits.Add64(inKey, starts, carry)
		ends := sum &^ inKey
		keyStarts[i], keyEnds[i] = starts, ends
		loose |= gaps & (ends | afterGaps) // a bare word, or perhaps a blank line
		assigns := ends &^ gaps
		values, marks := assigns<<1|lastAssigns>>63, punctuation[i]
		doubts := starts&assigns | opens[i]&^values | marks&values | (marks<<1|lastMarks>>63)&gaps

		// Likewise a mark carries to an equals sign in its word, as in a=1,b=2.
		sum, markCarry = bits.Add64(inKey, marks, markCarry)
		odd[i] |= doubts | sum&equals[i]
		lastGaps, lastAssigns, lastMarks = gaps, assigns, marks
	}
	s.anyWords = loose != 0 && s.markPairless()
}

// markOpeners marks as odd the lines that have a bracket in a key, as in [a=1 b=2].
func (s *Splitter) markOpeners(text []byte, bracket byte) {
	if s.spare.Mark(s.Kernel, text, bracket, bracket); s.spare.Empty(s.Kernel) {
		return
	}
	n := len(s.gaps)
	gaps, equals, odd := s.gaps[:n], s.equals[:n], s.odd[:n]
	var sum, carry uint64
	for i, marks := range s.spare[:n] {
		sum, carry = bits.Add64(^(gaps[i] | equals[i]), marks, carry)
		odd[i] |= sum & equals[i]
	}
}

// markPairless marks as odd the lines that have no pair, or that should start with one and do not.
// It says whether a bare word follows some pair.
func (s *Splitter) markPairless() bool {
	n := len(s.keyEnds)
	gaps, newlines, odd := s.gaps[:n], s.Newlines[:n], s.odd[:n]
	var anyKey uint64 // whether a bare key, like a newline, ends the search for a line's first pair
	if s.PairFirst {
		anyKey = ^anyKey
	}
	words, carry := uint64(0), uint64(1)
	for i, ends := range s.keyEnds {
		// Adding one at the start of a line carries to its first pair, or to its end if it has none.
		bare, lineEnds := ends&gaps[i], newlines[i]
		pairless := lineEnds | bare&anyKey
		sum, out := bits.Add64(^(ends ^ bare | pairless), lineEnds<<1, carry)
		carry = out | lineEnds>>63
		odd[i] |= sum & pairless
		words |= bare & (sum ^ pairless)
	}
	return words != 0
}

// maskQuoted drops the gaps and punctuation that are inside quotes, and leaves
// only the opening quotes marked. It marks as odd the lines whose quotes close badly.
func (s *Splitter) maskQuoted() {
	n := len(s.Newlines)
	gaps, quotes, odd, punctuation := s.gaps[:n], s.quotes[:n], s.odd[:n], s.punctuation[:n]
	var open, lastCloses uint64
	for i, newlines := range s.Newlines {
		quoted := scan.Parity(quotes[i]) ^ open
		for left := quoted & newlines; left != 0; left = quoted & newlines {
			// A quote left open ends with its line, and spoils no other.
			odd[i] |= left & -left
			quoted ^= left | -left
		}
		closes, spaces := quotes[i]&^quoted, gaps[i]
		odd[i] |= (closes<<1 | lastCloses>>63) &^ spaces
		gaps[i], quotes[i] = spaces&^quoted, quotes[i]&quoted
		punctuation[i] &^= quoted
		open, lastCloses = uint64(int64(quoted)>>63), closes
	}
}

// rowAt returns the row that a position is in, which is none before the given one.
func rowAt(ends []uint32, row int, at uint32) int {
	for ends[row] < at {
		row++
	}
	return row
}

func (s *Splitter) fillColumn(b *batch.Batch, c *batch.Column, k *key) {
	s.spare.MarkSpans(s.Kernel, s.keyStarts, s.keyEnds, len(k.Text))
	s.positions = scan.Positions(s.Kernel, s.positions, s.spare)
	keys := s.keepExact(c.Text, k)
	s.takeValues(c, b.Ends, keys, uint32(len(k.Text)))
	if s.anyWords {
		s.markSpaced(b, k, keys)
	}
}

// keepExact narrows the positions to those of a key. A line that may have the
// key in another letter case is marked as odd.
func (s *Splitter) keepExact(text []byte, k *key) []uint32 {
	positions, n := s.positions, 0
	for _, at := range positions {
		switch {
		case !k.MayBeInAnyCase(text, at):
		case k.HeadAt(text, at) && k.TailAt(text, at):
			positions[n] = at
			n++
		case logtext.EqualButForCase(text[at:][:len(k.Text)], k.Text):
			s.odd.Set(at)
		}
	}
	return positions[:n]
}

// takeValues sets cells to the values of the keys of some size at the given positions.
func (s *Splitter) takeValues(c *batch.Column, ends, keys []uint32, size uint32) {
	row := 0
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
		end := s.gaps.Next(keyEnd)
		if ends[row] < at {
			if row++; ends[row] < at {
				row, s.anyMissing = rowAt(ends, row, at), true
			}
		}
		c.SetSpan(row, keyEnd+1+quote, end-quote)
		if mayBePunctuation[byte(logtext.Word(c.Text, end-1))] {
			s.odd.Set(at)
		}
	}
	s.anyMissing = s.anyMissing || row+1 < len(ends) || len(ends) > 0 && c.Lens[0] == 0
}

// mayBePunctuation has the last bytes of a value that may separate pairs, close a bracket round them, or follow that.
var mayBePunctuation = [256]bool{';': true, ']': true, '}': true, ':': true, '.': true}

// ParseLine is the general parser.
func (s *Splitter) ParseLine(b *batch.Batch, row int, line []byte) error {
	if err := s.record.Parse(line); err != nil {
		return err
	}
	if s.Judge != nil && (len(s.record.Pairs) == 0 || s.record.Pairs[0].IsBare()) {
		if err := s.checkWordsFirst(b, line); err != nil {
			return err
		}
	}
	if s.record.IsProse() {
		return nil
	}
	for i := range s.keys {
		k := &s.keys[i]
		p, ok := s.record.Find(line, k.Text)
		var err error
		if ok && p.IsBare() {
			ok, err = s.isFlag(line, k, p)
		} else if ok {
			err = s.checkWhole(line, k, p)
		}
		if err != nil {
			return err
		}
		if ok {
			b.Columns[i].SetSpan(row, b.Starts[row]+p.Start, b.Starts[row]+p.End)
			s.anyBare = s.anyBare || p.IsBare()
		}
	}
	return nil
}

// appendCell tells how a value was written from the byte before it.
func appendCell(dst []byte, c *batch.Column, row int) []byte {
	start := c.Starts[row]
	switch {
	case c.Quoted(row):
		return logtext.Unescape(dst, c.Cell(row))
	case c.Lens[row] == 0, start > 0 && (c.Text[start-1] == '=' || c.Text[start-1] == '\''):
		return append(dst, c.Cell(row)...)
	}
	return append(dst, "true"...) // the cell is a bare key
}
