package app

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/typed"
)

// A word is a name or a number in a line. Dots and dashes within it are part of it, so
// that the logger uvicorn.error and the thread debug-1 are not taken for levels.
type word struct {
	line       []byte
	start, end int
}

func isWordByte(c byte) bool { return logtext.IsNameByte(c) || c >= utf8.RuneSelf }

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func wordEnd(line []byte, at int) int {
	for at < len(line) && isWordByte(line[at]) {
		at++
	}
	return at
}

// nextWord returns the first word from a position on, which is empty at the end of the line.
func nextWord(line []byte, at int) word {
	for at < len(line) && (!isWordByte(line[at]) || line[at] == '-' || line[at] == '.') {
		at++
	}
	return word{line, at, wordEnd(line, at)}
}

func (w word) text() []byte { return w.line[w.start:w.end] }

// next returns the byte straight after the word, and after returns the first that is no space.
// Both give a newline at the end of the line.
func (w word) next() byte {
	if w.end == len(w.line) {
		return '\n'
	}
	return w.line[w.end]
}

func (w word) after() byte {
	for w.next() == ' ' {
		w.end++
	}
	return w.next()
}

// before returns the last byte before the word that is no space, or a newline.
func (w word) before() byte {
	if head := logtext.TrimSpaces(w.line[:w.start]); len(head) > 0 {
		return head[len(head)-1]
	}
	return '\n'
}

func (w word) isCapitals() bool {
	for _, c := range w.text() {
		if c >= 'a' {
			return false
		}
	}
	return w.start < w.end && isLetter(w.line[w.start])
}

// isClosed says whether punctuation ends the word as a field.
func (w word) isClosed() bool { return strings.IndexByte("])>|:\t-", w.after()) >= 0 }

// isProse says whether the word is letters between single spaces.
func (w word) isProse() bool {
	return w.start > 0 && w.line[w.start-1] == ' ' && w.next() == ' ' && w.end+1 < len(w.line) && isWordByte(w.line[w.end+1]) && w.line[w.end+1] != '-' &&
		!bytes.ContainsFunc(w.text(), func(r rune) bool { return r < 'A' })
}

// startsSentence says whether a word of prose has a capital, and the next one has none.
func (w word) startsSentence() bool { return w.line[w.start] < 'a' && w.line[w.end+1] >= 'a' }

// mayBeLogger says whether the word stands as a logger's name does in "shop - INFO - up".
func (w word) mayBeLogger() bool {
	return w.next() == ' ' && w.before() == '-' && !w.isCapitals()
}

// isLoggerBeforeLevel tells a logger that is named "error" from a level.
func (w word) isLoggerBeforeLevel() bool {
	if !w.mayBeLogger() {
		return false
	}
	next := nextWord(w.line, w.end)
	return string(w.line[w.end:next.start]) == " - " && next.isCapitals() && next.level() != 0 && next.after() == '-'
}

// isAfterName says whether the word is in capitals, and follows a closing bracket.
func (w word) isAfterName() bool { return w.isCapitals() && w.end-w.start > 1 && w.before() == ']' }

// isBeforeCategory says whether the word stands as in .NET's "fail: Shop.Db[0]".
func (w word) isBeforeCategory() bool {
	category, ok := bytes.CutPrefix(w.line[w.end:], []byte(": "))
	category, _, _ = bytes.Cut(category, []byte(" "))
	return ok && bytes.HasSuffix(category, []byte("]")) && bytes.IndexByte(category, '[') > 0
}

// isBeforeSource says whether the name of a component or a file follows a letter, as in Android's
// "E/Tag( 7):", MongoDB's "E  STORAGE  [main]" and TensorFlow's "E core/run.cc:12]".
func (w word) isBeforeSource() bool {
	rest := w.line[w.end:]
	if w.next() == '/' {
		return bytes.Contains(rest, []byte("): "))
	}
	source, rest, _ := bytes.Cut(bytes.TrimLeft(rest, " "), []byte(" "))
	_, isLevel := typed.ParseLevel(source)
	return w.next() == ' ' && !isLevel && (bytes.HasSuffix(source, []byte("]")) && bytes.IndexByte(source, ':') > 0 ||
		len(source) > 0 && !bytes.ContainsFunc(source, unicode.IsLower) && bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte("[")))
}

// endsPHPLabel says whether the word is the last of a label such as "PHP Parse error:".
func (w word) endsPHPLabel() bool {
	return w.next() == ':' && bytes.Contains(w.line[:w.start], []byte(" PHP "))
}

// endsPM2Label says whether the word is the last of "PM2 log:" or "PM2 error:".
func (w word) endsPM2Label() bool {
	return w.next() == ':' && bytes.HasSuffix(w.line[:w.start], []byte(" PM2 "))
}

// isMySQLSystem says whether the word is MySQL's level for starting and stopping. Only the code after it tells it from a logger's name.
func (w word) isMySQLSystem() bool {
	return string(w.text()) == "System" && bytes.HasPrefix(w.line[w.end:], []byte("] [MY-"))
}

func (w word) isValueOfLevel() bool {
	key := bytes.TrimSuffix(w.line[:w.start], []byte(`"`))
	return bytes.HasSuffix(key, []byte("level=")) || bytes.HasSuffix(key, []byte("lvl=")) || bytes.HasSuffix(key, []byte("severity="))
}

// level returns the level that the word spells, or 0.
func (w word) level() typed.Level {
	text := w.text()
	if len(text) == 1 {
		return letterLevel(text[0])
	}
	level, _ := typed.ParseLevel(text)
	switch {
	case w.next() != ':' && len(text) == len("log") && text[0]|0x20 == 'l' && (w.start == 0 || !w.isCapitals()): // PostgreSQL's, but also an ordinary word
		return 0
	case level == typed.Error && w.endsPHPLabel() && bytes.HasSuffix(w.line[:w.start], []byte(" Fatal ")):
		return typed.Fatal
	case w.isMySQLSystem():
		return typed.Info
	case level != 0 || w.next() != ':':
		return level
	case string(text) == "fail" && (w.start == 0 || w.isBeforeCategory()): // .NET
		return typed.Error
	}
	// Monolog writes channel.LEVEL:
	if w.start += bytes.LastIndexByte(text, '.') + 1; w.isCapitals() {
		level, _ = typed.ParseLevel(w.text())
	}
	return level
}

func letterLevel(c byte) typed.Level {
	switch c {
	case 'V':
		return typed.Trace
	case 'D':
		return typed.Debug
	case 'I':
		return typed.Info
	case 'W':
		return typed.Warn
	case 'E':
		return typed.Error
	case 'F', 'C':
		return typed.Fatal
	}
	return 0
}

// standsOut says whether a word that spells a level is written as the record's, and
// not as part of a message. It may be the first after the time, or follow only numbers, or only names in brackets.
func (w word) standsOut(isFirst, afterNumbers, afterContext bool) bool {
	before, text := w.before(), w.text()
	switch {
	case before == '=' || before == '"':
		return w.isValueOfLevel()
	case w.next() == '=' || before == '/' && w.next() != ']':
		return false
	case len(text) == 1:
		return before == '[' && w.next() == ']' || w.next() == '!' && isFirst || afterNumbers && !isFirst && w.next() == ' ' ||
			isFirst && w.isBeforeSource()
	case w.isCapitals(), w.endsPHPLabel(), w.endsPM2Label(), w.next() == ':' && (text[0] < 'a' || bytes.IndexByte(text, '.') >= 0):
		return true
	case w.isClosed():
		return isFirst || strings.IndexByte("[(<|:\t-", before) >= 0 || w.next() == ':' && afterContext
	}
	// A sentence may start with "Note" or "Critical", but hardly with "info".
	usual := w.level().String()
	return isFirst && before != '[' && (logtext.EqualButForCase(text, usual) || logtext.EqualButForCase(text, "warning") || text[0] >= 'a')
}
