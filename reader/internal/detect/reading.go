package detect

import (
	"encoding/gob"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A Reading says how to read one input. It is plain data, the same for each of its ranges.
type Reading struct {
	Layout  format.Layout
	Columns []content.Column // one for each of the query's fields
	Mark    byte             // the decimal mark that a flag gives, which computed text has too
	Zone    string           // of times with no offset

	// These stay in the process that looks for totals.
	filter source.Filter
	name   string // of the input

	KeyValue bool     // it is a table of two columns, the second of them numbers
	Notes    []string // what was passed over, and what was guessed
	Unread   string   // tells of values at the ends of lines, which may be a field that the layout lacks
}

// Shape returns r without what is particular to one input, and does not change
// how its records are read. Inputs of equal shapes can share a compiled plan.
func (r Reading) Shape() source.Reading {
	r.Layout.Start, r.Layout.Banner, r.Notes, r.Unread = 0, 0, nil, ""
	r.filter, r.name = nil, ""
	return r
}

// String describes the reading in a few words.
func (r Reading) String() string {
	l := r.Layout
	facts := []string{l.String()}
	if l.Format == format.CSV {
		facts = append(facts, fmt.Sprintf("delimiter %q", l.Delimiter))
	}
	if l.IsTable() && !l.Header && l.Format != format.Pairs {
		facts = append(facts, "no header")
	}
	for _, c := range r.Columns {
		if c.Mark == ',' {
			facts = append(facts, "decimal commas in "+c.Name)
		}
	}
	if r.Zone != "" {
		facts = append(facts, "times in "+r.Zone)
	}
	return strings.Join(facts, ", ")
}

func init() { gob.Register(Reading{}) }

// Facts is part of [source.Reading].
func (r Reading) Facts() source.Facts {
	l := &r.Layout
	f := source.Facts{
		Format: l.String(), Start: l.Start, Names: l.Names, Notes: r.Notes,
		Table: l.IsTable(), SelfNamed: l.SelfNamed(), Pairs: l.Format == format.Pairs,
		KeyValue: r.KeyValue, Multiline: l.Multiline(), Guessed: l.Guessed,
		RowsDependOnFields: len(l.Wrappers) > 0 && !l.SelfNamed() || len(l.Wrappers) == 0 && l.Format == format.Logfmt,
		Columns:            r.Columns, Mark: r.Mark, TypedNumbers: l.TypedNumbers(), RivalDelimiter: r.rivalDelimiter(), Year: l.Year, Written: l.Written,
		OtherLines: "the server's other messages, such as that it has started", Banner: l.Banner,
	}
	if f.Table && l.Header {
		f.Header = &source.Header{Names: l.Names, Delimiter: l.Delimiter}
	}
	switch l.Format {
	case format.App:
		f.OtherLines = "text in another format, or with no record of the same program above it"
	case format.Logfmt:
		f.OtherLines = "prose, such as a banner or a stack trace; --multiline keeps a trace with its record"
	case format.Syslog:
		f.OtherLines = "notices, such as of a reboot or that an earlier file's last message was repeated"
	}
	return f
}

// rivalDelimiter returns what parts the cells of a table, if it may well have decimal commas.
func (r Reading) rivalDelimiter() byte {
	if r.Layout.Format == format.Columns {
		return ' '
	}
	return r.Layout.RivalDelimiter()
}

// NewScanner is part of [source.Reading].
func (r Reading) NewScanner(fields []field.Field, k kernel.Kernel) (source.Scanner, error) {
	if slices.ContainsFunc(fields, field.Field.IsEach) {
		return format.NewEach(r.Layout, fields, k)
	}
	scanner, err := format.New(r.Layout, fields, k)
	if err != nil {
		return nil, err
	}
	return scanner, nil
}

// Column is part of [source.Reading].
func (r Reading) Column(f field.Field) (int, error) { return r.Layout.Column(f) }

// Fields is part of [source.Reading].
func (r Reading) Fields(text []byte, most int) ([]field.Field, bool, error) {
	return r.Layout.Fields(text, most)
}

// Lacks is part of [source.Reading].
func (r Reading) Lacks(f field.Field) (hint string, lacks bool) {
	if r.Layout.SelfNamed() || r.Layout.Reaches(f) {
		return "", false
	}
	if r.Unread != "" {
		return "; " + r.Unread, true
	}
	return absenceHint(r.Layout, f.Position > 0), true
}

// absenceHint says what would give an input more fields.
func absenceHint(l format.Layout, byPosition bool) string {
	const laterRecords = "; if records come further down, name their format, as in --format jsonl --skip-bad"
	switch {
	case l.Format == format.Syslog, l.Format == format.Lines && len(l.Wrappers) > 0:
		return "; its first messages are plain text, unless --pattern or --log-format cuts them into fields" + laterRecords
	case l.Format == format.Lines && byPosition:
		return `; it is plain text, whose one field is _line; extract(_line, '\S+') is its first word, and --pattern cuts out more; ` +
			"if one character parts its cells, give --no-header with that --delimiter"
	case l.Format == format.Lines:
		return "; it is plain text, whose one field is _line, unless --pattern, --log-format or --delimiter cuts it into more" + laterRecords
	case l.Format == format.App && !byPosition:
		return "; kv(msg, 'name') reads a pair from a message and kv(_line, 'name') one from before the level too, and --pattern or --log-format cuts a line into other fields"
	case !l.IsTable() && byPosition:
		return "; only the columns of a table have numbers"
	case !l.IsTable():
		return ""
	case len(l.Names) == 1:
		return "; if that is several columns, give --delimiter, and if its first line is a row, name them with --columns"
	case !l.Header:
		return "; it has no header, so name its columns with --columns"
	}
	return "; if its first line is a row, name its columns with --columns"
}
