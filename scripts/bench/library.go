package main

import (
	"context"
	"flag"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// The library's calls are timed as whole processes too: this program runs itself, with a call's name first.
const runCall, foldCall = "worker.Run", "aggregate.FoldReader"

func call(name string, job worker.Job) (*merge.Result, error) {
	if name == runCall {
		result, _, err := worker.Run(context.Background(), job)
		return result, err
	}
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

	result, err := call(name, job)
	if err != nil {
		return err
	}
	defer result.Close()
	_, err = render.Write(os.Stdout, result, render.Options{Format: render.CSV, Raw: true})
	return err
}
