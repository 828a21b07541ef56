// Package reader opens inputs, finds how each is written, and cuts it into ranges of whole records.
//
// [Open] gives an [Input], and [Input.Ranges] cuts it. A plain file is left where it is, and
// each range is mapped when it is read. A pipe, compressed data or another encoding is read
// into shared memory, a range at a time. Whatever the [Options] leave out is found from the
// input itself, and checked against every row.
package reader

import (
	"cmp"
	"fmt"
	"os"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/detect"
	"github.com/rowfold/rowfold/reader/internal/format"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// Options say how to read an input. The zero value finds everything. Each field is
// a flag of the command, which docs/input.md and docs/logs.md describe.
//
//	Encoding string       // a name that web browsers know, such as latin1; the default is UTF-8
//	Format string         // such as "csv", "jsonl" or "syslog"
//	LogFormat string      // nginx's or Apache's format string, or the name of a format
//	Pattern string        // a regular expression whose named groups are the fields
//	Delimiter byte        // between the cells of a table
//	Mark byte             // the decimal mark of every column: '.' or ','
//	Header, NoHeader bool // whether a table's first row is names
//	Columns []string      // the names, for tables that have none
//	SkipLines int         // lines to leave out at the start of each input
//	SkipLast *int         // rows to leave out at the end; if nil, a last row of totals is refused
//	Comment string        // lines that start so are no rows
//	Multiline bool        // a line that does not fit a log's format goes on the record above
//	Year int              // of dates that have none
//	Stdin io.Reader       // what an input named "-" reads, by default os.Stdin
//
//	// The objects that each of some names such as s3://bucket/key stands for; nil for one that matches nothing.
//	FindObjects func(names []string) ([][]Pinned, error)
type Options = source.Options

// ErrChanged reports a file that shrank, or was rewritten or replaced, while it was
// being read. Growing and being renamed are not changes.
var ErrChanged = fault.ErrChanged

// opaque hides what only the other stages may use of a type.
type opaque[T any] = handle.Of[T]

// Validate refuses options that no input could meet.
func Validate(o Options) error {
	return cmp.Or(detect.Validate(o), ingest.Options{Encoding: o.Encoding}.Validate())
}

// Formats lists what Options.Format may be, and the names that will do for Options.LogFormat.
func Formats() (formats, logFormats []string) {
	for _, f := range format.All() {
		formats = append(formats, string(f))
	}
	return formats, format.LogFormats()
}

// Map calls use with so many bytes of a file, which only the calling goroutine may touch,
// and only until use returns. If the file shrinks meanwhile, the error is [ErrChanged], and no crash.
func Map(f *os.File, offset, length int64, use func(text []byte) error) error {
	if offset < 0 || length < 0 {
		return fmt.Errorf("%d bytes at offset %d are no part of a file", length, offset)
	}
	return ingest.Map(f, source.Window{Offset: offset, Length: length, Reach: length}, use)
}
