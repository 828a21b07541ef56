// Package split turns bytes into batches of field spans, with one file for
// each format.
//
// [Detect] finds an input's [Layout] from its first bytes, [New] makes a
// [Scanner] for the fields that a query names, and [Scanner.Scan] hands out the
// batches. Nothing outside the input is ever read.
package split

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
)

// A Format is a way of writing records.
type Format string

// The formats. Auto asks Detect to find one.
const (
	Auto   Format = ""
	Pairs  Format = "1brc" // key;value, with no quotes and no header
	CSV    Format = "csv"
	TSV    Format = "tsv"
	JSONL  Format = "jsonl"
	Logfmt Format = "logfmt"
	Access Format = "access"
)

// A DecimalMark says which character parts a number from its fraction. Where
// it is known, the other one may group thousands.
type DecimalMark byte

// The decimal marks. Under UnknownMark a point is read and a comma is refused.
const (
	UnknownMark DecimalMark = 0
	Point       DecimalMark = '.'
	Comma       DecimalMark = ','
)

// A Layout is all that is needed to split an input from any record on.
type Layout struct {
	Format    Format
	Delimiter byte        // of Pairs, CSV and TSV
	Mark      DecimalMark // of the input's numbers
	LogFormat string      // of Access: nginx's or Apache's format string, or empty for common and combined

	// Names are the fields of every record or, where records name their own
	// fields, those seen at the start of the input, as a query would spell them.
	Names []string

	Header bool     // whether Names were read from a header row
	Start  int      // where the first record is, after any byte order mark, title and header
	Notes  []string // what the user should know of the guesses made

	// HeaderLine is the header as it was written. Further down, it is not a row.
	HeaderLine string

	// KeyValue says that there are two columns, but for an empty last one, and the second holds numbers.
	// If such a table's first line was taken as a header, HeaderNote says so.
	KeyValue   bool
	HeaderNote string
}

// SelfNamed says whether each record names its own fields, so that a field
// outside Names may still turn up.
func (l Layout) SelfNamed() bool { return l.Format == JSONL || l.Format == Logfmt }

// A splitter cuts records of one format.
type splitter interface {
	// split fills b from b.Text, and returns how many bytes it used: all of
	// them, unless its records may hold newlines; then it heeds b.Limit, and
	// leaves a record that is still open if b.More. On entry b.Bad is empty, and
	// each column has Text set to b.Text, Found false and Decoded nil.
	split(b *batch.Batch) int
}

func newSplitter(layout Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	switch layout.Format {
	case Pairs:
		return newPairs(layout, fields, k)
	case CSV, TSV:
		return newCSV(layout, fields, k)
	case JSONL:
		return newJSONL(layout, fields, k)
	case Logfmt:
		return newLogfmt(layout, fields, k)
	case Access:
		return newAccess(layout, fields, k)
	default:
		return nil, fmt.Errorf("unknown format %q", layout.Format)
	}
}

// New returns a Scanner that cuts the given fields out of input laid out so.
// A field that the layout lacks is missing in every row.
func New(layout Layout, fields []field.Field, k kernel.Kernel) (*Scanner, error) {
	k, err := k.Resolve()
	if err != nil {
		return nil, err
	}
	s, err := newSplitter(layout, fields, k)
	if err != nil {
		return nil, err
	}
	b := batch.Batch{Columns: make([]batch.Column, len(fields))}
	return &Scanner{splitter: s, quoted: layout.Quoted(), window: defaultWindow, batch: b}, nil
}
