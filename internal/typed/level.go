package typed

import "strings"

// A Level is how severe a log's record is. Levels compare as integers do.
type Level uint8

// The levels, from least to most severe. Zero is no level.
const (
	Trace Level = iota + 1
	Debug
	Info
	Notice
	Warn
	Error
	Fatal
)

var levelWords = [...]string{"", "trace", "debug", "info", "notice", "warn", "error", "fatal"}

// String returns the level's usual word, in lower case.
func (l Level) String() string { return levelWords[l] }

// Spellings lists the whole words that logs commonly have for the level, in each letter case.
func (l Level) Spellings() (all []string) {
	others := map[Level][]string{Warn: {"warning"}, Error: {"severe"}, Fatal: {"critical", "panic"}}
	for _, word := range append(others[l], l.String()) {
		if word != "" {
			all = append(all, word, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:])
		}
	}
	return all
}

// ParseLevel reads a level as logging libraries spell it, in any case.
// Single letters are left out, since they are as likely to be grades.
func ParseLevel(text []byte) (Level, bool) {
	var lower [len("informational")]byte
	if len(text) < len("err") || len(text) > len(lower) {
		return 0, false
	}
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	switch string(lower[:len(text)]) {
	case "trace", "trc", "trce", "trac", "verbose", "vrb", "silly", "finest", "finer",
		"trace1", "trace2", "trace3", "trace4", "trace5", "trace6", "trace7", "trace8":
		return Trace, true
	case "debug", "dbg", "dbug", "debu", "fine", "debug1", "debug2", "debug3", "debug4", "debug5":
		return Debug, true
	case "info", "inf", "information", "informational", "log":
		return Info, true
	case "notice", "note", "success":
		return Notice, true
	case "warn", "warning", "wrn":
		return Warn, true
	case "error", "err", "eror", "erro", "severe":
		return Error, true
	case "fatal", "ftl", "fata", "critical", "crit", "alert", "emerg", "emergency", "panic", "dpanic":
		return Fatal, true
	}
	return 0, false
}
