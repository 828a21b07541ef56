package cli

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
)

// InputFlags say how the input is written.
type InputFlags struct {
	Format       string    `short:"f" enum:"${formats}" default:"auto" placeholder:"FORMAT" help:"Input format: one of ${formats}. The default is to find it."`
	Delimiter    delimiter `short:"d" placeholder:"CHAR" help:"Delimiter between cells, if it is not found: one character, or tab."`
	Header       bool      `xor:"header" help:"The first row is names."`
	NoHeader     bool      `xor:"header" help:"The first row is data. Name the columns $$1, $$2 and so on."`
	Columns      string    `placeholder:"NAMES" help:"The names of the columns, such as host,ms, for inputs that have none."`
	SkipLines    int       `placeholder:"N" help:"Leave out the first N lines of each input."`
	SkipLast     *int      `placeholder:"N" help:"Leave out the last N rows of each input, such as a row of totals."`
	Comment      string    `placeholder:"PREFIX" help:"Leave out the lines that start so, such as with #."`
	DecimalComma bool      `xor:"mark" help:"Read 1.234,5 as a number."`
	DecimalPoint bool      `xor:"mark" help:"Read 1,234.5 as a number."`
	Encoding     string    `placeholder:"NAME" help:"Text encoding, such as latin1. The default is UTF-8, or what a byte order mark says."`
	LogFormat    string    `placeholder:"FORMAT" help:"The log_format of nginx, or LogFormat of Apache, that wrote the log; or a name, such as combined, alb or haproxy."`
	Pattern      string    `placeholder:"REGEXP" help:"Make fields of the named groups, such as (?P<level>[A-Z]+), of each line."`
	Multiline    bool      `help:"Put a line that does not fit the log's format on the record above, as for stack traces."`
	Year         int       `placeholder:"YEAR" help:"The year of dates that have none. The default is the latest that is not after the file's last change."`
}

// formatNames lists what --format takes.
func formatNames() string {
	formats, logFormats := reader.Formats()
	return strings.Join(slices.Concat([]string{"auto"}, formats, logFormats), ", ")
}

// Options returns how to read and split the input, or a usage error.
func (f *InputFlags) Options() (reader.Options, error) {
	o := reader.Options{
		Encoding: f.Encoding, Delimiter: byte(f.Delimiter), Header: f.Header, NoHeader: f.NoHeader, LogFormat: f.LogFormat,
		SkipLines: f.SkipLines, SkipLast: f.SkipLast, Comment: f.Comment,
		Pattern: f.Pattern, Multiline: f.Multiline, Year: f.Year,
		FindObjects: findObjects(worker.DefaultPool().StallTimeout, 0),
	}
	if _, logFormats := reader.Formats(); f.LogFormat == "" && slices.Contains(logFormats, f.Format) {
		o.LogFormat = f.Format
	} else if f.Format != "auto" {
		o.Format = f.Format
	}
	if f.Columns != "" {
		list := csv.NewReader(strings.NewReader(f.Columns))
		list.TrimLeadingSpace = true
		names, err := list.Read()
		if err != nil {
			return o, Usagef("--columns has a quote that is never closed, or is not round a whole name")
		}
		for _, name := range names {
			o.Columns = append(o.Columns, strings.TrimSpace(name))
		}
	}
	if f.DecimalComma {
		o.Mark = ','
	} else if f.DecimalPoint {
		o.Mark = '.'
	}
	return o, Usage(reader.Validate(o))
}

// findObjects returns a reader.Options.FindObjects, which costs nothing until it is called.
func findObjects(stallTimeout time.Duration, memory int64) func([]string) ([][]reader.Pinned, error) {
	return remote.Finder(remote.Companion(Version, stallTimeout), memory)
}

// Words returns the flags that were given, as they would be typed.
func (f *InputFlags) Words() (words []string) {
	add := func(given bool, flag ...string) {
		if given {
			words = append(words, flag...)
		}
	}
	add(f.Format != "auto", "--format", f.Format)
	add(f.Delimiter != 0, "--delimiter", strings.ReplaceAll(string(rune(f.Delimiter)), "\t", "tab"))
	add(f.Header, "--header")
	add(f.NoHeader, "--no-header")
	add(f.Columns != "", "--columns", f.Columns)
	add(f.SkipLines > 0, "--skip-lines", strconv.Itoa(f.SkipLines))
	if f.SkipLast != nil {
		add(true, "--skip-last", strconv.Itoa(*f.SkipLast))
	}
	add(f.Comment != "", "--comment", f.Comment)
	add(f.DecimalComma, "--decimal-comma")
	add(f.DecimalPoint, "--decimal-point")
	add(f.Encoding != "", "--encoding", f.Encoding)
	add(f.LogFormat != "", "--log-format", f.LogFormat)
	add(f.Pattern != "", "--pattern", f.Pattern)
	add(f.Multiline, "--multiline")
	add(f.Year != 0, "--year", strconv.Itoa(f.Year))
	return words
}

type delimiter byte

func (d *delimiter) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("delimiter", &text); err != nil {
		return err
	}
	if text == `\t` || strings.EqualFold(text, "tab") {
		text = "\t"
	}
	if len(text) != 1 {
		return fmt.Errorf("%q is not one ASCII character, or tab", text)
	}
	*d = delimiter(text[0])
	return nil
}
