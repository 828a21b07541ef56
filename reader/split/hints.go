package split

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/field"
)

// Hints are what the user has said of an input. Detect finds the rest.
type Hints struct {
	Format    Format
	Delimiter byte
	NoHeader  bool
	Mark      DecimalMark
	LogFormat string
	Fields    []field.Field // the query's, only to break ties
}

// Validate refuses hints that no input could meet.
func (h Hints) Validate() error {
	switch {
	case !slices.Contains([]Format{Auto, Pairs, CSV, TSV, JSONL, Logfmt, Access}, h.Format):
		return fmt.Errorf("unknown format %q", h.Format)
	case !slices.Contains([]DecimalMark{UnknownMark, Point, Comma}, h.Mark):
		return fmt.Errorf("%q is not a decimal mark", byte(h.Mark))
	case h.LogFormat != "" && h.Format != Auto && h.Format != Access:
		return fmt.Errorf("--log-format describes an access log, not --format %s", h.Format)
	case h.Delimiter == 0:
		return nil
	case h.wantLog():
		return errors.New("--delimiter is for tables, not logs")
	case h.Delimiter >= utf8.RuneSelf || h.Delimiter == '"' || h.Delimiter == '\n' || h.Delimiter == '\r':
		return fmt.Errorf("%q cannot be the delimiter: it must be an ASCII character, and no quote or line ending", h.Delimiter)
	case h.Format == Pairs && h.Delimiter != ';':
		return fmt.Errorf("--format %s is always delimited by ';': leave it out to use %q", Pairs, h.Delimiter)
	}
	return nil
}

func (h Hints) wantLog() bool {
	return h.Format == JSONL || h.Format == Logfmt || h.Format == Access || h.LogFormat != ""
}

// wantTable says whether the hints rule out every log format.
func (h Hints) wantTable() bool {
	return !h.wantLog() && (h.Format != Auto || h.Delimiter != 0)
}
