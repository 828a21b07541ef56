package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/internal/format/internal/aligned"
	"github.com/rowfold/rowfold/reader/internal/format/internal/app"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logfmt"
	"github.com/rowfold/rowfold/reader/internal/format/internal/syslog"
)

// Recognize returns the layout of the log format that a line proves, if any does.
func Recognize(line []byte) (Layout, bool) {
	for i := range formats {
		if e := &formats[i]; e.recognize != nil {
			if logFormat, ok := e.recognize(line); ok {
				return Layout{Format: e.format, LogFormat: logFormat}, true
			}
		}
	}
	return Layout{}, false
}

// An AppStart tells how a line starts, if it is a record of App.
type AppStart = app.Start

// AppStyle is what sets one application's log apart from the usual.
type AppStyle = app.Style

// JudgeApp says how a line starts or, if it may be prefixed, how it goes on.
func JudgeApp(line []byte, prefixed bool) AppStart { return app.Judge(line, prefixed) }

// IsContinuation says whether a bad row is no fault, but more of the record above.
func IsContinuation(bad batch.BadRow) bool { return layer.IsContinuation(bad) }

// IsRepeat says whether a bad row is no fault, but stands for copies of the record above.
func IsRepeat(bad batch.BadRow) bool { return syslog.IsRepeat(bad) }

// checkAbsent refuses a line that is a record with a field that plain text was taken to lack.
func (l Layout) checkAbsent(line []byte) error {
	const mostFields = 2000
	found, ok := Recognize(line)
	if !ok {
		return nil
	}
	named, _, _ := found.Fields(line, mostFields)
	for _, f := range l.Absent {
		if slices.ContainsFunc(named, func(n field.Field) bool { return n.IsWithin(f) || f.IsWithin(n) }) {
			return lines.FatalError(fmt.Sprintf("the line is a record with the field %s, though the first lines are plain text: "+
				"give --format %s, and --skip-bad to leave out any lines that do not fit", f, found))
		}
	}
	return nil
}

// RecognizeHeader returns the layout of the log format that the first lines of text declare, if they do.
func RecognizeHeader(text []byte) (Layout, bool) {
	for i := range formats {
		if l := (Layout{Format: formats[i].format}).WithHeader(text); l.Declaration != "" {
			return l, true
		}
	}
	return Layout{}, false
}

// NeedsHeader says whether the layout cannot be read without a Declaration.
func (l Layout) NeedsHeader() bool { return l.Format == Columns || l.Format.entry().dialect != nil }

// WithHeader returns l with the Declaration that text starts with, if its format has directives.
func (l Layout) WithHeader(text []byte) Layout {
	if dialect := l.Format.entry().dialect; dialect != nil {
		if header, ok := dialect.Header(text); ok {
			l.Declaration = header
		}
	}
	return l
}

// ProposeColumns reads text as a table aligned with spaces. It says whether the
// rows fit that, and whether they prove it.
func ProposeColumns(text []byte) (l Layout, fits, proves bool) {
	t, fits, proves := aligned.Propose(text)
	return Layout{Format: Columns, Declaration: t.Header, Names: t.Names, LinedUp: t.LinedUp, OpenEnded: t.OpenEnded, Typed: t.Typed}, fits, proves
}

// Unread returns the first values in an access log that come after its format's last variable.
func (l Layout) Unread(text []byte) []byte {
	if len(l.Wrappers) > 0 {
		return l.Inner().Unread(l.Wrappers[0].Unwrap(text))
	}
	if l.Format != Access {
		return nil
	}
	compiled, err := compileLogFormat(l)
	if err != nil {
		return nil
	}
	for line := range lines.Trimmed(text) {
		if rest := compiled.Unread(line); len(rest) > 0 {
			return rest
		}
	}
	return nil
}

// PairsComeFirst says whether the records of some logfmt start with a pair.
func PairsComeFirst(text []byte) bool { return logfmt.PairsComeFirst(text) }

// Flags returns the bare words that lines of logfmt show to be no part of a value.
func Flags(text []byte) []string { return logfmt.Flags(text) }

// ValuedKeys returns, in lower case, the keys that lines of logfmt show to be no flags.
func ValuedKeys(text []byte) []string { return logfmt.ValuedKeys(text) }

// CountValues returns the fewest values that a whole line of an access log has.
func (l Layout) CountValues(text []byte) (fewest int) {
	compiled, err := compileLogFormat(l)
	if err != nil {
		return 0
	}
	for line := range lines.Trimmed(l.Payloads(text[:bytes.LastIndexByte(text, '\n')+1])) {
		if spans, err := compiled.Match(nil, line); err == nil && (fewest == 0 || len(spans) < fewest) {
			fewest = len(spans)
		}
	}
	return fewest
}

// endsInValue says whether a line of an access log stops short, within a value that nothing closes, such as its size.
func (l Layout) endsInValue(line []byte) bool {
	compiled, err := compileLogFormat(l)
	if err != nil {
		return false
	}
	line = bytes.TrimRight(l.Payloads(line), "\r\n")
	spans, err := compiled.Match(nil, line)
	return err == nil && len(spans) < l.Values && len(spans) > 0 && spans[len(spans)-1].End == len(line)
}

// Refuse returns an error if text starts as something that is mistaken for a log.
func Refuse(text []byte) error {
	if bytes.HasPrefix(text, make([]byte, 8)) {
		return lines.ErrNULs
	}
	return jsonl.RefuseDocument(text)
}

// Fields lists the fields of a layout, up to so many, and says whether there are
// more. Where records name their own, they are those of the records in text.
func (l Layout) Fields(text []byte, most int) (fields []field.Field, more bool, err error) {
	if len(l.Wrappers) > 0 {
		return l.wrappedFields(text, most)
	}
	e := l.Format.entry()
	seen := map[string]bool{}
	if e.survey != nil {
		steps := 4 * most // so that deep paths cost no more than many short ones
		var key []byte
		e.survey(text, func(path []field.Step) bool {
			key = key[:0]
			for _, step := range path {
				key = append(binary.AppendUvarint(binary.AppendUvarint(key, uint64(step.Index)), uint64(len(step.Name))), step.Name...)
			}
			if seen[string(key)] {
				return true
			}
			if more = len(fields) == most || steps <= 0; !more {
				steps -= len(path)
				seen[string(key)], fields = true, append(fields, field.Field{Path: slices.Clone(path)})
			}
			return !more
		})
		return fields, more, nil
	}
	l.Names, err = l.ownNames()
	count := make(map[string]int, len(l.Names))
	for _, name := range l.Names {
		count[name]++
	}
	for i, name := range l.Names[:min(len(l.Names), most)] {
		if name == "" || count[name] > 1 || field.IsPosition(name) {
			fields = append(fields, field.Field{Position: i + 1})
		} else {
			fields = append(fields, field.Named(name))
		}
	}
	return fields, len(l.Names) > most, err
}

// wrappedFields lists the inner log's fields, and then the wrapper's.
func (l Layout) wrappedFields(text []byte, most int) (fields []field.Field, more bool, err error) {
	wrapper := l.Wrappers[0]
	fields, more, err = l.Inner().Fields(wrapper.Unwrap(text, l.Choices[wrapper]...), most)
	for _, name := range wrapper.entry().envelope.Names {
		if !slices.ContainsFunc(fields, func(f field.Field) bool { return f.Flat() == name }) {
			fields = append(fields, field.Named(name))
		}
	}
	return fields, more, err
}
