package ladder

import (
	"context"
	"io"

	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/worker"
)

// Step 9: worker processes.
//
// This is rowfold's own engine, in plain Go. Ranges go to processes and come
// back as partial results over pipes, so a crash costs one range and not the
// run. Unlike the steps before it, it checks every row. It pays for both by
// working in batches: split many rows, then decode them, then fold them.
func useWorkers(ctx context.Context, w io.Writer, path string) error {
	return runEngine(ctx, w, path, kernel.Portable)
}

func runEngine(ctx context.Context, w io.Writer, path string, k kernel.Kernel) error {
	job := worker.Job{Inputs: []string{path}, Kernel: k.String(), Order: merge.Options{Challenge: true}}
	result, _, err := worker.Run(ctx, job)
	if err != nil {
		return err
	}
	_, err = render.Write(w, result, render.Options{Format: render.Challenge, Raw: true})
	return err
}
