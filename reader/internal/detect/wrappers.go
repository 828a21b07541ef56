package detect

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// proposeLog finds the wrappers of text, which is itself inside some outer ones, and
// the format within them unless that is given.
func (d *detector) proposeLog(text []byte, given format.Layout, outer []format.Format) (format.Layout, poll) {
	for _, w := range format.All() {
		if !w.IsWrapper() || slices.Contains(outer, w) || len(outer) > 0 && w.SplitsRecords() {
			continue
		}
		forced := len(outer) == 0 && format.Format(d.hints.Format) == w
		if len(outer) == 0 && format.Format(d.hints.Format).IsWrapper() && !forced {
			continue
		}
		p, proved := pollWrapper(w, text)
		if !forced && (!d.carried(p) || !proved && 2*p.votes <= p.lines) {
			continue
		}
		if w == format.Syslog && !forced && !looksLikeSyslog(text, p) {
			continue
		}
		carried, wrappers := w.Unwrap(text), append(slices.Clip(outer), w)
		inner, innerPoll := d.proposeLog(carried, given, wrappers)
		// Prefixes that a table or a plain log could have need more to speak for them.
		if !forced && !proved && !d.carried(innerPoll) && !slices.ContainsFunc(d.needs.Fields, w.Owns) && !followsSource(outer, text) {
			continue
		}
		if !forced && inner.Format == format.App && len(inner.Wrappers) == 0 && !d.wrapsApp(w, proved, text, carried, p, outer) {
			continue
		}
		if w == format.Timestamps && !forced && inner.Format == format.Logfmt && !d.needs.Explore && !slices.ContainsFunc(d.needs.Fields, w.Has) {
			continue // to logfmt the time is a bare word, and a line may lack it
		}
		// The format is that of the programs that the filter picks out, and the others are not read.
		choices := slices.DeleteFunc(slices.Clone(d.needs.Choices), func(c source.Choice) bool { return !w.TellsWriter(c.Field) })
		if len(choices) > 0 {
			if chosen := w.Unwrap(text, choices...); len(chosen) > 0 {
				carried = chosen
				inner, innerPoll = d.proposeLog(carried, given, wrappers)
			}
		}
		if given.Format == "" && !d.needsInner(inner, innerPoll, carried, wrappers) {
			inner = format.Layout{Format: format.Lines}
		}
		// Syslog's fields are the same whether or not the query reads the messages too.
		inner.SyslogOwnsAll = inner.SyslogOwnsAll || w == format.Syslog && given.Format == "" && (inner.Format == format.App || inner.SelfNamed() && !inner.NeedsHeader())
		return inner.Choosing(w, choices).Inside(w), p
	}
	if given.Format == "" {
		winner, p := d.voteOrMetrics(text)
		if d.prefersApp(text, winner, p, outer) {
			return format.Layout{Format: format.App}, poll{lines: p.lines, votes: p.lines, firstVoted: true}
		}
		return winner, p
	}
	given = given.WithHeader(text)
	lines := bytes.Count(text, []byte("\n"))
	return given, poll{lines: lines, votes: lines - misfits(given, text)}
}

func pollWrapper(w format.Format, text []byte) (p poll, proved bool) {
	for line := range bytes.Lines(text) {
		line = trimLine(line)
		fits, proves := w.Judge(line)
		p.count(line, fits)
		proved = proved || proves
	}
	return p, proved
}

// looksLikeSyslog tells syslog from an application's log in which a few messages start as "Connection failed: " does.
func looksLikeSyslog(text []byte, p poll) bool {
	return 2*p.votes >= p.lines || 2*p.votes >= countRecords(text, false).timed || text[0] > '9'
}

// wrapsApp says whether a wrapper is round an application's log. Such a log may
// itself start with a time, and a table may have a name and a bar before one.
func (d *detector) wrapsApp(w format.Format, proved bool, text, inner []byte, p poll, outer []format.Format) bool {
	records := countRecords(inner, false)
	if w != format.Timestamps {
		return proved || records.first != format.AppStart{} || slices.ContainsFunc(d.needs.Fields, w.Owns) || !bytes.Contains(inner, []byte("|")) && records.full > 0
	}
	// --timestamps puts a time before every line, those of a stack trace too.
	hasTraces := hasNineDecimals(text) && records.carried() && records.records < p.lines
	return p.votes == p.lines && (2*records.timed > records.records || hasTraces) || followsSource(outer, text)
}

// followsSource says whether text comes after a container's name, and starts with a time from --timestamps.
func followsSource(outer []format.Format, text []byte) bool {
	return (slices.Contains(outer, format.Compose) || slices.Contains(outer, format.Kubectl)) && hasNineDecimals(text)
}

func hasNineDecimals(text []byte) bool {
	const decimals = len("2026-03-01T08:00:00.123456789")
	return len(text) > decimals && text[decimals-len(".123456789")] == '.' && text[decimals] == 'Z'
}

// needsInner says whether to read what the last of some wrappers carries in the format
// that was voted for, or as plain text. A wrapper often carries several formats at once,
// and then a query of the wrapper's own fields is about all of its lines.
func (d *detector) needsInner(inner format.Layout, p poll, text []byte, wrappers []format.Format) bool {
	if inner.Format == format.Lines || inner.Format == format.Syslog {
		return true
	}
	named, _, _ := inner.Fields(text, maxNames)
	last := wrappers[len(wrappers)-1]
	// Which layer supplies the query's fields: only the inner log, both it and a wrapper, or only a wrapper.
	var beyond, shadows, outerOnly bool
	allOwned := len(d.needs.Fields) > 0
	for _, f := range d.needs.Fields {
		isOwned := f.IsLine() || slices.ContainsFunc(wrappers, func(w format.Format) bool { return w.Owns(f) })
		isOuter := f.IsLine() || slices.ContainsFunc(wrappers, func(w format.Format) bool { return w.Has(f) })
		isInner := !isOwned && slices.ContainsFunc(named, func(n field.Field) bool { return n.IsWithin(f) || f.IsWithin(n) })
		beyond = beyond || !isOuter && (isInner || d.carried(p))
		if within := last.Within(f); len(within.Path) < len(f.Path) && !inner.SelfNamed() { // a path finds JSON and pairs unaided
			beyond = beyond || isNamed(named, within)
		}
		shadows, outerOnly, allOwned = shadows || isOuter && isInner, outerOnly || isOuter && !isInner, allOwned && isOwned
	}
	switch {
	case beyond, len(inner.Wrappers) > 0 && d.carried(p) && !inner.SelfNamed():
		return true
	case format.Format(d.hints.Format) == last && last == format.Syslog:
		return false
	case inner.Format == format.App && last == format.Syslog:
		return d.needs.Explore && 2*pollApp(text).levelled > p.lines
	case inner.Format == format.App: // where programs share a wrapper, some of them may have other formats
		return d.needs.Explore || d.hints.Multiline || !slices.ContainsFunc(wrappers, format.Format.IsShared)
	case last == format.Syslog && inner.SelfNamed() && !inner.NeedsHeader() && !d.needs.Explore:
		return false
	case inner.Format == format.Logfmt && 2*p.votes > p.lines && !allOwned && !slices.ContainsFunc(wrappers, format.Format.IsShared) && hasNoBadRow(inner, text):
		return true // so that a bare count leaves out stack traces, as other queries do
	case d.hints.Multiline && last != format.Syslog:
		return d.carried(p)
	case p.votes == p.lines || misfits(inner, text) == 0 && inner.Format != format.Logfmt:
		return !allOwned || !inner.SelfNamed() || len(inner.Wrappers) > 0
	case inner.Format == format.Access && 2*p.votes > p.lines && !outerOnly: // no other line may pass for a request
		return true
	case last == format.Syslog:
		return d.needs.Explore && 2*p.votes > p.lines
	}
	return d.carried(p) && (d.needs.Explore || shadows)
}

// isNamed says whether some of the named fields is f, or a part of it.
func isNamed(named []field.Field, f field.Field) bool {
	return slices.ContainsFunc(named, func(n field.Field) bool { return n.IsWithin(f) })
}

// scanSample gives use each batch of text.
func scanSample(layout format.Layout, fields []field.Field, text []byte, use func(*batch.Batch)) (ok bool) {
	scanner, err := format.New(layout, fields, kernel.Auto)
	if err == nil {
		_, err = scanner.Scan(text, len(text), func(b *batch.Batch) error {
			use(b)
			return nil
		})
	}
	return err == nil
}

// misfits counts the lines of text that a layout finds bad, or finds no field in.
func misfits(layout format.Layout, text []byte) (n int) {
	if !scanSample(layout, nil, text, func(b *batch.Batch) { n += len(b.Bad) + fieldless(layout, b) }) {
		return bytes.Count(text, []byte("\n"))
	}
	return n
}

func hasNoBadRow(layout format.Layout, text []byte) bool {
	bad := 0
	return scanSample(layout, nil, text, func(b *batch.Batch) { bad += len(b.Bad) }) && bad == 0
}

// fieldless counts the lines of a batch that are not bad, and yet do not speak for a layout.
// A server's own messages do speak for it, but App and Logfmt pass over any text.
func fieldless(layout format.Layout, b *batch.Batch) int {
	if layout.Format == format.App || layout.Format == format.Logfmt {
		return b.Prose + b.Passed
	}
	return 0
}
