package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"io"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/chart"
	"github.com/rowfold/rowfold/merge/internal/pages"
	"github.com/rowfold/rowfold/merge/render"
)

//go:embed style.css
var style markup

// policy lets the page use its one style sheet and nothing else: no script, no
// network. A test keeps the hash in step with style.css.
const policy markup = "default-src 'none'; base-uri 'none'; form-action 'none'; " +
	"style-src 'sha256-xJB7pK9mH1sgadMfXy+YeG/mOE6WkVpLk4CTPOm3kiQ='"

const maxWarnings = 20

// WriteHTML writes the page of one result, as [WriteBoard] does.
func WriteHTML(w io.Writer, t render.Table, run Run) error {
	return WriteBoard(w, render.Board{Sections: []render.Section{{Table: t}}}, run)
}

// WriteBoard writes one page that needs no network: the figures of the queries that have no
// keys, a chart and a table for each of the others, and last the run's details and timeline.
// The page stays small whatever the size of the results or the run, and says what it leaves out.
func WriteBoard(w io.Writer, b render.Board, run Run) error {
	sections := make([]section, len(b.Sections))
	for i, s := range b.Sections {
		if err := pages.Check(s.Table); err != nil {
			return err
		}
		sections[i] = section{chart.NewResult(s.Table, s.Precision), chart.Clip(cmp.Or(s.Title, s.Name), chart.MaxKeyLength)}
	}
	title := chart.Clip(b.Title, chart.MaxKeyLength)
	if title == "" && len(sections) == 1 {
		title = sections[0].Heading()
	}
	title = cmp.Or(title, "Report")

	p := page{new(bytes.Buffer)}
	p.put(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="?">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>?</title>
<style>?</style>
<main>
<header>
<h1>?</h1>
`, policy, title, style, title)
	p.period(sections)
	p.warnings(run.Warnings)
	p.put("</header>\n")
	p.sections(sections)
	p.run(run)
	p.put("</main>\n</html>\n")
	for _, s := range b.Sections { // a cell that could not be read was taken as missing
		if err := pages.Check(s.Table); err != nil {
			return err
		}
	}
	_, err := p.WriteTo(w)
	return err
}

// period says what time the results cover: from the least to the greatest time among some headline
// figures, which it then stands for, or else from the first time to the last of the first key that has times.
func (p page) period(sections []section) {
	for i, s := range sections {
		if !s.isHeadline() {
			continue
		}
		isTime := func(column int) bool { return s.Cell(0, column).Kind == aggregate.Time }
		first := slices.IndexFunc(s.Stats, func(c int) bool { return isTime(c) && s.Columns()[c].Traits().Least })
		last := slices.IndexFunc(s.Stats, func(c int) bool { return isTime(c) && s.Columns()[c].Traits().Greatest })
		if first < 0 || last < 0 || s.Cell(0, last).Time.Before(s.Cell(0, first).Time) {
			continue
		}
		// With no keys, a statistic's place is its column.
		p.putPeriod(chart.Period{First: s.Cell(0, first).Time, Last: s.Cell(0, last).Time})
		if len(sections) > 1 {
			sections[i].Stats = slices.DeleteFunc(s.Stats, func(c int) bool { return c == first || c == last })
		}
		return
	}
	for _, s := range sections {
		if column := s.TimeColumn(); column >= 0 {
			p.putPeriod(chart.NewPeriod(s.Result, column))
			return
		}
	}
}

func (p page) putPeriod(times chart.Period) {
	first, last := times.Ends()
	p.put(`<p class="period">? to ?</p>`+"\n", first, last)
}

// warnings come before the results, which they may put in doubt.
func (p page) warnings(warnings []string) {
	for _, warning := range warnings[:min(len(warnings), maxWarnings)] {
		p.put(`<p class="warning">?</p>`+"\n", chart.Clip(warning, maxMessageLength))
	}
	if more := len(warnings) - maxWarnings; more > 0 {
		p.note("? left out.", chart.Counted(more, "more warning"))
	}
}

// sections puts the headline figures first, and two narrow neighbours side by side.
func (p page) sections(all []section) {
	if len(all) == 1 {
		p.section(all[0], false)
		return
	}
	rest := slices.DeleteFunc(slices.Clone(all), section.isHeadline)
	if headlines := slices.DeleteFunc(slices.Clone(all), func(s section) bool { return !s.isHeadline() }); len(headlines) > 0 {
		p.put("<section>\n")
		p.figures(headlines...)
		p.put("</section>\n")
	}
	for len(rest) > 0 {
		across := 1
		if len(rest) > 1 && rest[0].isNarrow() && rest[1].isNarrow() {
			across = 2
		}
		for _, s := range rest[:across] {
			p.section(s, across == 2)
		}
		rest = rest[across:]
	}
}

// run writes how the results were made. Few readers want that unless something went wrong.
func (p page) run(run Run) {
	if run.Title == "" && len(run.Facts)+len(run.Spans) == 0 {
		return
	}
	troubled := slices.ContainsFunc(run.Spans, func(s Span) bool { return s.outcome() >= retried })
	p.put(`<details id="run"?><summary>How it ran</summary>`+"\n", openIf(troubled))
	if run.Title != "" {
		p.put("<code>?</code>\n", chart.Clip(run.Title, maxMessageLength))
	}
	p.put(`<dl class="facts">`)
	for _, fact := range run.Facts {
		p.put("<div><dt>?</dt><dd>?</dd></div>", fact.Name, fact.Value)
	}
	p.put("</dl>\n")
	p.timeline(run.Spans)
	p.put("</details>\n")
}

// openIf returns the attribute that unfolds a details element.
func openIf(open bool) markup {
	if open {
		return " open"
	}
	return ""
}
