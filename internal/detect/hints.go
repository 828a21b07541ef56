package detect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/format"
	"github.com/rowfold/rowfold/reader"
)

// Hints are what the user has said of the inputs. The zero value leaves everything to be found.
type Hints reader.Options

// format returns the format that was given, if any.
func (h Hints) format() format.Format { return format.Format(h.Format) }

// MaxSkipLast is the most that Hints.SkipLast can be.
const MaxSkipLast = 10_000

// Validate refuses hints that no input could meet.
func (h Hints) Validate() error {
	given := h.layout()
	switch {
	case h.format() != "" && !slices.Contains(format.All(), h.format()):
		return fmt.Errorf("unknown format %q", h.format())
	case h.Mark != 0 && h.Mark != '.' && h.Mark != ',':
		return fmt.Errorf("%q is not a decimal mark", h.Mark)
	case h.Pattern != "" && h.LogFormat != "":
		return errors.New("--pattern and --log-format each describe the whole format: give one")
	case h.Pattern == "" && h.format() == format.Pattern:
		return errors.New("--format pattern needs a --pattern")
	case h.Pattern != "" && h.format() != "" && h.format() != format.Pattern && !h.format().IsWrapper():
		return fmt.Errorf("--pattern is a format of its own, not --format %s", h.format())
	case h.Year < 0 || h.Year > 9999 || 0 < h.Year && h.Year < 1000:
		return errors.New("--year takes a year of four digits")
	case h.Multiline && (h.wantTable() || h.format() == format.Columns):
		return errors.New("--multiline is for logs, not tables")
	case h.LogFormat != "" && h.format() != "" && h.format() != format.Access && !h.format().IsWrapper():
		return fmt.Errorf("--log-format describes an access log, not --format %s", h.format())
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
	case h.format() == format.Pairs && h.Delimiter != 0 && h.Delimiter != ';':
		return fmt.Errorf("--format %s is always delimited by ';': leave it out to use %q", format.Pairs, h.Delimiter)
	}
	_, _, err := given.Fields(nil, 0)
	return err
}

// layout returns as much of a layout as the hints give.
func (h Hints) layout() format.Layout {
	l := format.Layout{Format: h.format(), LogFormat: h.LogFormat, Pattern: h.Pattern}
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
