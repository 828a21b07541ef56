// Package format cuts records into batches of fields.
//
// A [Layout] says how an input is written, [New] makes a [Scanner] for the fields
// that a query names, and [Scanner.Scan] hands out the batches. Nothing outside
// the input is ever read. Each format is a package below this one, and a row in
// the table in formats.go.
package format

import (
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format/internal/app"
	"github.com/rowfold/rowfold/reader/internal/format/internal/csv"
)

// A Layout is all that is needed to split an input from any record on. It is plain data.
type Layout struct {
	Format    Format
	Wrappers  []Format // round its lines, the outermost first
	Delimiter byte     // of a table
	LogFormat string   // of Access: nginx's or Apache's format string, a format's name, or empty for common and combined
	Pattern   string   // of Pattern
	Comment   string   // lines that start so are no records

	// Names are the fields of every record or, where records name their own
	// fields, those seen at the start of the input, as a query would spell them.
	Names []string

	// Declaration is the first header of W3C, Zeek or Columns. A later one holds for the rows below it.
	Declaration string

	// A date with no year is in Year or, if that is zero, in the latest that does not put
	// it after Written. If that is zero too, it is the present.
	Year    int
	Written time.Time `json:",omitzero"`

	// FirstMonth is that of the first record, by which to check those years. It may be zero.
	FirstMonth logtext.YearMonth `json:",omitempty"`

	// Choices pick out the lines to read, by the fields of each wrapper.
	Choices map[Format][]source.Choice

	// SyslogOwnsAll says that no field of syslog's is replaced by that of a message.
	SyslogOwnsAll bool

	// RuntimeOwnsTime says that the time is the wrapper's, because those of the records are in an unknown zone.
	RuntimeOwnsTime bool `json:",omitempty"`

	// PairFirst says that the records of Logfmt start with a pair, so that a line with other words first is in doubt.
	PairFirst bool `json:",omitempty"`

	// RefuseCuts makes a bad row of Logfmt where a wanted value may go on past a space. Flags, which are sorted, are no part of a value.
	RefuseCuts bool     `json:",omitempty"`
	Flags      []string `json:",omitempty"`

	// ValuedKeys are those that the first lines of Logfmt give values, and NumberKeys those that the query reads as numbers.
	ValuedKeys []string `json:",omitempty"`
	NumberKeys []string `json:",omitempty"`

	// Values is how many the lines of Access have. A last line with fewer, and no newline, was cut short.
	Values int `json:",omitempty"`

	// Banner is how many lines above the first record are passed over, where DropTraces hides them.
	Banner int `json:",omitempty"`

	Style  app.Style // of App
	Traces Traces

	// Advice is added to the cause of each bad row.
	Advice string `json:",omitempty"`

	// Absent are fields that plain text is taken to lack. A line that is a record with one is refused.
	Absent []field.Field

	EveryLine bool // a line that lacks the prefix of its wrapper is a row too
	AsWritten bool // colour codes are kept
	JoinLines bool // a line that does not fit goes on the record above
	LinedUp   bool // most rows of Columns are in line with the header
	OpenEnded bool // the last of Columns takes the rest of a row that is out of line
	Header    bool // Names are a table's own, and not $1, $2 and so on
	Trailing  bool // every row of a table ends with an empty cell too many
	Guessed   bool // the format was not given, so a record that fits a rival as well is refused

	QuotedCommas bool `json:",omitempty"` // a table that commas cut has numbers such as "2,50"
	AllRows      bool `json:",omitempty"` // the user says that no row of a table is a total or another header

	// FilteredTotals are those of [TotalLabels] that the query's filter keeps apart from the other rows of a table.
	FilteredTotals []string `json:",omitempty"`

	// Of a table, by which to know its top again where files were joined.
	HeaderCells []string   // nil if the user says that there is no header
	Titles      [][]string // the cells of the lines above it
	Units       [][]string // the cells of the lines below it that are no rows, as of units
	Typed       []int      // the columns of numbers or times

	isSample     bool // the input may end within a record
	isInShared   bool // its lines lie among those of other programs
	hasOuterTime bool // a wrapper gives each record a time

	Start int // where the first record is, after any byte order mark, title and header
}

// Traces says what becomes of the lines that a format knows for more of the record above.
type Traces uint8

// The ways to treat them.
const (
	RefuseTraces Traces = iota // they are bad rows
	DropTraces                 // each record is its first line
	JoinTraces                 // they go on their record
)

// joins says whether any lines go on the record above.
func (l Layout) joins() bool { return l.JoinLines || l.Traces == JoinTraces }

func (l Layout) years() logtext.Years {
	return logtext.Years{Year: l.Year, Written: l.Written, First: l.FirstMonth}
}

// SelfNamed says whether each record names its own fields, so that a field
// outside Names may still turn up.
func (l Layout) SelfNamed() bool { return l.Format.entry().survey != nil }

// IsTable says whether records are rows of cells, which $N picks by number.
func (l Layout) IsTable() bool { return l.Format.entry().table }

// TypedNumbers says whether a cell that was not in quotes has a decimal point,
// whatever mark the others have.
func (l Layout) TypedNumbers() bool { return l.Format.entry().typedNumbers }

// Cells appends the cells of a table's record at text[start:] to dst, and returns
// where it ends. A record whose quotes are wrong has none. With no Names, a record
// may have any width.
func (l Layout) Cells(dst [][]byte, text []byte, start int) (cells [][]byte, end int) {
	return l.dialect().Cells(dst, text, start)
}

func (l Layout) dialect() csv.Dialect {
	d := csv.Dialect{Delimiter: l.Delimiter, Width: len(l.Names)}
	switch {
	case l.Format == Pairs:
		d.Quoting = csv.NoQuotes
	case l.Format == TSV && l.Guessed:
		d.Quoting = csv.UnknownQuotes
	case l.Format == TSV:
		d.Quoting = csv.LooseQuotes
	}
	return d
}

func (l Layout) top() csv.Top {
	return csv.Top{Header: l.HeaderCells, Titles: l.Titles, Units: l.Units, Typed: l.Typed}
}

// RivalDelimiter returns the delimiter of a table whose numbers may well have decimal commas,
// and otherwise 0. That is any table that commas do not cut, and one that has some in quotes.
func (l Layout) RivalDelimiter() byte {
	if !l.IsTable() || l.Delimiter == ',' && len(l.Names) != 1 && !l.QuotedCommas {
		return 0
	}
	return l.Delimiter
}

func (l Layout) hasColumn(f field.Field) bool {
	column, _ := l.Column(f)
	return column >= 0
}

// Reaches says whether a layout that is not SelfNamed has a field, or one whose cells
// may be JSON that holds it.
func (l Layout) Reaches(f field.Field) bool {
	for n := 1; n < len(f.Path); n++ {
		if l.hasColumn(field.Field{Path: f.Path[:n]}) {
			return true
		}
	}
	return f.IsLine() || l.hasColumn(f)
}

// String names the format and its wrappers.
func (l Layout) String() string {
	name := string(l.Format)
	if l.Format == Access && l.LogFormat != "" && !strings.ContainsAny(l.LogFormat, " $%") {
		name = l.LogFormat
	}
	for _, w := range slices.Backward(l.Wrappers) {
		name += " inside " + string(w)
	}
	return name
}

func (l Layout) columns(fields []field.Field) (columns []int, err error) {
	columns = make([]int, len(fields))
	for i, f := range fields {
		if columns[i], err = l.Column(f); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// Column returns the index of f among the names of a layout that is not SelfNamed, or -1.
func (l Layout) Column(f field.Field) (index int, err error) {
	return f.IndexIn(l.Names, l.IsTable() || l.Format == Columns)
}
