package detect

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// A body is the rows below one, to set it against.
type body struct {
	rows  []row
	width int
	nulls content.Nulls

	hasCopies bool // of the row above, which are left out
}

// below leaves out copies of the row itself, as joined files repeat their header.
func (t *table) below(top row) body {
	rows := slices.DeleteFunc(slices.Clone(t.fitting), func(r row) bool { return r.start <= top.start })
	others := slices.DeleteFunc(rows, top.equals)
	return body{rows: others, width: t.width, nulls: t.nulls, hasCopies: len(others) < len(rows)}
}

func (b body) of(cell []byte) content.Set {
	if b.nulls.Match(cell, 0) {
		return content.MissingWords
	}
	holds := content.Of(cell)
	if holds == content.Text && token.IsDigit(cell[0]) && isDurationOrAddress(cell) {
		return content.Times // a name stands out above these as it does above times
	}
	return holds
}

func isDurationOrAddress(cell []byte) bool {
	if _, err := times.Milliseconds(cell); err == nil {
		return true
	}
	_, err := netip.ParseAddr(string(cell))
	return err == nil
}

// kind returns what at least half of a column's values are, of numbers and times.
// Otherwise it is Text, or 0 if the column has no values.
func (b body) kind(column int) content.Set {
	const enough = 9
	var numbers, times, values int
	for _, r := range b.rows {
		holds := b.of(r.cells[column])
		numbers += int(holds & content.Numbers / content.Numbers)
		times += int(holds & content.Times / content.Times)
		if holds.Has(content.Numbers | content.Times | content.Text) {
			if values++; values == enough {
				break
			}
		}
	}
	switch {
	case values == 0:
		return 0
	case 2*(numbers+times) < values:
		return content.Text
	case numbers > times:
		return content.Numbers
	}
	return content.Times
}

func (b body) anyTyped() bool {
	for column := range b.width {
		if b.kind(column).Has(content.Numbers | content.Times) {
			return true
		}
	}
	return false
}

// recurs says whether a cell of text is in its column again.
func (b body) recurs(top row) bool {
	for column, cell := range top.cells[:min(len(top.cells), b.width)] {
		if b.of(cell) == content.Text && slices.ContainsFunc(b.rows, func(r row) bool { return bytes.Equal(r.cells[column], cell) }) {
			return true
		}
	}
	return false
}

// A verdict is what a row's shape says of it.
type verdict uint8

const (
	either verdict = iota
	isData
	isNames
)

// judge sets each cell of a row against the column below it.
func (b body) judge(top row) verdict {
	var words, values, unsure, missing int
	for column, cell := range top.cells[:min(len(top.cells), b.width)] {
		kind, holds := b.kind(column), b.of(cell)
		switch {
		case kind == content.Text:
		case !holds.Has(content.Numbers | content.Times | content.Text):
			missing += int(min(kind, 1))
		case kind == 0 && holds == content.Text:
		case holds == content.Text && mayBeDamagedNumber(cell):
			unsure++
		case holds == content.Text, kind == content.Numbers && holds == content.Times:
			words++
		case isYear(cell) && slices.ContainsFunc(b.rows, func(r row) bool { return b.of(r.cells[column]).Has(content.Numbers) && !isYear(r.cells[column]) }):
			unsure++
		default:
			values++
		}
	}
	switch {
	case words == 0 && (b.mayBeNumberedNames(top) || b.headsIndex(top) || b.mayBeColumnNumbers(top)):
		return either
	case words > 0 && values == 0 && (words != 1 || !b.recurs(top)):
		return isNames
	case words == 0 && (values > 0 || unsure == 0 && missing > 0 && len(top.cells[0]) > 0):
		return isData
	}
	return either
}

// mayBeDamagedNumber says whether text is more like 1.5x, about 1.5 or #DIV/0! than like a name.
func mayBeDamagedNumber(cell []byte) bool {
	lastWord := cell[bytes.LastIndexByte(cell, ' ')+1:]
	return token.IsDigit(cell[0]) || len(cell) > 1 && (cell[0] == '-' || cell[0] == '#') || content.Of(lastWord).Has(content.Point)
}

func isYear(cell []byte) bool {
	return len(cell) == 4 && token.LeadingDigits(cell) == 4 && "1800" <= string(cell) && string(cell) <= "2100"
}
