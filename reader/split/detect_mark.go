package split

import (
	"bytes"
	"net/netip"
)

// markEvidence counts the cells of one column.
type markEvidence struct {
	numbers, others int
	points, commas  int // numbers that can be read with only that mark
}

func (e *markEvidence) numeric() bool { return e.numbers >= e.others }

func (e *markEvidence) add(cell []byte, kind cellKind) {
	if kind != numberCell {
		if kind != missingCell {
			e.others++
		}
		return
	}
	if digits, _ := leadingDigits(cell); digits == len(cell) {
		e.numbers++
		return
	}
	switch point, comma := readings(cell); {
	case !point && isAddress(cell):
		e.others++
	case !comma:
		e.numbers, e.points = e.numbers+1, e.points+1
	case !point:
		e.numbers, e.commas = e.numbers+1, e.commas+1
	default:
		e.numbers++
	}
}

// isAddress tells 192.168.100.200 from a number in the billions.
func isAddress(cell []byte) bool {
	if bytes.Count(cell, []byte{'.'}) != 3 {
		return false
	}
	_, err := netip.ParseAddr(string(cell))
	return err == nil
}

// markReach is how much of the head may be searched for a decimal mark.
const markReach = 64 << 10

// findMark returns the decimal mark on which the columns of numbers agree. If the
// sample has no sign of one, it reads on, provided that some number has a comma.
func (s *tableSample) findMark(data []sampleRow) DecimalMark {
	columns := make([]markEvidence, s.width)
	for i := range data {
		if s.fits(&data[i]) {
			for column, cell := range data[i].cells {
				columns[column].add(cell, data[i].kinds[column])
			}
		}
	}
	points, commas := tallyMarks(columns)
	if head := s.text[:min(len(s.text), markReach)]; points+commas == 0 && s.end < len(head) && s.hasCommaInNumber(head) {
		s.addEvidence(columns, head)
		points, commas = tallyMarks(columns)
	}
	switch {
	case points > 0 && commas == 0:
		return Point
	case commas > 0 && points == 0:
		return Comma
	}
	return UnknownMark
}

// hasCommaInNumber looks for a comma between digits that is not a delimiter.
func (s *tableSample) hasCommaInNumber(text []byte) bool {
	if s.delimiter == ',' && bytes.IndexByte(text, '"') < 0 {
		return false
	}
	for at := 1; at+1 < len(text); at++ {
		if text[at] == ',' && isDecimalDigit(text[at-1]) && isDecimalDigit(text[at+1]) &&
			(s.delimiter != ',' || bytes.HasSuffix(bytes.TrimRight(text[:at], "0123456789.+- "), []byte{'"'})) {
			return true
		}
	}
	return false
}

// addEvidence counts the records of head that follow the sample.
func (s *tableSample) addEvidence(columns []markEvidence, head []byte) {
	var r tableRecord
	for at := s.end; at < len(head) && s.parse(&r, head, at, true) && r.end < len(head); at = r.end + 1 {
		if r.width() != s.width || r.fault != "" {
			continue
		}
		for i := range columns {
			if columns[i].numeric() {
				cell, _ := bareCell(r.cell(head, i))
				columns[i].add(cell, kindOfCell(cell))
			}
		}
	}
}

func tallyMarks(columns []markEvidence) (points, commas int) {
	for _, column := range columns {
		if column.numeric() {
			points, commas = points+column.points, commas+column.commas
		}
	}
	return points, commas
}

// doubtfulPoint returns a number such as 1.234 from a column that also has whole
// numbers, where the point may well group thousands.
func (s *tableSample) doubtfulPoint(data []sampleRow) []byte {
	for column := range s.width {
		var number []byte
		whole := false
		for i := range data {
			if row := &data[i]; s.fits(row) && row.kinds[column] == numberCell {
				cell := row.cells[column]
				if point, comma := readings(cell); point && comma && bytes.IndexByte(cell, '.') >= 0 {
					number = cell
				} else {
					whole = true
				}
			}
		}
		if whole && number != nil {
			return number
		}
	}
	return nil
}
