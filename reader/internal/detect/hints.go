package detect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// MaxSkipLast is the most that Options.SkipLast can be.
const MaxSkipLast = 10_000

// Validate refuses hints that no input could meet.
func Validate(h source.Options) error {
	given := givenLayout(h)
	switch {
	case h.Format != "" && !slices.Contains(format.All(), format.Format(h.Format)):
		return fmt.Errorf("unknown format %q", h.Format)
	case h.Mark != 0 && h.Mark != '.' && h.Mark != ',':
		return fmt.Errorf("%q is not a decimal mark", h.Mark)
	case h.Pattern != "" && h.LogFormat != "":
		return errors.New("--pattern and --log-format each describe the whole format: give one")
	case h.Pattern == "" && format.Format(h.Format) == format.Pattern:
		return errors.New("--format pattern needs a --pattern")
	case h.Pattern != "" && h.Format != "" && format.Format(h.Format) != format.Pattern && !format.Format(h.Format).IsWrapper():
		return fmt.Errorf("--pattern is a format of its own, not --format %s", format.Format(h.Format))
	case h.Year < 0 || h.Year > 9999 || 0 < h.Year && h.Year < 1000:
		return errors.New("--year takes a year of four digits")
	case h.Multiline && (wantsTable(h) || format.Format(h.Format) == format.Columns):
		return errors.New("--multiline is for logs, not tables")
	case h.LogFormat != "" && h.Format != "" && format.Format(h.Format) != format.Access && !format.Format(h.Format).IsWrapper():
		return fmt.Errorf("--log-format describes an access log, not --format %s", format.Format(h.Format))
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
	case format.Format(h.Format) == format.Pairs && h.Delimiter != 0 && h.Delimiter != ';':
		return fmt.Errorf("--format %s is always delimited by ';': leave it out to use %q", format.Pairs, h.Delimiter)
	}
	_, _, err := given.Fields(nil, 0)
	return err
}

// givenLayout returns as much of a layout as the hints give.
func givenLayout(h source.Options) format.Layout {
	l := format.Layout{Format: format.Format(h.Format), LogFormat: h.LogFormat, Pattern: h.Pattern}
	if h.LogFormat != "" {
		l.Format = format.Access
	} else if h.Pattern != "" {
		l.Format = format.Pattern
	}
	return l
}

// wantsTable says whether the hints rule out every log format.
func wantsTable(h source.Options) bool {
	return givenLayout(h).IsTable() || h.Delimiter != 0 || h.Header || h.Columns != nil
}
