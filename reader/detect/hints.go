package detect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/reader/format"
)

// Hints are what the user has said of the inputs. The zero value leaves everything to be found.
type Hints struct {
	Format    format.Format
	LogFormat string // nginx's or Apache's format string, or the name of a format
	Pattern   string // a regular expression whose named groups are the fields
	Delimiter byte
	Mark      byte // the decimal mark of every column: '.' or ','

	Header, NoHeader bool     // whether a table's first row is names
	Columns          []string // the names, for tables that have none

	SkipLines int    // at the start of each input
	SkipLast  *int   // rows at the end of each input; if nil, a last row of totals is refused
	Comment   string // lines that start so are no rows

	Multiline bool // a line that does not fit a log's format goes on the record above
	Year      int  // of dates that have none
}

// MaxSkipLast is the most that Hints.SkipLast can be.
const MaxSkipLast = 10_000

// Validate refuses hints that no input could meet.
func (h Hints) Validate() error {
	given := h.layout()
	switch {
	case h.Format != "" && !slices.Contains(format.All(), h.Format):
		return fmt.Errorf("unknown format %q", h.Format)
	case h.Mark != 0 && h.Mark != '.' && h.Mark != ',':
		return fmt.Errorf("%q is not a decimal mark", h.Mark)
	case h.Pattern != "" && h.LogFormat != "":
		return errors.New("--pattern and --log-format each describe the whole format: give one")
	case h.Pattern == "" && h.Format == format.Pattern:
		return errors.New("--format pattern needs a --pattern")
	case h.Pattern != "" && h.Format != "" && h.Format != format.Pattern && !h.Format.IsWrapper():
		return fmt.Errorf("--pattern is a format of its own, not --format %s", h.Format)
	case h.Year < 0 || h.Year > 9999 || 0 < h.Year && h.Year < 1000:
		return errors.New("--year takes a year of four digits")
	case h.Multiline && (h.wantTable() || h.Format == format.Columns):
		return errors.New("--multiline is for logs, not tables")
	case h.LogFormat != "" && h.Format != "" && h.Format != format.Access && !h.Format.IsWrapper():
		return fmt.Errorf("--log-format describes an access log, not --format %s", h.Format)
	case h.Header && h.NoHeader:
		return errors.New("--header and --no-header contradict each other")
	case h.SkipLines < 0 || h.SkipLast != nil && (*h.SkipLast < 0 || *h.SkipLast > MaxSkipLast):
		return fmt.Errorf("--skip-lines takes a number from 0, and --skip-last one from 0 to %d", MaxSkipLast)
	case strings.ContainsAny(h.Comment, "\r\n"):
		return errors.New("--comment cannot hold a line break")
	case given.Format != "" && !given.IsTable() && (h.Delimiter != 0 || h.Header || h.Columns != nil):
		return errors.New("--delimiter, --header and --columns are for tables, not logs")
	case h.Delimiter >= utf8.RuneSelf || h.Delimiter == '"' || h.Delimiter == '\n' || h.Delimiter == '\r':
		return fmt.Errorf("%q cannot be the delimiter: it must be an ASCII character, and no quote or line ending", h.Delimiter)
	case h.Format == format.Pairs && h.Delimiter != 0 && h.Delimiter != ';':
		return fmt.Errorf("--format %s is always delimited by ';': leave it out to use %q", format.Pairs, h.Delimiter)
	}
	_, _, err := given.Fields(nil, 0)
	return err
}

// layout returns as much of a layout as the hints give.
func (h Hints) layout() format.Layout {
	l := format.Layout{Format: h.Format, LogFormat: h.LogFormat, Pattern: h.Pattern}
	if h.LogFormat != "" {
		l.Format = format.Access
	} else if h.Pattern != "" {
		l.Format = format.Pattern
	}
	return l
}

// wantTable says whether the hints rule out every log format.
func (h Hints) wantTable() bool {
	return h.layout().IsTable() || h.Delimiter != 0 || h.Header || h.Columns != nil
}
