package eval

import (
	"bytes"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/token"
)

// noteMarks records what some cells show of a decimal mark that the head left unproven: a
// proof of the point, a number such as 1.250 that was given one with no proof, or whole numbers
// that cast doubt on that. Unless hasFractions, only the odd rows may have a point.
func (w *fieldCheck) noteMarks(cells *batch.Column, hasFractions bool, odd []uint32) {
	if w.Mark != 0 || w.place < 0 {
		return
	}
	if w.SeenAll && !w.decoded() && cells == &w.p.columns[w.place] {
		return // cells that are kept as text remember their input's mark, and no later row can change that
	}
	seen, commaIsFree := w.Seen|w.p.Evidence[w.place], w.p.RivalDelimiter != 0
	if seen.Has(content.Point) || seen.Has(content.PointGuessed) && !commaIsFree {
		return
	}
	var shown content.Set
	switch {
	case cells.Decoded != nil:
		shown = marksOfDecoded(cells.Decoded)
		odd = cells.Decoded.Odd
	case hasFractions, commaIsFree && !seen.Has(content.CommaNearby):
		odd = nil
		for row := 0; row < len(cells.Lens) && !shown.Has(content.Point); row++ {
			shown |= markOfCell(cells.Cell(row))
		}
	}
	for _, row := range odd {
		shown |= markOfCell(cells.Cell(int(row)))
	}
	if !commaIsFree {
		shown &^= content.CommaNearby
	}
	w.add(shown)
}

// markOfCell returns Point, PointGuessed, CommaNearby for a whole number, or nothing.
func markOfCell(cell []byte) content.Set {
	digits := token.LeadingDigits(cell)
	if 0 < digits && digits <= 3 && len(cell) == digits+4 && cell[0] != '0' && cell[digits] == '.' && token.LeadingDigits(cell[digits+1:]) == 3 {
		return content.PointGuessed
	}
	switch holds := content.Of(cell); {
	case holds == content.Numbers:
		return content.CommaNearby
	case holds.Has(content.EitherMark) && bytes.IndexByte(cell, '.') >= 0:
		return content.PointGuessed
	default:
		return holds & content.Point
	}
}

// marksOfDecoded is markOfCell for the numbers that a splitter has read, which all have as many decimals.
func marksOfDecoded(d *batch.Decoded) (shown content.Set) {
	switch {
	case len(d.Odd) == len(d.Values):
		return 0
	case d.Scale == 0:
		return content.CommaNearby
	case d.Scale != 3:
		return content.Point
	}
	odd := d.Odd
	for row, v := range d.Values {
		if len(odd) > 0 && int(odd[0]) == row {
			odd = odd[1:]
		} else if v = max(v, -v); v < column.Pow10[3] || v >= column.Pow10[6] {
			return content.Point
		}
	}
	return content.PointGuessed
}

// markIsOpen says whether a field, if there is one, may have decimal commas for all that its table has shown.
func (w *fieldCheck) markIsOpen() bool {
	return w != nil && w.p.RivalDelimiter != 0 && w.Mark == 0 && w.place >= 0 && !(w.Seen | w.p.Evidence[w.place]).Has(content.Point)
}

// noteMarkOfMeasure is noteMarks for one number with a unit, such as 1.250 KB.
func (w *fieldCheck) noteMarkOfMeasure(cell []byte) {
	if number, _ := cutUnit(cell); bytes.IndexByte(number, '.') >= 0 {
		w.add(markOfCell(number))
	}
}

// cutUnit parts a cell before its first letter.
func cutUnit(cell []byte) (number, unit []byte) {
	end := bytes.IndexFunc(cell, unicode.IsLetter)
	if end < 0 {
		return cell, nil
	}
	return cell[:end], cell[end:]
}
