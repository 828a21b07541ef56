package detect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A log is judged, and its names are taken, from so many lines or so many bytes,
// whichever is less: every input is looked at.
const (
	sampleLines = 100
	sampleBytes = 32 << 10

	maxNames = 2000
)

// logSample returns the first lines that are not skipped, blank or comments, without their colour codes.
func (d *detector) logSample() []byte { return d.sampleOf(d.text[d.start:], 1+d.extraSamples) }

// sampleOf takes some times as much as usual from the start of text.
func (d *detector) sampleOf(text []byte, times int) (sample []byte) {
	lines := 0
	for line := range bytes.Lines(text) {
		if lines == times*sampleLines || len(sample) >= times*sampleBytes && lines >= 3 {
			break
		}
		if len(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(batch.ByteOrderMark)))) > 0 && !d.isComment(line) {
			sample, lines = logtext.AppendUncoloured(sample, line), lines+1
		}
	}
	return sample
}

// A poll counts the lines of a sample that speak for a format.
type poll struct {
	lines, votes int
	tabular      int  // lines that did not vote, and could be rows of a table
	firstVoted   bool // for any format
}

// count takes in one line.
func (p *poll) count(line []byte, voted bool) {
	p.firstVoted = p.firstVoted || voted && p.lines == 0
	p.lines++
	if voted {
		p.votes++
	} else if len(line) > 0 && line[0] > ' ' && bytes.ContainsAny(line, delimiters) {
		p.tabular++
	}
}

// carried says whether there are enough votes. Logs have banners and stack traces
// among their records, so a tenth of the lines will do; but they must outnumber
// those that could be rows of a table. Under --multiline, one record may be all the sample.
func (d *detector) carried(p poll) bool {
	return p.votes > p.tabular && 10*p.votes >= p.lines || d.hints.Multiline && p.votes > 0 && p.firstVoted
}

func trimLine(line []byte) []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte(batch.ByteOrderMark)), "\x00")
}

// vote returns the format that most lines of text prove, or plain text if none does.
func vote(text []byte) (winner format.Layout, p poll) {
	if layout, ok := format.RecognizeHeader(text); ok {
		return layout, poll{lines: 1, votes: 1, firstVoted: true}
	}
	type candidate struct {
		layout format.Layout
		votes  int
	}
	var candidates []candidate
	for line := range bytes.Lines(text) {
		line = trimLine(line)
		layout, proved := format.Recognize(line)
		if p.count(line, proved); !proved {
			continue
		}
		i := slices.IndexFunc(candidates, func(c candidate) bool {
			return c.layout.Format == layout.Format && c.layout.LogFormat == layout.LogFormat
		})
		if i < 0 {
			i, candidates = len(candidates), append(candidates, candidate{layout: layout})
		}
		candidates[i].votes++
	}
	if len(candidates) == 0 {
		return format.Layout{Format: format.Lines}, p
	}
	// A server's own messages speak for its format, whatever else they look like.
	for i, c := range candidates {
		if c.layout.Format == format.Access && c.votes < p.lines {
			candidates[i].votes = max(c.votes, p.lines-misfits(c.layout, text))
			p.tabular = min(p.tabular, p.lines-candidates[i].votes)
			p.firstVoted = p.firstVoted || candidates[i].votes == p.lines
		}
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return a.votes - b.votes })
	p.votes = best.votes
	return best.layout, p
}

// voteOrMetrics is vote, but for metrics too plain to prove their format, such as "up 1".
// Those are taken if every line fits, and the query names a field that only they would have.
func (d *detector) voteOrMetrics(text []byte) (format.Layout, poll) {
	winner, p := vote(text)
	if bytes.IndexByte(text, '\t') >= 0 { // a key, a tab and a value are a table
		return winner, p
	}
	for _, f := range d.needs.Fields {
		metrics := format.Layout{Format: format.Influx}
		if name := f.Flat(); name == "name" || name == "value" {
			metrics.Format = format.Prometheus
		} else if name != "measurement" {
			continue
		}
		if winner.Format != format.Lines && winner.Format != format.Logfmt || misfits(metrics, text) > 0 {
			continue
		}
		if named, _, _ := winner.Fields(text, maxNames); !isNamed(named, f) {
			return metrics, poll{lines: p.lines, votes: p.lines, firstVoted: true}
		}
	}
	return winner, p
}

// findLog returns the log format that the head proves, if it proves one.
func (d *detector) findLog() (format.Layout, bool) {
	sample := d.logSample()
	layout, p := d.proposeLog(sample, format.Layout{}, nil)
	if server, ok := d.findLaterRequests(layout, sample); ok {
		return server, true
	}
	if app, ok := d.findAppBelowTrace(layout, sample); ok {
		return app, true
	}
	if !d.carried(p) {
		return d.findColumns(sample)
	}
	// Cells such as a=b can pass for a log, but not under a header that fits every row.
	if !p.firstVoted {
		if t := d.bestTable(); t.width > 1 && len(t.fitting) == len(t.rows) {
			return layout, false
		}
	}
	return layout, true
}

// findLaterRequests looks at the end of the head for a server's requests, since its
// own messages at start-up may fill the sample. It takes their format if that knows the messages too.
func (d *detector) findLaterRequests(proposed format.Layout, sample []byte) (format.Layout, bool) {
	rest := d.text[min(d.start+len(sample), len(d.text)):]
	at := bytes.LastIndex(rest, []byte(" HTTP/"))
	if proposed.Format == format.Access || at < 0 {
		return proposed, false
	}
	layout, _ := d.proposeLog(d.sampleOf(rest[bytes.LastIndexByte(rest[:at], '\n')+1:], 1), format.Layout{}, nil)
	if layout.Format != format.Access || 10*misfits(layout, sample) > bytes.Count(sample, []byte("\n")) {
		return proposed, false
	}
	named, _, _ := layout.Fields(nil, maxNames)
	onlyApps, _ := d.appNeeds(named, layout.Wrappers)
	return layout, !onlyApps
}

var timeField = field.Named("time")

// everyLine returns the layout in which a query of _line alone reads a log: plain lines, as grep would.
// So does one of _line and time, where a container has timed each line: a crash may come hours after the record above.
func (d *detector) everyLine(l format.Layout) format.Layout {
	isTimed := l.Format == format.App && slices.ContainsFunc(l.Wrappers, func(w format.Format) bool { return w != format.Syslog && w.Has(timeField) })
	isOther := func(f field.Field) bool { return !f.IsLine() && (!isTimed || !strings.EqualFold(f.Flat(), "time")) }
	if !slices.ContainsFunc(d.needs.Fields, field.Field.IsLine) || slices.ContainsFunc(d.needs.Fields, isOther) || d.hints.Multiline ||
		l.NeedsHeader() || l.Format == format.Prometheus || l.Format == format.Influx {
		return l
	}
	sample := d.logSample()
	if named, _, _ := l.Fields(sample, maxNames); slices.ContainsFunc(named, field.Field.IsLine) {
		return l
	}
	if len(d.needs.Fields) > 1 && isTimed {
		d.note("each line is a row, with the time that its container gave it; --format app counts records, as other queries do")
		return format.Layout{Format: format.Lines, Wrappers: l.Wrappers}
	}
	if l.Format == format.App || l.Uses(format.Syslog) && bytes.Contains(sample, []byte("message repeated ")) {
		d.note("each line is a row, as the query's only field is _line; --format %s counts records, as other queries do", l.Format)
	}
	return l.Plain()
}

// findColumns takes a table aligned with spaces, unless a delimiter cuts its header.
// Naming a column will do for proof.
func (d *detector) findColumns(sample []byte) (format.Layout, bool) {
	header := sample[:endOfLine(sample, 0)]
	if d.hints.NoHeader || d.hints.Multiline || bytes.ContainsAny(header, delimiters) || bytes.IndexByte(header, ' ') < 0 ||
		bytes.HasPrefix(header, []byte("#")) || d.isNamedAsTable() {
		return format.Layout{}, false
	}
	layout, fits, proves := format.ProposeColumns(sample)
	for _, f := range d.needs.Fields {
		if strings.EqualFold(f.Flat(), string(bytes.TrimSpace(header))) { // it is the name of a lone column
			return layout, false
		}
		proves = proves || fits && layout.Reaches(f) && isNamedColumn(f)
	}
	if proves && !bytes.Contains(header, []byte("  ")) { // it may be the title of a table
		t := d.bestTable()
		proves = t.width == 1 || len(d.needs.Fields) > 0 && !slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool { return !layout.Reaches(f) })
	}
	if proves && !d.needs.Explore && !slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool { return layout.Reaches(f) && !f.IsLine() }) {
		d.note("took the first line for the header of a table aligned with spaces; if it is a row, give --format lines")
	}
	return layout, proves
}

// takeGivenLog completes the layout that the flags give.
func (d *detector) takeGivenLog(given format.Layout) error {
	sample := d.logSample()
	switch {
	case given.Format == format.Columns:
		given, _, _ = format.ProposeColumns(sample)
	case given.Format.IsWrapper():
		given, _ = d.proposeLog(sample, format.Layout{}, nil)
	case format.Format(d.hints.Format).IsWrapper():
		given, _ = d.proposeLog(sample, given, nil)
	case given.Format != format.Lines && format.Format(d.hints.Format) != format.Pattern:
		var err error
		wrapped, _ := d.proposeLog(sample, given, nil)
		if given, err = d.keepWrappers(wrapped, sample, nil); err != nil {
			return err
		}
	}
	return d.takeLog(given)
}

func (d *detector) takeLog(layout format.Layout) error {
	sample := d.logSample()
	layout.Start, layout.JoinLines = d.start, d.hints.Multiline
	switch {
	case len(sample) == 0 && layout.NeedsHeader():
		layout = format.Layout{Format: format.Lines, Start: d.start}
	case layout.NeedsHeader() && layout.Declaration == "":
		return fmt.Errorf("it does not start with the header that names the columns of --format %s", layout.Format)
	case layout.Format == format.Lines && layout.JoinLines && len(sample) > 0 && !d.needs.Explore:
		return errors.New("every line of plain text is a record, so --multiline needs a --pattern that only a record's first line fits")
	case layout.Format == format.JSONL && len(layout.Wrappers) == 0:
		if err := format.Refuse(bytes.TrimLeft(d.Head[d.start:], "\x00")); err != nil {
			return err
		}
	}
	fields, _, err := layout.Fields(sample, maxNames)
	if layout.Format != format.Columns {
		layout.Names = nil
		for _, f := range fields {
			if layout.SelfNamed() {
				layout.Names = append(layout.Names, f.String())
			} else {
				layout.Names = append(layout.Names, f.Flat())
			}
		}
	}
	if d.needs.AllowAbsent && format.Format(d.hints.Format) != format.Lines && format.Format(d.hints.Format) != format.Syslog {
		layout = layout.Lacking(d.needs.Fields)
	}
	layout.AsWritten = format.Format(d.hints.Format) == format.Lines || mentionsEscape(layout.Pattern)
	if layout.Format == format.App {
		layout.Style = pollApp(layout.Payloads(sample)).style(layout.IsShared())
	}
	if layout.Format == format.Logfmt {
		d.planLogfmt(&layout, layout.Payloads(sample))
	}
	if layout.Format == format.Access {
		layout.Values = layout.CountValues(sample)
	}
	d.planTraces(&layout, sample)
	d.noteShadowed(layout, sample)
	d.noteUnread(layout, sample)
	d.noteLinesAsRows(layout, sample)
	d.reading.Layout = layout
	return err
}

// planLogfmt notes what the first lines and the query show of the words that are no pairs.
func (d *detector) planLogfmt(l *format.Layout, text []byte) {
	isGiven := format.Format(d.hints.Format) == format.Logfmt
	l.ValuedKeys = format.ValuedKeys(text)
	if !l.IsShared() && (!isGiven || d.hints.Multiline) {
		l.PairFirst = format.PairsComeFirst(text)
	}
	if isGiven {
		return
	}
	l.RefuseCuts, l.Flags = true, format.Flags(text)
	for i, question := range d.needs.Questions {
		if question&content.AskNumbers != 0 {
			l.NumberKeys = append(l.NumberKeys, d.needs.Fields[i].Flat())
		}
	}
}

// mentionsEscape says whether a pattern expects colour codes.
func mentionsEscape(pattern string) bool {
	return slices.ContainsFunc([]string{"\x1b", `\x1b`, `\033`, `\x{1b}`}, func(escape string) bool { return strings.Contains(strings.ToLower(pattern), escape) })
}
