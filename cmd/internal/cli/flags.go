// Package cli holds what rowfold's commands share: their flags, how they print
// a result, and how they end.
package cli

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/reader/split"
	"github.com/rowfold/rowfold/reader/split/kernel"
	"github.com/rowfold/rowfold/worker"
	"github.com/rowfold/rowfold/worker/pool"
)

// QueryFlags say what to compute.
type QueryFlags struct {
	By    repeated `short:"b" placeholder:"KEYS" help:"Group by these fields or expressions, such as host,bucket(time,'5m')."`
	Stat  repeated `short:"s" placeholder:"STATS" help:"Statistics to compute: count (the default), sum, min, max, mean, stddev, median, pNN, distinct."`
	Where repeated `short:"w" placeholder:"CONDITION" help:"Use only the rows where this holds, such as \"status >= 500\"."`
	TZ    string   `name:"tz" placeholder:"ZONE" help:"Time zone of buckets, and of times with no offset. The default is UTC."`
	Null  repeated `placeholder:"TEXT" help:"Read this text as a missing value too."`
}

// A repeated flag keeps each value whole. Kong's own lists refuse one that starts
// with a hyphen, as in --null -999.
type repeated []string

func (r *repeated) Decode(ctx *kong.DecodeContext) error {
	*r = append(*r, "")
	return ctx.Scan.PopValueInto("text", &(*r)[len(*r)-1])
}

// Query returns the query that the flags spell.
func (f *QueryFlags) Query() aggregate.Query {
	where := strings.Join(f.Where, ") and (")
	if len(f.Where) > 1 {
		where = "(" + where + ")"
	}
	return aggregate.Query{By: f.By, Stats: f.Stat, Where: where, Zone: f.TZ, Nulls: f.Null}
}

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

// PoolFlags say how to run the workers.
type PoolFlags struct {
	Workers      *int           `short:"j" placeholder:"N" help:"Most worker processes at once. The default is one for each usable CPU."`
	RangeSize    Size           `placeholder:"SIZE" help:"Bytes in each range, such as 64MiB. The default suits the input."`
	Retries      int            `default:"2" placeholder:"N" help:"Times to run a range again when its worker dies (default ${default})."`
	FailFast     bool           `xor:"policy" help:"End the run at the first death of a worker."`
	KeepGoing    bool           `xor:"policy" help:"Give up a range that is out of retries, list it, print the rest and exit 3."`
	StallTimeout *time.Duration `placeholder:"TIME" help:"Replace a worker that makes no progress for so long; 0 is never. The default is 1m, and never for pipe."`
	Chaos        float64        `placeholder:"P" help:"Kill each attempt with this probability, to watch the answer stay the same."`
}

// maxWorkers is far above any machine's cores, and below what would exhaust one.
const maxWorkers = 4096

// Settings returns the pool's settings, or a usage error.
func (f *PoolFlags) Settings(defaultStall time.Duration, voice *Voice) (*pool.Settings, error) {
	s := &pool.Settings{Retries: f.Retries, StallTimeout: defaultStall, Chaos: f.Chaos, Logger: voice.Logger()}
	if f.Workers != nil {
		if s.Max = *f.Workers; s.Max < 1 || s.Max > maxWorkers {
			return nil, Usagef("--workers must be from 1 to %d", maxWorkers)
		}
	}
	if f.StallTimeout != nil {
		s.StallTimeout = *f.StallTimeout
	}
	if f.FailFast {
		s.Policy = pool.FailFast
	} else if f.KeepGoing {
		s.Policy = pool.KeepGoing
	}
	return s, s.Validate()
}

// JobFlags are all the flags that shape a query's run on one machine.
type JobFlags struct {
	QueryFlags `group:"Query"`
	OrderFlags `group:"Query"`

	InputFlags `group:"Input"`
	SkipBad    bool `group:"Input" help:"Skip bad rows, and report how many there were."`

	PoolFlags `group:"Run"`
	Memory    Size          `group:"Run" placeholder:"SIZE" help:"Memory for all processes together. The default is three quarters of what the machine or its cgroup allows."`
	Kernel    kernel.Kernel `group:"Run" enum:"auto,avx512,avx2,portable" default:"auto" placeholder:"KERNEL" help:"Vector instructions to use: auto (the default), avx512, avx2 or portable."`
}

// Job returns the job that the flags describe, or a usage error.
func (f *JobFlags) Job(inputs []string, voice *Voice) (job worker.Job, err error) {
	job = worker.Job{
		Inputs: inputs, Query: f.Query(), SkipBad: f.SkipBad,
		Kernel: f.Kernel, RangeSize: int64(f.RangeSize), Memory: int64(f.Memory),
	}
	if job.Order, err = f.Order(); err != nil {
		return job, err
	}
	if job.Read, job.Hints, err = f.Options(); err != nil {
		return job, err
	}
	job.Pool, err = f.Settings(worker.DefaultPool().StallTimeout, voice)
	return job, err
}

// A Size is a number of bytes above zero, which may be written as 64MiB or 2GB.
type Size int64

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n == 0 || n > math.MaxInt64/4 {
		return fmt.Errorf("%q is not a size above zero, such as 65536 or 64MiB", text)
	}
	*s = Size(n)
	return nil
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
