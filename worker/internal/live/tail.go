package live

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// CountRecord is part of [ledger.Counter].
func (t *tracker) CountRecord(e *ledger.Entry, text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if err := t.checkLastRow(e, text); err != nil {
		return err
	}
	in, err := t.textInput(e, text)
	if err != nil {
		return err
	}
	defer in.release()
	return t.pass([]*Input{in}, nil, func(*Input, saved.CountedInput, []byte) {})
}

// checkLastRow refuses a table's last line, which has no newline and is about to be a row, if a plain run
// would take it for a total. Until now it may have been half written, so no pass has looked at it.
// The entry keeps the verdict, for when its file is gone.
func (t *tracker) checkLastRow(e *ledger.Entry, text []byte) error {
	isTable := e.Format != nil && (e.Format.Delimiter != 0 || e.Format.Name == "columns")
	if !isTable || !bytes.Equal(text, e.Tail) || bytes.HasSuffix(text, []byte("\n")) {
		return nil
	}
	if e.File.Path == "" {
		if e.Refusal == nil || t.Read.SkipLast != nil {
			return nil
		}
		return &aggregate.RowError{File: e.Name, Line: e.Refusal.Line, Offset: e.Offset(), Cause: e.Refusal.Cause}
	}
	e.Refusal = nil
	if refusal, ok := errors.AsType[*aggregate.RowError](t.readEnds(e)); ok {
		e.Refusal = &saved.Refusal{Line: refusal.Line, Cause: refusal.Cause}
		return refusal
	}
	return nil // any other fault is for a pass to report
}

// readEnds cuts an entry's file as a plain run does, if it has not changed.
func (t *tracker) readEnds(e *ledger.Entry) error {
	file, err := t.disk.openAs(e.File, false)
	if err != nil {
		return err
	}
	in := newInput(file.source, file.Input, e)
	defer in.release()
	var reading source.Reading
	if t.total == nil {
		reading, err = in.Detect(source.Needs{Explore: true})
	} else { // its filter may settle a total
		reading, err = handle.Get(t.total.Plan()).Bind(in, source.Needs{Known: handle.Get(t.total).Census().Evidence()})
	}
	if err != nil || file.source.Size() != e.Size {
		return err
	}
	in.Use(reading)
	end, err := in.End(true)
	if err != nil || !in.About().Streamed {
		return err
	}
	for r, err := range in.Ranges(int64(reading.Facts().Start), end, func(int64) int64 { return 1 << 20 }) {
		if err != nil {
			return err
		}
		r.Release()
	}
	return nil
}

// Rest is part of [ledger.Counter]. Truncation cuts a line anywhere, and any other rotation
// only between lines, so that is what is assumed unless the format shows otherwise.
func (t *tracker) Rest(e *ledger.Entry, text, next []byte) (n int, known bool) {
	if t.skipsLast() {
		return 0, true
	}
	lines := slices.Concat(text, next[:bytes.LastIndexByte(next, '\n')+1])
	if text[len(text)-1] != '\n' {
		n = bytes.IndexByte(next, '\n') + 1
		switch alone := t.isGood(e, slices.Concat(text, []byte("\n"))); {
		case alone && !e.Cut:
			return 0, true
		case n == 0:
			return 0, false
		case (alone || !e.Cut) && !t.isGood(e, lines[:len(text)+n]):
			return 0, true
		}
	}
	scanner, multiline := t.scanner(e, lines[:len(text)+n])
	if !multiline {
		return n, true
	}
	whole := scanner.Whole(lines)
	if whole < len(text) {
		return 0, false
	}
	end, err := scanner.ScanFrom(string(e.Counted.Context), lines[:whole], len(text), func(*batch.Batch) error { return nil })
	if err != nil {
		return n, true // counting it reports the fault
	}
	return max(int(end.Offset)-len(text), n), true
}

// scanner returns one for some lines that follow what is counted of an entry, or nil if they do not fit its format.
func (t *tracker) scanner(e *ledger.Entry, lines []byte) (_ source.Scanner, multiline bool) {
	in, err := t.textInput(e, lines)
	if err != nil {
		return nil, false
	}
	defer in.release()
	reading, err := in.Detect(source.Needs{Explore: true, WholeRecords: true})
	if err != nil {
		return nil, false
	}
	scanner, err := reading.NewScanner(nil, kernel.Auto)
	return scanner, err == nil && reading.Facts().Multiline
}

// isGood says whether the format of an entry allows some lines.
func (t *tracker) isGood(e *ledger.Entry, lines []byte) bool {
	scanner, _ := t.scanner(e, lines)
	if scanner == nil {
		return false
	}
	bad := 0
	_, err := scanner.ScanFrom(string(e.Counted.Context), lines, len(lines), func(b *batch.Batch) error {
		bad += len(b.Bad)
		return nil
	})
	return err == nil && bad == 0
}

// trial returns the rows of a text for each entry, without counting them. It leaves out any that is bad.
func (t *tracker) trial(entries []*ledger.Entry, textOf func(*ledger.Entry) []byte) (results []*aggregate.Partial) {
	for some := range slices.Chunk(entries, t.MostInPass) {
		var inputs []*Input
		for _, e := range some {
			if in, err := t.textInput(e, textOf(e)); err == nil {
				inputs = append(inputs, in)
			}
		}
		if len(inputs) == 0 {
			continue
		}
		outcome, err := t.run(Pass{Inputs: inputs, Trial: true})
		if releaseAll(inputs); err == nil {
			results = append(results, outcome.Total)
		} else if len(some) > 1 {
			results = slices.Concat(results, t.trial(some[:len(some)/2], textOf), t.trial(some[len(some)/2:], textOf))
		}
	}
	return results
}

// A tailKey tells whether an entry's tail has changed.
type tailKey struct {
	path         string
	offset, size int64
}

// foldTails brings up to date the rows of the tails that are likely to be whole, and says whether they changed.
func (t *tracker) foldTails() (changed bool, err error) {
	likely, others := t.ledger.Unfinished(time.Now().UnixNano())
	t.unfinished = nil
	for _, e := range others {
		t.unfinished = append(t.unfinished, e.Name)
		if t.final && t.checkLastRow(e, e.Record()) != nil { // it may be half written, so the verdict is only saved
			t.forgetShown()
		}
	}
	if t.final && len(others) > 0 {
		t.Note(partial.UnfinishedNote(t.unfinished))
	}
	keys := make(map[tailKey]bool, len(likely))
	for _, e := range likely {
		key := tailKey{e.Path, e.Offset(), int64(len(e.Record()))}
		if keys[key] = true; !t.tailKeys[key] {
			if err := t.checkLastRow(e, e.Record()); err != nil {
				return false, err
			}
		}
	}
	if changed = !maps.Equal(keys, t.tailKeys) || t.plan() != t.tailPlan; changed {
		t.tailKeys, t.tailPlan, t.tails = keys, t.plan(), t.trial(likely, (*ledger.Entry).Record)
	}
	left := int64(len(likely))
	for _, rows := range t.tails {
		left -= rows.Rows().Read - rows.Rows().Skipped
	}
	if left > 0 && t.final && !t.skipsLast() {
		t.Warn(english.Plural(int(left), "unfinished last line or record is", "unfinished last lines or records are") + " left out for now")
	}
	return changed, nil
}

// skipsLast says whether each tail is a footer that is meant to be left out.
func (t *tracker) skipsLast() bool { return t.Read.SkipLast != nil && *t.Read.SkipLast > 0 }
