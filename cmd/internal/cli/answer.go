package cli

import (
	"cmp"
	"io"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/render"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker"
)

// An answer is the finished results of a run's queries, and how to print them.
type answer struct {
	render.Board
	options render.Options

	// By section.
	results []*merge.Result
	orders  []merge.Options
}

// finish sorts the result of each query. The order is that of the command line.
func (o *Output) finish(saved *aggregate.Partial, order merge.Options, summary *worker.Summary) (*answer, error) {
	recipe, names := saved.Plan().Recipe(), saved.Plan().Names()
	shown, err := presentationOf(recipe.Query)
	if err != nil {
		return nil, err
	}
	a := &answer{Board: render.Board{Title: shown.Title}}
	if a.options, err = o.renderOptions(names, shown); err != nil {
		return nil, err
	}
	if o.flags.Output == nil && !o.flags.Bars && order.Pivot == "" && recipe.IsChallenge() {
		a.options.Format = render.Challenge
	}
	order.Challenge = a.options.Format == render.Challenge
	order.AllowAbsent = order.AllowAbsent || len(summary.Missing) > 0
	defer a.noteUntested(o.console)
	if len(names) == 0 {
		return a, a.add(render.Section{}, saved, order, summary)
	}
	for _, name := range names {
		only, _ := saved.Only(name)
		own := shown.Panels[name]
		section := render.Section{Name: name, Title: own.Title, Precision: cmp.Or(o.flags.Precision, own.Precision), Bars: own.Bars}
		if err := a.add(section, only, shown.order(name, order, o.flags.Only), summary); err != nil {
			a.Close()
			return nil, err
		}
	}
	return a, nil
}

// renderOptions returns how to print the answers to the named queries, or to a single one.
func (o *Output) renderOptions(names []string, shown presentation) (render.Options, error) {
	options := o.flags.RenderOptions()
	options.Precision, options.Bars, options.Only = o.flags.Precision, o.flags.Bars, o.flags.Only
	isBoard := o.flags.Only == "" && (len(names) > 1 || shown.Compact)
	if o.flags.Bars || o.flags.Output == nil && isBoard {
		options.Format = render.Aligned
	}
	options.Compact = shown.Compact && o.flags.Output == nil && isBoard
	if len(names) == 0 {
		names = []string{""}
	}
	return options, Usage(options.Check(names...))
}

func (a *answer) add(section render.Section, groups *aggregate.Partial, order merge.Options, summary *worker.Summary) error {
	result, err := summary.Finish(groups, order)
	if err != nil {
		return err
	}
	section.Table = result
	a.Sections, a.results, a.orders = append(a.Sections, section), append(a.results, result), append(a.orders, order)
	return nil
}

// Close gives back the results' space on disk.
func (a *answer) Close() {
	for _, result := range a.results {
		result.Close()
	}
}

// Err returns an error if some rows could not be read back from disk.
func (a *answer) Err() (err error) {
	for _, result := range a.results {
		err = cmp.Or(err, result.Err())
	}
	return err
}

func (a *answer) writeReport(w io.Writer, summary *worker.Summary) error {
	run := describe(summary)
	run.Warnings = append(a.failures(), run.Warnings...)
	return cmp.Or(report.WriteBoard(w, a.Board, run), a.Err())
}

func (a *answer) writeMetrics(w io.Writer) error {
	_, err := render.WriteBoard(w, a.Board, render.Options{Format: render.Prometheus, Precision: a.options.Precision})
	return cmp.Or(err, a.Err())
}
