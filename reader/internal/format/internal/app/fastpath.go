package app

import (
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// A fastPath reads lines that start with a time and then a level. It learns from
// the general parser: the shape of the latest time, and the text of each level that has followed one.
// A line then costs five comparisons of words.
type fastPath struct {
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

func (f *fastPath) slot(text uint64) *knownLevel {
	return &f.levels[text<<(64-8*shortestLevel)*(0x9e3779b97f4a7c15*(2*f.seeds+1))>>56]
}

// fits says whether a line starts with a time of the latest shape.
func (f *fastPath) fits(text []byte, start uint32) bool {
	var misfits uint64
	for i := range f.shapes {
		misfits |= f.shapes[i].Misfits(logtext.Word(text, start+f.offsets[i]))
	}
	return misfits == 0
}

// take fills in the headers of the first lines, for as long as they are usual, and returns how many.
func (f *fastPath) take(text []byte, starts []uint32, headers []header) int {
	headers = headers[:len(starts)]
	for row, start := range starts {
		if !f.fits(text, start) {
			return row
		}
		first, second := logtext.Word(text, start+f.time.end), logtext.Word(text, start+f.time.end+8)
		known := f.slot(first)
		if (first&known.mask[0]^known.text[0])|(second&known.mask[1]^known.text[1]) != 0 || known.level == 0 {
			return row
		}
		h := &headers[row]
		h.time, h.level, h.end = f.time, known.level, f.time.end+known.size
	}
	return len(starts)
}

// learn remembers a header, if neither the values of its digits nor the rest of its line had a say in it.
func (f *fastPath) learn(line []byte, h header) {
	t := h.time
	if h.end <= t.end || t.end < 8 || t.end > 8*uint32(len(f.shapes)) || int(h.end) == len(line) ||
		t.start > 1 || t.respell || t.kind > plainDate || !token.IsDigit(line[t.start]) && line[t.end] != ']' {
		return
	}
	w := h.levelWord(line)
	isFirst := nextWord(line, int(t.end)).end == w.end
	isSettled := w.isCapitals() || w.next() != ' ' && w.isClosed() || isFirst && w.before() != '[' && line[w.start] >= 'a'
	needsSource := string(w.text()) == "fail" || w.isMySQLSystem() || w.endsPM2Label() || isFirst && w.end-w.start == 1 && (w.next() == ' ' || w.next() == '/')
	switch {
	case !isSettled || w.mayBeLogger() || needsSource:
		return
	case isFirst && f.learnFirst(line, h):
		f.isLater = false
	case f.later.learn(line, h):
		f.isLater = true
	default:
		return
	}
	if f.time == t && f.fits(line, 0) {
		return
	}
	shape := string(appendAsZeros(nil, line[:t.end]))
	for i := range f.shapes {
		f.offsets[i] = min(8*uint32(i), t.end-8)
		f.shapes[i] = logtext.NewShape(shape[f.offsets[i]:][:8])
	}
	f.time = t
}

// learnFirst says whether it could remember a level that comes straight after its time.
func (f *fastPath) learnFirst(line []byte, h header) bool {
	text := line[h.time.end:min(max(int(h.end)+1, int(h.time.end)+shortestLevel), len(line))]
	if len(text) < shortestLevel || len(text) > 16 {
		return false
	}
	known := knownLevel{size: h.end - h.time.end, level: h.level}
	for i, c := range text {
		known.text[i/8] |= uint64(c) << (i % 8 * 8)
		known.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	if old := f.slot(known.text[0]); old.level != 0 && *old != known && f.seeds < mostSeeds {
		f.levels, f.seeds = [256]knownLevel{}, f.seeds+1
	}
	*f.slot(known.text[0]) = known
	return true
}
