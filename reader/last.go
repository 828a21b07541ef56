package reader

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/reader/internal/detect"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// No range knows that it is the last, so whoever cuts an input sees to its end: it leaves
// out the rows of Options.SkipLast, and refuses a row of totals.

// skipLast returns how many rows to leave out, and whether to look for a total in the one then last.
func (in *input) skipLast() (rows int, check bool) {
	skip := in.options.SkipLast
	return *cmp.Or(skip, new(0)), (in.reading.HasTotals() || in.reading.IsJSONLines()) && (skip == nil || *skip > 0)
}

func (in *input) End(checkLast bool) (end int64, err error) {
	if end = in.Size; in.Streamed {
		return end, nil
	}
	skip, check := in.skipLast()
	if skip > 0 {
		err = in.searchTail(in.Size, func(offset int64, tail []byte) bool {
			start, ok := in.reading.LastRows(tail, skip)
			end = offset + int64(start)
			return ok
		})
	}
	if err != nil || !check || !checkLast {
		return end, err
	}
	if in.reading.IsJSONLines() {
		return end, in.checkLastRecord(end)
	}
	return end, in.checkTotals(end)
}

// checkLastRecord refuses mapped JSON lines whose last record before end is a total.
// That is too rare to be worth a request for the end of each object.
func (in *input) checkLastRecord(end int64) error {
	start := max(end-mostSkipped, 0)
	tail, _ := in.Head()
	switch {
	case end <= int64(len(tail)):
		tail = tail[start:end]
	case in.Remote():
		return nil
	default:
		tail = make([]byte, end-start)
		if _, err := in.ReadAt(tail, start); err != nil {
			return err
		}
	}
	skipped, _ := in.skipLast()
	at, refusal := in.reading.TotalRecord(tail, skipped)
	if refusal == nil {
		return nil
	}
	offset := start + int64(at)
	line, err := in.Input.Range(offset, offset).Line(offset)
	return cmp.Or[error](err, &fault.RowError{File: in.Name, Line: line, Offset: offset, Cause: refusal.Error()})
}

// checkingLastRecord does the same for a stream, as it is cut.
func (in *input) checkingLastRecord(ranges iter.Seq2[*ingest.Range, error], ends *streamEnds, goesOn bool) iter.Seq2[*ingest.Range, error] {
	return func(yield func(*ingest.Range, error) bool) {
		tail, total := ends.above, ends.lastRecord
		skipped, _ := in.skipLast()
		for r, err := range ranges {
			if err == nil {
				err = r.Map(func(text []byte) error {
					text = text[:min(int64(len(text)), r.End-r.Start)]
					tail = append(tail, text[max(len(text)-mostSkipped, 0):]...)
					tail, total = slices.Delete(tail, 0, max(len(tail)-mostSkipped, 0)), nil
					at, refusal := in.reading.TotalRecord(tail, skipped)
					if refusal == nil {
						return nil
					}
					offset := r.Start + int64(len(text)-len(tail)+at)
					line, err := r.Line(max(offset, r.Start))
					total = &fault.RowError{File: in.Name, Line: line, Offset: offset, Cause: refusal.Error()}
					return err
				})
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
		if ends.above, ends.lastRecord = tail, total; total != nil && !goesOn {
			yield(nil, total)
		}
	}
}

// checkTotals refuses a mapped input whose rows before end have a total among them.
func (in *input) checkTotals(end int64) error {
	first := min(in.firstRecord(), end)
	ends := tableEnds{input: in, rows: in, first: first, end: end, summed: first + detect.MaxSummed, searched: first + mostSearched}
	head, _ := in.Head()
	if first < int64(len(head)) {
		ends.top = in.reading.FirstTotal(head[first:min(end, int64(len(head)))])
	}
	switch {
	case end <= int64(len(head)):
		ends.rows = bytes.NewReader(head)
	case !in.Remote():
	case end > ends.summed || in.memory > 0 && end > budget.Budget(in.memory).LargestCopy():
		ends.summed, ends.searched = 0, 0
	default:
		text := make([]byte, end) // in one request, and not hundreds
		if _, err := in.ReadAt(text, 0); err != nil {
			return err
		}
		ends.rows = bytes.NewReader(text)
	}
	var last []byte
	err := in.searchTail(end, func(start int64, tail []byte) (decided bool) {
		ends.tail, last = start, tail
		ends.bottom, decided = in.reading.LastTotals(tail)
		return decided
	})
	if err == nil && end < in.Size && end <= ends.summed {
		skipped := make([]byte, min(in.Size-end, mostSkipped))
		_, err = in.ReadAt(skipped, end)
		ends.skipped = in.reading.SkippedTotals(skipped)
	}
	if err == nil && end > ends.summed {
		ends.sample, err = in.readSample(first, end, last)
	}
	if err != nil {
		return err
	}
	return ends.check(func(offset int64) (int64, error) { return in.Input.Range(offset, offset).Line(offset) })
}

// mostSkipped is how much of what --skip-last leaves out is searched for a total.
const mostSkipped = 4 << 10

// mostSearched is how much of a table too large to add up is searched for subtotals.
const mostSearched = detect.MaxSummed / 16

// tableEnds are the rows at the ends of a table that may be totals.
type tableEnds struct {
	*input
	rows       io.ReaderAt
	first, end int64 // of the rows
	summed     int64 // how far they may be added up
	searched   int64 // how far they are searched for subtotals if they go past that, beyond the head
	tail       int64 // what the offsets of bottom count from

	top             *detect.Total
	bottom, skipped []*detect.Total
	sample          detect.Windows // if the rows go past summed
}

// check refuses the first of them that the other rows bear out, and then looks for a total between the ends.
func (e *tableEnds) check(lineOf func(offset int64) (int64, error)) error {
	skipped, _ := e.skipLast()
	refuseAt := func(offset int64, refusal, err error) error {
		if err != nil || refusal == nil {
			return err
		}
		line, err := lineOf(offset)
		return cmp.Or[error](err, &fault.RowError{File: e.Name, Line: line, Offset: offset, Cause: refusal.Error()})
	}
	refuse := func(total *detect.Total, offset, from, to int64) error {
		if to > e.summed && total.NeedsSums() {
			return nil
		}
		refusal, err := total.Check(io.NewSectionReader(e.rows, from, to-from), io.NewSectionReader(e.rows, e.first, e.end-e.first), to <= e.summed, skipped)
		return refuseAt(offset, refusal, err)
	}
	for _, total := range e.bottom {
		offset := e.tail + int64(total.Offset)
		if err := refuse(total, offset, e.first, offset); err != nil {
			return err
		}
	}
	for _, total := range e.skipped {
		if err := refuse(total, e.end, e.first, e.end); err != nil {
			return err
		}
	}
	if e.top != nil {
		if err := refuse(e.top, e.first, e.first+int64(e.top.End), e.end); err != nil {
			return err
		}
	}
	rows, end, complete := e.rows, e.end, e.end <= e.summed
	if head, _ := e.Head(); !complete && e.searched <= int64(len(head)) {
		rows, end = bytes.NewReader(head), min(end, int64(len(head)))
	} else if !complete {
		end = min(end, e.searched)
	}
	offset, refusal, err := e.reading.InnerTotal(io.NewSectionReader(rows, e.first, max(end-e.first, 0)), e.sample)
	return refuseAt(e.first+offset, refusal, err)
}

// searchTail gives found more and more of the records before end, until it is content.
func (in *input) searchTail(end int64, found func(offset int64, tail []byte) bool) (err error) {
	first := min(in.firstRecord(), end)
	if head, whole := in.Head(); whole && end <= int64(len(head)) {
		found(first, head[first:end])
		return nil
	}
	for size := int64(4 << 10); size <= 2*batch.MaxRecord; size *= 8 {
		offset := first
		if end-size > first {
			if offset, err = in.Align(end - size); err != nil {
				return err
			}
		}
		if memory := budget.Budget(in.memory); memory > 0 && end-offset > memory.LargestCopy() {
			return &budget.Error{Budget: memory}
		}
		tail := make([]byte, max(end-offset, 0))
		if _, err := in.ReadAt(tail, offset); err != nil || found(offset, tail) || offset == first {
			return err
		}
	}
	return nil
}

// checkingLastRows does for a stream, as it is cut, what End does for a mapped input.
func (in *input) checkingLastRows(c ingest.Cut) iter.Seq2[*ingest.Range, error] {
	skip, check := in.skipLast()
	ends := cmp.Or(in.pipeEnds, new(streamEnds))
	if ends.input = in; ends.lines == nil {
		ends.lines = map[int64]int64{}
	}
	if skip > 0 {
		whole := c.Whole
		c.Last = func(text []byte) int {
			start, _ := in.reading.LastRows(text, skip)
			ends.skipped = in.reading.SkippedTotals(text[start:min(len(text), start+mostSkipped)])
			return start
		}
		c.Whole = func(block []byte) int { // so many rows stay behind, in case they are the last
			if whole != nil {
				block = block[:whole(block)]
			}
			start, _ := in.reading.LastRows(block, skip)
			return start
		}
	}
	goesOn := in.Growing() && !in.HeldBack()
	if !check || goesOn && in.pipeEnds == nil {
		return in.Input.Ranges(c)
	}
	if in.reading.IsJSONLines() {
		return in.checkingLastRecord(in.Input.Ranges(c), ends, goesOn)
	}
	return func(yield func(*ingest.Range, error) bool) {
		for r, err := range in.Input.Ranges(c) {
			if err == nil {
				err = r.Map(func(text []byte) error { return ends.add(r, text) })
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
		if ends.rows == nil || goesOn {
			return
		}
		if record, line := in.EndOfPipe(); skip == 0 && len(record) > 0 {
			ends.addLast(record, line)
		}
		if ends.sample = nil; ends.end > ends.summed {
			ends.sample = ends.windows.sample()
		}
		if err := ends.check(ends.lineOf); err != nil {
			yield(nil, err)
		}
	}
}

// streamEnds keep what it takes to judge the ends of a stream, which cannot be read again.
type streamEnds struct {
	tableEnds
	kept  [][]byte        // the first rows, as far as they may be summed
	above []byte          // the last rows so far
	lines map[int64]int64 // of the rows in question, by offset

	windows    streamSample
	lastRecord error // of JSON lines, if that is a total
}

func (e *streamEnds) add(r *ingest.Range, text []byte) (err error) {
	rows := text[:min(int64(len(text)), r.End-r.Start)]
	noteLine := func(offset int64) {
		if err == nil {
			e.lines[offset], err = r.Line(offset)
		}
	}
	switch {
	case e.rows == nil:
		room := int64(detect.MaxSummed)
		if e.LikelySize(r) > 2*room { // copying would only hold up the unpacking
			room = mostSearched
		}
		if e.memory > 0 {
			room = min(room, budget.Budget(e.memory).LargestCopy())
		}
		if e.rows, e.first, e.summed = e, r.Start, r.Start+room; r.Start != e.firstRecord() {
			e.summed = 0
		}
		if e.top = e.reading.FirstTotal(rows); e.top != nil {
			noteLine(r.Start)
		}
		e.kept = [][]byte{bytes.Clone(rows[:min(int64(len(rows)), room)])}
	case r.Start < e.summed:
		e.kept = append(e.kept, bytes.Clone(rows[:min(int64(len(rows)), e.summed-r.Start)]))
	}
	e.searched = min(e.summed, e.first+mostSearched)
	if e.end = r.Start + int64(len(rows)); e.end <= e.summed && e.options.SkipLast != nil {
		noteLine(e.end)
	}
	if totals, decided := e.reading.LastTotals(text); decided {
		e.bottom, e.tail = slices.DeleteFunc(totals, func(t *detect.Total) bool { return e.end > e.summed && t.NeedsSums() }), r.Start
		for _, total := range e.bottom {
			noteLine(r.Start + int64(total.Offset))
		}
	}
	e.above = append(e.above[:0], text[bytes.LastIndexByte(text[:max(len(text)-mostSkipped, 0)], '\n')+1:]...)
	return cmp.Or(err, e.windows.add(r.Start-e.first, rows, func(at int) (int64, error) { return r.Line(r.Start + int64(at)) }))
}

// addLast adds a last row that is in no range, as it has no newline.
func (e *streamEnds) addLast(record []byte, line int64) {
	text, start := slices.Concat(e.above, record), e.end-int64(len(e.above))
	_ = e.windows.add(e.end-e.first, record, func(int) (int64, error) { return line, nil }) // only finding a line can fail
	if e.end += int64(len(record)); e.end <= e.summed {
		e.kept = append(e.kept, record)
	}
	if totals, decided := e.reading.LastTotals(text); decided {
		e.bottom, e.tail = totals, start
		for _, total := range totals {
			e.lines[start+int64(total.Offset)] = line - int64(bytes.Count(e.above[min(total.Offset, len(e.above)):], []byte{'\n'}))
		}
	}
}

// lineOf returns the line of a row that was noted, or is in the head or the rows that were kept.
func (e *streamEnds) lineOf(offset int64) (int64, error) {
	if line, ok := e.lines[offset]; ok {
		return line, nil
	}
	if line, ok := e.windows.lineOf(offset - e.first); ok {
		return line, nil
	}
	head, _ := e.Head()
	above := bytes.Clone(head[:min(offset, int64(len(head)))])
	rest, err := io.ReadAll(io.NewSectionReader(e, int64(len(above)), offset-int64(len(above))))
	return int64(1 + bytes.Count(append(above, rest...), []byte{'\n'})), err
}

// ReadAt reads the rows that were kept.
func (e *streamEnds) ReadAt(p []byte, offset int64) (n int, err error) {
	offset -= e.first
	for _, rows := range e.kept {
		if offset < int64(len(rows)) {
			n += copy(p[n:], rows[offset:])
		}
		if offset = max(offset-int64(len(rows)), 0); n == len(p) {
			return n, nil
		}
	}
	return n, io.EOF
}
