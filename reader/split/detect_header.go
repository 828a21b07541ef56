package split

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/field"
)

// A tableTop is where a table begins. All above it is titles and comments.
type tableTop struct {
	row    int
	header bool
	unsure bool // it is a header only because most tables have one
}

// A headerVerdict is what a row's shape says of it, set against the rows below.
type headerVerdict uint8

const (
	surelyData headerVerdict = iota
	likelyData
	likelyHeader
	surelyHeader
)

// findTop passes over titles only where a header or key;value rows follow them.
// Elsewhere, any line but a comment may be a damaged row, and is left to be reported.
func (s *tableSample) findTop(hints Hints) tableTop {
	firstRow := slices.IndexFunc(s.rows, func(row sampleRow) bool { return !row.comment && (!row.hashed || s.fits(&row)) })
	if firstRow < 0 {
		firstRow = len(s.rows) - len(s.uncommented())
	}
	if hints.NoHeader {
		return tableTop{row: firstRow}
	}

	top := tableTop{row: firstRow}
	for _, i := range s.headerCandidates() {
		verdict, asked := s.judge(i), askedNames(&s.rows[i], hints.Fields) > 0
		if verdict == surelyHeader || verdict != surelyData && asked || verdict == likelyHeader && s.titlesAbove(i) {
			top = tableTop{row: i, header: true, unsure: verdict != surelyHeader && !asked && i+1 < len(s.rows)}
			break
		}
	}

	for !top.header && s.isTitleOverPairs(top.row) {
		top.row++
	}

	if s.quoting == noQuotes {
		return top
	}
	return s.consultQuery(top, hints.Fields)
}

// consultQuery moves the top to a line that has more of the query's names, where
// shape cannot tell: a header over rows of another width looks like a title, and
// a title as wide as the table looks like a header.
func (s *tableSample) consultQuery(top tableTop, fields []field.Field) tableTop {
	most := 0
	if top.header {
		most = askedNames(&s.rows[top.row], fields)
	}
	for i := range s.rows {
		row := &s.rows[i]
		if row.comment {
			continue
		}
		if s.fits(row) && i >= top.row && slices.Contains(row.kinds, numberCell) {
			break
		}
		asked := askedNames(row, fields)
		if asked <= most || slices.Contains(row.kinds, numberCell) {
			continue
		}
		if s.fits(row) && s.judge(i) == surelyHeader || !s.fits(row) && (i < top.row || !top.header) {
			top, most = tableTop{row: i, header: true}, asked
		}
	}
	return top
}

// headerCandidates lists the rows that could be the header, likeliest first.
func (s *tableSample) headerCandidates() (candidates []int) {
	var fitting []int
	most := 0
	for i := range s.rows {
		if s.fits(&s.rows[i]) {
			fitting, most = append(fitting, i), max(most, s.rows[i].filled())
		}
	}
	if len(fitting) == 0 {
		return nil
	}
	first := fitting[0]
	for n, i := range fitting {
		if n+2 < len(fitting) && s.standsApart(i, fitting[n+1], fitting[n+2]) || s.isPaddedTitle(i, most) {
			continue
		}
		if i > first {
			candidates = append(candidates, i)
		}
		break
	}
	candidates = append(candidates, first)

	// Plotting tools and NumPy write their header as a comment.
	if first > 0 && s.quoting != noQuotes && s.rows[first-1].comment && s.width > 1 && len(s.rows[first-1].cells) == s.width {
		candidates = append(candidates, first-1)
	}
	return candidates
}

// isPaddedTitle says whether a row may owe its width to a spreadsheet's padding,
// or is a comment that happens to have it. The fullest row has most cells filled.
func (s *tableSample) isPaddedTitle(index, most int) bool {
	row := &s.rows[index]
	if row.hashed {
		return !slices.Contains(row.kinds, numberCell)
	}
	return row.filled() < most && (len(row.cells[s.width-1]) == 0 || row.filled() < min(2, s.width-1))
}

// standsApart says whether a row is a title that happens to be as wide as the
// table: a header follows it, and unlike that it has a gap below or reads as prose.
func (s *tableSample) standsApart(title, header, row int) bool {
	gap := func(above, below int) bool { return s.rows[above].end+1 < s.rows[below].start }
	prose := func(i int) bool {
		return bytes.Contains(s.text[s.rows[i].start:s.rows[i].end], []byte{s.delimiter, ' '})
	}
	return (gap(title, header) && !gap(header, row) || prose(title) && !prose(header)) &&
		s.isHeading(&s.rows[header]) && s.judge(header) == surelyHeader
}

// titlesAbove says whether the lines above a row could be neither rows nor names.
func (s *tableSample) titlesAbove(row int) bool {
	return !slices.ContainsFunc(s.rows[:row], func(above sampleRow) bool {
		if above.hashed {
			return s.fits(&above) && s.width > 1
		}
		return above.cells == nil || above.filled() > max(1, s.width/2)
	})
}

// judge sets each cell of a row against the column below it.
func (s *tableSample) judge(index int) headerVerdict {
	row := &s.rows[index]
	below := slices.DeleteFunc(slices.Clone(s.rows[index+1:]), func(other sampleRow) bool {
		return !s.fits(&other) || slices.EqualFunc(other.cells, row.cells, bytes.Equal)
	})
	var names, values, echoes, labels int
	lastYear := 0
	for i, cell := range row.cells {
		shape := s.shape(below, i)
		most := func(is func(other []byte) bool) bool {
			n := 0
			for _, other := range below {
				if is(other.cells[i]) {
					n++
				}
			}
			return 2*n > shape.present()
		}
		switch kind, year := row.kinds[i], yearIn(cell); {
		case kind == missingCell:
			if shape.typed() && i > 0 {
				echoes++
			}
		case kind == textCell && shape.typed():
			names++
		case kind == textCell:
			if slices.ContainsFunc(below, func(other sampleRow) bool { return bytes.Equal(other.cells[i], cell) }) ||
				bytes.ContainsAny(cell, "0123456789") && most(func(other []byte) bool { return sameButForDigits(cell, other) }) {
				echoes++
			}
		case kind == figureCell && shape.numeric():
			labels++
		case year != 0 && len(below) > 0 && (lastYear == 0 || year != lastYear && max(year-lastYear, lastYear-year) <= 10) &&
			!most(func(other []byte) bool { return yearIn(other) != 0 }):
			labels, lastYear = labels+1, year
		default:
			values++
		}
	}
	switch {
	case s.isDamagedPair(index):
		return likelyData
	case names > values && (names > 1 || !s.repeatsKey(row, below)), labels > 1 && values == 0 && echoes == 0:
		return surelyHeader
	case names == 0 && values > 0 && !countsUp(row.cells[1:]):
		return surelyData
	case values > 0 || labels > 0 || echoes > 0:
		return likelyData
	}
	return likelyHeader
}

// repeatsKey says whether a row starts with the same text as one below, which
// makes it a row with a bad value, such as Oslo;abc.
func (s *tableSample) repeatsKey(row *sampleRow, below []sampleRow) bool {
	return s.width > 1 && row.kinds[0] == textCell &&
		slices.ContainsFunc(below, func(other sampleRow) bool { return bytes.Equal(other.cells[0], row.cells[0]) })
}

// countsUp says whether cells are rising whole numbers, as headers such as 1,2,3
// and 50,90,99 are.
func countsUp(cells [][]byte) bool {
	for i, cell := range cells {
		if n, rest := leadingDigits(cell); n == 0 || len(rest) > 0 {
			return false
		}
		if i > 0 && cmp.Or(len(cell)-len(cells[i-1]), bytes.Compare(cell, cells[i-1])) <= 0 {
			return false
		}
	}
	return len(cells) > 1
}

// askedNames counts the fields that a row would name if it were the header. The
// names that a headerless table has anyway prove nothing.
func askedNames(row *sampleRow, fields []field.Field) (n int) {
	for _, field := range fields {
		name := columnName(field.Path)
		if name == "" || len(row.cells) == 2 && row.kinds[1] == numberCell && (name == "key" || name == "value") {
			continue
		}
		if slices.ContainsFunc(row.cells, func(cell []byte) bool { return strings.EqualFold(string(cell), name) }) {
			n++
		}
	}
	return n
}
