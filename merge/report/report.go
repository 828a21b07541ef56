package report

import (
	"bytes"
	_ "embed"
	"io"

	"github.com/rowfold/rowfold/merge/render"
)

//go:embed style.css
var style markup

// policy lets the page use its one style sheet and nothing else: no script, no
// network. A test keeps the hash in step with style.css.
const policy markup = "default-src 'none'; base-uri 'none'; form-action 'none'; " +
	"style-src 'sha256-dCZIp3j3yrD8r8vI+juluQn9DWNxtK/vg44vdlzA23U='"

const (
	maxWarnings   = 20
	maxTableRows  = 1000
	maxTableCells = 10_000
)

// WriteHTML writes one page that needs no network: a chart that suits the
// result, the table, and the run's timeline. The page stays small whatever
// the size of the result or the run, and says what it leaves out.
func WriteHTML(w io.Writer, t render.Table, run Run) error {
	p, r := page{new(bytes.Buffer)}, newResult(t)
	p.put(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="?">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>?</title>
<style>?</style>
<main>
`, policy, r.heading(), style)
	p.header(r, run)
	p.charts(r)
	p.table(r)
	p.timeline(run.Spans)
	p.put("</main>\n</html>\n")
	_, err := p.WriteTo(w)
	return err
}

func (p page) header(r result, run Run) {
	p.put("<header>\n<h1>?</h1>\n", r.heading())
	if run.Title != "" {
		p.put("<code>?</code>\n", clip(run.Title, maxMessageLength))
	}
	p.put(`<dl class="facts">`)
	for _, fact := range run.Facts {
		p.put("<div><dt>?</dt><dd>?</dd></div>", fact.Name, fact.Value)
	}
	p.put("</dl>\n")
	for _, warning := range run.Warnings[:min(len(run.Warnings), maxWarnings)] {
		p.put(`<p class="warning">?</p>`+"\n", clip(warning, maxMessageLength))
	}
	if more := len(run.Warnings) - maxWarnings; more > 0 {
		p.note("? left out.", counted(more, "more warning"))
	}
	p.put("</header>\n")
}

// charts picks the pictures that suit the result.
func (p page) charts(r result) {
	p.put(`<section id="chart">` + "\n")
	timeColumn, bins := r.timeColumn(), findBins(r)
	switch {
	case r.groups == 0:
		p.note("The result has no rows.")
	case len(r.keys) == 0:
		p.figures(r)
	case len(r.charted) == 0:
		p.note("The result has no numbers to chart.")
	case timeColumn >= 0 && bins != nil:
		p.heatMaps(r, bins, timeColumn)
	case timeColumn >= 0:
		p.lines(r, timeColumn)
	case bins != nil:
		p.histograms(r, bins)
	default:
		p.categories(r)
	}
	if more := len(r.stats) - len(r.charted); more > 0 && len(r.keys) > 0 && len(r.charted) > 0 {
		p.note("The charts leave out ?; see the table.", counted(more, "statistic"))
	}
	p.put("</section>\n")
}

// figures shows a result with no key, which is one row.
func (p page) figures(r result) {
	p.put(`<dl class="figures">`)
	for _, column := range r.stats {
		p.put(`<div class="card"><dt>?</dt><dd>?</dd></div>`, r.name(column), r.label(0, column))
	}
	p.put("</dl>\n")
}

func (p page) table(r result) {
	columns := r.Columns()
	rows := min(r.groups, maxTableRows, 1+maxTableCells/max(1, len(columns)))
	class := func(column int) markup {
		if columns[column].Key {
			return ` class="key"`
		}
		return ""
	}
	p.put(`<section id="table">` + "\n<h2>Table</h2>\n" + `<div class="card scroll" tabindex="0"><table>` + "\n<thead><tr>")
	for column := range columns {
		p.put("<th?>?</th>", class(column), r.name(column))
	}
	p.put("</tr></thead>\n<tbody>\n")
	putRow := func(row int) {
		p.put("<tr>")
		for column := range columns {
			p.put("<td?>?</td>", class(column), r.text(row, column))
		}
		p.put("</tr>\n")
	}
	for row := range rows {
		putRow(row)
	}
	p.put("</tbody>")
	if r.groups < r.Len() {
		p.put("<tfoot>")
		putRow(r.groups)
		p.put("</tfoot>")
	}
	p.put("</table></div>\n")
	if rows < r.groups {
		p.note("The first ? of ?. For all of them, use <code>-o csv</code>.", grouped(rows), counted(r.groups, "row"))
	}
	p.put("</section>\n")
}
