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
	"github.com/rowfold/rowfold/reader/internal/format"
)

// LastRows returns where the last n rows of text start, good or bad, and whether
// it has that many. If it has fewer, that is 0. Text must start at a record.
func (r Reading) LastRows(text []byte, n int) (start int, ok bool) {
	r.Layout.Choices = nil // the rows that a filter leaves out count too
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

// A Total is a last row whose label says that it sums up the others.
type Total struct {
	Offset int // in the text that it was found in

	layout format.Layout
	column int
	label  string
	rows   int // to leave out, to be rid of it and any footer below it
}

// isTotalLabel knows what spreadsheets, pandas and SQL clients call such a row.
func isTotalLabel(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*:=<>()", r) })
	switch strings.Join(words, " ") {
	case "all", "sum", "average", "mean", "summe", "gesamt", "gesamtsumme", "gesamtergebnis", "totale", "totaal", "totalt", "итого", "合計", "合计", "总计":
		return true
	}
	return slices.ContainsFunc(words[:min(len(words), 2)], func(word string) bool {
		return (word == "total" || word == "totals" || word == "subtotal") && (word == words[0] || words[0] == "grand")
	})
}

// FindTotal looks at the last row with a number in some lines of a table, past a footer
// of a few lines that have none. It returns nil if that is no total, and says whether
// it could tell.
func (r Reading) FindTotal(lines []byte) (total *Total, decided bool) {
	const longestFooter = 5
	l, rows := r.Layout, 0
	for end := len(lines); end > 0 && l.IsTable(); {
		start := bytes.LastIndexByte(lines[:end-1], '\n') + 1
		line := lines[start:end]
		end = start
		cells, _ := l.Cells(nil, line, 0)
		last := row{cells: cells}
		if len(cells) > 0 && last.filled() == 0 || l.Comment != "" && bytes.HasPrefix(line, []byte(l.Comment)) {
			continue
		}
		if rows++; rows <= longestFooter && (len(cells) < len(l.Names) || !last.holds().Has(content.Numbers)) {
			continue
		}
		column := slices.IndexFunc(cells, func(cell []byte) bool { return content.Of(cell) == content.Text })
		if column < 0 || rows > longestFooter || !isTotalLabel(string(cells[column])) {
			return nil, true
		}
		return &Total{Offset: start, layout: l, column: column, label: string(cells[column]), rows: rows}, true
	}
	return nil, false
}

// Check is given the lines above the total, and how many rows are left out already. It
// returns an error that names the flag, unless there are no such lines, or one
// has the same label, which is then a key like any other.
func (t *Total) Check(above iter.Seq[[]byte], skipped int) error {
	alone, labelled := true, false
	for line := range above {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if alone = false; !labelled && !bytes.Contains(line, []byte(t.label)) {
			continue
		}
		cells, _ := t.layout.Cells(nil, line, 0)
		switch {
		case labelled && t.startsTable(cells):
			return fmt.Errorf("each of several joined tables ends with a row labelled %.40q, which may sum up the others: give them one by one with --skip-last 1, or --skip-last 0 to count those rows", t.label)
		case labelled:
			return nil
		}
		labelled = t.column < len(cells) && string(cells[t.column]) == t.label
	}
	if alone || labelled {
		return nil
	}
	return fmt.Errorf("this last row is labelled %.40q, so it may sum up the others: give --skip-last %d to leave it out, or --skip-last 0 to count it", t.label, skipped+t.rows)
}

// startsTable says whether a row starts as the table's header or first title does.
func (t *Total) startsTable(cells [][]byte) bool {
	return len(cells) > 0 && slices.ContainsFunc(append([][]string{t.layout.HeaderCells}, t.layout.Titles...), func(top []string) bool {
		return len(top) > 0 && strings.EqualFold(top[0], string(cells[0]))
	})
}
