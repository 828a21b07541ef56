package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/internal/gen"
)

var genCommand = cli.Command{
	Name:    "gen",
	Summary: "Write an input for the challenge. A seed always gives the same bytes.",
	Examples: `
  rowfold gen --rows 1e9 measurements.txt
  rowfold gen --rows 1e8 --keys 10000 --seed 7 - | rowfold`,
	New: func() cli.Runner { return new(genFlags) },
}

type genFlags struct {
	File string `arg:"" help:"The file to write, or - for standard output."`

	Rows     count  `default:"1e6" placeholder:"N" help:"Rows to write, such as 1e9 (default ${default})."`
	Keys     *count `placeholder:"N" help:"Distinct stations. The default is 413, or all of --stations."`
	Stations string `placeholder:"FILE" help:"Take the stations from name;mean lines."`
	Seed     uint64 `placeholder:"N" help:"Seed of the random numbers."`
	cli.ForceFlag
	cli.Console
}

func (f *genFlags) Run(ctx context.Context, files *cli.Files) (err error) {
	options := gen.Options{Rows: int64(f.Rows), Seed: f.Seed}
	if f.Keys != nil {
		if options.Keys = int(*f.Keys); options.Keys == 0 {
			return cli.Usagef("--keys must be at least 1")
		}
	}
	if f.Stations != "" {
		files.Protect(f.Stations)
		if options.Stations, err = readStations(f.Stations); err != nil {
			return err
		}
	}
	var out io.Writer = os.Stdout
	if f.File == "" {
		return cli.Usagef("name the file to write, or - for standard output")
	}
	if f.File != "-" {
		if out, err = files.Create("gen", f.File); err != nil {
			return err
		}
	}
	if progress := f.Progress(); progress != nil {
		options.Progress = func(rows, bytes int64) {
			progress(bytes, int64(float64(bytes)/float64(rows)*float64(options.Rows)))
		}
	}
	if err := gen.Write(ctx, out, options); errors.Is(err, gen.ErrKeys) {
		return cli.Usage(err)
	} else if err != nil {
		return err
	}
	return files.Commit()
}

func readStations(name string) ([]gen.Station, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return gen.ReadStations(name, file)
}

// A count is a whole number, which may be written as 1e9 or 1,000,000.
type count int64

func (c *count) UnmarshalText(text []byte) error {
	d, err := decimal.Parse([]byte(strings.ReplaceAll(string(text), "_", "")), '.')
	n, whole := d.Scaled(0)
	if err != nil || !whole || n < 0 {
		return fmt.Errorf("%q is not a count, such as 5000 or 1e9", text)
	}
	*c = count(n)
	return nil
}
