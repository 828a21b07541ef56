package split

import (
	"bytes"
	"slices"
)

func samplePairs(text []byte) *tableSample {
	s := sampleTable(dialect{delimiter: ';', quoting: noQuotes}, text, 0, false)
	s.width = 2
	return s
}

func detectPairs(text []byte, hints Hints) Layout {
	return samplePairs(text).describe(Layout{Format: Pairs, Delimiter: ';'}, hints)
}

// looksLikePairs says whether most of the first lines are key;number, with
// nothing to unquote or trim.
func looksLikePairs(text []byte) bool {
	if declared, _ := declaredDelimiter(text); declared != 0 || bytes.IndexByte(text, ';') < 0 {
		return false
	}
	s := samplePairs(text)
	rows := s.uncommented()
	pairs, spaced, others := 0, 0, 0
	for i := range rows {
		row := &rows[i]
		line := bytes.TrimSuffix(text[row.start:row.end], []byte{'\r'})
		cut := bytes.LastIndexByte(line, ';')
		if cut < 0 || row.comment {
			others++
			continue
		}
		key, value := line[:cut], line[cut+1:]
		_, quotedKey := bareCell(key)
		switch {
		case quotedKey, len(value) != len(row.cells[len(row.cells)-1]):
			return false
		case row.isPair():
			pairs++
			if len(key) != len(row.cells[0]) {
				spaced++
			}
		case len(row.cells) > 2 || i > 0 && row.kinds[1] != missingCell:
			others++
		}
	}
	if pairs == 0 || pairs < others || 2*spaced > pairs {
		return false
	}
	if len(rows[0].cells) == 2 {
		return true
	}

	// The first line is a title, a bad row, or the header of some other table.
	if pairs == others && len(rows[0].cells) > 2 {
		return false
	}
	return !slices.ContainsFunc([]byte(tableDelimiters), func(delimiter byte) bool {
		other := sampleTable(dialect{delimiter: delimiter}, text, 0, false)
		rows := other.uncommented()
		return len(rows) > 1 && other.isHeading(&rows[0]) && other.fits(&rows[0]) && other.fits(&rows[1])
	})
}
