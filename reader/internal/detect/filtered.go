package detect

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/reader/internal/format"
)

// A total does no harm if the query's filter keeps rows of only one level: the parts, or the totals of one label.

// filteredTotals returns the labels that the splitter need not look for, as the filter's very words set them apart.
func (d *detector) filteredTotals() (labels []string) {
	l := &d.reading.Layout
	if d.needs.Filter == nil || !l.IsTable() || len(l.Names) == 0 {
		return nil
	}
	for _, label := range format.TotalLabels {
		for _, spelling := range []string{label, strings.ToUpper(label), strings.ToLower(label)} {
			if d.needs.Filter.Separates(l.Names[0], spelling) {
				labels = append(labels, spelling)
			}
		}
	}
	return labels
}

// drops says whether the query's filter leaves out a record.
func (r *Reading) drops(record []byte) bool {
	kept := false
	return r.filter != nil && r.filter.Kept(*r, r.name, slices.Concat(bytes.TrimRight(record, "\r\n"), []byte{'\n'}), func([]byte) { kept = true }) == nil && !kept
}

// judge returns the refusal for what was found, unless the filter makes it harmless in the rows, which may be only the first.
func (t *Total) judge(found findings, rows *io.SectionReader, complete bool, skipped int) error {
	refusal := t.refusal(found, skipped)
	if refusal == nil || t.reading == nil {
		return refusal
	}
	kept, ok := t.keptRows(rows, complete, found.unmarked)
	switch {
	case !ok, kept.count == 0 && !complete:
	case !kept.mixed && (!found.unmarked || kept.oneLabel || kept.sums.anyEqual()):
		return nil
	case t.place != skippedRow && t.reading.drops(t.record):
		others := "others that seem to be subtotals"
		if kept.label != "" {
			others = fmt.Sprintf("one labelled %.40q", kept.label)
		}
		return fmt.Errorf("the filter drops this total, but keeps %s: leave out such rows too, or give --skip-last 0 to count them", others)
	}
	return refusal
}

// isOneLevelKept says whether there is a filter, and it keeps rows of just one level.
func (t *Total) isOneLevelKept(rows *io.SectionReader) bool {
	if t.reading == nil {
		return false
	}
	kept, ok := t.keptRows(rows, true, false)
	return ok && !kept.mixed
}

// keptRows describes the rows that pass a filter.
type keptRows struct {
	count    int
	mixed    bool   // they are of several levels
	oneLabel bool   // they have the same cell where the total has its label
	label    string // of the first that is marked as a total
	sums     *sums
}

// keptRows runs the filter over some rows. Any fault in them is for the run itself to report.
func (t *Total) keptRows(rows *io.SectionReader, complete, addUp bool) (kept keptRows, ok bool) {
	text := make([]byte, rows.Size(), rows.Size()+1)
	if n, _ := rows.ReadAt(text, 0); n < len(text) {
		return kept, false
	}
	if !complete {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	} else if !bytes.HasSuffix(text, []byte{'\n'}) {
		text = append(text, '\n')
	}
	// An amount due has no telling label, but follows from the sum above it.
	var closing []byte
	if t.place == nearEnd && t.label == dataLabel {
		closing = bytes.TrimRight(text, "\r\n")
		closing = closing[bytes.LastIndexByte(closing, '\n')+1:]
	}
	onlyTotal := !addUp && t.saysTotal() && hasTotal(t.row.cells[t.column])
	var level, firstLevel, firstLabel []byte
	kept.sums, kept.oneLabel = t.newSums(), t.column >= 0
	err := t.reading.filter.Kept(*t.reading, t.reading.name, text, func(record []byte) {
		if kept.mixed {
			return
		}
		if kept.count++; onlyTotal && len(firstLevel) == 0 && !hasTotal(record) { // most rows need not be cut
			return
		}
		r := rowOf(t.layout, record)
		var label []byte
		if t.column >= 0 && t.column < len(r.cells) {
			label = r.cells[t.column]
		}
		level = level[:0]
		for i, cell := range r.cells {
			if t.marks(i, cell) {
				if level = append(append(level, byte(i)), cell...); kept.label == "" {
					kept.label = string(cell)
				}
			}
		}
		if len(level) == 0 && (r.equals(t.row) || closing != nil && bytes.Equal(bytes.TrimRight(record, "\r"), closing)) {
			level, kept.label = append(level, record...), string(label)
		}
		if kept.count == 1 {
			firstLevel, firstLabel = bytes.Clone(level), bytes.Clone(label)
		}
		kept.mixed, kept.oneLabel = !bytes.Equal(level, firstLevel), kept.oneLabel && bytes.Equal(label, firstLabel)
		if addUp {
			kept.sums.add(r, false)
		}
	})
	return kept, err == nil
}

// marks says whether a cell of another row marks that as a total too.
func (t *Total) marks(column int, cell []byte) bool {
	switch isOwn := column == t.column; {
	case isOwn && t.label == noLabel && isBlank(cell):
		return true
	case len(cell) == 0 || !t.isLabelColumn(column):
		return false
	case isOwn && t.label > dataLabel && t.label != noteLabel:
		return kindOfLabel(cell, true) >= t.label || t.namesStatistic() && slices.Contains(statisticWords, lettersOf(cell))
	}
	return kindOfLabel(cell, false) == totalLabel
}
