package app

import (
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// usual is the fast path, for lines that start with a time and then a level. It learns from
// the general parser: the shape of the latest time, and the text of each level that has followed one.
// A line then costs five comparisons of words.
type usual struct {
	time    stamp
	shapes  [4]logtext.Shape // of the line up to the end of its time; the last ones overlap
	offsets [4]uint32
	levels  [256]knownLevel
	seeds   uint64 // how often two levels have had one slot, and all were given others

	later   laterLevels
	isLater bool // the latest level was not the first word after its time
}

// A knownLevel is the text from the end of a time to just past its level, such as " [warn]".
type knownLevel struct {
	text, mask [2]uint64
	size       uint32      // to the end of the level
	level      typed.Level // 0 in an empty slot
}

const (
	shortestLevel = len(" INFO ") // so many bytes pick a level's slot
	mostSeeds     = 100           // some levels differ only in later bytes
)

func (u *usual) slot(text uint64) *knownLevel {
	return &u.levels[text<<(64-8*shortestLevel)*(0x9e3779b97f4a7c15*(2*u.seeds+1))>>56]
}

// fits says whether a line starts with a time of the latest shape.
func (u *usual) fits(text []byte, start uint32) bool {
	var misfits uint64
	for i := range u.shapes {
		misfits |= u.shapes[i].Misfits(logtext.Word(text, start+u.offsets[i]))
	}
	return misfits == 0
}

// take fills in the headers of the first lines, for as long as they are usual, and returns how many.
func (u *usual) take(text []byte, starts []uint32, headers []header) int {
	headers = headers[:len(starts)]
	for row, start := range starts {
		if !u.fits(text, start) {
			return row
		}
		first, second := logtext.Word(text, start+u.time.end), logtext.Word(text, start+u.time.end+8)
		known := u.slot(first)
		if (first&known.mask[0]^known.text[0])|(second&known.mask[1]^known.text[1]) != 0 || known.level == 0 {
			return row
		}
		h := &headers[row]
		h.time, h.level, h.end = u.time, known.level, u.time.end+known.size
	}
	return len(starts)
}

// learn remembers a header, if neither the values of its digits nor the rest of its line had a say in it.
func (u *usual) learn(line []byte, h header) {
	t := h.time
	if h.end <= t.end || t.end < 8 || t.end > 8*uint32(len(u.shapes)) || int(h.end) == len(line) ||
		t.start > 1 || t.respell || t.kind > plainDate || !token.IsDigit(line[t.start]) && line[t.end] != ']' {
		return
	}
	w := word{line, int(h.end), int(h.end)}
	for isWordByte(line[w.start-1]) && w.start > int(t.end) {
		w.start--
	}
	isFirst := nextWord(line, int(t.end)).end == w.end
	isSettled := w.isCapitals() || w.next() != ' ' && w.isClosed() || isFirst && w.before() != '[' && line[w.start] >= 'a'
	switch {
	case !isSettled || w.mayBeLogger():
		return
	case isFirst && u.learnFirst(line, h):
		u.isLater = false
	case u.later.learn(line, h):
		u.isLater = true
	default:
		return
	}
	if u.time == t && u.fits(line, 0) {
		return
	}
	shape := string(appendAsZeros(nil, line[:t.end]))
	for i := range u.shapes {
		u.offsets[i] = min(8*uint32(i), t.end-8)
		u.shapes[i] = logtext.NewShape(shape[u.offsets[i]:][:8])
	}
	u.time = t
}

// learnFirst says whether it could remember a level that comes straight after its time.
func (u *usual) learnFirst(line []byte, h header) bool {
	text := line[h.time.end:min(max(int(h.end)+1, int(h.time.end)+shortestLevel), len(line))]
	if len(text) < shortestLevel || len(text) > 16 {
		return false
	}
	known := knownLevel{size: h.end - h.time.end, level: h.level}
	for i, c := range text {
		known.text[i/8] |= uint64(c) << (i % 8 * 8)
		known.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	if old := u.slot(known.text[0]); old.level != 0 && *old != known && u.seeds < mostSeeds {
		u.levels, u.seeds = [256]knownLevel{}, u.seeds+1
	}
	*u.slot(known.text[0]) = known
	return true
}
