package eval

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/keyvalue"
)

const (
	everyByte = 0x0101010101010101
	topBits   = 0x80 * everyByte
)

func (p *Program) lower(e *syntax.Expr) Texts { return p.changeCase(e.Args[0], 'A', unicode.ToLower) }
func (p *Program) upper(e *syntax.Expr) Texts { return p.changeCase(e.Args[0], 'a', unicode.ToUpper) }

// changeCase changes the 26 letters from first on throughout a copy of the column,
// eight bytes at a time. Only if it meets other alphabets does it go cell by cell.
func (p *Program) changeCase(e *syntax.Expr, first uint64, change func(rune) rune) Texts {
	source := p.Texts(e)
	var ascii, others column.Texts
	return func() *batch.Column {
		cells := source()
		ascii.Start(p.rows)
		for row := range p.rows {
			ascii.Copy(cells, row)
			ascii.EndCell()
		}
		ascii.Buffer = binary.LittleEndian.AppendUint64(ascii.Buffer, 0)
		var union uint64
		for text := ascii.Buffer[batch.Pad:]; len(text) >= 8; text = text[8:] {
			word := binary.LittleEndian.Uint64(text)
			low := word &^ topBits
			letters := ((low + (0x80-first)*everyByte) ^ (low + (0x80-first-26)*everyByte)) &^ word & topBits
			binary.LittleEndian.PutUint64(text, word^letters>>2)
			union |= word
		}
		cells = ascii.Column()
		if union&topBits == 0 {
			return cells
		}
		others.Start(p.rows)
		for row := range p.rows {
			others.Buffer = appendChanged(others.Buffer, cells.Cell(row), change)
			others.EndCell()
		}
		return others.Column()
	}
}

// appendChanged changes the characters beyond ASCII. Unlike bytes.Map, it keeps bytes that are not UTF-8 apart.
func appendChanged(dst, text []byte, change func(rune) rune) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 {
			dst = append(dst, text[0])
		} else {
			dst = utf8.AppendRune(dst, change(r))
		}
		text = text[size:]
	}
	return dst
}

// cut makes a column of a part of each cell of another, and copies no text.
// The part must be a slice of the cell, or empty.
func (p *Program) cut(source Texts, part func(cell []byte, row int) []byte) Texts {
	var out batch.Column
	return func() *batch.Column {
		cells := source()
		out.Text = cells.Text
		out.Resize(p.rows)
		for row := range p.rows {
			cell, start := cells.Cell(row), cells.Starts[row]
			kept := part(cell, row)
			if len(kept) > 0 {
				start += uint32(cap(cell) - cap(kept))
			}
			out.Starts[row], out.Lens[row] = start, uint32(len(kept))
		}
		return &out
	}
}

func (p *Program) trim(e *syntax.Expr) Texts {
	if len(e.Args) == 1 {
		return p.cut(p.Texts(e.Args[0]), func(cell []byte, _ int) []byte { return bytes.TrimSpace(cell) })
	}
	characters := setting(p, e.Args[1], notEmpty)
	return p.cut(p.Texts(e.Args[0]), func(cell []byte, _ int) []byte { return bytes.Trim(cell, characters) })
}

// kv gives the value of name= in any text.
func (p *Program) kv(e *syntax.Expr) Texts {
	finder := keyvalue.Finder{Key: strings.TrimSuffix(setting(p, e.Args[1], notEmpty), "=")}
	return rewrite(p, p.Texts(e.Args[0]), func(dst []byte, cells *batch.Column, row int) []byte {
		dst, err := finder.Append(dst, cells.Cell(row))
		if err != nil {
			p.fault(row, e.Args[0], err)
		}
		return dst
	})
}

func notEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("this cannot be empty")
	}
	return text, nil
}

// characters counts them as utf8.RuneCount does, but passes over ASCII in words.
func characters(text []byte) int {
	ascii := 0
	for len(text)-ascii >= 8 && binary.LittleEndian.Uint64(text[ascii:])&topBits == 0 {
		ascii += 8
	}
	if rest := len(text) - ascii; ascii > 0 && rest < 8 && binary.LittleEndian.Uint64(text[len(text)-8:])&topBits == 0 {
		return len(text)
	}
	count := ascii
	for text = text[ascii:]; len(text) > 0; count++ {
		_, size := utf8.DecodeRune(text)
		text = text[size:]
	}
	return count
}

func (p *Program) length(e *syntax.Expr) Numbers {
	source, absent, out := p.Texts(e.Args[0]), p.absent(e.Args[0]), p.newNumbers()
	isJSON := p.isJSONField(e.Args[0])
	return func() *column.Numbers {
		cells := source()
		out.Start(p.rows)
		for row := range out.Ints {
			cell := cells.Cell(row)
			n := int64(characters(cell))
			if isJSON && n > 0 && cell[0] == '[' && !cells.Quoted(row) {
				n = elements(cell, n)
			}
			out.Ints[row], out.Bound = n, max(out.Bound, n)
		}
		absent(cells, out.SetMissing)
		return out
	}
}

// wholeNumbers compiles e as whole numbers, which are within column.Limit or else Missing.
func (p *Program) wholeNumbers(e *syntax.Expr) func() []int64 {
	if _, isWritten := writtenNumber(e); isWritten {
		p.wholeSetting(e, -batch.MaxRecord<<4, batch.MaxRecord<<4)
	}
	source := p.Numbers(e)
	var out []int64
	return func() []int64 {
		n := source()
		if n.Regular && n.Scale == 0 {
			return n.Ints
		}
		out = batch.Sized(out, p.rows)
		for row, v := range n.Ints {
			out[row] = column.Missing
			if v == column.Missing {
				continue
			}
			if whole, ok := n.At(row).Scaled(0); ok && -column.Limit < whole && whole < column.Limit {
				out[row] = whole
			} else {
				p.fault(row, e, fmt.Errorf("%.40s is not a whole number that can count characters or parts", n.At(row)))
			}
		}
		return out
	}
}

// cutAt is cut for a part that depends on one or two whole numbers. It is missing where they are.
func (p *Program) cutAt(e *syntax.Expr, numbers []*syntax.Expr, part func(cell []byte, first, second int64) []byte) Texts {
	source, first, second := p.Texts(e), p.wholeNumbers(numbers[0]), p.wholeNumbers(numbers[len(numbers)-1])
	var firsts, seconds []int64
	parts := p.cut(source, func(cell []byte, row int) []byte {
		if min(firsts[row], seconds[row]) == column.Missing {
			return nil
		}
		return part(cell, firsts[row], seconds[row])
	})
	return func() *batch.Column {
		firsts, seconds = first(), second()
		return parts()
	}
}

func (p *Program) substr(e *syntax.Expr) Texts {
	if len(e.Args) == 2 {
		return p.cutAt(e.Args[0], e.Args[1:], func(cell []byte, from, _ int64) []byte { return substring(cell, from, column.Limit) })
	}
	return p.cutAt(e.Args[0], e.Args[1:], substring)
}

// substring follows DuckDB. A negative position counts from the end, position 0
// lies before the first character, and a negative count takes what comes before.
func substring(text []byte, from, count int64) []byte {
	size := int64(characters(text))
	start := from - 1
	if from < 0 {
		start = size + from
	}
	end := start + count
	start, end = max(min(start, end), 0), min(max(start, end), size)
	switch {
	case start >= end:
		return nil
	case size == int64(len(text)):
		return text[start:end]
	}
	text = text[sizeOfFirst(text, start):]
	return text[:sizeOfFirst(text, end-start)]
}

// sizeOfFirst returns how many bytes the first characters of text take.
func sizeOfFirst(text []byte, count int64) (size int) {
	for range count {
		_, n := utf8.DecodeRune(text[size:])
		size += n
	}
	return size
}

// split gives a part by its number, which counts from the end if it is negative.
func (p *Program) split(e *syntax.Expr) Texts {
	separator := []byte(setting(p, e.Args[1], notEmpty))
	if n, isWritten := writtenNumber(e.Args[2]); isWritten && n.Sign() == 0 {
		p.Fail(e.Args[2], "the first part is 1, and the last is -1")
	}
	return p.cutAt(e.Args[0], e.Args[2:], func(cell []byte, n, _ int64) []byte {
		if n < 0 {
			n += int64(bytes.Count(cell, separator)) + 2
		}
		for ; n > 0; n-- {
			part, rest, found := bytes.Cut(cell, separator)
			if n == 1 {
				return part
			}
			if !found {
				break
			}
			cell = rest
		}
		return nil
	})
}
