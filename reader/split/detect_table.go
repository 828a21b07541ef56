package split

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// tableDelimiters are those that are found unasked. Of two that fit equally well,
// the first is the less likely to be mere text.
const tableDelimiters = "\t;|,"

// detectTable finds the layout of CSV or TSV from its first whole lines.
func detectTable(text []byte, more bool, hints Hints) Layout {
	declared, start := declaredDelimiter(text)
	delimiter := cmp.Or(hints.Delimiter, declared)
	if hints.Format == TSV {
		delimiter = cmp.Or(delimiter, '\t')
	}
	sample := func(delimiter byte) *tableSample {
		return sampleTable(tableLayout(hints.Format, delimiter).dialect(), text, start, more)
	}
	var s *tableSample
	if delimiter != 0 {
		s = sample(delimiter)
	} else if s = bestSample(sample); s.isColumnOfCommaNumbers(hints) {
		s = sample(';')
	}
	return s.describe(tableLayout(hints.Format, s.delimiter), hints)
}

func tableLayout(format Format, delimiter byte) Layout {
	if delimiter == '\t' {
		format = cmp.Or(format, TSV)
	}
	return Layout{Format: cmp.Or(format, CSV), Delimiter: delimiter}
}

// declaredDelimiter reads Excel's first line, sep=; and returns where it ends.
func declaredDelimiter(text []byte) (delimiter byte, next int) {
	end := endOfLine(text, 0)
	line := bytes.Trim(text[:end], "\"\r")
	const prefix = len("sep=")
	if len(line) != prefix+1 || !bytes.EqualFold(line[:prefix], []byte("sep=")) || (Hints{Delimiter: line[prefix]}).Validate() != nil {
		return 0, 0
	}
	return line[prefix], min(end+1, len(text))
}

// bestSample tries each delimiter that occurs, and falls back on the comma.
func bestSample(sample func(delimiter byte) *tableSample) *tableSample {
	commas := sample(',')
	seen := commas.text[:min(commas.end, len(commas.text))]
	var rivals []*tableSample
	for _, delimiter := range []byte(strings.TrimSuffix(tableDelimiters, ",")) {
		if bytes.IndexByte(seen, delimiter) >= 0 {
			if s := sample(delimiter); s.width > 1 {
				rivals = append(rivals, s)
			}
		}
	}
	return slices.MaxFunc(append(rivals, commas), func(a, b *tableSample) int { return a.score() - b.score() })
}

// score says how much the sample looks like a table.
func (s *tableSample) score() (score int) {
	if s.width == 1 {
		return 0
	}
	for i := range s.rows {
		row := &s.rows[i]
		if !s.fits(row) {
			continue
		}
		if score == 0 && s.isHeading(row) && i+1 < len(s.rows) && s.fits(&s.rows[i+1]) {
			score += 4 * len(s.rows) // names hold a stray delimiter far less often than data does
		}
		score += 4
		if s.isClean(row) {
			score += 4
		}
		if slices.Contains(row.kinds, numberCell) {
			score++
		}
	}
	return score
}

// isClean says that no other delimiter is left in a row, but for decimal commas
// and those in quotes.
func (s *tableSample) isClean(row *sampleRow) bool {
	var r tableRecord
	s.parse(&r, s.text, row.start, false)
	for i, cell := range row.cells {
		if row.kinds[i] != numberCell && bytes.ContainsAny(cell, tableDelimiters) && i < r.width() {
			if _, quoted := bareCell(r.cell(s.text, i)); !quoted {
				return false
			}
		}
	}
	return true
}

// isHeading says whether a row could be nothing but names.
func (s *tableSample) isHeading(row *sampleRow) bool {
	return row.filled() > 1 && !slices.Contains(row.kinds, numberCell) && !slices.Contains(row.kinds, figureCell) && s.isClean(row)
}

// isColumnOfCommaNumbers says whether the sample's commas all lie within the
// numbers of a lone column, such as 1,5 under the header "price".
func (s *tableSample) isColumnOfCommaNumbers(hints Hints) bool {
	rows := s.uncommented()
	if s.delimiter != ',' || len(rows) == 0 || len(rows[0].cells) > 1 && hints.Mark != Comma {
		return false
	}
	split := 0
	for _, row := range rows {
		if len(row.cells) > 1 {
			if kindOfCell(trimCell(s.text[row.start:row.end])) != numberCell {
				return false
			}
			split++
		}
	}
	return split > 0
}

// describe completes a layout whose format and delimiter are known.
func (s *tableSample) describe(layout Layout, hints Hints) Layout {
	if len(s.uncommented()) == 0 {
		layout.Start = len(s.text)
		return layout
	}
	top := s.findTop(hints)
	first, data := &s.rows[top.row], s.rows[top.row:]
	layout.Start = first.start
	if top.header {
		s.width, data = len(first.cells), data[1:]
		layout.Header, layout.Names = true, s.names(first)
		layout.HeaderLine = string(headerLine(s.text[first.start:first.end]))
		layout.Start = min(first.end+1, len(s.text))
	}
	layout.KeyValue = layout.Format == Pairs || s.hasTwoColumns(data) && s.shape(data, 1).numeric()
	if layout.Mark = hints.Mark; layout.Mark == UnknownMark {
		layout.Mark = s.findMark(data)
	}
	if layout.Mark == UnknownMark {
		if number := s.doubtfulPoint(data); number != nil {
			layout.Notes = append(layout.Notes, fmt.Sprintf("read the point in %s as a decimal point; pass --decimal-comma if it groups thousands", number))
		}
	}

	switch {
	case top.header && layout.KeyValue:
		layout.HeaderNote = fmt.Sprintf("took the line %.60q as a header; pass --no-header if it is a row", layout.HeaderLine)
	case top.header && top.unsure:
		layout.Notes = append(layout.Notes, fmt.Sprintf("took the line %.60q as a header, though it is much like the rows; pass --no-header if it is one", layout.HeaderLine))
	case top.header:
	case layout.KeyValue:
		layout.Names = []string{"key", "value", "$3"}[:s.width]
	default:
		for i := range s.width {
			layout.Names = append(layout.Names, fmt.Sprintf("$%d", i+1))
		}
	}
	if top.row > 0 {
		title := &s.rows[0]
		layout.Notes = append(layout.Notes, fmt.Sprintf("passed over %s of titles or comments above the table, from %.60q",
			counted(top.row, "line"), trimCell(s.text[title.start:title.end])))
	}
	return layout
}

// hasTwoColumns allows for a delimiter at the end of every line.
func (s *tableSample) hasTwoColumns(data []sampleRow) bool {
	return s.width == 2 || s.width == 3 && !slices.ContainsFunc(s.rows[max(0, len(s.rows)-len(data)-1):], func(row sampleRow) bool {
		return s.fits(&row) && len(row.cells[2]) > 0
	})
}

func (s *tableSample) names(header *sampleRow) []string {
	var r tableRecord
	s.parse(&r, s.text[:header.end], header.start, false)
	names := make([]string, r.width())
	var name []byte
	for i := range names {
		name = appendCell(name[:0], r.cell(s.text, i))
		names[i] = string(name)
	}
	if header.comment {
		names[0] = strings.TrimLeft(names[0], "# ")
	}
	return names
}
