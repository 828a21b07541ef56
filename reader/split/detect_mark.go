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

func (e *markEvidence) add(cell []byte) {
	point, comma := readings(cell)
	if !point && !comma || comma && !point && isAddress(cell) {
		if kindOfCell(cell) != missingCell {
			e.others++
		}
		return
	}
	e.numbers++
	switch {
	case !comma:
		e.points++
	case !point:
		e.commas++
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

// findMark returns the decimal mark on which the columns of numbers agree. If the
// sample has no sign of one, it reads on wherever a cell could hold a comma.
func (s *tableSample) findMark(data []sampleRow) DecimalMark {
	columns := make([]markEvidence, s.width)
	for i := range data {
		if s.fits(&data[i]) {
			for column, cell := range data[i].cells {
				columns[column].add(cell)
			}
		}
	}
	sign := byte(',')
	if s.delimiter == ',' {
		sign = '"'
	}
	var r tableRecord
	if points, commas := tallyMarks(columns); points+commas == 0 && s.end < len(s.text) && bytes.IndexByte(s.text, sign) >= 0 {
		for at := s.end; at < min(len(s.text), markReach) && s.parse(&r, s.text, at, true); at = r.end + 1 {
			for i := 0; i < s.width && r.width() == s.width && r.fault == ""; i++ {
				if columns[i].numbers >= columns[i].others {
					cell, _ := bareCell(r.cell(s.text, i))
					columns[i].add(cell)
				}
			}
		}
	}
	switch points, commas := tallyMarks(columns); {
	case points > 0 && commas == 0:
		return Point
	case commas > 0 && points == 0:
		return Comma
	}
	return UnknownMark
}

const markReach = 64 << 10

func tallyMarks(columns []markEvidence) (points, commas int) {
	for _, column := range columns {
		if column.numbers >= column.others {
			points, commas = points+column.points, commas+column.commas
		}
	}
	return points, commas
}
