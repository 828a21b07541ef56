package detect

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/format"
)

// LastRows returns where the last n rows of text start, good or bad, and whether
// it has that many. If it has fewer, that is 0. Text must start at a record.
func (r Reading) LastRows(text []byte, n int) (start int, ok bool) {
	scanner, err := format.New(r.Layout, nil, kernel.Auto)
	if err != nil {
		return 0, false
	}
	var starts []int
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // the run itself reports any fault
		for _, start := range b.Starts[max(b.Rows()-n, 0):] {
			starts = append(starts, b.Offset+int(start))
		}
		for _, bad := range b.Bad {
			starts = append(starts, b.Offset+int(bad.Start))
		}
		slices.Sort(starts)
		starts = slices.Delete(starts, 0, max(len(starts)-n, 0))
		return nil
	})
	if len(starts) < n {
		return 0, false
	}
	return bytes.LastIndexByte(text[:starts[0]], '\n') + 1, true // before any byte order mark
}

// A Total is a last row whose label says that it adds up the others.
type Total struct {
	Offset int // in the text that it was found in

	layout format.Layout
	column int
	label  string
}

// totalLabels are the first words of such rows, as spreadsheets and SQL clients write them.
var totalLabels = []string{"total", "totals", "subtotal", "grand", "sum", "summe", "gesamt", "gesamtergebnis", "totale", "totaal", "totalt", "итого", "合計", "合计", "总计"}

// FindTotal looks at the last row of some lines of a table. It returns nil if that is
// no total, and says whether the lines had any row at all.
func (r Reading) FindTotal(lines []byte) (total *Total, anyRow bool) {
	l := r.Layout
	for end := len(lines); end > 0 && l.IsTable(); {
		start := bytes.LastIndexByte(lines[:end-1], '\n') + 1
		line := lines[start:end]
		cells, _ := l.Cells(nil, line, 0)
		column := slices.IndexFunc(cells, func(cell []byte) bool { return len(cell) > 0 })
		if end = start; len(cells) > 0 && column < 0 || l.Comment != "" && bytes.HasPrefix(line, []byte(l.Comment)) {
			continue
		}
		if column < 0 || !(row{cells: cells}).holds().Has(content.Numbers) {
			return nil, true
		}
		label := string(cells[column])
		words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*:=<>()", r) })
		if len(words) == 0 || !slices.Contains(totalLabels, words[0]) || words[0] == "grand" && (len(words) == 1 || words[1] != "total") {
			return nil, true
		}
		return &Total{Offset: start, layout: l, column: column, label: label}, true
	}
	return nil, false
}

// Check is given the lines above the total. It returns an error that names the flag,
// unless there are none, or one has the same label, which is then a key like any other.
func (t *Total) Check(above iter.Seq[[]byte]) error {
	alone := true
	for line := range above {
		alone = alone && len(bytes.TrimSpace(line)) == 0
		if bytes.Contains(line, []byte(t.label)) {
			if cells, _ := t.layout.Cells(nil, line, 0); t.column < len(cells) && string(cells[t.column]) == t.label {
				return nil
			}
		}
	}
	if alone {
		return nil
	}
	return fmt.Errorf("the last row is labelled %.40q, so it may add up the others: give --skip-last 1 to leave it out, or --skip-last 0 to count it", t.label)
}
