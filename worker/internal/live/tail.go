package live

import (
	"bytes"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// CountRecord is part of [ledger.Counter].
func (t *tracker) CountRecord(e *ledger.Entry, text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	in, err := t.textInput(e, text)
	if err != nil {
		return err
	}
	defer in.release()
	return t.pass([]*Input{in}, nil, func(*Input, saved.CountedInput, []byte) {})
}

// Rest is part of [ledger.Counter]. Truncation cuts a line anywhere, and any other rotation
// only between lines, so that is what is assumed unless the format shows otherwise.
func (t *tracker) Rest(e *ledger.Entry, text, next []byte) (n int, known bool) {
	if skip := t.Read.SkipLast; skip != nil && *skip > 0 { // the tail is a footer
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
func (t *tracker) foldTails() bool {
	likely, others := t.ledger.Unfinished(time.Now().UnixNano())
	if t.final {
		for _, e := range others {
			t.Note(e.Name + ": its last line or record has not ended yet, and is not counted until it has")
		}
	}
	keys := make([]tailKey, len(likely))
	for i, e := range likely {
		keys[i] = tailKey{e.Path, e.Offset(), int64(len(e.Record()))}
	}
	if slices.Equal(keys, t.tailKeys) && t.plan() == t.tailPlan {
		return false
	}
	t.tailKeys, t.tailPlan, t.tails = keys, t.plan(), t.trial(likely, (*ledger.Entry).Record)
	left := int64(len(likely))
	for _, rows := range t.tails {
		left -= rows.Rows().Read - rows.Rows().Skipped
	}
	if left > 0 && t.final {
		t.Warn(english.Plural(int(left), "unfinished last line or record is", "unfinished last lines or records are") + " left out for now")
	}
	return true
}
