package detect

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// MaxSummed is the size of the largest table whose rows are added up to see whether the last is their sum.
const MaxSummed = 16 << 20

// A Total is a last row that may sum up the others.
type Total struct {
	Offset int // in the text that it was found in

	layout format.Layout
	row    row
	column int // of its label, or of the blank where the rows have one; -1 if it has neither
	label  labelKind
	rows   int // to leave out, to be rid of it and any footer below it
}

// A labelKind says how strongly a cell marks a row as a total.
type labelKind uint8

const (
	noLabel    labelKind = iota // it is blank
	dataLabel                   // like any other row's
	sumLabel                    // Total Wine & More, Total East: only the numbers can tell
	totalLabel                  // Total, Grand Total, East Total
)

var (
	totalWords = strings.Fields("total totals subtotal subtotals sub-total totale totaal totalt totaux sous-total summe zwischensumme " +
		"gesamt insgesamt gesamtsumme gesamtergebnis summa suma razem celkem yhteensä toplam összesen итого всего 合計 合计 总计 総計 小計 小计 합계")

	// summaryWords are ordinary values too, so they count only as a row's first text.
	summaryWords = strings.Fields("all sum average mean overall")
)

// kindOfLabel knows what spreadsheets, pandas and SQL clients call a row of totals.
func kindOfLabel(cell []byte, isFirst bool) labelKind {
	const mostWords = 4
	text, _, _ := strings.Cut(strings.TrimLeft(strings.ToLower(string(cell)), "("), "(") // as in Total (12 rows)
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*:=<>)[]", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) })
	isTotal := func(word string) bool { return slices.Contains(totalWords, word) }
	switch n := len(words); {
	case n == 0:
		return dataLabel
	case isTotal(words[n-1]) && n <= mostWords,
		isTotal(words[0]) && n > 1 && slices.Contains([]string{"général", "general", "geral", "for"}, words[1]),
		isFirst && n == 1 && slices.Contains(summaryWords, words[0]):
		return totalLabel
	case slices.ContainsFunc(words, isTotal), slices.Contains(summaryWords, words[0]):
		return sumLabel
	}
	return dataLabel
}

// HasTotals says whether its rows are a table's, whose last may be their total.
func (r Reading) HasTotals() bool { return r.Layout.IsTable() || r.Layout.Format == format.Columns }

var padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s{2,}`) })

// rowOf cuts a record. The cells of an aligned table are only roughly in their columns.
func rowOf(l format.Layout, record []byte) (r row) {
	switch record = bytes.TrimRight(record, "\r\n"); {
	case l.Comment != "" && bytes.HasPrefix(record, []byte(l.Comment)):
		r.cells = [][]byte{nil}
	case l.IsTable():
		r.cells, _ = l.Cells(nil, record, 0)
	default:
		for _, part := range padding().Split(string(bytes.TrimSpace(record)), -1) {
			if cells := bytes.Fields([]byte(part)); (row{cells: cells}).holds().Has(content.Numbers) {
				r.cells = append(r.cells, cells...)
			} else {
				r.cells = append(r.cells, []byte(part))
			}
		}
	}
	return r
}

// FindTotal looks at the last row with a number in some lines of a table, past a footer
// of a few lines that have none. It returns nil if that is no total, and says whether
// it could tell.
func (r Reading) FindTotal(lines []byte) (total *Total, decided bool) {
	const longestFooter = 5
	l, rows := r.Layout, 0
	for end := len(lines); end > 0; {
		start := bytes.LastIndexByte(lines[:end-1], '\n') + 1
		line := lines[start:end]
		last := rowOf(l, line)
		if end = start; len(last.cells) > 0 && last.filled() == 0 {
			continue
		}
		if rows++; rows > longestFooter {
			return nil, true
		}
		if slices.ContainsFunc(last.cells, isAmount) && (len(last.cells) >= len(l.Names) || len(last.cells) > 1 && last.isLabelledTotal()) {
			t := &Total{Offset: start, layout: l, row: last, rows: rows}
			if t.findLabel(); t.label == dataLabel {
				return nil, true
			}
			t.row = rowOf(l, bytes.Clone(line)) // it outlives the text
			return t, true
		}
	}
	return nil, false
}

func (r row) isLabelledTotal() bool {
	t := Total{row: r}
	t.findLabel()
	return t.label == totalLabel
}

// findLabel finds the cell that marks the row most strongly.
func (t *Total) findLabel() {
	t.column = -1
	for i, cell := range t.row.cells {
		kind := noLabel
		switch holds := content.Of(cell); {
		case isAmount(cell):
		case holds == content.Times:
			kind = dataLabel
		case holds == content.Text:
			kind = kindOfLabel(cell, t.column < 0 || t.label == noLabel)
		case i > 0 && (i >= len(t.layout.Names) || slices.Contains(t.layout.Typed, i)):
		case !isBlank(cell): // NA is Namibia
			kind = dataLabel
		case t.column < 0:
			t.column = i
		}
		if kind > t.label {
			t.column, t.label = i, kind
		}
	}
}

// isBlank says whether a label is left out, as SQL's ROLLUP does too.
func isBlank(cell []byte) bool { return len(cell) == 0 || string(cell) == "NULL" }

// NeedsSums says whether only the sums of all the rows above can show that the row is a total.
func (t *Total) NeedsSums() bool { return t.label != totalLabel }

// Check returns an error that names the flag if the row is a total. It reads the rows above,
// and adds them up if they are complete. Skipped is how many rows are left out already.
func (t *Total) Check(above io.Reader, complete bool, skipped int) (refusal, err error) {
	if !complete && t.NeedsSums() {
		return nil, nil
	} else if !complete {
		above = bufio.NewReaderSize(above, 1<<20)
	}
	records := bufio.NewScanner(above)
	records.Buffer(make([]byte, 4<<10), batch.MaxRecord)
	records.Split(t.splitRecords)
	sums := newSums(t.row, t.column < 0)
	alone := true
	var recurs, afterSame, joined, subtotals bool
	for records.Scan() && sums.mayMatch() {
		record := records.Bytes()
		if alone = alone && len(bytes.TrimSpace(record)) == 0; !complete && !afterSame && !bytes.Contains(record, t.row.cells[t.column]) {
			continue
		}
		r := rowOf(t.layout, record)
		if len(r.cells) <= t.column || r.filled() == 0 {
			continue
		}
		joined = joined || afterSame && t.startsTable(r.cells)
		if afterSame && !complete {
			break
		}
		afterSame = !t.NeedsSums() && bytes.Equal(r.cells[t.column], t.row.cells[t.column])
		isSubtotal := t.isLike(r)
		recurs, subtotals = recurs || afterSame, subtotals || isSubtotal
		sums.add(r, isSubtotal)
	}
	advice := fmt.Sprintf("give --skip-last %d to leave it out, or --skip-last 0 to count it", skipped+t.rows)
	if subtotals && (t.label != noLabel || sums.hasSubtotals()) {
		advice = "other rows seem to be subtotals, so give --skip-last 0, with a --where that leaves them all out"
	}
	switch isSum := complete && sums.match(recurs); {
	case joined:
		refusal = fmt.Errorf("each of several joined tables ends with a row labelled %.40q, which may sum up the others: "+
			"give them one by one with --skip-last 1, or --skip-last 0 to count those rows", t.row.cells[t.column])
	case t.label == noLabel && isSum:
		refusal = fmt.Errorf("this last row has no label, and holds the sum of the numbers above it: %s", advice)
	case isSum, t.label == totalLabel && !alone && !recurs:
		refusal = fmt.Errorf("this last row is labelled %.40q, so it may sum up the others: %s", t.row.cells[t.column], advice)
	}
	return refusal, records.Err()
}

// isLike says whether a row above is marked as a total too.
func (t *Total) isLike(r row) bool {
	if t.column < 0 {
		return false
	}
	cell := r.cells[t.column]
	if t.label == noLabel {
		return isBlank(cell)
	}
	return kindOfLabel(cell, true) >= t.label
}

// splitRecords is a [bufio.SplitFunc] that keeps the lines of a quoted cell together.
func (t *Total) splitRecords(text []byte, atEOF bool) (advance int, record []byte, err error) {
	const longestCell = 32 << 10
	advance, record, err = bufio.ScanLines(text, atEOF)
	if advance == 0 || !t.layout.Multiline() || bytes.Count(record, quote)%2 == 0 {
		return advance, record, err
	}
	if len(text) < longestCell && !atEOF {
		return 0, nil, nil
	}
	_, end := t.layout.Cells(nil, text, 0)
	return min(end+1, len(text)), text[:end], nil
}

// startsTable says whether a row starts as the table's header or first title does.
func (t *Total) startsTable(cells [][]byte) bool {
	return slices.ContainsFunc(append([][]string{t.layout.HeaderCells}, t.layout.Titles...), func(top []string) bool {
		return len(top) > 0 && strings.EqualFold(top[0], string(cells[0]))
	})
}
