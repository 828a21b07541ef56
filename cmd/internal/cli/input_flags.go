package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/reader/split"
)

// InputFlags say how the input is written.
type InputFlags struct {
	Format       string    `short:"f" enum:"auto,1brc,csv,tsv,jsonl,logfmt,access" default:"auto" placeholder:"FORMAT" help:"Input format: auto (the default), 1brc, csv, tsv, jsonl, logfmt or access."`
	Delimiter    delimiter `short:"d" placeholder:"CHAR" help:"Delimiter between cells, if it is not found: one character, or tab."`
	NoHeader     bool      `help:"The first row is data. Name the columns $$1, $$2 and so on."`
	DecimalComma bool      `xor:"mark" help:"Read 1.234,5 as a number."`
	DecimalPoint bool      `xor:"mark" help:"Read 1,234.5 as a number."`
	Encoding     string    `placeholder:"NAME" help:"Text encoding, such as latin1. The default is UTF-8, or what a byte order mark says."`
	LogFormat    string    `placeholder:"FORMAT" help:"The log_format of nginx, or LogFormat of Apache, that wrote the log."`
}

// Options returns how to read and split the input, or a usage error.
func (f *InputFlags) Options() (reader.Options, split.Hints, error) {
	read := reader.Options{Encoding: f.Encoding}
	hints := split.Hints{Delimiter: byte(f.Delimiter), NoHeader: f.NoHeader, LogFormat: f.LogFormat}
	if f.Format != "auto" {
		hints.Format = split.Format(f.Format)
	}
	if f.DecimalComma {
		hints.Mark = split.Comma
	} else if f.DecimalPoint {
		hints.Mark = split.Point
	}
	_, err := split.Detect(nil, true, hints) // with no input, only the hints can be at fault
	if err == nil {
		err = read.Validate()
	}
	return read, hints, Usage(err)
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
	add(f.NoHeader, "--no-header")
	add(f.DecimalComma, "--decimal-comma")
	add(f.DecimalPoint, "--decimal-point")
	add(f.Encoding != "", "--encoding", f.Encoding)
	add(f.LogFormat != "", "--log-format", f.LogFormat)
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
