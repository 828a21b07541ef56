package source

import (
	"time"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
)

// Needs are what a query and its run ask of an input.
type Needs struct {
	Fields      []field.Field
	Questions   []content.Question // one for each field
	Choices     []Choice           // the query's filter keeps no row that fails one
	Filter      Filter             // nil if every row is kept
	Nulls       content.Nulls
	Zone        string
	TimeFormats bool // the query reads times by a format, which may lack a year
	AllowAbsent bool

	// WholeRecords says that records are printed, so each needs its stack trace although no field holds that.
	WholeRecords bool

	Known     []content.Set // by field, or nil: what an earlier attempt saw in all the rows
	OneInput  bool          // those rows were all this input's
	Continues bool          // the text goes on from some of those rows, so it has their decimal marks
	Precedent Precedent     // or nil
	Header    *Header       // if set, the input must be rows that go on below it

	// Explore takes the likelier of two readings, with a note, where a query would refuse.
	Explore bool
}

// A Choice keeps the lines in which a field of a wrapper has one of some values.
type Choice struct {
	Field  string
	Values []string
}

// A Filter is the --where of a run's queries.
type Filter interface {
	// Kept yields the records of a text that some query keeps. Name is the input's.
	Kept(r Reading, name string, text []byte, yield func(record []byte)) error

	// Separates says whether the filter's very words keep just one value of a field, or leave out this one.
	Separates(field, value string) bool
}

// A Precedent is an earlier table of the same run, with a header.
type Precedent interface{ Names() []string }

// A Header names the columns of a table.
type Header struct {
	Names     []string `json:"names"`
	Delimiter byte     `json:"delimiter"`
}

// A Reading says how to read one input, the same for each of its ranges. Package gob can send it.
type Reading interface {
	Facts() Facts

	// NewScanner cuts out the given fields. One that the input lacks is missing in every row.
	NewScanner(fields []field.Field, k kernel.Kernel) (Scanner, error)

	// Column returns the place of a field among the names, or -1. A name that fits two is an error.
	Column(field.Field) (int, error)

	// Lacks says whether no record can have a field, and then what would give the input more.
	Lacks(field.Field) (hint string, lacks bool)

	// Fields lists the fields of the records in text, up to so many, and says if there are more.
	Fields(text []byte, most int) (fields []field.Field, more bool, err error)

	// Shape leaves out what is particular to one input. Inputs of deeply equal shapes can share a compiled plan.
	Shape() Reading

	// String describes the reading in a few words.
	String() string
}

// Facts are what the stages after split must know of a reading.
type Facts struct {
	Format string   // in words, with any wrappers
	Start  int      // where the first record is, after any byte order mark, title and header
	Names  []string // of every record's fields or, if SelfNamed, of those in the head
	Notes  []string // what was passed over, and what was guessed

	Table     bool    // records are rows of cells, which $N picks by number
	Header    *Header // nil unless it is a table that has one
	SelfNamed bool    // each record names its own fields, so more may turn up
	Pairs     bool    // its rows are key;value, with no quotes
	KeyValue  bool    // it is a table of two columns, the second of them numbers
	Multiline bool    // a record may have several lines
	Guessed   bool    // the format was not given

	// RowsDependOnFields says that a query of other fields might find other rows in the same log. A query
	// of only a wrapper's fields has a row for every line, even those that the inner format passes
	// over. And what is logfmt to a query of its keys may be an application's log, with stack traces, to others.
	RowsDependOnFields bool

	Columns        []content.Column // one for each of the query's fields
	Mark           byte             // the decimal mark that a flag gives, which computed text has too
	TypedNumbers   bool             // a number that is not in quotes has a decimal point, whatever the others have
	RivalDelimiter byte             // that of a table, if it may well have decimal commas

	// A date with no year is in Year or, if that is zero, in the latest that does not put it after Written.
	Year    int
	Written time.Time

	OtherLines string // says what the lines are that the format passes over
	Banner     int    // how many lines above the first record it passes over, besides those that batches count
}

// A Scanner walks text a batch at a time. It is not safe for concurrent use.
type Scanner interface {
	// ScanFrom calls use with batches of the records of text that start before stop. Text
	// must start at a record with that context. It returns the boundary after the last,
	// whose offset counts from the start of text.
	ScanFrom(context string, text []byte, stop int, use func(*batch.Batch) error) (Boundary, error)

	// SetLargeBatches lets the next batches be twice as large, which suits a caller whose own
	// state takes little of the cache.
	SetLargeBatches(bool)

	// Whole returns how much of block is whole records. The block must start where the
	// whole records of the last one ended, and end with a newline.
	Whole(block []byte) int
}

// A Description tells what the start of an input holds.
type Description struct {
	Reading  string   // its format and the like, in a few words
	Notes    []string // what was passed over, and what was guessed
	KeyValue bool     // it suits the challenge's query
	Table    bool     // its records are rows of cells
	OwnNames bool     // its format names its fields, and not whoever wrote it

	// Log says what kind of log it is. Time, Level and Message are the fields that play
	// those parts, as a query spells them; each is empty unless one field clearly does.
	Log                  LogKind
	Time, Level, Message string
	SharedByPrograms     bool // it has applications' records inside a wrapper, such as syslog

	Rows   int  // how many were looked at
	Unread int  // how many more records are bad rows; a note names the first
	Whole  bool // those are all
	Fields []FieldInfo
	More   bool // it has more fields than those
}

// A LogKind says what the records of an input are about.
type LogKind uint8

// The kinds of log.
const (
	NoLog  LogKind = iota // a table, metrics, plain text, or records of anything else
	WebLog                // requests to a server or proxy, with the fields path and status
	AppLog                // messages, with a time or a level
)

// A FieldInfo describes one field.
type FieldInfo struct {
	Name     string // as a query spells it
	Type     string // text, number, time or duration; empty if no row has a value
	Present  int    // in how many rows it has a value
	Distinct int
	Samples  []string // its first few distinct values
}
