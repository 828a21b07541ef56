package app

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/typed"
)

// laterLevels is the fast path's memory of levels that come some words after the time, as in
// " [pool-7] WARN " or " - shop.db - ERROR ". A log has few such texts, once their digits are set aside.
type laterLevels struct {
	words int // how many there were in the latest text
	known map[laterText]laterLevel
}

// A laterText runs from the end of a time to the gap after its level, with zeros for digits and NULs to fill it.
type laterText [7]uint64

type laterLevel struct {
	size  uint32 // to the end of the level
	level typed.Level
}

const (
	laterSize = uint32(8 * len(laterText{}))
	mostLater = 4096
)

// keep has laterSize bytes of ones and then of zeros, so that a load from it masks any first bytes.
var keep = append(bytes.Repeat([]byte{0xff}, int(laterSize)), make([]byte, laterSize)...)

func (t *laterText) load(text []byte, at, size uint32) {
	for i := range uint32(len(t)) {
		t[i] = logtext.ZeroDigits(logtext.Word(text, at+8*i)) & logtext.Word(keep, laterSize-size+8*i)
	}
}

// takeLater is take for such lines. Gaps marks the spaces and control characters of text.
func (f *fastPath) takeLater(text []byte, gaps logtext.Bitmap, starts []uint32, headers []header) int {
	var key laterText
	for row, start := range starts {
		if !f.fits(text, start) {
			return row
		}
		at := start + f.time.end
		key.load(text, at, min(gaps.AfterWords(at, f.later.words)+1, laterSize))
		known, ok := f.later.known[key]
		if !ok {
			return row
		}
		headers[row] = header{f.time, known.level, f.time.end + known.size}
	}
	return len(starts)
}

// learn says whether it could remember the level of a line, which must lie in a padded batch.
func (l *laterLevels) learn(line []byte, h header) bool {
	const mostClosers = len("]:")
	end := int(h.end)
	for end < len(line) && line[end] > ' ' {
		end++
	}
	if end == len(line) || end > int(h.end)+mostClosers || uint32(end)-h.time.end >= laterSize-1 || len(l.known) == mostLater {
		return false
	}
	words := 0
	for at := int(h.time.end) + 1; at <= end; at++ {
		if line[at] <= ' ' && line[at-1] > ' ' {
			words++
		}
		// The value of a digit matters in PostgreSQL's DEBUG1 and Apache's trace1.
		if line[at]-'0' < 10 && (bytes.EqualFold(line[at-5:at], []byte("debug")) || bytes.EqualFold(line[at-5:at], []byte("trace"))) {
			return false
		}
	}
	var key laterText
	key.load(line, h.time.end, uint32(end)+1-h.time.end)
	if l.known == nil {
		l.known = map[laterText]laterLevel{}
	}
	l.known[key], l.words = laterLevel{h.end - h.time.end, h.level}, words
	return true
}
