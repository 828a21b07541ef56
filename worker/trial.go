package worker

import (
	"bytes"
	"context"
)

// firstBadRow runs the query on what has come through a pipe so far. Only a bad row is
// taken from that trial, so that no result depends on when a pipe happened to pause.
func (r *run) firstBadRow(place int, start []byte) error {
	settings := *r.Pool
	settings.Min, settings.Max, settings.Logger = 0, 1, nil
	job := Job{
		Inputs: []string{"-"}, Query: r.Query, Order: r.Order, Orders: r.Orders, Read: r.Read,
		Pool: &settings, Kernel: r.Kernel, Memory: r.Memory, SkipBad: true, Unsaved: true,
	}
	job.Read.Stdin, job.Order.AllowAbsent = bytes.NewReader(start), true
	trial := &run{Job: job, growing: true}
	_, err := trial.collect(context.WithoutCancel(r.ctx))
	summary := &trial.summary
	if err != nil || len(summary.Skipped) == 0 {
		return nil //nolint:nilerr // the full head may be read in another way
	}
	bad := summary.Skipped[0]
	if bad.Line == 1 && summary.Rows.Skipped == summary.Rows.Read { // it may yet prove to be a header
		return nil
	}
	if name := r.sources[place].Name(); name != "-" {
		bad.File = name
	}
	return bad
}
