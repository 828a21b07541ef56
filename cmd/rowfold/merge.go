package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker"
)

var mergeCommand = cli.Command{
	Name:    "merge",
	Summary: "Combine results that were saved with --save, exactly as if their inputs were read together.",
	Examples: `
  rowfold merge mon.rf tue.rf
  rowfold merge --save march.rf --sort count --desc --top 10 2026-03-*.rf`,
	Verbose: "Report the rows behind the result, what was spilled, and the time taken.",
	New:     func() cli.Runner { return new(mergeFlags) },
}

type mergeFlags struct {
	Files []string `arg:"" name:"file" help:"Saved results of the same query, or all the shards of one run."`

	cli.OrderFlags  `group:"Rows"`
	cli.OutputFlags `group:"Output"`
	cli.MemoryFlags `group:"Run"`
	cli.Console
}

func (f *mergeFlags) Run(_ context.Context, files *cli.Files) error {
	order, err := f.Order()
	if err = cmp.Or(err, cli.RefuseObjects("merge", f.Files...)); err != nil {
		return err
	}
	files.ProtectMerged(f.Files...)
	output, err := f.Open(files, &f.Console)
	if err != nil {
		return err
	}
	memory := budget.Budget(limitMemory(f.Memory))
	merger, summary := merge.Merger{Memory: memory.Groups(), TempDir: string(f.TempDir)}, worker.Summary{Start: time.Now()}
	for _, name := range f.Files {
		start := time.Since(summary.Start)
		err := mergeFile(&merger, name)
		if errors.Is(err, aggregate.ErrMemory) {
			return &budget.Error{Budget: memory}
		} else if err != nil {
			return err
		}
		summary.Spans = append(summary.Spans, report.Span{Lane: report.Parent, Name: "merge " + name, Start: start, End: time.Since(summary.Start)})
	}
	total, err := merger.Partial()
	if err != nil {
		return err
	}
	saved := handle.Get(total)
	if err := saved.Census().CheckReading(); err != nil {
		return fmt.Errorf("%s must be saved again: %w", cli.ListSome(f.Files), err)
	}
	if saved.Window != nil && len(f.Files) > 1 {
		f.Warn("a window has dropped rows from before %s, so any earlier bucket may be incomplete", saved.Window.Start.Format(time.RFC3339))
	}
	saved.Merged = true
	summary.Rows = total.Rows()
	return output.Write(total, order, &summary)
}

func mergeFile(merger *merge.Merger, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return merger.Read(name, file)
}
