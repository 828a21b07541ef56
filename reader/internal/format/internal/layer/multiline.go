package layer

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// Multiline puts lines on the record above them, as a stack trace belongs there: those
// that the format calls continuations, and perhaps all that it refuses. Only _line shows what was added.
type Multiline struct {
	inner   *stage
	wrapper *Wrapper // the inner splitter, if it is one
	isLine  []bool   // by column
	joinAll bool

	firstLines batch.Column
	joined     []batch.Column
	bad        []batch.BadRow
	appended   []batch.BadRow // the lines that went on a record
}

// NewMultiline returns a splitter for the same fields as inner.
func NewMultiline(inner Splitter, fields []field.Field, holdsRecord func(field.Field) bool, joinAll bool) *Multiline {
	m := &Multiline{joinAll: joinAll, inner: newStage(inner, len(fields)), joined: make([]batch.Column, len(fields))}
	m.wrapper, _ = inner.(*Wrapper)
	for _, f := range fields {
		m.isLine = append(m.isLine, holdsRecord(f))
	}
	return m
}

// Split cuts the records that are known to have ended, because another starts.
func (m *Multiline) Split(b *batch.Batch) int {
	all := *b
	all.Limit = len(b.Text)
	rows, used := m.cut(b, m.inner.splitLike(&all))
	if m.inner.Context != b.Context && 0 < used && used < len(b.Text) { // what changed it may come after the cut
		all.Text, all.Limit, all.More = b.Text[:used], used, false
		m.inner.splitLike(&all)
	}
	m.inner.lendTo(b)
	b.Starts, b.Ends = b.Starts[:rows], b.Ends[:rows]
	m.keepFirstLines(b)
	m.attach(b, used)
	for i := range b.Columns {
		c := &b.Columns[i]
		if m.isLine[i] && !c.Found {
			continue
		}
		c.Starts, c.Lens = c.Starts[:rows], c.Lens[:rows]
		if m.isLine[i] && m.wrapper != nil && len(m.appended) > 0 {
			m.joinPayloads(b, i)
		}
	}
	return used
}

// keepFirstLines fills in _line before the rows grow, where the lines of
// other programs may lie between those of a record.
func (m *Multiline) keepFirstLines(b *batch.Batch) {
	for i, isLine := range m.isLine {
		if isLine && m.wrapper != nil && !b.Columns[i].Found {
			WholeRecords(&m.firstLines, b)
			lend(&b.Columns[i], &m.firstLines)
		}
	}
}

// cut returns how many rows to hand on, and where the next batch starts.
func (m *Multiline) cut(b *batch.Batch, used int) (rows, end int) {
	starts := m.inner.Starts
	mayCut := func(row int) bool {
		return m.wrapper == nil || !m.wrapper.list[m.wrapper.kept[row]].interleaved
	}
	first, _ := slices.BinarySearch(starts, uint32(b.Limit))
	for row := first; row < len(starts); row++ {
		if at := lineStart(b.Text, starts[row]); at >= b.Limit && mayCut(row) {
			return row, at
		}
	}
	if !b.More || len(starts) == 0 || slices.ContainsFunc(m.inner.Bad, func(bad batch.BadRow) bool { return bad.Fatal }) {
		return len(starts), used
	}
	for row, start := range slices.Backward(starts) {
		if mayCut(row) {
			return row, lineStart(b.Text, start)
		}
	}
	return 0, 0
}

// IsContinuation says whether a bad row is no fault, but more of the record above.
func IsContinuation(bad batch.BadRow) bool { return bad.Cause == lines.ErrContinuation.Error() }

// attach extends each row over the bad lines below it. NULs may hide a record, so they stay bad.
func (m *Multiline) attach(b *batch.Batch, used int) {
	m.bad, m.appended = m.bad[:0], m.appended[:0]
	row, isOpen := -1, false // nothing goes on a record past a line that is apart from it
	for _, bad := range b.Bad {
		for row+1 < b.Rows() && b.Starts[row+1] < bad.Start {
			row, isOpen = row+1, true
		}
		switch {
		case int(bad.Start) >= used:
		case bad.Fatal, isLeftOut(bad), strings.HasPrefix(bad.Cause, lines.ErrNULs.Error()):
			m.bad = append(m.bad, bad)
		case bad.Apart, !m.joinAll && !IsContinuation(bad):
			m.bad, isOpen = append(m.bad, bad), false
		case !isOpen && IsContinuation(bad): // a banner, or the end of a record that was rotated away
			bad.Cause = lines.ErrOtherLine.Error()
			m.bad = append(m.bad, bad)
		case !isOpen:
			bad.Cause = "the line does not fit the format, and no record is straight above it"
			m.bad = append(m.bad, bad)
		default:
			b.Ends[row], m.appended = max(b.Ends[row], bad.End), append(m.appended, bad)
		}
	}
	b.Bad = m.bad
}

// joinPayloads adds the appended lines to a column of _line, without their envelopes.
func (m *Multiline) joinPayloads(b *batch.Batch, column int) {
	first, joined, appended := &b.Columns[column], &m.joined[column], m.appended
	joined.Resize(b.Rows())
	joined.Rewrite(func(dst []byte, row int) []byte {
		cell, isEnded := bytes.CutSuffix(first.Cell(row), []byte("\n")) // as Docker's log is
		dst = append(dst, cell...)
		for ; len(appended) > 0 && (row+1 == b.Rows() || appended[0].Start < b.Starts[row+1]); appended = appended[1:] {
			line := b.Text[appended[0].Start:appended[0].End]
			if record := m.wrapper.recordAt(appended[0].Start); record >= 0 && !m.wrapper.envelope.KeepsLine {
				line = m.wrapper.payloadOf(record)
			}
			dst = append(append(dst, '\n'), bytes.TrimRight(line, "\r")...)
		}
		if isEnded {
			dst = append(dst, '\n')
		}
		return dst
	})
	joined.Found = true
	lend(first, joined)
}

// ApartRecords marks the bad lines that are records of some other format, or damaged ones,
// so that [Multiline] does not hide them in the record above.
type ApartRecords struct {
	Splitter
	IsRecord func(line []byte) bool
}

// Split cuts as much of a batch as the inner splitter does.
func (a ApartRecords) Split(b *batch.Batch) int {
	used := a.Splitter.Split(b)
	for i := range b.Bad {
		bad := &b.Bad[i]
		bad.Apart = a.IsRecord(bytes.TrimRight(b.Text[bad.Start:bad.End], "\r"))
	}
	return used
}
