package detect

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// An appPoll counts the lines of a sample that start as an application's records do.
type appPoll struct {
	lines   int // that are not indented, as most of a stack trace is
	records int
	first   format.AppStart

	prefixed bool // other words come before their times

	timed, levelled, full int // records with a time, a level, and both
	levelsBelow           int // records with only a time, and a level on the next line
	namesFirst            int // records whose level follows a name in brackets
	titleCase             int // records whose level is a bare Info
	delimited             int // records whose first item a table's delimiter follows
	sentences             int // those of them that have several words in a later cell
}

// pollApp allows for words before the times only where there are too few records without
// that, and the lines are too regular for prose that mentions some.
func pollApp(text []byte) appPoll {
	p := countRecords(text, false)
	first := 0 // of the lines that are not indented
	for first < len(text) && (text[first] == ' ' || text[first] == '\t') {
		first = min(endOfLine(text, first)+1, len(text))
	}
	if p.carried() || format.JudgeApp(trimLine(text[first:endOfLine(text, first)]), true) == (format.AppStart{}) {
		return p
	}
	if later := countRecords(text, true); later.timed == later.lines || 2*later.full > later.records && later.carried() {
		return later
	}
	return p
}

func countRecords(text []byte, prefixed bool) (p appPoll) {
	p.prefixed = prefixed
	var above format.AppStart
	for line := range bytes.Lines(text) {
		line = trimLine(line)
		start := format.JudgeApp(line, prefixed)
		p.levelsBelow += count(above.HasTime && !above.HasLevel && start.IsLabelled && !start.HasTime)
		if above = start; p.lines == 0 {
			p.first = start
		}
		if start == (format.AppStart{}) {
			p.lines += count(len(line) > 0 && line[0] > ' ')
			continue
		}
		p.lines++
		p.records++
		p.timed += count(start.HasTime)
		p.levelled += count(start.HasLevel)
		p.namesFirst += count(start.IsNameFirst)
		p.titleCase += count(start.IsTitleCase)
		p.full += count(start.HasTime && start.HasLevel)
		if strings.IndexByte(delimiters, start.Next) >= 0 {
			p.delimited++
			cells := bytes.Split(line, []byte{start.Next})[1:]
			p.sentences += count(slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.Fields(cell)) > 1 }))
		}
	}
	return p
}

// style says how the log differs from the usual.
func (p appPoll) style(isShared bool) format.AppStyle {
	return format.AppStyle{
		Untimed: p.timed == 0, Timed: 2*p.timed > p.records && !isShared,
		Prefixed: p.prefixed, NameFirst: 2*p.namesFirst > p.levelled, LevelBelow: 3*p.levelsBelow > 2*(p.timed-p.full),
		Unlevelled: 2*p.levelled < p.records && !isShared, TitleCase: p.titleCase > 0,
	}
}

// findAppBelowTrace reads on where a stack trace fills the sample, as it may after rotation or tail.
// If an application's records follow, the sample grows to hold them.
func (d *detector) findAppBelowTrace(proposed format.Layout, sample []byte) (format.Layout, bool) {
	for proposed.Format == format.Lines && isMostlyIndented(proposed.Payloads(sample)) {
		d.extraSamples++
		longer := d.logSample()
		if len(longer) == len(sample) {
			break
		}
		sample = longer
		if proposed, _ = d.proposeLog(sample, format.Layout{}, nil); proposed.Format == format.App {
			return proposed, true
		}
	}
	d.extraSamples = 0
	return proposed, false
}

func isMostlyIndented(text []byte) bool {
	return 2*(bytes.Count(text, []byte("\n\t"))+bytes.Count(text, []byte("\n "))) > bytes.Count(text, []byte("\n"))
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// carried says whether there are enough records. A time with a level is seldom anything
// else, so a stack trace or a banner may be nearly all the sample. Either alone proves less.
func (p appPoll) carried() bool {
	return p.first.HasTime && p.first.HasLevel || p.full > 0 && 10*p.full >= p.lines ||
		p.records > 0 && (2*p.records >= p.lines || p.first != format.AppStart{} && 4*p.records >= p.lines)
}

// appNeeds says whether the query names a field that app has and some named fields lack, and whether it names one that app lacks.
func (d *detector) appNeeds(named []field.Field, outer []format.Format) (onlyApps, notApps bool) {
	own, _, _ := format.Layout{Format: format.App}.Fields(nil, maxNames)
	for _, f := range d.needs.Fields {
		switch {
		case f.IsLine() || slices.ContainsFunc(outer, func(w format.Format) bool { return w.Has(f) }):
		case slices.ContainsFunc(own, f.IsWithin):
			onlyApps = onlyApps || !isNamed(named, f)
		default:
			notApps = true
		}
	}
	return onlyApps, notApps
}

// prefersApp says whether text, inside some wrappers, is an application's log rather than
// the format that won its vote. Such a log may quote JSON, and its messages may be pairs.
func (d *detector) prefersApp(text []byte, winner format.Layout, votes poll, outer []format.Format) bool {
	p := pollApp(text)
	if p.records == 0 || winner.NeedsHeader() || p.prefixed && (d.carried(votes) || slices.Contains(outer, format.Syslog)) {
		return false
	}
	var named []field.Field
	if d.carried(votes) {
		named, _, _ = winner.Fields(text, maxNames)
	}
	onlyApps, notApps := d.appNeeds(named, outer)
	switch {
	case !p.carried() && (!onlyApps || slices.Contains(outer, format.Syslog)):
		return false
	case !d.carried(votes):
		return len(outer) > 0 || !d.isTableOfRecords(p, onlyApps, notApps)
	case winner.Format == format.Access && !onlyApps && !notApps: // app has a row for each request too
		return p.full > votes.votes && misfits(winner, text) > 0
	case notApps || isNamed(named, field.Named("level")) && p.records <= votes.votes:
		return false
	}
	return onlyApps && (p.levelled > 0 || p.records > votes.votes) || p.records > votes.votes || 2*p.levelled > votes.votes && winner.Format == format.Logfmt
}

// isTableOfRecords says whether lines that start as records do are the rows of a table. They are if
// they have a header, or the user treats them so, or they are cells with nothing else of a log.
func (d *detector) isTableOfRecords(p appPoll, onlyApps, notApps bool) bool {
	if d.hints.Multiline {
		return false
	}
	if d.hints.NoHeader || d.isNamedAsTable() || slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool { return f.Position > 0 }) {
		return true
	}
	t := d.bestTable()
	isRecord := func(r row) bool { return format.JudgeApp(t.line(r), p.prefixed) != format.AppStart{} }
	if named := d.namedRow(t); named >= 0 && !isRecord(t.rows[named]) {
		return true
	}
	startsInTrace := d.extraSamples > 0 || d.text[d.start] <= ' ' && isMostlyIndented(d.logSample())
	if t.width > 1 && len(t.fitting) > 0 && !startsInTrace && d.isTable(t) {
		top, areCells := t.fitting[0], 2*p.delimited > p.records
		areRows := 2*len(slices.DeleteFunc(slices.Clone(t.fitting), isRecord)) <= len(t.fitting) // and not just the lines of a stack trace
		isLog := 2*p.full > p.records || onlyApps || 2*p.sentences > p.records && (t.layout.Delimiter == '|' || d.isNamedAsLog())
		switch {
		case !isRecord(top) && (len(t.fitting) == len(t.rows) || areRows && areCells):
			return true
		case areRows && (areCells && (notApps || !isLog) || p.prefixed && t.below(top).anyTyped()):
			return true
		}
	}
	if p.first != (format.AppStart{}) || p.full > 0 && p.lines > p.records+1 {
		return false
	}
	columns, _, proves := format.ProposeColumns(d.logSample())
	isHeading := func(name string) bool { return columns.Reaches(field.Named(name)) }
	return proves && (p.full == 0 || slices.ContainsFunc(slices.Concat(logtext.TimeNames, logtext.LevelNames), isHeading))
}

func (d *detector) isNamedAsTable() bool {
	name := strings.ToLower(path.Base(d.Name))
	return strings.Contains(name, ".csv") || strings.Contains(name, ".tsv")
}

func (d *detector) isNamedAsLog() bool {
	name := strings.ToLower(path.Base(d.Name))
	return strings.HasPrefix(name, "log") || strings.Contains(name, ".log") || strings.Contains(name, "_log")
}

// planTraces says what becomes of the lines that are more of the record above. Where the query has
// no use for them they are dropped one by one, and then no record waits for the next to start.
func (d *detector) planTraces(l *format.Layout, sample []byte) {
	if l.JoinLines || l.Format != format.App && !l.Uses(format.Syslog) {
		return
	}
	var continued, repeated, above int // such lines in the sample, and those of them above its first record
	seenRecord := false
	scanSample(*l, nil, sample, func(b *batch.Batch) {
		for _, bad := range b.Bad {
			continued += count(format.IsContinuation(bad))
			repeated += count(format.IsRepeat(bad))
			above += count(format.IsContinuation(bad) && !seenRecord && (b.Rows() == 0 || bad.Start < b.Starts[0]))
		}
		seenRecord = seenRecord || b.Rows() > 0
	})
	needsWhole := d.needs.WholeRecords || slices.ContainsFunc(d.needs.Fields, l.HoldsRecord)
	switch {
	case l.Format == format.App && (needsWhole || l.IsShared() || l.Style.LevelBelow), needsWhole && continued > 0, repeated > 0:
		l.Traces = format.JoinTraces
	case !needsWhole:
		l.Traces = format.DropTraces
		l.Banner = above
	}
}
