package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// plainAdvice is what to add to a refusal of an input whose format was guessed, and that may be a log.
func (d *detector) plainAdvice() string {
	l, first := d.reading.Layout, d.text[d.start:endOfLine(d.text, d.start)]
	if givenLayout(d.hints).Format != "" || wantsTable(d.hints) || d.isNamedAsTable() || l.Format == format.Lines {
		return ""
	}
	mayBeTable := l.Format == "" || l.IsTable() || l.Format == format.Columns
	if mayBeTable && !d.isNamedAsLog() && (bytes.IndexByte(first, ':') < 0 || !clock().Match(first)) {
		return ""
	}
	return "; --format lines reads any line as plain text"
}

var clock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d:\d\d:\d\d`) })

// noteShadowed points out a field of the query that is syslog's, although the messages have one of that name too.
func (d *detector) noteShadowed(l format.Layout, sample []byte) {
	if !l.Uses(format.Syslog) {
		return
	}
	var named []field.Field
	for _, f := range d.needs.Fields {
		name := f.Flat()
		if name == "time" || len(f.Path) != 1 || !format.Syslog.Has(f) || l.Format != format.Syslog && !l.SyslogOwnsAll && !format.Syslog.Owns(f) {
			continue
		}
		if named == nil {
			messages, inner := l.Payloads(sample), format.Layout{Format: l.Format, LogFormat: l.LogFormat, Pattern: l.Pattern}
			if l.Format == format.Syslog {
				messages = format.Syslog.Unwrap(messages)
				var p poll
				if inner, p = vote(messages); 2*p.votes <= p.lines {
					return
				}
			}
			named, _, _ = inner.Fields(messages, maxNames)
		}
		if l.Format != format.App && isNamed(named, f) {
			d.note("%s is syslog's own; msg.%[1]s is that of the message", name)
		}
	}
}

// noteUnread points out what an access log has after the last variable of its format, to whoever lists its fields or names one that it lacks.
func (d *detector) noteUnread(layout format.Layout, sample []byte) {
	if !d.needs.Explore && !slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool { return !layout.Reaches(f) }) {
		return
	}
	if rest := layout.Unread(sample); len(rest) > 0 {
		example := "add variables for them to --log-format"
		if name := cmp.Or(layout.LogFormat, "combined"); !strings.Contains(name, " ") {
			example = "name them as in --log-format '" + name + " $request_time'"
		}
		if name, _, isPair := bytes.Cut(bytes.TrimSpace(rest), []byte("=")); isPair && field.NameLength(string(name)) == len(name) {
			example = fmt.Sprintf("read one as in kv(_line, '%s')", name)
		}
		d.reading.Unread = fmt.Sprintf("lines end with values that the format leaves unread, such as %.60q: %s", rest, example)
		d.note("%s", d.reading.Unread)
	}
}

// noteLinesAsRows points out that a query of only a wrapper's fields counts each line of a stack trace.
func (d *detector) noteLinesAsRows(l format.Layout, sample []byte) {
	if l.Format != format.Lines || !l.IsShared() || l.EveryLine {
		return
	}
	if text := l.Payloads(sample); countRecords(text, false).full > 0 && misfits(format.Layout{Format: format.App}, text) > 0 {
		d.note("each line is a row, as the query names no field of the log inside; --format app counts records, with their stack traces")
	}
}
