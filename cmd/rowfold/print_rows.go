package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// A printRowsFlag is --print-rows.
type printRowsFlag bool

// rowFlags are those that pick rows, or say how to read and run, outside the groups where all do.
var rowFlags = []string{"print-rows", "where", "since", "until", "time", "join", "on", "tz", "null", "top", "allow-absent", "follow", "force"}

// AfterApply refuses the flags that shape or save a result, since there is none.
func (on printRowsFlag) AfterApply(ctx *kong.Context) error {
	for _, given := range ctx.Path {
		flag := given.Flag
		if !bool(on) || flag == nil || flag.Group == nil || slices.Contains(rowFlags, flag.Name) {
			continue
		}
		if flag.Group.Key != "Input" && flag.Group.Key != "Run" || flag.Name == "shard" {
			return cli.Usagef("--print-rows prints records as they are written, so --%s cannot go with it", flag.Name)
		}
	}
	return nil
}

// printRows is a run under --print-rows.
func (f *queryFlags) printRows(ctx context.Context, job worker.Job, files *cli.Files) error {
	job.Query.Stats, job.Print = []string{"count"}, os.Stdout
	if cli.IsTerminal(os.Stdout) {
		job.Print, job.Progress = visibleWriter{os.Stdout}, nil
	}
	var summary worker.Summary
	var err error
	if f.Follow {
		job.Progress = nil
		_, summary, err = worker.Follow(ctx, job, worker.Live{Ignore: []string{f.Rejects}, Warn: func(message string) { f.Warn("%s", message) }})
	} else {
		_, summary, err = worker.Collect(ctx, job)
	}
	f.EndProgress()
	if err != nil {
		return f.explain(err)
	}
	if err := files.Commit(); err != nil {
		return err
	}
	return f.Summarise(&summary)
}

// A visibleWriter takes whole lines, and escapes all in them that could drive a terminal.
type visibleWriter struct{ to io.Writer }

func (w visibleWriter) Write(lines []byte) (int, error) {
	var shown []byte
	for line := range bytes.Lines(lines) {
		for cell := range bytes.SplitSeq(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), []byte("\t")) {
			shown = append(append(shown, render.Escape(string(cell))...), '\t')
		}
		shown[len(shown)-1] = '\n'
	}
	_, err := w.to.Write(shown)
	return len(lines), err
}
