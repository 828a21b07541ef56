package report

import (
	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	maxTableRows  = 1000
	maxTableCells = 10_000
)

// A section is one query's part of the page.
type section struct {
	chart.Result
	title string // empty if the query is the only one, and has no name
}

// isHeadline says whether the result is one row of figures.
func (s section) isHeadline() bool { return len(s.Keys) == 0 && s.Groups > 0 }

// isNarrow says whether the section is one chart that can do with half the page's width.
func (s section) isNarrow() bool { return len(s.Stats) == 1 && s.TimeColumn() < 0 }

func (p page) section(s section, half bool) {
	class := markup("")
	if half {
		class = ` class="half"`
	}
	p.put("<section?>\n", class)
	if s.title != "" {
		p.put("<h2>? <span>?</span></h2>\n", s.title, s.Heading())
	}
	p.charts(s.Result)
	// What no chart shows is not folded away.
	p.table(s.Result, s.title == "" || !s.isHeadline() && s.Groups > 0 && len(s.Charted) < len(s.Stats))
	p.put("</section>\n")
}

// charts picks the pictures that suit the result.
func (p page) charts(r chart.Result) {
	p.put(`<div class="chart">` + "\n")
	timeColumn, bins := r.TimeColumn(), findBins(r)
	switch {
	case r.Groups == 0:
		p.note("The result has no rows.")
	case len(r.Keys) == 0:
		p.figures(section{Result: r})
	case len(r.Charted) == 0:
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
	if more := len(r.Stats) - len(r.Charted); more > 0 && len(r.Keys) > 0 && len(r.Charted) > 0 {
		p.note("The charts leave out ?; see the table.", chart.Counted(more, "statistic"))
	}
	p.put("</div>\n")
}

// figures shows a result with no key, which is one row.
func (p page) figures(sections ...section) {
	var results []chart.Titled
	for _, s := range sections {
		results = append(results, chart.Titled{Result: s.Result, Title: s.title})
	}
	p.put(`<dl class="figures">`)
	for _, f := range chart.Figures(results) {
		const longest = 18 // of the figures that fit a phone in large type
		class := markup("")
		if len(f.Label) > longest || !f.IsNumber {
			class = ` class="long"`
		}
		p.put(`<div class="card"><dt>?</dt><dd?>?</dd></div>`, f.Name, class, f.Label)
	}
	p.put("</dl>\n")
}

// table writes the rows, folded away unless open.
func (p page) table(r chart.Result, open bool) {
	columns := r.Columns()
	rows := min(r.Groups, maxTableRows, 1+maxTableCells/max(1, len(columns)))
	class := make([]markup, len(columns))
	for column := range columns {
		if columns[column].Key || !r.IsNumeric(column) {
			class[column] = ` class="key"`
		}
	}
	p.put(`<details class="table"?><summary>Table <span>?</span></summary>`+"\n", openIf(open), chart.Counted(r.Groups, "row"))
	p.put(`<div class="card scroll" tabindex="0"><table>` + "\n<thead><tr>")
	for column := range columns {
		p.put("<th?>?</th>", class[column], r.Name(column))
	}
	p.put("</tr></thead>\n<tbody>\n")
	putRow := func(row int) {
		p.put("<tr>")
		for column := range columns {
			p.put("<td?>?</td>", class[column], r.Text(row, column))
		}
		p.put("</tr>\n")
	}
	for row := range rows {
		putRow(row)
	}
	p.put("</tbody>")
	if r.Groups < r.Len() {
		p.put("<tfoot>")
		putRow(r.Groups)
		p.put("</tfoot>")
	}
	p.put("</table></div>\n")
	if rows < r.Groups {
		p.note("The first ? of ?. For all of them, use <code>-o csv</code>.", chart.Grouped(rows), chart.Counted(r.Groups, "row"))
	}
	p.put("</details>\n")
}
