// Package render writes a result as a table for people or in a format for programs.
//
// Text from the input stays text in all of them: it cannot run in a spreadsheet,
// become markup or, under [Options.Terminal], drive a terminal. Large results are formatted on every
// core, in bounded memory.
package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/chart"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// A Table is a result, already sorted. Its methods must be safe for concurrent use.
type Table interface {
	Columns() []aggregate.Column
	Len() int
	Cell(row, column int) aggregate.Value
}

// A Format is a way to write a Table.
type Format string

// The formats, by the names that --output takes.
const (
	Aligned   Format = "table"    // columns lined up for a terminal
	CSV       Format = "csv"      // RFC 4180, with a header line
	TSV       Format = "tsv"      // as CSV, with tabs
	JSON      Format = "json"     // an array of objects
	JSONL     Format = "jsonl"    // an object per line
	Markdown  Format = "markdown" // a GitHub table
	Challenge Format = "1brc"     // as the One Billion Row Challenge's reference program
	Parquet   Format = "parquet"  // typed columns, and the one format that is not text

	Prometheus Format = "prometheus" // the text exposition format: a gauge for each statistic, with the keys as labels
)

// A writer writes a table in one format.
type writer func(io.Writer, Table, Options) (Notes, error)

// A formatRow says how a format writes a table that stands alone, and a board of named ones.
// Either may be nil.
type formatRow struct {
	name    Format
	one     writer
	several func(*output, Board, Options)
}

// formats has a row for each format. The choices of --output come from it.
var formats = []formatRow{
	{Aligned, asText(alignedLayout), alignedBoard},
	{CSV, asText(csvLayout), nil},
	{TSV, asText(tsvLayout), nil},
	{JSON, asText(jsonLayout), jsonBoard},
	{JSONL, asText(jsonLinesLayout), nil},
	{Markdown, asText(markdownLayout), markdownBoard},
	{Challenge, asText(challengeLayout), nil},
	{Parquet, writeParquet, nil},
	{Prometheus, nil, prometheusBoard},
}

func findFormat(name Format) (formatRow, error) {
	for _, format := range formats {
		if format.name == cmp.Or(name, Aligned) {
			return format, nil
		}
	}
	return formatRow{}, fmt.Errorf("unknown output format %q: use one of %s", name, Formats())
}

// Formats lists every format.
func Formats() []Format {
	names := make([]Format, len(formats))
	for i, format := range formats {
		names[i] = format.name
	}
	return names
}

// MaxPrecision is the greatest [Options.Precision]. Any float64 fits in it.
const MaxPrecision = 1100

// Options say how to write a Table or a Board.
type Options struct {
	Format Format // the default is Aligned

	// Precision is the number of decimal places of statistics other than counts.
	// If it is nil, Aligned and Markdown choose what is easy to read, Challenge
	// follows the input, and the rest give full precision.
	Precision *int

	Raw      bool // in CSV, TSV, Challenge and Parquet, write text as it is: no guard on formulas, no escapes
	Terminal bool // the target is a terminal, so escape control characters in every format

	Only      string // the name of the one section of a board to write, as if it stood alone
	Continues bool   // another result will follow, as under --follow, so an empty line ends this one

	// These are for Aligned only.
	Compact bool // a summary of a board: figures, small charts over time and lists with bars, cut to the width
	Color   bool
	Bars    bool // draw a bar for the first statistic
	Width   int  // the terminal's columns, or 0 for no limit
}

// Notes are what a caller may want to tell the user about the output.
type Notes struct {
	NotUTF8 bool // some bytes were not UTF-8, and were written as \xNN
}

// Write writes t to w. It buffers its output, and returns w's errors unchanged.
func Write(w io.Writer, t Table, o Options) (Notes, error) {
	return WriteBoard(w, Board{Sections: []Section{{Table: t}}}, o)
}

func checkPrecision(p *int) error {
	if p != nil && (*p < 0 || *p > MaxPrecision) {
		return fmt.Errorf("precision must be from 0 to %d, not %d", MaxPrecision, *p)
	}
	return nil
}

// machineRules returns how to print each column at full precision, or at the one asked for.
func machineRules(t Table, o Options) []places.Rule {
	if o.Precision == nil {
		return make([]places.Rule, len(t.Columns()))
	}
	return chart.Rules(t, o.Precision)
}
