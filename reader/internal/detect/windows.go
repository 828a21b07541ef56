package detect

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
)

// Windows are a sample of a table that is too large to add up. They are in order, and go from the first row to the last.
type Windows []Window

// A Window is some bytes of a table's rows.
type Window struct {
	Offset int64 // from the first row
	Text   []byte
}

// WindowSize is the most bytes that a [Window] needs.
const WindowSize = 16 << 10

// NextWindow returns where the window after one starts. The places do not depend on the size of the table,
// which a stream does not tell, and grow apart so that any run of an eighth of the rows has one.
func NextWindow(offset int64) int64 { return offset + max(1<<20, offset/8) }

// HasTotal says whether the window has the word that may get one of its rows refused.
func (w Window) HasTotal() bool { return hasTotal(w.Text) }

// wholeLines cuts each window down to the lines that it has whole, and no earlier one has.
func (s Windows) wholeLines() (whole Windows) {
	var end int64
	for i, w := range s {
		start, text := 0, w.Text
		if w.Offset < end {
			start = int(min(end-w.Offset, int64(len(text))))
		} else if w.Offset > 0 {
			start = min(endOfLine(text, 0)+1, len(text))
		}
		if i == len(s)-1 && !bytes.HasSuffix(text, []byte{'\n'}) {
			text = append(slices.Clip(text), '\n')
		}
		if stop := bytes.LastIndexByte(text, '\n') + 1; stop > start {
			whole, end = append(whole, Window{w.Offset + int64(start), text[start:stop]}), w.Offset+int64(stop)
		}
	}
	return whole
}

func (s Windows) joined() (text []byte) {
	for _, w := range s {
		text = append(text, w.Text...)
	}
	return text
}

// offsetOf returns where a byte of the joined windows is among the rows.
func (s Windows) offsetOf(at int) int64 {
	for ; at >= len(s[0].Text); s = s[1:] {
		at -= len(s[0].Text)
	}
	return s[0].Offset + int64(at)
}

// someLines yields a few lines of each window that have the word total and a few that do not, as all
// would be slow to add up. With each goes the number of the table's lines that it stands for.
func (s Windows) someLines() iter.Seq2[[]byte, float64] {
	const few = 16
	return func(yield func([]byte, float64) bool) {
		var with, without [][]byte
		for i, w := range s {
			with, without = with[:0], without[:0]
			for line := range bytes.Lines(w.Text) {
				if hasTotal(line) {
					with = append(with, line)
				} else {
					without = append(without, line)
				}
			}
			stretch := float64(max(s[min(i+1, len(s)-1)].Offset-s[max(i-1, 0)].Offset, 1)) / 2
			for _, lines := range [][][]byte{with, without} {
				n := min(len(lines), few)
				for j := range n {
					if !yield(lines[j*len(lines)/n], stretch/float64(len(w.Text))*float64(len(lines))/float64(n)) {
						return
					}
				}
			}
		}
	}
}

// totalInSample looks for rows that are labelled as totals, and are subtotals or outweigh the others.
// Harmless has the subtotals of the first rows, where the filter keeps just one level. It must do so here too.
func (r *Reading) totalInSample(s Windows, harmless []*Total) (offset int64, refusal, err error) {
	if len(harmless) == 0 && !slices.ContainsFunc(s, Window.HasTotal) {
		return 0, nil, nil
	}
	s = s.wholeLines()
	text := s.joined()
	rows := io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text)))
	for _, t := range harmless {
		if kept, _ := t.keptRows(rows, false, false); kept.mixed {
			return int64(t.Offset), t.refusal(findings{isSum: true}, 0), nil
		}
	}
	if len(harmless) > 0 { // any other totals have been judged with those
		return 0, nil, nil
	}
	search := subtotalSearch{reading: r, rows: rows}
	subtotals, err := search.find([]string{"otal", "OTAL"})
	for _, t := range subtotals {
		if !t.isOneLevelKeptIn(text) {
			return s.offsetOf(t.Offset), t.refusal(findings{isSum: true}, 0), err
		}
	}
	if t := search.largest; len(subtotals) == 0 && t != nil && t.saysTotal() && t.outweighsIn(s) && !t.isOneLevelKeptIn(text) {
		return s.offsetOf(t.Offset), fmt.Errorf("this row is labelled %.40q, and such rows seem to sum up the others, which are too many to add up: %s",
			t.row.cells[t.column], filterAdvice), err
	}
	return 0, nil, err
}

// outweighsIn says whether the rows that are labelled as totals are larger than the others, and hold about as much.
// Those of a key that is merely called Total do not. The margins allow for the chance in a sample.
func (t *Total) outweighsIn(s Windows) bool {
	const leastSize, leastShare = 1.5, 0.5
	type level struct{ amount, rows float64 }
	columns := t.newSums().columns
	totals, parts := make([]level, len(columns)), make([]level, len(columns))
	for line, weight := range s.someLines() {
		r, levels := rowOf(t.layout, line), parts
		if t.column < len(r.cells) && hasTotal(r.cells[t.column]) && kindOfLabel(r.cells[t.column], false) == totalLabel {
			levels = totals
		}
		for j, c := range columns {
			if c.column >= len(r.cells) {
				break
			}
			if d, err := parseAmount(r.cells[c.column], c.mark); err == nil {
				levels[j].amount += weight * math.Abs(d.Float64())
				levels[j].rows += weight
			}
		}
	}
	for j, total := range totals {
		if part := parts[j]; part.amount > 0 && total.amount >= leastShare*part.amount && total.amount*part.rows >= leastSize*part.amount*total.rows {
			return true
		}
	}
	return false
}

// isOneLevelKeptIn is [Total.isOneLevelKept] for the lines of a sample. A filter that keeps few of them may
// keep the other level between the windows, as year = 2020 would, unless it goes by the label.
func (t *Total) isOneLevelKeptIn(text []byte) bool {
	if t.reading == nil {
		return false
	}
	kept, ok := t.keptRows(io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))), false, false)
	return ok && !kept.mixed && (4*kept.count >= bytes.Count(text, []byte{'\n'}) ||
		t.column < len(t.layout.Names) && t.reading.filter.Separates(t.layout.Names[t.column], string(t.row.cells[t.column])))
}
