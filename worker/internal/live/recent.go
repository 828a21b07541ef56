package live

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash/crc32"
	"regexp"
	"slices"

	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// A recentText is the end of what has been read of a stream, and marks along the rest.
type recentText struct {
	text   []byte
	length int64 // of the whole
	marks  []saved.Mark
	sums   []uint32 // see saved.Tracking.LastLines

	// These are of earlier pipes that this one did not start as. If it
	// starts within one, it meets a mark before its length passes reach.
	endings []*saved.Ending
	earlier map[int][]saved.Mark // by the length of the line
	reach   int64
}

const (
	recentSize = 8 << 10
	endingSize = 1 << 10 // fewer bytes may be alike by chance
)

var indented = regexp.MustCompile(`\n[ \t]`)

// mayRecur says whether some lines may be written again as they are, as a stack trace is.
func mayRecur(lines []byte) bool { return indented.Match(lines) && !ledger.TimeOfDay.Match(lines) }

// markStep is the distance between the marks of a text of some length.
func markStep(length int64) int64 { return max(length/64, endingSize/4) }

const overlapAdvice = ", so some lines would be counted twice: name the files, or pipe each line only once"

var (
	errOverlap = errors.New("repeats the last lines of an earlier pipe, but not its first" + overlapAdvice)
	errInside  = errors.New("repeats lines from the middle of an earlier pipe" + overlapAdvice)
)

// avoid has add fail if the text repeats a part of one of some pipes.
func (r *recentText) avoid(pipes []*ledger.Entry) {
	r.earlier = map[int][]saved.Mark{}
	for _, e := range pipes {
		if e.Ending == nil {
			continue
		}
		r.endings, r.reach = append(r.endings, e.Ending), max(r.reach, 2*markStep(e.Counted.Length)+recentSize)
		for _, mark := range e.Marks {
			r.earlier[mark.LineLength] = append(r.earlier[mark.LineLength], mark)
		}
	}
}

// add takes in the next whole lines.
func (r *recentText) add(lines []byte) error {
	if err := r.checkNew(lines); err != nil {
		return err
	}
	r.mark(lines)
	r.sums = ledger.AppendLineSums(r.sums, lines)
	r.text, r.length = r.with(lines, recentSize), r.length+int64(len(lines))
	return nil
}

func (r *recentText) checkNew(lines []byte) (err error) {
	for start, end := 0, 0; len(r.endings) > 0 && start < len(lines); start = end {
		if end = start + bytes.IndexByte(lines[start:], '\n') + 1; end == start {
			break
		}
		line := lines[start:end]
		for _, ending := range r.endings {
			if len(line) == ending.LineLength && crc32.ChecksumIEEE(line) == ending.LineSum && r.endsAs(lines[:end], ending) {
				return errOverlap
			}
		}
		if err != nil || r.length+int64(start) > r.reach {
			continue
		}
		sum := crc32.ChecksumIEEE(line)
		for _, mark := range r.earlier[len(line)] {
			// Texts that are alike at the same place may only share a banner.
			if sum == mark.LineSum && mark.At != r.length+int64(end) && r.endsAs(lines[:end], &mark.Ending) {
				err = errInside
			}
		}
	}
	return err
}

func (r *recentText) endsAs(lines []byte, ending *saved.Ending) bool {
	return bytes.Equal(digest(r.with(lines, endingSize)), ending.Digest)
}

// mark marks the next lines, and drops each mark whose neighbours are now within a step of each other.
func (r *recentText) mark(lines []byte) {
	step, last := markStep(r.length+int64(len(lines))), int64(0)
	if len(r.marks) > 0 {
		last = r.marks[len(r.marks)-1].At
	}
	const mostTries = 16 // in a row, to get past lines that may recur
	for end, tries := max(last+step-r.length, 0), 0; end < int64(len(lines)); {
		rest := bytes.IndexByte(lines[end:], '\n')
		if rest < 0 {
			break
		}
		end += int64(rest) + 1
		ending := r.endingWith(lines[:end])
		if ending != nil {
			r.marks = append(r.marks, saved.Mark{At: r.length + end, Ending: *ending})
		}
		if tries++; ending != nil || tries == mostTries {
			end, tries = end+step, 0
		} else {
			end += endingSize / 2
		}
	}
	for i := len(r.marks) - 2; i > 0; i-- {
		if r.marks[i+1].At-r.marks[i-1].At <= step {
			r.marks = slices.Delete(r.marks, i, i+1)
		}
	}
}

// with returns up to so many bytes from the end of the text, once some lines have been added.
func (r *recentText) with(lines []byte, most int) []byte {
	kept := min(max(most-len(lines), 0), len(r.text))
	return slices.Concat(r.text[len(r.text)-kept:], lines[max(len(lines)-most, 0):])
}

// endingWith returns the text's ending once some lines have been added, or nil if that cannot tell it from another.
func (r *recentText) endingWith(lines []byte) *saved.Ending {
	text := r.with(lines, recentSize)
	if len(text) < endingSize || mayRecur(text[len(text)-endingSize:]) {
		return nil
	}
	line := ledger.LastLines(text, 1)
	return &saved.Ending{LineLength: len(line), LineSum: crc32.ChecksumIEEE(line), Digest: digest(text[len(text)-endingSize:])}
}

func digest(text []byte) []byte {
	sum := sha256.Sum256(text)
	return sum[:16]
}
