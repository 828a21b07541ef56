package detect

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
)

// InnerTotal looks through the rows of a table for one that is marked as a total, by a label or the lack of
// one, and holds the sum of a run of rows next to it or, if the rows are complete, of all the others.
// If they are only the first rows, the sample stands for the rest.
// It returns that row's offset, and an error that names the flag.
func (r *Reading) InnerTotal(rows *io.SectionReader, sample Windows) (offset int64, refusal, err error) {
	complete := sample == nil
	signs := append(make([]string, 0, mostSigns), "otal", "OTAL")
	if l := &r.Layout; l.IsTable() && len(l.Names) > 1 {
		d := string(l.Delimiter)
		signs = append(signs, "\n"+d, d+d, d+"\n", d+"\r", `""`, "NULL")
	}
	s := subtotalSearch{reading: r, rows: rows}
	subtotals, err := s.find(signs)
	if err != nil {
		return 0, nil, err
	}
	for _, t := range subtotals {
		if refusal = t.judge(findings{isSum: true}, rows, complete, 0); refusal != nil {
			return int64(t.Offset), refusal, nil
		}
	}
	if !complete {
		return r.totalInSample(sample, subtotals)
	}
	if s.largest == nil {
		return 0, nil, nil
	}
	start, end := int64(s.largest.Offset), int64(s.largest.End)
	refusal, err = s.largest.Check(io.MultiReader(io.NewSectionReader(rows, 0, start), io.NewSectionReader(rows, end, rows.Size()-end)), rows, true, 0)
	return start, refusal, err
}

const mostSigns = 8

type subtotalSearch struct {
	reading *Reading
	rows    *io.SectionReader
	series  [mostSigns]series
	largest *Total // of the marked rows, and so the one that may be a grand total
	err     error
}

// find returns, for each sign that marks subtotals, the first row of its best streak.
func (s *subtotalSearch) find(signs []string) (subtotals []*Total, err error) {
	err = findSigns(s.rows, signs, func(sign int, at int64) bool { return s.err == nil && s.try(&s.series[sign], at) })
	for _, series := range s.series {
		if t := series.best.first; t != nil && series.best.odds >= series.leastOdds() {
			subtotals = append(subtotals, t)
		}
	}
	return subtotals, cmp.Or(err, s.err)
}

// A series is the rows that have one sign of a total.
type series struct {
	next         int64 // where the row after the last of them starts
	ordinary     int   // how many were not marked, or held no sum
	misses       int   // how many were marked, and held no sum
	latest, best streak
}

// A streak is marked rows that held sums, one after another.
type streak struct {
	first *Total
	odds  float64 // against chance
}

// leastOdds is what the best streak must reach. Each miss was another chance, and a sign that the mark is a key like any other.
func (s *series) leastOdds() float64 {
	least := math.Pow(float64(s.misses+1), 3)
	if s.best.first.label == noLabel {
		return least * shortOdds
	}
	return least
}

// try weighs the row that has a sign at an offset, and says whether later rows with that sign are worth trying.
// They are not once it has proved common in ordinary rows, or has left no doubt.
func (s *subtotalSearch) try(series *series, at int64) bool {
	const firstOrdinary, bytesPerOrdinary, certain = 12, 64 << 10, 1e12
	if at < series.next {
		return true
	}
	t := s.rowAt(at)
	if series.next = int64(t.End); s.err != nil {
		return false
	}
	var odds float64
	if slices.ContainsFunc(t.row.cells, isAmount) {
		if t.isMarked() && (s.largest == nil || t.magnitude() > s.largest.magnitude()) {
			s.largest = t
		}
		if t.markBlank(); t.isMarked() {
			odds = max(t.oddsOfRun(s.linesAbove(int64(t.Offset))), t.oddsOfRun(s.linesBelow(series.next)))
			if odds < 1 {
				series.misses++
			}
		}
	}
	if odds < 1 {
		series.latest, series.ordinary = streak{}, series.ordinary+1
		return series.ordinary < firstOrdinary+int(at/bytesPerOrdinary)
	}
	series.latest = streak{cmp.Or(series.latest.first, t), max(series.latest.odds, 1) * odds}
	if series.latest.odds > series.best.odds {
		series.best = series.latest
	}
	return series.best.odds < certain
}

// isMarked says whether a label, or the lack of one, marks the row as a total.
func (t *Total) isMarked() bool { return t.label != dataLabel && t.column >= 0 }

// rowAt returns the line that has an offset.
func (s *subtotalSearch) rowAt(at int64) *Total {
	var line []byte
	for line = range s.linesAbove(at + 1) {
		break
	}
	start := at + 1 - int64(len(line))
	for line = range s.linesBelow(start) {
		break
	}
	t := s.reading.totalAt(line, 0, len(line), innerRow)
	t.Offset, t.End = int(start), int(min(start+int64(len(line))+1, s.rows.Size()))
	return t
}

// linesAbove yields the lines before an offset, the nearest first.
func (s *subtotalSearch) linesAbove(end int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var block []byte
		for size := int64(256); end > 0; size = min(4*size, 1<<20) {
			size = min(size, end)
			end, block = end-size, append(make([]byte, size, int(size)+len(block)), block...)
			if _, err := s.rows.ReadAt(block[:size], end); err != nil && err != io.EOF {
				s.err = err
				return
			}
			for len(block) > 0 {
				start := bytes.LastIndexByte(block[:len(block)-1], '\n') + 1
				if start == 0 && end > 0 {
					break
				}
				if !yield(block[start:]) {
					return
				}
				block = block[:start]
			}
		}
	}
}

// linesBelow yields the lines from an offset on, less their newlines.
func (s *subtotalSearch) linesBelow(start int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		lines := bufio.NewReaderSize(io.NewSectionReader(s.rows, start, min(s.rows.Size()-start, batch.MaxRecord)), 512)
		for {
			line, err := lines.ReadBytes('\n')
			if err != nil && err != io.EOF {
				s.err = err
			}
			if len(line) == 0 || !yield(bytes.TrimSuffix(line, []byte{'\n'})) || err != nil {
				return
			}
		}
	}
}

// markBlank takes a row that has some labels and lacks another, as East,,35 does, for one with no label.
func (t *Total) markBlank() {
	for i, cell := range t.row.cells[:min(len(t.row.cells), len(t.layout.Names))] {
		if t.label == dataLabel && isBlank(cell) && t.isLabelColumn(i) {
			t.column, t.label = i, noLabel
		}
	}
}

// magnitude is the size of the row's numbers together.
func (t *Total) magnitude() (size float64) {
	for _, c := range t.newSums().columns {
		size += math.Abs(c.total.Float64())
	}
	return size
}

// oddsOfRun returns the odds that a marked row is the sum of the first of some lines. That run ends where a
// group of rows does: at a change in a label that they shared, a line with no number, the next marked row, or
// the end of the table. Under a label such as East Total it may end anywhere, at shorter odds.
func (t *Total) oddsOfRun(lines iter.Seq[[]byte]) (best float64) {
	sums, label := t.newSums(), t.row.cells[t.column]
	endsAnywhere := t.label != noLabel && kindOfLabel(label, true) == totalLabel
	var shared [][]byte // by column, the labels that all the run has
	weigh := func(endsGroup bool) {
		odds, matches := sums.asSum(false)
		switch {
		case endsGroup && t.column < len(shared) && namesGroup(label, shared[t.column]) && sums.anyEqual():
			best = math.Inf(1)
		case matches == 0, t.label == noLabel && 2*matches < sums.width:
		case endsGroup:
			best = max(best, odds, 1)
		default:
			best = max(best, odds/float64(shortOdds*sums.rows))
		}
	}
	for line := range lines {
		r := rowOf(t.layout, line)
		hasAmount := slices.ContainsFunc(r.cells, isAmount)
		if hasAmount && len(r.cells) > t.column && t.isLike(r) {
			break
		}
		differs := func(i int) bool {
			return len(shared[i]) > 0 && (i >= len(r.cells) || !bytes.Equal(shared[i], r.cells[i]))
		}
		endsGroup := !hasAmount
		for i := range shared {
			endsGroup = endsGroup || differs(i)
		}
		if endsGroup || endsAnywhere {
			weigh(endsGroup)
		}
		for i := range shared {
			if differs(i) {
				shared[i] = nil
			}
		}
		if shared == nil && hasAmount {
			shared = make([][]byte, len(r.cells))
			for i, cell := range r.cells {
				if t.isLabelColumn(i) {
					shared[i] = cell
				}
			}
		}
		if sums.add(r, false); !sums.mayReach(endsAnywhere) {
			return best
		}
	}
	weigh(true)
	return best
}

// namesGroup says whether a label has a group's key at one end, as East Total has East.
func namesGroup(label, key []byte) bool {
	space := []byte{' '}
	return len(key) > 0 && (bytes.HasPrefix(label, slices.Concat(key, space)) || bytes.HasSuffix(label, slices.Concat(space, key)))
}
