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
		carried, wrappers := w.Unwrap(text), append(slices.Clip(outer), w)
		inner, innerPoll := d.proposeLog(carried, given, wrappers)
		// Prefixes that a table or a plain log could have need more to speak for them.
		if !forced && !proved && !d.carried(innerPoll) && !slices.ContainsFunc(d.needs.Fields, w.Owns) && !followsSource(outer, text) {
			continue
		}
		if w == format.Timestamps && !forced && inner.Format == format.Logfmt && !d.needs.Explore && !slices.ContainsFunc(d.needs.Fields, w.Has) {
			continue // to logfmt the time is a bare word, and a line may lack it
		}
		choices := d.choices(w, inner, innerPoll, carried)
		if len(choices) > 0 {
			if chosen := w.Unwrap(text, choices...); len(chosen) > 0 {
				carried = chosen
				inner, innerPoll = d.proposeLog(carried, given, wrappers)
			}
		}
		if given.Format == "" && !d.needsInner(inner, innerPoll, carried, wrappers) {
			inner = format.Layout{Format: format.Lines}
		}
		if w == format.Syslog && given.Format == "" && inner.SelfNamed() {
			inner = d.shareNames(inner, innerPoll, carried)
		}
		return inner.Choosing(w, choices).Inside(w), p
	}
	if given.Format == "" {
		return d.voteOrMetrics(text)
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

// followsSource says whether text comes after a container's name, and starts with a
// time that has the nine decimals of --timestamps.
func followsSource(outer []format.Format, text []byte) bool {
	const decimals = len("2026-03-01T08:00:00.123456789")
	return (slices.Contains(outer, format.Compose) || slices.Contains(outer, format.Kubectl)) &&
		len(text) > decimals && text[decimals-len(".123456789")] == '.' && text[decimals] == 'Z'
}

// needsInner says whether to read what the last of some wrappers carries in the format
// that was voted for, or as plain text. A wrapper often carries several formats at once,
// and then a query of the wrapper's own fields is about all of its lines.
func (d *detector) needsInner(inner format.Layout, p poll, text []byte, wrappers []format.Format) bool {
	if inner.Format == format.Lines || inner.Format == format.Syslog {
		return true
	}
	named, _, _ := inner.Fields(text, maxNames)
	var beyond, shadows, outerOnly bool // whether some field of the query is the inner log's, both's, or the wrappers'
	allOwned := len(d.needs.Fields) > 0
	for _, f := range d.needs.Fields {
		isOwned := f.IsLine() || slices.ContainsFunc(wrappers, func(w format.Format) bool { return w.Owns(f) })
		isOuter := f.IsLine() || slices.ContainsFunc(wrappers, func(w format.Format) bool { return w.Has(f) })
		isInner := !isOwned && slices.ContainsFunc(named, func(n field.Field) bool { return n.IsWithin(f) || f.IsWithin(n) })
		beyond = beyond || !isOuter && (isInner || d.carried(p))
		shadows, outerOnly, allOwned = shadows || isOuter && isInner, outerOnly || isOuter && !isInner, allOwned && isOwned
	}
	last := wrappers[len(wrappers)-1]
	switch {
	case beyond, len(inner.Wrappers) > 0 && d.carried(p) && !inner.SelfNamed():
		return true
	case format.Format(d.hints.Format) == last && last == format.Syslog:
		return false
	case last == format.Syslog && inner.SelfNamed() && !inner.NeedsHeader() && !d.needs.Explore:
		return shadows && p.votes == p.lines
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

// choices returns the parts of the query's filter that pick out some of the programs that write
// to a wrapper. The format is then that of their lines, and the others are not read.
func (d *detector) choices(w format.Format, inner format.Layout, p poll, text []byte) (choices []source.Choice) {
	for _, choice := range d.needs.Choices {
		f := field.Named(choice.Field)
		if !w.TellsWriter(choice.Field) {
			continue
		}
		named, _, _ := inner.Fields(text, maxNames)
		isShared := givenLayout(d.hints).Format == "" && inner.SelfNamed() && p.votes < p.lines
		if w.Owns(f) || isShared || !isNamed(named, f) {
			choices = append(choices, choice)
		}
	}
	return choices
}

// shareNames settles whose value a name has that both syslog and its messages may give. It is
// the messages' only if they are all records, and then any later one must be a record too.
// So in a log that programs share, neither the rest of the query nor the order of lines changes it.
func (d *detector) shareNames(inner format.Layout, p poll, text []byte) format.Layout {
	named, _, _ := inner.Fields(text, maxNames)
	for _, f := range d.needs.Fields {
		switch {
		case len(f.Path) != 1 || !format.Syslog.Has(f):
		case p.votes == p.lines && format.Format(d.hints.Format) != format.Syslog && isNamed(named, f):
			inner.NoProse = true
		default:
			inner.Owned = append(inner.Owned, f.Path[0].Name)
		}
	}
	return inner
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
	if !scanSample(layout, nil, text, func(b *batch.Batch) { n += len(b.Bad) + b.Prose }) {
		return bytes.Count(text, []byte("\n"))
	}
	return n
}
