package main

import (
	"fmt"
	"os"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
)

// printQueries prints the queries of the overview of a job's first input that has any rows.
func printQueries(job worker.Job) error {
	if !job.Query.IsChallenge() {
		return cli.Usagef("--print-queries prints the queries of an overview, which is what no query gives")
	}
	d, err := describeFirst(job)
	if err != nil {
		return err
	}
	_, err = fmt.Print(cli.OverviewQueries(d))
	return err
}

func describeFirst(job worker.Job) (d reader.Description, err error) {
	sources, err := reader.Stat(job.Inputs, job.Read)
	for _, source := range sources {
		defer source.Close()
		if err == nil && len(d.Fields) == 0 {
			d, err = cli.Describe(source)
		}
	}
	return d, err
}

// suggestNext ends an overview on a terminal with a command to try.
func (f *queryFlags) suggestNext() {
	if f.Overviewed == nil || f.Output != nil || f.Only != "" || !cli.IsTerminal(os.Stdout) {
		return
	}
	fmt.Printf("\nTry:\n  %s\n", render.Escape(cli.SuggestedCommand(*f.Overviewed, f.Files[0], f.Words()...)))
}
