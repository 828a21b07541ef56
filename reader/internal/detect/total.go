package detect

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// MaxSummed is the size of the largest table whose rows are added up to see whether the last is their sum.
const MaxSummed = 16 << 20

// A Total is a row that may be no data: it sums up others, or is a note on them.
type Total struct {
	Offset, End int // in the text that it was found in

	layout *format.Layout
	row    row
	column int // of its label, or of the blank where the rows have one; -1 if it has neither
	label  labelKind
	place  place
	rows   int // to leave out, to be rid of it and any footer below it

	reading *Reading // nil unless the query has a filter
	record  []byte
}

// A place is where a [Total] stands in its table.
type place uint8

const (
	lastRow    place = iota // but for lines that are no full rows
	nearEnd                 // a few rows follow
	innerRow                // more do
	firstRow                // it is set against the rows below it
	skippedRow              // --skip-last leaves it out, so all that matters is whether subtotals are left in
)

// A labelKind says how strongly a cell marks a row as a total.
type labelKind uint8

const (
	noLabel    labelKind = iota // it is blank
	dataLabel                   // like any other row's
	sumLabel                    // Total Wine & More, Total East: only the numbers can tell
	totalLabel                  // Total, Grand Total, East Total
	noteLabel                   // Source: a survey
)

var (
	totalWords = strings.Fields("total totals subtotal subtotals sub-total totale totaal totalt totaux sous-total summe zwischensumme " +
		"gesamt insgesamt gesamtsumme gesamtergebnis summa razem celkem yhteensä toplam összesen итого всего 合計 合计 总计 総計 小計 小计 합계")

	// summaryWords are ordinary values too, so they count only as a row's first text.
	summaryWords = strings.Fields("all sum average avg mean median overall")
)

// kindOfLabel knows what spreadsheets, pandas and SQL clients call a row of totals.
func kindOfLabel(cell []byte, isFirst bool) labelKind {
	const mostWords, sentence = 4, 8
	if isPlainWord(cell) {
		return dataLabel
	}
	text, _, _ := strings.Cut(strings.TrimLeft(strings.ToLower(string(cell)), "("), "(") // as in Total (12 rows)
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*:=<>)[]", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) })
	isTotal := func(word string) bool { return slices.Contains(totalWords, word) }
	switch n := len(words); {
	case n == 0, n >= sentence:
		return dataLabel
	case isTotal(words[n-1]) && (n <= 2 || n <= mostWords && !bytes.Equal(cell, bytes.ToLower(cell))),
		isTotal(words[0]) && n > 1 && slices.Contains([]string{"général", "general", "geral", "for"}, words[1]),
		isTotal(words[0]) && strings.HasPrefix(text, words[0]+":"), // Total: Account
		isFirst && n == 1 && slices.Contains(summaryWords, words[0]):
		return totalLabel
	case slices.ContainsFunc(words, isTotal), slices.Contains(summaryWords, words[0]):
		return sumLabel
	}
	return dataLabel
}

// isPlainWord spares most cells the work of [kindOfLabel]: it is one word of ASCII, and no label.
func isPlainWord(cell []byte) bool {
	first := cell[0] | 0x20
	isSame := func(word string) bool { return word[0] == first && strings.EqualFold(word, string(cell)) }
	return !slices.ContainsFunc(cell, func(c byte) bool { return c >= utf8.RuneSelf || c <= '*' || '<' <= c && c <= '>' || c == '[' }) &&
		cell[len(cell)-1] != ':' && !slices.ContainsFunc(totalWords, isSame) && !slices.ContainsFunc(summaryWords, isSame)
}

// HasTotals says whether its rows are a table's, whose last may be their total.
func (r *Reading) HasTotals() bool { return r.Layout.IsTable() || r.Layout.Format == format.Columns }

var padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s{2,}`) })

// rowOf cuts a record. The cells of an aligned table are only roughly in their columns.
func rowOf(l *format.Layout, record []byte) (r row) {
	switch record = bytes.TrimRight(record, "\r\n"); {
	case l.Comment != "" && bytes.HasPrefix(record, []byte(l.Comment)):
		r.cells = [][]byte{nil}
	case l.IsTable():
		r.cells, _ = l.Cells(make([][]byte, 0, len(l.Names)+1), record, 0)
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

// totalAt returns a row as a total. It copies the row, to outlive the text.
func (r *Reading) totalAt(text []byte, start, end int, at place) *Total {
	layout, record := r.Layout, bytes.Clone(text[start:end])
	t := &Total{Offset: start, End: end, layout: &layout, row: rowOf(&layout, record), place: at, record: record}
	if r.filter != nil {
		t.reading = r
	}
	t.findLabel()
	heads := at == firstRow && t.saysTotal() && slices.ContainsFunc(t.row.cells, isAmount)
	if t.label == totalLabel && (at == innerRow || at == firstRow) && !heads {
		t.label = sumLabel // a key among other keys is a total only if the sums say so
	}
	return t
}

// saysTotal says whether its label is such as Total or East Total, and not such as All or Total Wine & More.
func (t *Total) saysTotal() bool {
	return t.label > dataLabel && kindOfLabel(t.row.cells[t.column], false) == totalLabel
}

// FirstTotal returns the first row of some lines if it may hold the sum of the rest, or else nil.
func (r *Reading) FirstTotal(lines []byte) *Total {
	end := min(endOfLine(lines, 0)+1, len(lines))
	if end == len(lines) || !r.Layout.MayBeSum(lines[:end], nil, lines[end:]) && !r.isMarked(lines[:end]) {
		return nil
	}
	return r.totalAt(lines, 0, end, firstRow)
}

// isMarked says whether a line starts with a blank label, or has the word total.
func (r *Reading) isMarked(line []byte) bool {
	return line[0] == r.Layout.Delimiter || bytes.HasPrefix(line, []byte("NULL")) || hasTotal(line)
}

// hasTotal says whether some text has the word total, Total or TOTAL.
func hasTotal(text []byte) bool {
	return bytes.Contains(text, []byte("otal")) || bytes.Contains(text, []byte("OTAL"))
}

// SkippedTotals returns those of the rows that --skip-last leaves out that have numbers.
func (r *Reading) SkippedTotals(lines []byte) (totals []*Total) {
	for at, end := 0, 0; at < len(lines) && len(totals) < longestFooter; at = end {
		end = min(endOfLine(lines, at)+1, len(lines))
		if t := r.totalAt(lines, at, end, skippedRow); slices.ContainsFunc(t.row.cells, isAmount) {
			totals = append(totals, t)
		}
	}
	return totals
}

const longestFooter = 5 // rows

// rowCount is how SQL clients end a result: (2 rows), 2 rows selected.
var rowCount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\(\d+ \pL[\pL() ]*\)|\d+ rows? \pL.*)$`) })

// LastTotals looks at the last few rows in some lines of a table. It returns those that may be totals, and
// then any note below the table that would pass for a row. It says whether the lines were enough to tell.
func (r *Reading) LastTotals(lines []byte) (totals []*Total, decided bool) {
	var note, lone *Total // lone is the line below, if it may be a note
	l, rows, at, ordinary := &r.Layout, 0, lastRow, 0
	mayCancel := l.MayCancel(lines)
	// An invoice may have a discount or two. More negative numbers are not worth adding up for each of five rows.
	mayCancelEarlier := mayCancel && (!l.IsTable() || bytes.Count(lines, []byte{l.Delimiter, '-'}) <= 2)
	for end, start := len(lines), 0; end > 0 && !decided; end = start {
		start = bytes.LastIndexByte(lines[:end-1], '\n') + 1
		mayBeSum := func() bool {
			return mayCancel && ordinary < 2 || mayCancelEarlier || l.Outweighs(lines[start:end], lines[:start], nil)
		}
		// Rows are weighed above ordinary ones, as a tax and the amount due may follow a sum. The challenge's files have no such footer.
		isPlain := ordinary > 0 && lines[start] > ' ' && !r.isMarked(lines[start:end])
		if isPlain && (ordinary > 1 && l.Format == format.Pairs && !l.Header || !mayBeSum()) && (len(totals) == 0 || ordinary > 1) {
			rows, ordinary = rows+1, ordinary+1
			decided = rows >= longestFooter
			continue
		}
		t := Total{layout: l, row: rowOf(l, lines[start:end])}
		if len(t.row.cells) > 0 && t.row.filled() == 0 {
			note, lone = cmp.Or(lone, note), nil
			continue
		}
		if rows++; rows > longestFooter {
			decided = true
			break
		}
		kept := func(label labelKind) *Total {
			t := r.totalAt(lines, start, end, at)
			t.label, t.rows = label, rows
			return t
		}
		lone = nil
		if t.findLabel(); ordinary == 0 && len(totals) == 0 && t.namesStatistic() {
			if footer := r.footerOfStatistics(lines[:end], at, rows); footer != nil {
				if totals = append(totals, footer); footer.label == totalLabel {
					return totals, true
				}
			}
		}
		isFull, hasAmount := len(t.row.cells) >= max(len(l.Names), 1), slices.ContainsFunc(t.row.cells, isAmount)
		switch {
		case t.label == totalLabel && (hasAmount && len(t.row.cells) > 1 || isFull && len(l.Typed) > 0 && !t.startsTable(t.row.cells)):
			if ordinary > 0 { // such as of tax; a key among other keys is a total only if the sums say so
				t.label = sumLabel
			}
			// A filter may drop this row, and leave a sum above it or a note below.
			if totals = append(totals, kept(t.label)); r.filter == nil {
				return totals, true
			}
			ordinary++
		case isFull && hasAmount:
			isMarked := t.column >= 0 && t.label != dataLabel
			if isMarked || mayBeSum() {
				totals = append(totals, kept(t.label))
			}
			ordinary++
		case rows == 1 && l.IsTable() && len(l.Names) == 1 && len(t.row.cells) == 1 && bytes.IndexByte(t.row.cells[0], ' ') > 0 && rowCount().Match(t.row.cells[0]):
			note = kept(noteLabel)
		case ordinary == 0 && len(l.Typed) > 0 && t.row.isPaddedNote(len(l.Names)):
			if lone = kept(noteLabel); bytes.Contains(t.row.cells[0], []byte(": ")) {
				note = lone
			}
		}
		if isFull {
			at = nearEnd
		}
	}
	if note != nil {
		totals = append(totals, note)
	}
	return totals, decided || note != nil || ordinary > 0
}

// isPaddedNote says whether a row is several words, which a spreadsheet has padded to the table's width.
func (r row) isPaddedNote(width int) bool {
	return width > 1 && len(r.cells) >= width && r.filled() == 1 && bytes.IndexByte(r.cells[0], ' ') > 0 && content.Of(r.cells[0]) == content.Text
}

// findLabel finds the cell that marks the row most strongly.
func (t *Total) findLabel() {
	t.column = -1
	for i, cell := range t.row.cells {
		kind := noLabel
		switch {
		case isAmount(cell):
		case len(cell) > 0 && !decimal.IsMissing(cell):
			kind = kindOfLabel(cell, t.column < 0 || t.label == noLabel)
		case !t.isLabelColumn(i):
		case !isBlank(cell): // NA is Namibia
			kind = dataLabel
		case t.column < 0, len(cell) > 0 && t.label == noLabel: // ROLLUP blanks the last label first
			t.column = i
		}
		if kind > t.label {
			t.column, t.label = i, kind
		}
	}
}

// isLabelColumn is true of the first column, and of those that hold text.
func (t *Total) isLabelColumn(i int) bool {
	return i == 0 || i < len(t.layout.Names) && !slices.Contains(t.layout.Typed, i)
}

// isBlank says whether a label is left out, as SQL's ROLLUP does too.
func isBlank(cell []byte) bool { return len(cell) == 0 || string(cell) == "NULL" }

// NeedsSums says whether only the sums of all the other rows can show that the row is a total.
func (t *Total) NeedsSums() bool { return t.label < totalLabel || t.place == skippedRow }

// Check returns an error that names the flag if the row is a total. It reads the other rows,
// and adds them up if they are complete. All has the row too. Skipped is how many rows are left out already.
func (t *Total) Check(others io.Reader, all *io.SectionReader, complete bool, skipped int) (refusal, err error) {
	var found findings
	if !complete && t.reading != nil && t.reading.drops(t.record) {
		return nil, nil
	}
	if complete && t.label != noteLabel || !t.NeedsSums() && t.label == totalLabel {
		found, err = t.survey(others, all, complete)
	}
	if err != nil || !complete {
		return t.refusal(found, skipped), err
	}
	return t.judge(found, all, true, skipped), nil
}

const filterAdvice = "give --skip-last 0, with a --where that leaves out such rows"

// refusal words what was found, or returns nil if the row is data.
func (t *Total) refusal(found findings, skipped int) (refusal error) {
	subject, advice := "this last row", fmt.Sprintf("give --skip-last %d to leave it out, or --skip-last 0 to count it", skipped+t.rows)
	if t.place != lastRow {
		subject = "this row"
	}
	if found.subtotals {
		advice = "other rows seem to be subtotals, so " + filterAdvice
	} else if t.rows == 0 {
		advice = filterAdvice
	}
	switch {
	case t.place == skippedRow && found.isSum:
		refusal = fmt.Errorf("the rows that --skip-last leaves in add up to a multiple of the total below them: %s", advice)
	case t.place == skippedRow:
	case found.joined && t.label > dataLabel && t.place <= nearEnd:
		refusal = fmt.Errorf("each of several joined tables ends with a row labelled %.40q, which may sum up the others: "+
			"give them one by one with --skip-last 1, or --skip-last 0 to count those rows", t.row.cells[t.column])
	case t.label == noteLabel:
		refusal = fmt.Errorf("%.60q seems to be a note below the table, and no row: %s", t.row.cells[0], advice)
	case t.label == noLabel && found.isSum:
		refusal = fmt.Errorf("%s has no label, and holds the sum of others: %s", subject, advice)
	case found.isSum:
		refusal = fmt.Errorf("%s is labelled %.40q, and holds the sum of others: %s", subject, t.row.cells[t.column], advice)
	case found.outweighs:
		refusal = fmt.Errorf("%s is labelled %.40q, and such rows hold as much as all the others: %s", subject, t.row.cells[t.column], filterAdvice)
	case found.isStatistic:
		refusal = fmt.Errorf("%s is labelled %.40q, and holds that of the others: %s", subject, t.row.cells[t.column], advice)
	case found.isMean && t.label == noLabel:
		refusal = fmt.Errorf("%s has no label, and holds the average of others: %s", subject, advice)
	case found.isMean:
		refusal = fmt.Errorf("%s is labelled %.40q, and holds the average of others: %s", subject, t.row.cells[t.column], advice)
	case t.label == totalLabel && found.rows && !found.recurs:
		refusal = fmt.Errorf("%s is labelled %.40q, so it may sum up the others: %s", subject, t.row.cells[t.column], advice)
	}
	return refusal
}

// findings are what the other rows show of a [Total].
type findings struct {
	rows      bool // there are some
	recurs    bool // one has the same label, which may then be a key like any other
	joined    bool // that one ends a table, and another starts below it
	subtotals bool // some are totals too
	labelled  bool // some say so, in any column
	unmarked  bool // only the sums show it
	blanks    bool // some lack a label that it lacks too
	standsOut bool // some label is not as long as its own, as codes and dates would be
	isSum     bool
	isMean    bool
	outweighs bool // with the rows that are marked as it is, it holds as much as all the others

	isStatistic bool // it is the least, the greatest or the count, as its label says
}

// survey reads the other rows. Unless they are complete, it only looks for the label.
func (t *Total) survey(others io.Reader, all *io.SectionReader, complete bool) (found findings, err error) {
	if !complete {
		others = bufio.NewReaderSize(others, 1<<20)
	}
	records := bufio.NewScanner(others)
	records.Buffer(make([]byte, 4<<10), batch.MaxRecord)
	records.Split(t.splitRecords)
	sums, afterSame := t.newSums(), false
	mayBeAnywhere := t.saysTotal() || t.label > dataLabel && t.place == firstRow // the rows that it sums up
	mayBeSubtotal := t.column >= 0 && t.label != dataLabel && t.place <= nearEnd
	for records.Scan() {
		record := records.Bytes()
		if found.rows = found.rows || len(bytes.TrimSpace(record)) > 0; !complete && !afterSame && !bytes.Contains(record, t.row.cells[t.column]) {
			continue
		}
		r := rowOf(t.layout, record)
		if len(r.cells) <= t.column || r.filled() == 0 {
			continue
		}
		if found.joined = found.joined || afterSame && t.startsTable(r.cells); afterSame && !complete {
			break
		}
		afterSame = t.label != noLabel && bytes.Equal(r.cells[t.column], t.row.cells[t.column])
		if afterSame && !found.recurs && complete && t.saysTotal() && t.isOneLevelKept(all) { // there is no need to add them up
			return findings{}, nil
		}
		isSubtotal := t.isLike(r)
		found.recurs, found.subtotals = found.recurs || afterSame, found.subtotals || isSubtotal && t.label != noLabel
		found.standsOut = found.standsOut || t.column < 0 || len(r.cells[t.column]) != len(t.row.cells[t.column])
		found.blanks = found.blanks || t.sharesBlank(r)
		found.labelled = found.labelled || slices.ContainsFunc(r.cells, func(cell []byte) bool { return hasTotal(cell) && kindOfLabel(cell, false) == totalLabel })
		if sums.add(r, isSubtotal); !mayBeAnywhere && !sums.mayMatch(mayBeSubtotal) || found.recurs && t.label == dataLabel {
			return found, nil
		}
	}
	if complete {
		t.weigh(sums, &found)
	}
	return found, records.Err()
}

// The odds against chance that a row needs to be taken for a total.
const shortOdds, longOdds = 32, 128

// weigh decides whether the row's numbers are sums by more than chance. The less that its label
// and place set it apart, the longer the odds must be.
func (t *Total) weigh(sums *sums, found *findings) {
	least, isMarked := float64(longOdds), t.column >= 0 && t.label != dataLabel
	switch {
	case t.label > dataLabel, isMarked && t.place == lastRow:
		least = 0
	case isMarked:
		least = shortOdds
	case !found.standsOut, t.place == firstRow && !sums.rise(): // a ranking starts with its largest number anyway
		least = 8 * longOdds
	}
	odds, matches := sums.asSum(found.recurs)
	if t.label <= dataLabel && matches > 0 && 2*matches < sums.width { // one column of many is likelier to match by chance
		least = max(8*least, longOdds)
	}
	found.isSum = t.place != skippedRow && matches > 0 && odds >= least && (t.column >= 0 || matches == sums.width)
	if isMarked && t.place <= nearEnd {
		odds, matches = sums.asMean()
		leastForMean := max(least, 2)
		switch {
		case t.label == noLabel && !sums.isFiner() && !sums.hasSubtotals(): // any row is likely to be near the mean, and so is SQL's group of NULLs
			leastForMean = max(least, 8*longOdds)
		case t.place != lastRow:
			leastForMean = max(least, shortOdds)
		}
		found.isMean = matches > 0 && matches == sums.width && odds >= leastForMean
	}
	if t.label > dataLabel && t.place != skippedRow {
		found.outweighs = t.place != nearEnd && (found.recurs || t.saysTotal() && t.label < totalLabel) && sums.markedHoldAll(t.saysTotal())
		found.isStatistic = t.place <= nearEnd && !found.recurs && sums.isStatistic(t.row.cells[t.column])
	}
	found.subtotals = found.subtotals || sums.hasSubtotals()
	if t.place == skippedRow || t.label > dataLabel || t.label == noLabel && found.blanks {
		if least = shortOdds; t.label == dataLabel || t.column < 0 || t.label == noLabel && t.place != lastRow && t.place != skippedRow {
			least = longOdds
		}
		if odds, matches = sums.asGrandTotal(); matches > 0 && odds >= least {
			found.isSum, found.subtotals, found.unmarked = true, true, !found.isSum && !found.labelled
		}
	}
}

// isLike says whether another row is marked as a total too.
func (t *Total) isLike(r row) bool {
	if t.column < 0 || t.label == dataLabel || t.place == skippedRow {
		return false
	}
	cell := r.cells[t.column]
	if t.label == noLabel {
		return isBlank(cell)
	}
	return len(cell) > 0 && kindOfLabel(cell, true) >= t.label
}

// sharesBlank says whether another row leaves out a cell that this one does, as the subtotals of SQL's ROLLUP do.
func (t *Total) sharesBlank(r row) bool {
	for i, cell := range t.row.cells[:min(len(t.row.cells), len(r.cells))] {
		if isBlank(cell) && isBlank(r.cells[i]) {
			return true
		}
	}
	return false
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
