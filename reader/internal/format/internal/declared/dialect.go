package declared

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// A Dialect is one family of these logs.
type Dialect struct {
	Directive string // what the line of names starts with

	isZeek  bool
	aliases []alias // best first
}

// An alias is one of the names that all web logs share, and the columns that give it.
type alias struct {
	name, column string
	toQuery      bool // it ends at a question mark

	// If the log has a second column too, its value is added after a byte, and then some text.
	second  string
	between byte
	after   string
}

// W3C is the extended log file format, whose times are in UTC.
var W3C = Dialect{Directive: "#Fields:", aliases: []alias{
	{name: "time", column: "date", second: "time", between: 'T', after: "Z"},
	{name: "time", column: "date-local", second: "time-local", between: 'T'},
	{name: "ip", column: "c-ip"},
	{name: "user", column: "cs-username"},
	{name: "method", column: "cs-method"},
	{name: "url", column: "cs-uri-stem", second: "cs-uri-query", between: '?'},
	{name: "url", column: "cs-uri"},
	{name: "path", column: "cs-uri-stem"},
	{name: "path", column: "cs-uri", toQuery: true},
	{name: "status", column: "sc-status"},
	{name: "bytes", column: "sc-bytes"},
	{name: "referer", column: "cs(Referer)"},
	{name: "referer", column: "cs(Referrer)"},
	{name: "agent", column: "cs(User-Agent)"},
}}

// Zeek is the tab-separated format of Zeek, once called Bro.
var Zeek = Dialect{Directive: "#fields", isZeek: true, aliases: []alias{
	{name: "time", column: "ts"},
	{name: "ip", column: "id.orig_h"},
	{name: "url", column: "uri"},
	{name: "path", column: "uri", toQuery: true},
	{name: "status", column: "status_code"},
	{name: "bytes", column: "response_body_len"},
	{name: "referer", column: "referrer"},
	{name: "agent", column: "user_agent"},
}}

// marks are what Zeek's header may set. Their defaults suit W3C too.
type marks struct {
	separator    byte
	unset, empty string
}

var defaultMarks = marks{'\t', "-", "(empty)"}

// with returns the marks as a directive leaves them.
func (m marks) with(directive []byte) marks {
	if value, ok := bytes.CutPrefix(directive, []byte("#separator ")); ok {
		if value = unescapeBytes(nil, value); len(value) == 1 {
			m.separator = value[0]
		}
	}
	switch name, value, _ := bytes.Cut(directive, []byte{m.separator}); string(name) {
	case "#unset_field":
		m.unset = string(value)
	case "#empty_field":
		m.empty = string(value)
	}
	return m
}

func (d *Dialect) isFields(line []byte) bool {
	n := len(d.Directive)
	return len(line) > n && string(line[:n]) == d.Directive && (!d.isZeek || !logtext.IsNameByte(line[n]) && line[n] != ':')
}

func (d *Dialect) columns(line string, m marks) []string {
	if d.isZeek {
		return strings.Split(line[len(d.Directive)+1:], string(rune(m.separator)))
	}
	return strings.Fields(line[len(d.Directive):])
}

// Header returns those of the directives at the top of text that say how to read its
// rows, if they name its columns.
func (d *Dialect) Header(text []byte) (header string, ok bool) {
	m := defaultMarks
	for line := range lines.Trimmed(text) {
		line = logtext.TrimSpaces(line)
		switch {
		case line[0] != '#':
			return "", false
		case d.isFields(line):
			// A table may have such a comment too, with commas between the names.
			isList := !d.isZeek && bytes.ContainsAny(line, ",;") || d.isZeek && line[len(d.Directive)] != m.separator
			return header + string(line), !isList
		case d.isZeek && m.with(line) != m:
			m, header = m.with(line), header+string(line)+"\n"
		}
	}
	return "", false
}

// Survey yields the fields that each line of names in text gives.
func (d *Dialect) Survey(text []byte, yield func([]field.Step) bool) {
	m := defaultMarks
	for line := range lines.Trimmed(text) {
		line = logtext.TrimSpaces(line)
		if m = m.with(line); !d.isFields(line) {
			continue
		}
		columns := d.columns(string(line), m)
		var names []string
		for _, a := range d.aliases {
			if d.pick(columns, a.name).cell >= 0 {
				names = append(names, a.name)
			}
		}
		for _, name := range append(names, columns...) {
			if !yield(lines.PathTo(name)) {
				return
			}
		}
	}
}

// A pick says how to get a field from the cells of a row.
type pick struct {
	alias
	cell, second int // -1 if there is none
}

// pick finds a field among columns. A column outranks an alias, but for W3C's time,
// which lacks its date. Last, cs_user_agent will do for cs(User-Agent).
func (d *Dialect) pick(columns []string, name string) pick {
	index := func(name string) int {
		if i := slices.Index(columns, name); i >= 0 {
			return i
		}
		return slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
	}
	own := index(name)
	for _, a := range d.aliases {
		if strings.EqualFold(a.name, name) && index(a.column) >= 0 && (own < 0 || a.second == a.name) {
			p := pick{a, index(a.column), -1}
			if a.second != "" {
				p.second = index(a.second)
			}
			return p
		}
	}
	if own < 0 {
		plain := strings.NewReplacer("-", "_", "(", "_", ")", "")
		own = slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(plain.Replace(column), name) })
	}
	return pick{cell: own, second: -1}
}

// LastFields returns the last line of names in text, which starts at a line.
func (d *Dialect) LastFields(text []byte) (line string, ok bool) {
	for at := 0; ; at++ { // searching forwards is many times quicker
		i := bytes.Index(text[at:], []byte(d.Directive))
		if i < 0 {
			return line, ok
		}
		at += i
		before := bytes.TrimSuffix(text[:at], []byte(batch.ByteOrderMark))
		found := logtext.TrimSpaces(bytes.TrimRight(text[at:logtext.Index(text, at, '\n')], "\r"))
		if (len(before) == 0 || before[len(before)-1] == '\n') && d.isFields(found) {
			line, ok = string(found), true
		}
	}
}
