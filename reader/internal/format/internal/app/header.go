package app

import (
	"bytes"
	"strings"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// A header is the start of a record: its time, its level or both. Places count from the start of the line.
type header struct {
	time  stamp // empty if there is none
	level typed.Level
	end   uint32 // of the later of the two, unless the level is the message's first word
}

// shift moves a header that was found in the end of a line to its place in the whole.
func (h *header) shift(by uint32) {
	if h.end += by; h.time.end > 0 {
		h.time.start, h.time.clock, h.time.end = h.time.start+by, h.time.clock+by, h.time.end+by
	}
}

// A Style is what sets one log apart from the usual.
type Style struct {
	// Untimed says that its records have no times. Elsewhere "Error: boom" starts a
	// stack trace of JavaScript, and so belongs to the record above.
	Untimed bool

	// Timed says that most of them have. Then "error: no such file" is the output of some command, within a message.
	Timed bool

	// Prefixed says that something else comes before the time, such as a thread or the name of a file.
	Prefixed bool

	// NameFirst says that a name in brackets comes before the level, as in "[main] INFO". The name may be "trace" or "alert".
	NameFirst bool

	// LevelBelow says that a record's level and message are on the line below its time, as java.util.logging writes them.
	LevelBelow bool

	// Unlevelled says that most records have no level, as with Go's log package. Then a level with no punctuation is a word of the message.
	Unlevelled bool `json:",omitempty"`

	// TitleCase says that its levels are written as "Info" is, with no punctuation. Then "Error" starts no sentence.
	TitleCase bool `json:",omitempty"`
}

// A parser finds headers. What it remembers only saves work.
type parser struct {
	Style

	date     []byte // the last that was seen, up to its clock
	dateKind dateKind

	kinds map[string]dateKind // by shape
	shape []byte
}

// parse says whether a line starts a record.
func (p *parser) parse(line []byte) (h header, ok bool) {
	if h, ok = p.parseStart(line); (!ok || h.time.end == 0) && (p.Prefixed || startsWithRole(line)) {
		if later, found := p.parsePrefixed(line); found {
			return later, true
		}
	}
	return h, ok
}

// parsePrefixed reads a header that is the first full time near the start of a line, and a level on either side of it.
func (p *parser) parsePrefixed(line []byte) (h header, ok bool) {
	const reach = 100
	if len(line) == 0 || line[0] <= ' ' || line[0] == '{' {
		return h, false
	}
	for w := nextWord(line, 0); w.start < min(len(line), reach); w = nextWord(line, w.end) {
		if h.level == 0 && w.end-w.start > 1 && w.isCapitals() {
			h.level = w.level()
		}
		if !token.IsDigit(line[w.start]) && w.end-w.start != len("Mar") {
			continue
		}
		t, found := p.findTime(line, w.start)
		if !found || t.kind == noDate || t.kind == doubtfulDate || t.kind != epoch && bytes.Count(line[t.clock:t.end], []byte(":")) < 2 {
			continue
		}
		h.time, h.end = t, t.end
		if level := markLevel(line, t); level != 0 {
			h.level, h.end = level, t.end+uint32(len(" #"))
		} else if h.level == 0 {
			h.level, h.end = findLevel(line, int(t.end))
		}
		return h, true
	}
	return header{}, false
}

// levelWord returns the word that a header ends with, which is its level if that follows its time.
func (h *header) levelWord(line []byte) word {
	w := word{line, int(h.end), int(h.end)}
	for w.start > int(h.time.end) && isWordByte(line[w.start-1]) {
		w.start--
	}
	return w
}

// isQuoted says whether a message has started before the time.
func (h *header) isQuoted(line []byte) bool {
	before := line[:h.time.start]
	return bytes.Contains(before, []byte(": ")) || bytes.ContainsAny(before, `"'=`)
}

// startsWithRole says whether a line starts as Redis's do: "7:M 01 Mar 2026 08:00:00.000 # ".
func startsWithRole(line []byte) bool {
	rest := line[logtext.DigitsEnd(line, 0):]
	return len(rest) < len(line) && len(rest) > len(":M ") && rest[0] == ':' &&
		(strings.IndexByte("MSCX", rest[1]) >= 0 && rest[2] == ' ' || bytes.HasPrefix(rest, []byte(":signal-handler ")))
}

// markLevel reads the mark that Redis writes for a level after its time.
func markLevel(line []byte, t stamp) typed.Level {
	rest := line[t.end:]
	if !startsWithRole(line) || len(rest) < len(" # ") || rest[0] != ' ' || rest[2] != ' ' {
		return 0
	}
	return [...]typed.Level{0, typed.Debug, typed.Info, typed.Notice, typed.Warn}[1+strings.IndexByte(".-*#", rest[1])]
}

// parseStart reads a header that starts its line.
func (p *parser) parseStart(line []byte) (h header, ok bool) {
	const mostPadding = len("CRITICAL") - len("INFO")
	indent := 0
	for indent < len(line) && line[indent] == ' ' {
		indent++
	}
	if indent > mostPadding || indent == len(line) {
		return h, false
	}
	at := indent
	if line[at] == '[' || line[at] == '"' {
		at++
	}
	if level := letterLevel(line[0]); level != 0 && logtext.DigitsEnd(line, 1) == len("I0301") {
		h.time, ok = readClock(line, 1, len("I0301 "), klogDate)
		h.time.isKlog = true
		return header{h.time, level, h.time.end}, ok && line[len("I0301")] == ' '
	}
	if level := letterLevel(line[0]); level != 0 && isLongKlogDate(line[1:]) {
		h.time, ok = p.findTime(line, 1)
		h.time.isKlog = true
		return header{h.time, level, h.time.end}, ok
	}
	if h.time, ok = p.findTime(line, at); ok && indent <= 1 {
		h.level, h.end = findLevel(line, int(h.time.end))
		if p.NameFirst && h.level != 0 && !h.levelWord(line).isCapitals() {
			if next := nextWord(line, int(h.end)); next.isAfterName() && next.level() != 0 {
				h.level, h.end = next.level(), uint32(next.end)
			}
		}
		p.leaveProse(line, &h)
		if h.level != 0 || h.time.kind != doubtfulDate {
			return h, true
		}
	}
	w := word{line, at, wordEnd(line, at)}
	if w.start == w.end || line[indent] == '"' || indent > 0 && !w.isCapitals() {
		return header{}, false
	}
	return p.parseLevelFirst(w)
}

// leaveProse gives a word back to the message if it only spells a level. As the first word of
// "Error connecting to db" it still tells the level. In "No ERROR found" it does not.
func (p *parser) leaveProse(line []byte, h *header) {
	if h.level == 0 {
		return
	}
	w := h.levelWord(line)
	switch first := nextWord(line, int(h.time.end)); {
	case w.next() != ' ' || w.end-w.start < 2 || line[w.start-1] != ' ':
	case first.start != w.start:
		if p.Unlevelled && first.isProse() && line[first.start] < 'a' && !first.isCapitals() {
			h.level, h.end = 0, h.time.end
		}
	case w.isProse() && !w.isCapitals() && (p.Unlevelled || !p.TitleCase && w.startsSentence() && h.level >= typed.Warn):
		h.end = h.time.end
	}
}

// parseLevelFirst reads a header that starts with a word.
func (p *parser) parseLevelFirst(w word) (h header, ok bool) {
	line := w.line
	h.level, h.end = w.level(), uint32(w.end)
	if p.Untimed && bytes.HasPrefix(line, []byte("http: ")) { // winston's level for requests
		h.level = typed.Info
	}
	if h.level == 0 && !w.isCapitals() {
		return header{}, false
	}
	if t, isNext := p.findLaterTime(line, w.end); t.end > 0 && (h.level != 0 || isNext && t.kind != noDate) {
		h.time, h.end = t, t.end
		if h.level == 0 || w.end-w.start == 1 { // Ruby writes a letter first, and the word later
			if level, end := findLevel(line, int(t.end)); level != 0 && (h.level == 0 || level == h.level) {
				h.level, h.end = level, end
			}
		}
		return h, true
	}
	switch {
	case h.level == 0:
		return h, false
	case w.end-w.start == 1:
		return h, w.before() == '[' && w.next() == ']'
	case string(w.text()) == "Error" && w.before() != '[':
		return h, p.Untimed && w.next() == ':'
	case p.Timed && !w.isCapitals() && w.before() != '[':
		return h, w.isBeforeCategory()
	}
	return h, w.isCapitals() && w.after() != '=' || w.next() == ':' || w.before() == '[' && w.after() == ']'
}

// findLaterTime finds the time that follows a level. A thread or a logger may come between
// them, but no prose: a time in a message is not the record's.
func (p *parser) findLaterTime(line []byte, at int) (t stamp, isNext bool) {
	const mostBetween = 3
	for between := range mostBetween {
		w := nextWord(line, at)
		if t, ok := p.findTime(line, w.start); ok && (t.kind != doubtfulDate || between == 0 && isLongKlogDate(line[w.start:])) && (between == 0 || t.kind != noDate && t.kind != epoch) {
			return t, between == 0
		}
		switch {
		case w.before() == '[':
			at = logtext.Index(line, w.end, ']')
		case w.start < w.end && w.isClosed() && !bytes.HasPrefix(line[w.end:], []byte(": ")):
			at = w.end
		default:
			return stamp{}, false
		}
	}
	return stamp{}, false
}

// findLevel looks for a level among the words that follow a time, until they turn
// into a message. It returns where the level ends, or else where the search began.
func findLevel(line []byte, from int) (_ typed.Level, end uint32) {
	const (
		reach     = 200 // bytes
		mostWords = 12  // outside brackets
		mostProse = 2   // as a host and a program are
	)
	var depth, words, prose int
	onlyNumbers, onlyContext, isLast := true, true, false
	inParens := false
	inValue := false // within braces, or brackets that hold a quote: a level may follow such context, but is no part of it
	for at := from; at < min(len(line), from+reach); {
		w := nextWord(line, at)
		for _, c := range line[at:w.start] {
			switch {
			case c == '[':
				depth++
			case c == '(' || c == ')':
				inParens = c == '('
			case c == '{':
				depth, inValue = depth+1, true
			case c == ']' || c == '}':
				depth = max(depth-1, 0)
				inValue = inValue && depth > 0
			case c != '"' && c != '\'' || w.isValueOfLevel():
			case depth == 0 || c == '"' && inValue: // a message, or JSON
				return 0, uint32(from)
			default:
				inValue = true
			}
		}
		if level := w.level(); level != 0 && (!inValue || w.isValueOfLevel()) && w.standsOut(at == from, onlyNumbers, onlyContext && depth == 0 && !inParens) && !w.isLoggerBeforeLevel() {
			return level, uint32(w.end)
		}
		at, onlyNumbers = w.end, onlyNumbers && logtext.DigitsEnd(line, w.start) == w.end
		if depth > 0 {
			continue
		}
		onlyContext = onlyContext && (inParens || logtext.DigitsEnd(line, w.start) == w.end)
		if words++; w.isProse() {
			prose++
		}
		isLabel := w.isCapitals() && bytes.HasPrefix(line[at:], []byte(":  ")) // such as PostgreSQL's DETAIL
		if isLast || isLabel || words == mostWords || prose > mostProse {
			break
		}
		isLast = !onlyNumbers && bytes.HasPrefix(line[at:], []byte(": ")) // a message starts here
	}
	return 0, uint32(from)
}

// mayBeInBrackets says whether a header may go on to a closing bracket, given the first byte of its line.
func (h *header) mayBeInBrackets(first byte) bool { return first == '[' || h.time.isKlog }

// messageStart passes over the punctuation that ends a header.
func messageStart(line []byte, h *header) int {
	at := int(h.end)
	if h.mayBeInBrackets(line[0]) && logtext.Index(line[:at], 0, ']') == at {
		if closing := logtext.Index(line, at, ']'); closing < len(line) {
			at = closing
		}
	}
	if w := (word{line, at, at}); w.next() == ' ' && w.after() == ']' { // a padded level
		at = logtext.Index(line, at, ']')
	}
	if at < len(line) && line[at] == '/' && h.level != 0 && at > 1 && line[at-2] == ' ' { // Android's E/Tag
		at++
	}
	for at < len(line) && strings.IndexByte(`:|,;"!)>]`, line[at]) >= 0 {
		at++
	}
	for end := at; ; end++ { // further marks are passed only if they stand alone, so that -5 keeps its sign
		switch {
		case end == len(line):
			return end
		case line[end] == ' ' || line[end] == '\t':
			at = end + 1
		case line[end] != '-' && line[end] != ':' && line[end] != '|' && line[end] != ']':
			return at
		}
	}
}

// A Start tells detection how a line starts. The zero value is a line that starts no record.
type Start struct {
	HasTime, HasLevel bool

	// IsLabelled says that the line starts as "SEVERE: " does.
	IsLabelled bool

	// IsNameFirst says that the level is as in "[main] INFO".
	IsNameFirst bool

	// IsTitleCase says that the level is a bare "Info".
	IsTitleCase bool

	// IsQuoted says that a message has started before the time.
	IsQuoted bool

	// Next is the first byte after the time or level that the line starts with, past any spaces and closing quote.
	Next byte
}

// Judge says how a line starts. A time or a level with nothing after it is more likely a cell than a record.
func Judge(line []byte, prefixed bool) Start {
	p := parser{Style: Style{Untimed: true, Prefixed: prefixed}}
	return p.judge(line)
}

// NewJudge returns a quicker Judge for the many lines of one log, whose records have times.
func NewJudge() func(line []byte) Start { return (&parser{Style: Style{Timed: true}}).judge }

func (p *parser) judge(line []byte) Start {
	h, ok := p.parse(line)
	if !ok || messageStart(line, &h) == len(line) {
		return Start{}
	}
	end := int(h.time.end)
	if first := nextWord(line, 0); first.start != int(h.time.start) && !p.Prefixed || end == 0 {
		end = first.end
	}
	next := word{line, end, end}
	if next.next() == '"' {
		next.end++
	}
	_, msg := readLabel(line)
	return Start{
		HasTime: h.time.end > 0, HasLevel: h.level != 0, Next: next.after(),
		IsLabelled: msg > 0, IsNameFirst: h.levelWord(line).isAfterName(), IsQuoted: h.isQuoted(line),
		IsTitleCase: bytes.HasSuffix(line[:h.end], []byte(" Info")) && line[h.end] == ' ',
	}
}
