package ledger

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/identity"
)

// A pipe may start among the last lines of an earlier one, as when tail is run again.

const mostLastLines = 256

// TimeOfDay matches what makes a line unlikely to be written twice.
var TimeOfDay = regexp.MustCompile(`:\d\d:\d\d`)

func lineSum(line []byte) uint32 { return crc32.ChecksumIEEE(bytes.TrimRight(line, "\r\n")) }

// LastLines returns so many lines from the end of a text, or all if it has fewer.
func LastLines(text []byte, count int) []byte {
	start := len(text)
	for ; count > 0 && start > 0; count-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}

// AppendLineSums returns a pipe's saved.Tracking.LastLines once some lines have been added. It leaves sums as it is.
func AppendLineSums(sums []uint32, lines []byte) []uint32 {
	sums = slices.Clip(sums)
	for line := range bytes.Lines(LastLines(lines, mostLastLines)) {
		sums = append(sums, lineSum(line))
	}
	return sums[max(len(sums)-mostLastLines, 0):]
}

// An overlap is the start of a pipe, as far as it repeats the last lines of an earlier one.
type overlap struct {
	earlier    *Entry
	start, end int // in the pipe: after any header, and after the last line that is repeated
	lines      int
	atEnd      bool // it reaches the end of the earlier pipe
	recurs     bool // that pipe had the first of these lines more than once
}

// overlapWith returns the longest overlap with an earlier pipe that lasts until one of the two ends.
func overlapWith(earlier *Entry, head []byte) (longest overlap) {
	starts := []int{0}
	if earlier.Counted.Start > 0 {
		starts = append(starts, bytes.IndexByte(head, '\n')+1)
	}
	for _, start := range starts {
		first, _, _ := bytes.Cut(head[start:], []byte("\n"))
		sum, places := lineSum(first), 0
		for i := range earlier.LastLines {
			if earlier.LastLines[i] != sum {
				continue
			}
			o, rest := overlap{earlier: earlier, start: start, end: start}, earlier.LastLines[i:]
			for line := range bytes.Lines(head[start:]) {
				if o.lines == len(rest) || lineSum(line) != rest[o.lines] {
					break
				}
				o.lines, o.end = o.lines+1, o.end+len(line)
			}
			if o.atEnd = o.lines == len(rest); (o.atEnd || o.end == len(head)) && o.end > longest.end {
				longest = o
			}
			places++
		}
		longest.recurs = longest.recurs || longest.start == start && places > 1
	}
	return longest
}

// afterOverlap returns the entry for a new pipe, with any overlap taken as counted, or nil if it has nothing else so far.
func (l *Ledger) afterOverlap(name string, head []byte, more bool) (e *Entry, warning string) {
	isShort := len(head) < identity.HeadSize
	if more || !isShort {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	var o overlap
	for _, earlier := range l.EarlierPipes() {
		if found := overlapWith(earlier, head); found.lines > 0 && found.end > o.end {
			o = found
		}
	}
	e, repeated := new(Entry), head[o.start:o.end]
	starts := fmt.Sprintf("%s starts with %s that an earlier pipe had", name, english.Plural(o.lines, "line", ""))
	switch isAll := o.end == len(head); {
	case o.lines == 0, isAll && !isShort: // the rest of it cannot be seen from here
		return e, ""
	case o.recurs || o.lines == 1 && !TimeOfDay.Match(repeated):
		return e, starts + ", perhaps by chance: if not, as many are counted twice"
	case isAll && more:
		return nil, ""
	case isAll:
		e = nil
	default:
		e.Spent, e.LastLines = int64(o.end), AppendLineSums(nil, repeated)
		if o.atEnd && bytes.HasPrefix(head[o.end:], o.earlier.Tail) { // this pipe goes on with its unfinished record
			o.earlier.Tail = nil
		}
	}
	return e, starts + ", left out as counted already"
}
