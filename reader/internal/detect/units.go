package detect

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/content"
)

// cutUnits takes the lines of units or dashes off the top of the rows under a header.
func (b *body) cutUnits(header row) (units [][]string) {
	const most = 3
	isName := func(cell []byte) bool {
		return slices.ContainsFunc(header.cells, func(name []byte) bool { return bytes.EqualFold(name, cell) })
	}
	mayBeUnits := func(r row) bool { // the names in another order head another table
		return !r.holds().Has(content.Numbers|content.Times) && slices.ContainsFunc(r.cells, func(cell []byte) bool { return !isName(cell) })
	}
	n := 0
	for n < min(most, len(b.rows)) && mayBeUnits(b.rows[n]) {
		n++
	}
	for ; n > 0; n-- {
		lines := b.rows[:n]
		rest := body{width: b.width, nulls: b.nulls, rows: slices.DeleteFunc(slices.Clone(b.rows), func(r row) bool { return slices.ContainsFunc(lines, r.equals) })}
		if !slices.ContainsFunc(lines, func(r row) bool { return !r.isRule() && !rest.areDescribedBy(r) && !rest.areHeadedBy(r) }) {
			for _, r := range lines {
				units = append(units, r.texts())
			}
			*b = rest
			break
		}
	}
	return units
}

// hasWords says whether a column has this word, or so many others that one more is no surprise.
func (b body) hasWords(column int, word []byte) bool {
	words := 0
	for _, r := range b.rows {
		if b.of(r.cells[column]) != content.Text {
			continue
		}
		if words++; 4*words > len(b.rows) || bytes.Equal(r.cells[column], word) {
			return true
		}
	}
	return false
}

// areDescribedBy says whether a row is a line of units. It has words above the columns of numbers,
// a few of which may be blank. So has a row whose value is "pending", so it takes two more signs:
// the words look like units, there are several, or its other cells are unlike those below them.
func (b body) areDescribedBy(top row) bool {
	var words [][]byte
	var blanks, labels, unlike int
	for column, cell := range top.cells[:b.width] {
		switch kind, holds := b.kind(column), b.of(cell); {
		case kind == 0:
		case kind == content.Text:
			likeness := b.likeness(column, cell)
			if likeness == sameKind {
				return false
			}
			labels, unlike = labels+1, max(unlike, int(likeness-similar))
		case holds.Has(content.Numbers | content.Times):
			return false
		case kind == content.Times:
			unlike = 2
		case b.hasWords(column, cell):
		case holds == content.Text:
			words = append(words, cell)
		default:
			blanks++
		}
	}
	if len(words) == 0 || len(words) < blanks {
		return false
	}
	signs := unlike + unitSigns(slices.MaxFunc(words, func(a, b []byte) int { return unitSigns(a) - unitSigns(b) }))
	if len(words) > 1 && (labels == 0 || slices.ContainsFunc(words, func(word []byte) bool { return !bytes.Equal(word, words[0]) })) {
		signs++
	}
	return signs >= 2
}

// areHeadedBy says whether a row is a second line of the header, as surveys have for the choices of a question.
// It lacks the id that starts every other row, and another number or time that they all have.
func (b body) areHeadedBy(top row) bool {
	isVoid := func(cell []byte) bool { return len(cell) == 0 || string(cell) == "-" } // a dash is the unit of a plain number
	lacks := func(column int) bool {
		return isVoid(top.cells[column]) && b.kind(column).Has(content.Numbers|content.Times) &&
			!slices.ContainsFunc(b.rows, func(r row) bool { return isVoid(r.cells[column]) })
	}
	hasOneLabel := len(slices.DeleteFunc(slices.Clone(top.cells), isVoid)) == 1 // as the root of a tree has
	if len(b.rows) < 2 || hasOneLabel || !lacks(0) {
		return false
	}
	for column := 1; column < b.width; column++ {
		if lacks(column) {
			return true
		}
	}
	return false
}

// unitSigns is 2 for a word such as [kg] or °C, 1 for one such as kg or kg/m3, and otherwise 0.
func unitSigns(word []byte) int {
	const longestSymbol = 4
	switch first, _ := utf8.DecodeRune(word); {
	case first == '(', first == '[', first == '%', first == '°', unicode.Is(unicode.Sc, first):
		return 2
	case unicode.IsLetter(first) && (utf8.RuneCount(word) <= longestSymbol || bytes.ContainsAny(word, "/%(")):
		return 1
	}
	return 0
}

// A likeness says how a cell of text compares with those below it.
type likeness uint8

const (
	sameKind  likeness = iota // it recurs, or is a code of the same pattern
	similar                   // some start with the same kind of character, and are about as long
	different                 // none do
	leftOut                   // it is blank, and they are not
)

func (b body) likeness(column int, cell []byte) likeness {
	pattern := func(text []byte) []byte {
		return bytes.Map(func(r rune) rune {
			switch {
			case unicode.IsDigit(r):
				return '0'
			case unicode.IsUpper(r):
				return 'A'
			case unicode.IsLetter(r):
				return 'a'
			}
			return r
		}, text)
	}
	own, best := pattern(cell), different
	if len(cell) == 0 {
		best = leftOut
	}
	for _, r := range b.rows {
		switch other := pattern(r.cells[column]); {
		case len(cell) == 0 && len(other) == 0:
			return similar
		case len(cell) == 0 || len(other) == 0:
		case bytes.Equal(cell, r.cells[column]), bytes.Equal(own, other) && (len(own) < 3 || bytes.IndexByte(own, '0') >= 0):
			return sameKind
		case own[0] == other[0] && len(own) <= 2*len(other)+1:
			best = similar
		}
	}
	return best
}

// isLabelledLike says whether a row has text of a kind with that below it, and no short name above numbers.
func (b body) isLabelledLike(top row) (is bool) {
	for column, cell := range top.cells[:b.width] {
		if b.kind(column) == content.Text {
			is = is || b.likeness(column, cell) == sameKind
		} else if b.of(cell) == content.Text && unitSigns(cell) > 0 {
			return false
		}
	}
	return is
}
