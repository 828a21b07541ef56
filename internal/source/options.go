// Package source is what the later stages see of package reader: plain data, and the
// interfaces behind its public types. Each call is for an input or a range, never a row.
package source

import "io"

// Options say how to read an input. The zero value finds everything. Each field is
// a flag of the command, which docs/input.md and docs/logs.md describe.
type Options struct {
	// Encoding is a name that web browsers know, such as latin1 or shift_jis.
	// The default is UTF-8. A byte order mark overrides it.
	Encoding string

	Format    string // such as "csv", "jsonl" or "syslog"
	LogFormat string // nginx's or Apache's format string, or the name of a format
	Pattern   string // a regular expression whose named groups are the fields
	Delimiter byte   // between the cells of a table
	Mark      byte   // the decimal mark of every column: '.' or ','

	Header, NoHeader bool     // whether a table's first row is names
	Columns          []string // the names, for tables that have none

	SkipLines int    // lines to leave out at the start of each input
	SkipLast  *int   // rows to leave out at the end; if nil, a last row of totals is refused
	Comment   string // lines that start so are no rows

	Multiline bool // a line that does not fit a log's format goes on the record above
	Year      int  // of dates that have none

	// Stdin is what an input named "-" reads, by default os.Stdin. A regular file is
	// read from its current offset.
	Stdin io.Reader

	// FindObjects, if set, returns the objects that each of some names such as s3://bucket/key
	// stands for. A name that matches nothing has a nil list, and is no error.
	FindObjects func(names []string) ([][]Pinned, error) `json:"-"`
}
