package format

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/app"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// A record of another format must never vanish in the record above it, as a stack trace does.

var errOwnLevel = errors.New("the line is a record of another format, with a level of its own, among lines that start with a time or a level: " +
	"read each kind by itself, with --format and --skip-bad")

// recognizeRecord finds the format in which a line is a record from its first byte on. The
// lines of a stack trace may have pairs too, but only after an indent or other words.
func recognizeRecord(line []byte) (Layout, bool) {
	word, _, _ := bytes.Cut(line, []byte(" "))
	if len(word) == 0 || word[0] <= ' ' {
		return Layout{}, false
	}
	if line[0] == '<' {
		if fits, _ := Syslog.Judge(line); fits {
			return Layout{Format: Syslog}, true
		}
	}
	l, ok := Recognize(line)
	return l, ok && (l.Format != Logfmt || bytes.IndexByte(word, '=') > 0)
}

// startsRecord says whether a line is a record of any format.
func startsRecord(line []byte) bool {
	if _, ok := recognizeRecord(line); ok {
		return true
	}
	start := app.Judge(line, true)
	return start.HasTime && start.HasLevel && !start.IsQuoted
}

// judgeStranger says what becomes of a line that starts no record of an application's log. One of another
// format is bad if it has a level, and is passed over if it has a time. Anything else is part of a message.
func judgeStranger(line []byte) error {
	const mostFields = 100
	if line[0] != '<' && bytes.IndexByte(line, '=') < 0 && bytes.IndexByte(line, '"') < 0 {
		return lines.ErrContinuation
	}
	l, ok := recognizeRecord(line)
	if !ok {
		return lines.ErrContinuation
	}
	fields, _, _ := l.Fields(line, mostFields)
	has := func(names logtext.Names) bool {
		return slices.ContainsFunc(fields, func(f field.Field) bool { return names.Has(f.Flat()) })
	}
	switch {
	case has(logtext.LevelNames):
		return errOwnLevel
	case has(logtext.TimeNames):
		return lines.ErrOtherLine
	}
	return lines.ErrContinuation
}

func hasOwnLevel(line []byte) bool { return errors.Is(judgeStranger(line), errOwnLevel) }
