package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker"
)

const runCall, foldCall = "worker.Run", "aggregate.FoldReader"

// libraryCalls are timed as whole processes too: this program runs itself, with a call's name first.
var libraryCalls = map[string]func(worker.Job) (*merge.Result, error){
	runCall: func(job worker.Job) (*merge.Result, error) {
		result, _, err := worker.Run(context.Background(), job)
		return result, err
	},
	foldCall: func(job worker.Job) (*merge.Result, error) {
		file, err := os.Open(job.Inputs[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		partial, err := aggregate.FoldReader(job.Query, file.Name(), file, job.Read)
		if err != nil {
			return nil, err
		}
		return merge.Finish(partial, job.Order)
	},
}

// callLibrary takes those of rowfold's flags that the questions use, and prints CSV.
func callLibrary(name string, args []string) error {
	var job worker.Job
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	flags.Func("by", "", func(keys string) error { job.Query.By = []string{keys}; return nil })
	flags.Func("stat", "", func(stats string) error { job.Query.Stats = []string{stats}; return nil })
	flags.Func("memory", "", func(size string) error {
		n, err := humanize.ParseBytes(size)
		job.Memory = int64(n)
		return err
	})
	for name, text := range map[string]*string{
		"where": &job.Query.Where, "join": &job.Query.Join, "on": &job.Query.On,
		"pattern": &job.Read.Pattern, "sort": &job.Order.Sort, "kernel": &job.Kernel,
	} {
		flags.StringVar(text, name, "", "")
	}
	flags.BoolVar(&job.Order.Desc, "desc", false, "")
	flags.IntVar(&job.Order.Top, "top", 0, "")
	_ = flags.Parse(args) // exits on an error
	job.Inputs = flags.Args()

	result, err := libraryCalls[name](job)
	if err != nil {
		return err
	}
	defer result.Close()
	out, cells := csv.NewWriter(os.Stdout), make([]string, len(result.Columns()))
	for i, column := range result.Columns() {
		cells[i] = column.Name
	}
	_ = out.Write(cells) // Error reports it
	for row := range result.Rows() {
		for i, value := range row {
			cells[i] = value.String()
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return errors.Join(result.Err(), out.Error())
}
