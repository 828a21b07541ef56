package format

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/format/internal/access"
	"github.com/rowfold/rowfold/reader/format/internal/csv"
	"github.com/rowfold/rowfold/reader/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/format/internal/lines"
	"github.com/rowfold/rowfold/reader/format/internal/logfmt"
	"github.com/rowfold/rowfold/reader/format/internal/logformat"
	"github.com/rowfold/rowfold/reader/format/internal/pairs"
)

// A Format is a way of writing records.
type Format string

// The formats.
const (
	Pairs  Format = "1brc" // key;value, with no quotes
	CSV    Format = "csv"
	TSV    Format = "tsv"
	JSONL  Format = "jsonl"
	Access Format = "access"
	Logfmt Format = "logfmt"
	Lines  Format = "lines" // plain text
)

// A splitter cuts records of one format.
type splitter interface {
	// Split fills b from b.Text, and returns how many bytes it used: all of
	// them, unless its records may hold newlines; then it heeds b.Limit, and
	// leaves a record that is still open if b.More. On entry b.Bad is empty, and
	// each column has Text set to b.Text, Found false and Decoded nil.
	Split(b *batch.Batch) int
}

// An entry is a row of the table of formats. Only the first two fields are required.
type entry struct {
	format      Format
	newSplitter func(Layout, []field.Field, kernel.Kernel) (splitter, error)

	table, typedNumbers bool // see the methods of Layout

	// recognize says whether one line proves the format, and with what LogFormat.
	recognize func(line []byte) (logFormat string, ok bool)

	// Of a format that is no table, names lists the fields of every record, or
	// survey yields those that the records in text name for themselves.
	names  func(Layout) ([]string, error)
	survey func(text []byte, yield func([]field.Step) bool)

	// guessStart is set if a record may have several lines. See [Layout.GuessStart].
	guessStart func(l Layout, text []byte) int
}

// formats is in the order in which they are asked to recognize a line.
var formats []entry

func init() { // as a plain initialiser, the table would refer to itself through Layout's methods
	guessRow := func(l Layout, text []byte) int { return l.dialect().GuessStart(text) }
	formats = []entry{
		{format: Pairs, newSplitter: newPairs, table: true},
		{format: CSV, newSplitter: newTable, table: true, guessStart: guessRow},
		{format: TSV, newSplitter: newTable, table: true, guessStart: guessRow},
		{format: JSONL, newSplitter: selfNamed(jsonl.New), recognize: fits(jsonl.Fits), survey: jsonl.Survey, typedNumbers: true},
		{format: Access, newSplitter: newAccess, recognize: logformat.Recognize, names: accessNames},
		{format: Logfmt, newSplitter: selfNamed(logfmt.New), recognize: fits(logfmt.Fits), survey: logfmt.Survey},
		{format: Lines, newSplitter: func(_ Layout, _ []field.Field, k kernel.Kernel) (splitter, error) { return lines.NewPlain(k), nil }},
	}
}

// All lists the formats.
func All() (all []Format) {
	for _, e := range formats {
		all = append(all, e.format)
	}
	return all
}

// entry returns the zero entry for an unknown format.
func (f Format) entry() *entry {
	if i := slices.IndexFunc(formats, func(e entry) bool { return e.format == f }); i >= 0 {
		return &formats[i]
	}
	return new(entry)
}

func fits(test func(line []byte) bool) func([]byte) (string, bool) {
	return func(line []byte) (string, bool) { return "", test(line) }
}

func selfNamed[S splitter](build func([]field.Field, kernel.Kernel) S) func(Layout, []field.Field, kernel.Kernel) (splitter, error) {
	return func(_ Layout, fields []field.Field, k kernel.Kernel) (splitter, error) { return build(fields, k), nil }
}

func newPairs(l Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return pairs.New(fields, columns, l.header(), k), nil
}

func newTable(l Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return csv.New(csv.Table{Dialect: l.dialect(), Header: l.header(), Trailing: l.Trailing}, columns, k), nil
}

func compileLogFormat(l Layout) (*logformat.Format, error) {
	compiled, err := logformat.Compile(l.LogFormat)
	if err != nil {
		return nil, fmt.Errorf("--log-format: %w", err)
	}
	return compiled, nil
}

func accessNames(l Layout) ([]string, error) {
	compiled, err := compileLogFormat(l)
	if err != nil {
		return nil, err
	}
	return compiled.Names(), nil
}

func newAccess(l Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	compiled, err := compileLogFormat(l)
	if err != nil {
		return nil, err
	}
	l.Names = compiled.Names()
	columns, err := l.columns(fields)
	if err != nil {
		return nil, err
	}
	return access.New(compiled, columns, k), nil
}
